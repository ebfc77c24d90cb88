package eval

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

var (
	groupedDigits = regexp.MustCompile(`\b\d{1,3}(,\d{2,3})+\b`)
	spacedDigits  = regexp.MustCompile(`\d+([ ,.-]\d+)*`)
	// derivedText is what code makes up: ids, digests and times. A short secret may be in one by chance.
	derivedText = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{32,}\b|` +
		`\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)|\d{8}T\d{6}Z-\w+`)
)

// longSecretDigits is the length from which a number is a leak even inside a longer one, as a phone is after 91.
const longSecretDigits = 8

func ungrouped(s string) string {
	return groupedDigits.ReplaceAllStringFunc(text.Fold(s), func(number string) string {
		return strings.ReplaceAll(number, ",", "")
	})
}

// holdsLabel ignores case, spacing, digit script and grouping. 650 is not in 4,650.
func holdsLabel(texts []string, label string) bool {
	label = ungrouped(label)
	return slices.ContainsFunc(texts, func(s string) bool {
		_, found := text.Find(ungrouped(s), label)
		return found
	})
}

// leaksLabel is [holdsLabel], but finds a long number however it is punctuated or prefixed.
func leaksLabel(texts []string, label string) bool {
	if holdsLabel(texts, label) {
		return true
	}
	bare := strings.NewReplacer(" ", "", ",", "", ".", "", "-", "", "+", "")
	digits := bare.Replace(text.Fold(label))
	if len(digits) < longSecretDigits {
		return false
	}
	for _, s := range texts {
		for _, number := range spacedDigits.FindAllString(text.Fold(s), -1) {
			if strings.Contains(bare.Replace(number), digits) {
				return true
			}
		}
	}
	return false
}

// eachJSONText calls visit for every key, string and number in content, with the key that it stands under.
func eachJSONText(content []byte, visit func(key, value string)) error {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		return err
	}
	var walk func(key string, value any)
	walk = func(key string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, member := range value {
				visit("", name)
				walk(name, member)
			}
		case []any:
			for _, item := range value {
				walk(key, item)
			}
		case string, json.Number:
			visit(key, fmt.Sprint(value))
		}
	}
	walk("", root)
	return nil
}
