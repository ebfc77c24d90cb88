package config

import (
	"errors"
	"fmt"
	"time"

	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

// Memory shapes what is stored and guards who may read it.
type Memory struct {
	Timezone      string `env:"MEMORY_TIMEZONE" envDefault:"Asia/Kolkata"`
	Policy        string `env:"MEMORY_POLICY"`
	ProfileSchema string `env:"MEMORY_PROFILE_SCHEMA"`

	SummaryChars     int `env:"MEMORY_SUMMARY_MAX_CHARS"`
	ContentsRowChars int `env:"MEMORY_CONTENTS_ROW_MAX_CHARS"`
	ChunkChars       int `env:"MEMORY_CHUNK_MAX_CHARS"`
	AccountChars     int `env:"MEMORY_ACCOUNT_MAX_CHARS"`

	ReadToken  Secret `env:"MEMORY_INTERNAL_TOKEN"`
	AdminToken Secret `env:"MEMORY_ADMIN_TOKEN"`
	// PseudonymKey keeps a farmer's pseudonym in logs the same from one process to the next.
	PseudonymKey Secret `env:"MEMORY_PSEUDONYM_KEY"`
}

func defaultMemory() Memory {
	limits := schema.DefaultLimits()
	return Memory{
		SummaryChars:     limits.Headline,
		ContentsRowChars: limits.ContentsRow,
		ChunkChars:       limits.Chunk,
		AccountChars:     limits.Account,
	}
}

func (s *Settings) deriveMemory() (err error) {
	m := s.Memory
	s.Zone, err = time.LoadLocation(m.Timezone)
	if err != nil {
		return fmt.Errorf("MEMORY_TIMEZONE %q is not a time zone; use a name such as Asia/Kolkata", m.Timezone)
	}
	if err := s.derivePolicy(); err != nil {
		return err
	}
	s.Limits = schema.Limits{
		Headline:    m.SummaryChars,
		ContentsRow: m.ContentsRowChars,
		Chunk:       m.ChunkChars,
		Account:     m.AccountChars,
	}
	return errors.Join(
		atLeast("MEMORY_SUMMARY_MAX_CHARS", m.SummaryChars, 20),
		atLeast("MEMORY_CONTENTS_ROW_MAX_CHARS", m.ContentsRowChars, 20),
		atLeast("MEMORY_CHUNK_MAX_CHARS", m.ChunkChars, 20),
		atLeast("MEMORY_ACCOUNT_MAX_CHARS", m.AccountChars, 1000),
	)
}

// derivePolicy reads the policy. MEMORY_PROFILE_SCHEMA wins over its standing record.
func (s *Settings) derivePolicy() (err error) {
	if s.Memory.Policy != "" {
		s.Policy, err = policy.Read(s.Memory.Policy)
		if err != nil {
			return fmt.Errorf("--policy or MEMORY_POLICY: %w", err)
		}
	}
	s.Profile = s.Policy.Fields()
	path := s.Memory.ProfileSchema
	if path == "" {
		return nil
	}
	content, err := textfile.Read(path, maxSettingsFile)
	if err != nil {
		return fmt.Errorf("MEMORY_PROFILE_SCHEMA: %w", err)
	}
	s.Profile, err = policy.ParseFields(content)
	if err != nil {
		return fmt.Errorf("MEMORY_PROFILE_SCHEMA: %s: %w", path, err)
	}
	return nil
}

// WithPolicy returns a copy of the settings under another policy, as one arm of an experiment needs.
func (s *Settings) WithPolicy(other policy.Policy) *Settings {
	changed := *s
	changed.Policy = other
	if s.Memory.ProfileSchema == "" {
		changed.Profile = other.Fields()
	}
	return &changed
}
