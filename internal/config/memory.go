package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	amulmemory "github.com/amulmemory/amul-memory"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

// Memory shapes what is stored and guards who may read it.
type Memory struct {
	Timezone      string `env:"MEMORY_TIMEZONE" envDefault:"Asia/Kolkata"`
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
	s.Profile, err = readProfileFields(m.ProfileSchema)
	if err != nil {
		return fmt.Errorf("MEMORY_PROFILE_SCHEMA: %w", err)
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

func readProfileFields(path string) (schema.ProfileFields, error) {
	var read schema.ProfileFields
	content := []byte(amulmemory.ProfileFields())
	if path != "" {
		var err error
		content, err = textfile.Read(path, maxSettingsFile)
		if err != nil {
			return read, err
		}
	}
	const example = `write it as {"max_total_chars": 700, "fields": {"name_used": {"description": "...", "max_chars": 80}}}`
	if err := json.Unmarshal(content, &read); err != nil {
		return read, fmt.Errorf("%s: %w; %s", path, textfile.LocateJSONError(content, err), example)
	}
	if read.MaxTotalChars < 1 || read.Fields == nil {
		return read, fmt.Errorf("%s needs max_total_chars above 0, and fields; %s", path, example)
	}
	fields := map[string]schema.ProfileField{}
	for name, field := range read.Fields {
		name = strings.ToLower(strings.TrimSpace(name))
		if _, twice := fields[name]; twice || field.MaxChars < 1 {
			return read, fmt.Errorf("%s: field %q must be there once, with max_chars above 0", path, name)
		}
		fields[name] = field
	}
	read.Fields = fields
	return read, nil
}
