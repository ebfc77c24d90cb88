package config

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"github.com/joho/godotenv"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

const maxSettingsFile = 1 << 20

// readEnvFile reads the named file, or .env if there is one. The map is never nil.
func readEnvFile(named string) (map[string]string, error) {
	vars := map[string]string{}
	path := cmp.Or(named, ".env")
	content, err := textfile.Read(path, maxSettingsFile)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return vars, nil
	}
	if err != nil {
		return vars, fault.Input("env file (AMUL_MEMORY_ENV_FILE): %w", err)
	}
	parsed, err := godotenv.UnmarshalBytes(content)
	if _, nameless := parsed[""]; err != nil || nameless {
		// The parser's message quotes the rest of the file, keys included.
		return vars, fault.Input("%s, line %d: write each setting as NAME=value, and close its quotes", path, firstBadLine(string(content)))
	}
	for name, value := range parsed {
		upper := strings.ToUpper(name)
		if other, seen := vars[upper]; seen && other != value {
			return vars, fault.Input("%s sets %s twice, in different case; keep one", path, upper)
		}
		vars[upper] = value
	}
	return vars, nil
}

func firstBadLine(content string) int {
	number := 0
	for line := range strings.Lines(content) {
		number++
		parsed, err := godotenv.Unmarshal(line)
		if _, nameless := parsed[""]; err != nil || nameless {
			break
		}
	}
	return number
}
