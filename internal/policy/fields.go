package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

// ParseFields reads a definition of the standing record.
func ParseFields(content []byte) (schema.ProfileFields, error) {
	const example = `write it as {"max_total_chars": 700, "fields": {"name_used": {"description": "...", "max_chars": 80}}}`
	var read schema.ProfileFields
	if err := json.Unmarshal(content, &read); err != nil {
		return read, fmt.Errorf("%w; %s", textfile.LocateJSONError(content, err), example)
	}
	if read.MaxTotalChars < 1 || read.Fields == nil {
		return read, fmt.Errorf("it needs max_total_chars above 0, and fields; %s", example)
	}
	fields := map[string]schema.ProfileField{}
	for name, field := range read.Fields {
		name = strings.ToLower(strings.TrimSpace(name))
		if _, twice := fields[name]; twice || field.MaxChars < 1 {
			return read, fmt.Errorf("field %q must be there once, with max_chars above 0", name)
		}
		fields[name] = field
	}
	read.Fields = fields
	return read, nil
}

// parseOwnFields reads a policy's file, which is held to more than MEMORY_PROFILE_SCHEMA ever was.
func parseOwnFields(text string) (schema.ProfileFields, error) {
	read, err := ParseFields([]byte(text))
	if err != nil {
		return read, err
	}
	for _, name := range slices.Sorted(maps.Keys(read.Fields)) {
		switch description := strings.TrimSpace(read.Fields[name].Description); {
		case name == "":
			return read, errors.New("a field has no name")
		case description == "":
			return read, fmt.Errorf(`field %q needs "description", which tells the model what belongs in it`, name)
		case strings.Contains(description, "{{"):
			return read, fmt.Errorf("field %q takes no placeholder", name)
		}
	}
	return read, nil
}

func encodeFields(fields schema.ProfileFields) string {
	encoded, _ := json.Marshal(fields) // strings and integers cannot fail
	return string(encoded)
}
