package writer

import (
	"encoding/json"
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
	p.ExpiresAt = oneLine(p.ExpiresAt)
	switch strings.ToLower(p.ExpiresAt) {
	case "null", "n/a":
		p.ExpiresAt = ""
	case schema.None:
		p.ExpiresAt = schema.None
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

// checkShape holds each field to its form and its limit.
func checkShape(p schema.Proposal, limits schema.Limits, zone *time.Location) *refusal {
	headline := utf8.RuneCountInString(p.Headline)
	statement := utf8.RuneCountInString(p.Account)
	maxStatement := min(maxStatementChars, limits.Account)
	_, readable := deadline(p.ExpiresAt, zone)
	switch {
	case len(p.Replaces) == 0 && headline == 0:
		return refuse(schema.CodeShape, "a new memory needs a headline").in("headline", "")
	case len(p.Replaces) == 1 && headline == 0 && statement == 0:
		return refuse(schema.CodeShape, "an update needs an account of what is new").in("account", "")
	case headline > limits.Headline:
		return refuse(schema.CodeShape, "its headline has %d characters; shorten it to %d", headline, limits.Headline).in("headline", p.Headline)
	case statement > maxStatement:
		return refuse(schema.CodeShape, "its account has %d characters; say only what is new, in at most %d", statement, maxStatement).
			in("account", p.Account)
	case p.Status != "" && !p.Status.Valid():
		return refuse(schema.CodeShape, "its status must be open, pending, resolved or n/a").in("status", string(p.Status))
	case len(p.Replaces) > maxReferences:
		return refuse(schema.CodeShape, "it replaces %d memories; name at most %d", len(p.Replaces), maxReferences).in("replaces", "")
	case len(p.Corrects) > maxCorrections:
		return refuse(schema.CodeShape, "it corrects %d phrases; give at most %d", len(p.Corrects), maxCorrections).in("corrects", "")
	case !readable:
		return refuse(schema.CodeShape, `its expires_at must be a date as YYYY-MM-DD, or "none", or be left out`).in("expires_at", p.ExpiresAt)
	}
	return checkMetadata(p.Metadata)
}

// deadline reads expires_at, which gives the zero time if it is empty or cleared. A day ends in the farmers' time zone.
func deadline(value string, zone *time.Location) (at time.Time, readable bool) {
	if value == "" || value == schema.None {
		return time.Time{}, true
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05"} {
		at, err := time.ParseInLocation(layout, value, zone)
		if err != nil || at.Year() < 1970 || at.Year() > 2999 {
			continue
		}
		if layout == time.DateOnly {
			at = at.AddDate(0, 0, 1).Add(-time.Second)
		}
		return at.In(zone), true
	}
	return time.Time{}, false
}

func checkMetadata(metadata schema.Metadata) *refusal {
	if len(metadata) > maxMetadataKeys {
		return refuse(schema.CodeShape, "it has %d metadata keys; keep at most %d", len(metadata), maxMetadataKeys).in("metadata", "")
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		// A key's doc is shared by all farmers, so a key may not carry one farmer's number.
		if !metadataKey.MatchString(key) || longNumber.MatchString(key) {
			return refuse(schema.CodeShape, "a metadata key must be a short name of letters and underscores, such as animal or ticket").
				in("metadata", key)
		}
		nested := slices.ContainsFunc(valuesOf(metadata[key]), func(value json.RawMessage) bool {
			return !json.Valid(value) || strings.ContainsAny(strings.TrimSpace(string(value))[:1], "{[")
		})
		if nested || utf8.RuneCountInString(strings.Join(metadata.Texts(key), " ")) > maxMetadataChars {
			return refuse(schema.CodeShape, "a metadata value must be a text, a number or a list of them, of at most %d characters",
				maxMetadataChars).in("metadata", key)
		}
	}
	return nil
}

// checkScript refuses letters that neither the farmers nor the staff read. A model drifts into them when it loses its way.
func checkScript(fields []field) *refusal {
	for _, f := range fields {
		for word := range strings.FieldsSeq(f.text) {
			if strings.ContainsFunc(word, isForeignLetter) {
				return refuse(schema.CodeScript, "its %s has letters that are not Latin, Gujarati or Devanagari; write it in English", f.name).
					in(f.name, word)
			}
		}
	}
	return nil
}

func isForeignLetter(r rune) bool {
	const micro = 'μ' // as in a dose of 50 μg
	return r >= utf8.RuneSelf && r != micro && unicode.IsLetter(r) &&
		!unicode.In(r, unicode.Latin, unicode.Gujarati, unicode.Devanagari, unicode.Common)
}

// resolve turns references into current memories. One that an earlier proposal of this draft
// replaced leads to its successor.
func (d *Draft) resolve(field string, refs []string) ([]*store.Entry, *refusal) {
	var entries []*store.Entry
	for _, ref := range refs {
		entry := d.view.Follow(ref)
		if _, touched := d.touched[ref]; entry == nil || (entry.ID != ref && !touched) {
			return nil, refuse(schema.CodeReference,
				"its %s names a memory that is not a current memory of this farmer; use a ref that you were shown, or none", field).in(field, ref)
		}
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}
