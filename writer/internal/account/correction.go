package account

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/names"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// Detail is a figure, date or name in some prose.
type Detail struct {
	// sort is the same for two details of which one could stand in the place of the other.
	sort string
	Text string
	// StatedIn reports whether other prose states the same value, however it is written.
	StatedIn func(prose string) bool
}

func detailsOf(prose string) []Detail {
	var details []Detail
	for _, claim := range figure.Claims(prose) {
		details = append(details, Detail{"figure " + claim.Unit, claim.Text, func(other string) bool {
			return figure.Mentioned(other).Has(claim)
		}})
	}
	for _, claim := range dates.Claims(prose) {
		details = append(details, Detail{"date", claim.Text, func(other string) bool {
			return slices.ContainsFunc(dates.Claims(other), claim.SameDay)
		}})
	}
	for _, name := range names.Claimed(prose) {
		details = append(details, Detail{"name", name, func(other string) bool { return names.In(other).Has(name) }})
	}
	return details
}

// WrongDetails returns the figures and dates that stand just before a correction's mark, unless a later mark gave them again.
func (a Account) WrongDetails() []Detail {
	var wrong []Detail
	for _, part := range a {
		body, _ := part.Body()
		for _, mark := range correctionMark.FindAllStringSubmatchIndex(body, -1) {
			right := ""
			if mark[2] >= 0 {
				right = body[mark[2]:mark[3]]
			}
			wrong = slices.DeleteFunc(wrong, func(d Detail) bool { return d.StatedIn(right) })
			marked := WithoutMarks(body[:mark[0]])
			for _, d := range detailsOf(marked) {
				if d.sort != "name" && strings.HasSuffix(marked, d.Text) && !d.StatedIn(right) {
					wrong = append(wrong, d)
				}
			}
		}
	}
	return wrong
}

// PutRight takes the corrected words out of what the bot gets unasked: the headline and the metadata.
func PutRight(m *schema.Memory, corrects []string, correction string, limits schema.Limits) {
	if headline := CorrectedHeadline(m, corrects, correction); headline != "" {
		m.Headline = text.Clip(headline, limits.Headline)
	}
	for _, words := range corrects {
		for _, wrong := range detailsOf(words) {
			if wrong.sort == "name" {
				continue // words that are wrong about an animal do not make her another's memory
			}
			maps.DeleteFunc(m.Metadata, func(key string, _ json.RawMessage) bool {
				values := m.Metadata.Texts(key)
				return len(values) == 1 && wrong.StatedIn(values[0])
			})
		}
	}
}

// CorrectedHeadline returns the headline with the right value in the place of each wrong one, or "" if that cannot be told.
func CorrectedHeadline(m *schema.Memory, corrects []string, correction string) string {
	headline := m.Headline
	for _, words := range corrects {
		wrong := detailsOf(words)
		right := replacement(words, m.Headline, correction)
		if len(wrong) != 1 || right == "" {
			return ""
		}
		for _, span := range slices.Backward(Find(headline, wrong[0].Text)) {
			headline = headline[:span.Start] + right + headline[span.End:]
		}
	}
	if headline == m.Headline {
		return ""
	}
	return headline
}

// staffSays parts the subject of a headline from a person's last word on it.
const staffSays = " Staff: "

// WithoutStaffLabel returns a headline less the label that [HeadlineWith] puts in it.
func WithoutStaffLabel(headline string) string { return strings.Replace(headline, staffSays, " ", 1) }

// HeadlineWith returns the headline, less the wrong words, followed by a person's statement.
// A statement that has most of the headline's terms names the subject itself, and stands alone.
func HeadlineWith(m *schema.Memory, corrects []string, statement string, limit int) string {
	subject, _, _ := strings.Cut(m.Headline, staffSays)
	for _, words := range corrects {
		wrong := []string{words}
		for _, detail := range detailsOf(words) {
			if detail.sort != "name" {
				wrong = append(wrong, detail.Text)
			}
		}
		for _, words := range wrong {
			for _, span := range slices.Backward(Find(subject, words)) {
				subject = subject[:span.Start] + "…" + subject[span.End:]
			}
		}
	}
	statement = OneLine(statement)
	if lost := termsOnlyIn([]string{subject}, statement); 2*len(lost) < len(text.Terms(subject)) || len(lost) == 0 {
		return text.Clip(statement, limit)
	}
	room := limit - utf8.RuneCountInString(staffSays+statement) - 1
	subject = text.Clip(strings.TrimRight(subject, ". "), max(room, limit/2))
	if !strings.HasSuffix(subject, "…") && !strings.HasSuffix(subject, "?") {
		subject += "."
	}
	return text.Clip(subject+staffSays+statement, limit)
}

// AsSpelledIn returns the words as m spells them, if it has them.
func AsSpelledIn(m *schema.Memory, words string) string {
	for _, prose := range []string{withoutLabels(Of(m)), m.Headline} {
		if found := Find(prose, words); len(found) > 0 {
			return prose[found[0].Start:found[0].End]
		}
	}
	return words
}
