package intake

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

const maxAllowlistFile = 64 << 20

var (
	comment  = regexp.MustCompile(`(?:^"?|[\s,;]|\d\b)(#.*)`)
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// allowlistOf returns the farmers of the rollout, or nil if there is no allowlist. An empty file allows no one.
func allowlistOf(schedule config.Schedule) (map[string]bool, error) {
	if schedule.Allowlist == "" && schedule.AllowlistFile == "" {
		return nil, nil
	}
	allowed := map[string]bool{}
	if err := addLines(allowed, schedule.Allowlist, source.FarmersIn); err != nil {
		return nil, fmt.Errorf("DREAMER_ALLOWLIST: %w", err)
	}
	if schedule.AllowlistFile == "" {
		return allowed, nil
	}
	farmers, err := ReadFarmers(schedule.AllowlistFile)
	if err != nil {
		return nil, fmt.Errorf("DREAMER_ALLOWLIST_FILE: %w", err)
	}
	for _, farmer := range farmers {
		allowed[farmer] = true
	}
	return allowed, nil
}

// ReadFarmers returns the ids in a file of the allowlist's form, sorted and each once.
func ReadFarmers(path string) ([]string, error) {
	content, err := textfile.Read(path, maxAllowlistFile)
	if err != nil {
		return nil, err
	}
	farmers := map[string]bool{}
	if err := addLines(farmers, string(content), farmersInRow); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return slices.Sorted(maps.Keys(farmers)), nil
}

func addLines(allowed map[string]bool, list string, read func(line string) ([]string, error)) error {
	number := 0
	for line := range strings.Lines(lineEnds.Replace(list)) {
		number++
		farmers, err := read(withoutComment(strings.TrimSpace(line)))
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		for _, farmer := range farmers {
			allowed[farmer] = true
		}
	}
	return nil
}

func withoutComment(line string) string {
	at := comment.FindStringSubmatchIndex(line)
	switch {
	case at == nil:
		return line
	case at[0] == 0 && line[0] == '"': // a spreadsheet quotes a comment that holds a comma
		return ""
	}
	return line[:at[2]]
}

// farmersInRow refuses a sheet's row such as "9000000001,opted out": code cannot tell what its other cells mean.
func farmersInRow(line string) ([]string, error) {
	if strings.HasPrefix(line, "; ") || strings.HasPrefix(line, "--") {
		return nil, errors.New("it looks like a comment; begin a comment with #, and a farmer's line with his id")
	}
	farmers, err := source.FarmersIn(line)
	isOther := func(farmer string) bool { return !source.IsPhone(farmer) }
	if slices.ContainsFunc(farmers, source.IsPhone) && slices.ContainsFunc(farmers, isOther) {
		return nil, errors.New("a phone number has other cells beside it; " +
			"keep the column of numbers alone, put a note after #, and any other id on a line of its own")
	}
	return farmers, err
}
