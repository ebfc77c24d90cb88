package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// StateSuffix, after QDRANT_COLLECTION, names the collection that holds the bookkeeping.
const StateSuffix = "_state"

// Store chooses Qdrant, or else a SQLite file.
type Store struct {
	QdrantURL    string `env:"QDRANT_URL"`
	QdrantAPIKey Secret `env:"QDRANT_API_KEY"`
	// QdrantGRPCPort, if set, sends the traffic over gRPC instead of REST.
	QdrantGRPCPort int    `env:"QDRANT_GRPC_PORT"`
	Collection     string `env:"QDRANT_COLLECTION" envDefault:"amul_memory"`
	Path           string `env:"MEMORY_DB" envDefault:"dreamer.db"`
}

// IsQdrant reports whether the memories live in Qdrant.
func (s Store) IsQdrant() bool { return s.QdrantURL != "" }

func (s Store) validate() error {
	if s.QdrantGRPCPort < 0 || s.QdrantGRPCPort > 65535 {
		return fmt.Errorf("QDRANT_GRPC_PORT is %d; it must be a port, usually 6334", s.QdrantGRPCPort)
	}
	return errors.Join(checkURL("QDRANT_URL", s.QdrantURL), s.checkCollection(), s.checkKey(), together(
		map[string]bool{"QDRANT_URL": s.IsQdrant()},
		map[string]bool{"QDRANT_API_KEY": s.QdrantAPIKey != "", "QDRANT_GRPC_PORT": s.QdrantGRPCPort != 0}))
}

func (s Store) checkCollection() error {
	const forbidden, longest = `<>:"/\|?*`, 255 - len(StateSuffix)
	name := s.Collection
	if !s.IsQdrant() {
		return nil
	}
	if len(name) > longest || strings.Trim(name, ".") == "" || !utf8.ValidString(name) ||
		strings.ContainsAny(name, forbidden) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("QDRANT_COLLECTION is %.80q; use a name of at most %d bytes, with none of %s", name, longest, forbidden)
	}
	return nil
}

// checkKey catches what an HTTP header cannot carry, which would otherwise look like an outage.
func (s Store) checkKey() error {
	if strings.ContainsFunc(s.QdrantAPIKey.Reveal(), func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("QDRANT_API_KEY holds a line break or a character outside ASCII; copy the key again")
	}
	return nil
}
