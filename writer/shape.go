package writer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// The limits of one proposal, and of the proposals on one batch.
const (
	maxStatementChars = schema.MaxUserChars
	maxCitations      = 40
	maxReferences     = 20
	maxMetadataKeys   = 16
	maxMetadataChars  = 300
	maxCorrections    = 20
	maxProposals      = 200
)

var (
	metadataKey = regexp.MustCompile(`^\pL[\pL\pM\pN_]{0,39}$`)
	longNumber  = regexp.MustCompile(`\pN{3}`)
	keyJoiner   = strings.NewReplacer(" ", "_", "-", "_")
	// smallNumber is one that every store keeps exactly.
	smallNumber   = regexp.MustCompile(`^-?(\d{1,15}|\d{1,9}\.\d{1,6})$`)
	leadingLabels = regexp.MustCompile(`^(?:` + dateLabelPattern + `\s*)+`)
	// ownWords are the marks that only code may put in an account.
	ownWords = regexp.MustCompile(`(?i)\(\s*from\s+staff\s*\)|\[corrected\b`)
)

// plain drops control and direction-override characters, which only serve to hide text.
func plain(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s))
}

func oneLine(s string) string { return strings.Join(strings.Fields(plain(s)), " ") }

func keyName(s string) string { return keyJoiner.Replace(strings.ToLower(oneLine(s))) }

// tidyStatement keeps a proposer from dating a statement, or from passing for staff or for a correction's mark.
func tidyStatement(s string) string {
	s = ownWords.ReplaceAllStringFunc(leadingLabels.ReplaceAllString(plain(s), ""), func(mark string) string {
		if mark[0] == '[' {
			return "(" + mark[1:]
		}
		return "(unverified)"
	})
	return strings.TrimSpace(s)
}

// tidyValue spells a metadata value one way, in a form that every store returns unchanged.
func tidyValue(value json.RawMessage) json.RawMessage {
	decoded, err := decodeJSON(value)
	if err != nil {
		return value // check 1 refuses it
	}
	items, isList := decoded.([]any)
	if !isList {
		items = []any{decoded}
	}
	for i, item := range items {
		switch item := item.(type) {
		case string:
			items[i] = oneLine(item)
		case json.Number:
			if items[i] = item.String(); smallNumber.MatchString(item.String()) {
				number, _ := item.Float64()
				items[i] = json.Number(strconv.FormatFloat(number, 'f', -1, 64))
			}
		}
	}
	if !isList {
		decoded = items[0]
	}
	value, _ = json.Marshal(decoded) // it was just read as JSON
	return value
}

// tidy removes what carries no meaning, so that it cannot fail a check. It is idempotent.
func tidy(p schema.Proposal) schema.Proposal {
	p.Headline, p.Account = oneLine(p.Headline), tidyStatement(p.Account)
	p.Status = schema.Status(strings.ToLower(oneLine(string(p.Status))))
	if p.ExpiresAt = oneLine(p.ExpiresAt); slices.Contains([]string{"null", "none", "n/a"}, strings.ToLower(p.ExpiresAt)) {
		p.ExpiresAt = ""
	}
	p.Replaces = distinct(p.Replaces, func(ref string) string { return strings.ToLower(oneLine(ref)) })
	p.Corrects = distinct(p.Corrects, func(words string) string {
		return strings.TrimRight(leadingLabels.ReplaceAllString(oneLine(words), ""), ".!?। ")
	})
	metadata := schema.Metadata{}
	for _, key := range slices.Sorted(maps.Keys(p.Metadata)) {
		if tidied := (schema.Metadata{keyName(key): tidyValue(p.Metadata[key])}); len(tidied.Texts(keyName(key))) > 0 {
			maps.Copy(metadata, tidied)
		}
	}
	if p.Metadata = nil; len(metadata) > 0 {
		p.Metadata = metadata
	}
	return p
}

// distinct cleans each item, and drops the empty and the repeated.
func distinct(items []string, clean func(string) string) []string {
	var kept []string
	seen := map[string]bool{"": true}
	for _, item := range items {
		if item = clean(item); !seen[item] {
			kept, seen[item] = append(kept, item), true
		}
	}
	return kept
}

// checkShape is check 1, but for the references.
func checkShape(p schema.Proposal, limits schema.Limits, zone *time.Location) error {
	switch headline, statement := utf8.RuneCountInString(p.Headline), utf8.RuneCountInString(p.Account); {
	case len(p.Replaces) == 0 && (headline == 0 || statement == 0):
		return errors.New("a new memory needs both a headline and an account")
	case len(p.Replaces) == 1 && headline == 0 && statement == 0:
		return errors.New("an update needs an account of what is new")
	case headline > limits.Headline:
		return fmt.Errorf("its headline has %d characters; shorten it to %d", headline, limits.Headline)
	case statement > min(maxStatementChars, limits.Account):
		return fmt.Errorf("its account has %d characters; say only what is new, in at most %d", statement, min(maxStatementChars, limits.Account))
	case p.Status != "" && !p.Status.Valid():
		return errors.New("its status must be open, pending, resolved or n/a")
	case len(p.Replaces) > maxReferences || len(p.Corrects) > maxCorrections:
		return fmt.Errorf("it may replace at most %d memories and correct at most %d phrases", maxReferences, maxCorrections)
	}
	if _, err := deadline(p.ExpiresAt, zone); err != nil {
		return err
	}
	return checkMetadata(p.Metadata)
}

// deadline reads expires_at. A day ends in the farmers' time zone.
func deadline(value string, zone *time.Location) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05"} {
		at, err := time.ParseInLocation(layout, value, zone)
		if err != nil || at.Year() < 1970 || at.Year() > 2999 {
			continue
		}
		if layout == time.DateOnly {
			at = at.AddDate(0, 0, 1).Add(-time.Second)
		}
		return at.In(zone), nil
	}
	return time.Time{}, errors.New("its expires_at must be a date as YYYY-MM-DD, or be left out")
}

func checkMetadata(metadata schema.Metadata) error {
	if len(metadata) > maxMetadataKeys {
		return fmt.Errorf("it has %d metadata keys; keep at most %d", len(metadata), maxMetadataKeys)
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		// A key's doc is shared by all farmers, so a key may not carry one farmer's number.
		if !metadataKey.MatchString(key) || longNumber.MatchString(key) {
			return errors.New("a metadata key must be a short name of letters and underscores, such as animal or ticket")
		}
		var items []json.RawMessage
		if json.Unmarshal(metadata[key], &items) != nil {
			items = []json.RawMessage{metadata[key]}
		}
		nested := slices.ContainsFunc(items, func(item json.RawMessage) bool {
			return !json.Valid(item) || strings.ContainsAny(strings.TrimSpace(string(item))[:1], "{[")
		})
		if nested || utf8.RuneCountInString(strings.Join(metadata.Texts(key), " ")) > maxMetadataChars {
			return fmt.Errorf("a metadata value must be a text, a number or a list of them, of at most %d characters", maxMetadataChars)
		}
	}
	return nil
}

// metadataLines renders metadata as prose, so that a key such as "aadhaar" counts as the words around its value.
func metadataLines(metadata schema.Metadata) []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		lines = append(lines, strings.ReplaceAll(key, "_", " ")+": "+strings.Join(metadata.Texts(key), "; "))
	}
	return lines
}

var errUnknownReference = errors.New("it names a memory that is not a current memory of this farmer; use a memory_ref that you were shown, or none")

// resolve turns references into current memories. One that an earlier proposal of this draft
// replaced leads to its successor.
func (d *Draft) resolve(refs []string) ([]*store.Entry, error) {
	var entries []*store.Entry
	for _, ref := range refs {
		entry := d.view.Follow(ref)
		if _, touched := d.touched[ref]; entry == nil || (entry.ID != ref && !touched) {
			return nil, errUnknownReference
		}
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}
