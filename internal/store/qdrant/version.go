package qdrant

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
)

const versionWait = 5 * time.Second

// version is major, minor and patch. The zero value is unknown, and comes before all others.
type version [3]int

var (
	updateFilterSince = version{1, 15, 4}
	updateModeSince   = version{1, 17, 0}
)

func (v version) before(other version) bool { return slices.Compare(v[:], other[:]) < 0 }

func (v version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

func parseVersion(text string) (v version) {
	if _, err := fmt.Sscanf(strings.TrimPrefix(text, "v"), "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return version{}
	}
	return v
}

// OldestWritable names the first Qdrant with conditional writes, which leases need.
func OldestWritable() string { return updateFilterSince.String() }

// Version returns the server's version, or "" if it hides it. One that can only be read comes with an error.
func (s *Store) Version(ctx context.Context) (string, error) {
	v, err := s.writableVersion(ctx)
	if v == (version{}) {
		return "", err
	}
	return v.String(), err
}

// writableVersion refuses a server that would silently ignore the condition of a write.
// One that hides its version, as behind some gateways, gets the benefit of the doubt.
func (s *Store) writableVersion(ctx context.Context) (version, error) {
	known := s.version.Load()
	if known == nil {
		asking, cancel := context.WithTimeout(ctx, versionWait)
		defer cancel()
		text, _ := s.server.version(asking) // a real outage fails the next request
		if ctx.Err() != nil {
			return version{}, context.Cause(ctx)
		}
		known = new(parseVersion(text))
		s.version.Store(known)
	}
	if *known != (version{}) && known.before(updateFilterSince) {
		return *known, fault.Input("Qdrant %s has no conditional writes, so two runs could write one farmer at once; "+
			"upgrade it to %s or later (at least %s). Reading and dry runs work as it is", known, updateModeSince,
			updateFilterSince)
	}
	return *known, nil
}

// FencesDeleted reports whether a server of that version refuses a late write to a point that is gone without a tombstone.
func FencesDeleted(serverVersion string) bool {
	return !parseVersion(serverVersion).before(updateModeSince)
}
