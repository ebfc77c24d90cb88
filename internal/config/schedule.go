package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/timestamp"
)

// Schedule says which turns a run may learn from, and when.
type Schedule struct {
	// Quiet is how long a Langfuse session must have been idle.
	Quiet time.Duration `env:"DREAMER_QUIET_PERIOD" envDefault:"40m"`
	// Overlap is how far before the watermark a run reads text again.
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

// checkAllowlistIsMeant refuses an allowlist that is there but empty, as when a template or a script has
// filled in nothing: to take it for unset would learn from every farmer.
func checkAllowlistIsMeant(vars map[string]string) settingFaults {
	names := []string{"DREAMER_ALLOWLIST", "DREAMER_ALLOWLIST_FILE"}
	if slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(vars[name]) != "" }) {
		return nil
	}
	for _, name := range names {
		if _, isSet := vars[name]; isSet {
			empty := fault.Input("%s is set but empty; name the farmers to learn from or, to learn from everyone, "+
				"remove its line from the env file, compose file or environment", name)
			return settingFaults{{empty, name}}
		}
	}
	return nil
}
