package config

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/internal/timestamp"
	"github.com/amulmemory/amul-memory/schema"
)

const maxAllowlistFile = 64 << 20

// Schedule says which turns a run may learn from, and when.
type Schedule struct {
	// Quiet is how long a Langfuse session must have been idle.
	Quiet time.Duration `env:"DREAMER_QUIET_PERIOD" envDefault:"40m"`
	// Overlap is how far before the watermark a run starts, for traces that arrive late.
	Overlap       time.Duration `env:"DREAMER_OVERLAP" envDefault:"2h"`
	Allowlist     string        `env:"DREAMER_ALLOWLIST"`
	AllowlistFile string        `env:"DREAMER_ALLOWLIST_FILE"`
	NotBefore     string        `env:"DREAMER_NOT_BEFORE"`
}

func (s Schedule) validate() error {
	if s.Quiet < 0 || s.Overlap < 0 {
		return errors.New("DREAMER_QUIET_PERIOD and DREAMER_OVERLAP cannot be negative")
	}
	_, err := s.Earliest(time.UTC)
	return err
}

// Earliest returns the time before which no turn is learned, or zero. A day starts in the given zone.
func (s Schedule) Earliest(zone *time.Location) (time.Time, error) {
	if s.NotBefore == "" {
		return time.Time{}, nil
	}
	at, _, err := timestamp.ParseISO(s.NotBefore, zone)
	if err != nil {
		return time.Time{}, fmt.Errorf("DREAMER_NOT_BEFORE %q is not a date; write 2026-08-05", s.NotBefore)
	}
	return at, nil
}

// Allowed returns the farmers of the rollout, or nil if there is no allowlist. An empty file allows no one.
func (s Schedule) Allowed() (map[string]bool, error) {
	if s.Allowlist == "" && s.AllowlistFile == "" {
		return nil, nil
	}
	list := s.Allowlist
	if s.AllowlistFile != "" {
		content, err := textfile.Read(s.AllowlistFile, maxAllowlistFile)
		if err != nil {
			return nil, fmt.Errorf("DREAMER_ALLOWLIST_FILE: %w", err)
		}
		list += "\n" + string(content)
	}
	allowed := map[string]bool{}
	for id := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(",;\r\n", r) }) {
		id = schema.FarmerID(strings.Trim(id, " \t\""))
		if id != "" {
			allowed[id] = true
		}
	}
	return allowed, nil
}
