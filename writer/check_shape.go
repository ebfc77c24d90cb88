package writer

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/timestamp"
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
	smallNumber = regexp.MustCompile(`^-?(\d{1,15}|\d{1,9}\.\d{1,6})$`)
)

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
		return refuse(schema.CodeShape, "its headline has %d characters; shorten it to %d", headline, limits.Headline).in(
			"headline",
			p.Headline,
		)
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
		return refuse(schema.CodeShape, `its expires_at must be a date as YYYY-MM-DD, or "none", or be left out`).in(
			"expires_at",
			p.ExpiresAt,
		)
	}
	return checkMetadata(p.Metadata)
}

// deadline reads expires_at, which gives the zero time if it is empty or cleared. A day ends in the farmers' time zone.
func deadline(value string, zone *time.Location) (at time.Time, readable bool) {
	if value == "" || value == schema.None {
		return time.Time{}, true
	}
	at, dayOnly, err := timestamp.ParseISO(value, zone)
	if err != nil || at.Year() < 1970 || at.Year() > 2999 {
		return time.Time{}, false
	}
	if dayOnly {
		at = at.AddDate(0, 0, 1).Add(-time.Second)
	}
	return at.In(zone), true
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
			return refuse(
				schema.CodeShape,
				"a metadata value must be a text, a number or a list of them, of at most %d characters",
				maxMetadataChars,
			).in("metadata", key)
		}
	}
	return nil
}

// checkScript refuses letters that neither the farmers nor the staff read. A model drifts into them when it loses its way.
func checkScript(fields []field) *refusal {
	for _, f := range fields {
		for word := range strings.FieldsSeq(f.text) {
			if strings.ContainsFunc(word, isForeignLetter) {
				return refuse(
					schema.CodeScript,
					"its %s has letters that are not Latin, Gujarati or Devanagari; write it in English",
					f.name,
				).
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
