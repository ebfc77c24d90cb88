package config

import (
	"errors"
	"fmt"
)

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
	return errors.Join(checkURL("QDRANT_URL", s.QdrantURL), together(
		map[string]bool{"QDRANT_URL": s.IsQdrant()},
		map[string]bool{"QDRANT_API_KEY": s.QdrantAPIKey != "", "QDRANT_GRPC_PORT": s.QdrantGRPCPort != 0}))
}
