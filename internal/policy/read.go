package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

const maxFileBytes = 1 << 20

// placeholders lists, for each text file, those that it may use besides {{name}} and {{description}}.
var placeholders = map[string][]string{
	Rule:        nil,
	Examples:    nil,
	Propose:     {"{{rule}}", "{{examples}}", "{{fields}}", "{{headline}}", "{{schema}}"},
	Agent:       {"{{schema}}"},
	Pipeline:    {"{{schema}}"},
	Judge:       {"{{rule}}"},
	Describe:    {"{{limit}}"},
	Consolidate: {"{{rule}}", "{{headline}}"},
}

// aPlaceholder also finds one that lacks a brace. The JSON of an example has a quote after its brace, and is not found.
var aPlaceholder = regexp.MustCompile(`\{\{[^{}\n]{0,40}\}{0,2}|\{\w+\}\}?|` +
	`\b(?:name|description|rule|examples|fields|headline|schema|limit)\}\}`)

// Read checks the policy in a folder. Its errors are [fault.ErrInput].
func Read(dir string) (Policy, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return Policy{}, fault.Input("%w; make a policy folder with dreamer policy init DIR", err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		if isBystander(name) {
			continue
		}
		if err := checkName(name); err != nil {
			return Policy{}, fault.Input("%s: %w", dir, err)
		}
		content, err := textfile.Read(filepath.Join(dir, name), maxFileBytes)
		if err != nil {
			return Policy{}, err
		}
		files[name] = string(content)
	}
	read, err := FromFiles(files)
	if err != nil {
		return Policy{}, fault.Input("%s: %w", dir, err)
	}
	return read, nil
}

// isBystander knows notes, and what git, editors and file managers leave in a folder.
func isBystander(name string) bool {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	_, isMisnamed := builtinFiles()[stem+".txt"] // rule.md must not pass for a note
	return strings.ContainsAny(name[:1], ".#~") || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{".bak", ".orig", ".swp"}, extension) || (extension == ".md" && !isMisnamed) ||
		slices.Contains([]string{"readme", "license", "licence", "thumbs", "desktop", "__macosx"}, stem)
}

// FromFiles checks a policy given as texts by file name. A missing file is the built-in one.
func FromFiles(given map[string]string) (Policy, error) {
	files := maps.Clone(builtinFiles())
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := checkName(name); err != nil {
			return Policy{}, fault.Input("%w", err)
		}
		files[name] = tidy(given[name])
	}
	parsed, err := parse(files)
	if err != nil {
		return Policy{}, fault.Input("%w", err)
	}
	return Policy{parsed}, nil
}

func checkName(name string) error {
	if _, known := builtinFiles()[name]; known {
		return nil
	}
	known := strings.Join(slices.Sorted(maps.Keys(builtinFiles())), ", ")
	return fmt.Errorf("%q is no file of a policy; move it out, or name it one of %s", name, known)
}

// tidy drops what an editor adds unseen, so that it changes neither a prompt nor the hash.
func tidy(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(norm.NFC.String(text)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func parse(files map[string]string) (*content, error) {
	parsed := &content{files: files}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := parsed.take(name, files[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return parsed, nil
}

func (c *content) take(name, text string) (err error) {
	switch {
	case !utf8.ValidString(text):
		err = errors.New("it is not UTF-8; save it as UTF-8")
	case strings.ContainsRune(text, 0):
		err = errors.New("it holds a NUL character; save it as plain text, in UTF-8")
	case text == "" && name != Examples:
		err = errors.New("it is empty; delete it to use the built-in one")
	case name == AssistantFile:
		c.assistant, err = parseAssistant(text)
	case name == FieldsFile:
		c.fields, err = parseOwnFields(text)
	case name == CasesFile:
		c.cases, err = parseCases(text)
	case name == RetentionFile:
		c.retention, err = parseRetention(text)
	default:
		err = checkPlaceholders(name, text)
	}
	return err
}

func checkPlaceholders(name, text string) error {
	allowed := slices.Concat([]string{"{{name}}", "{{description}}"}, placeholders[name])
	for _, found := range aPlaceholder.FindAllString(text, -1) {
		if !slices.Contains(allowed, found) {
			return fmt.Errorf("%q is no placeholder of this file; use %s", found, strings.Join(allowed, ", "))
		}
	}
	return nil
}

// decodeStrictly refuses an unknown key, which would otherwise be a setting silently lost.
func decodeStrictly[T any](text string, into *T) error {
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return textfile.LocateJSONError([]byte(text), err)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s; mend its spelling, or remove it", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
