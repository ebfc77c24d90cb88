package writer

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/schema"
)

const (
	statementGap     = "\n\n"
	dateLabelPattern = `\d{4}-\d\d-\d\d(?: to \d{4}-\d\d-\d\d)?(?: \(from staff\))?: `
)

var (
	// dateLabel is what code puts before a statement.
	dateLabel      = regexp.MustCompile(`^` + dateLabelPattern)
	correctionMark = regexp.MustCompile(` \[corrected \d{4}-\d\d-\d\d(?:: ([^\]]*))?\]`)
	withoutBracket = strings.NewReplacer("[", "(", "]", ")", "\n", " ")
)

// statement is what one proposal added to an account, with its date label.
type statement struct {
	text     string
	time     time.Time
	evidence []schema.Evidence
}

// account is a memory's story, in date order.
type account []statement

// accountOf takes a stored account apart. One that another program wrote or changed is a single statement.
func accountOf(m *schema.Memory) account {
	whole := account{{m.Account, m.FirstSaid, m.Evidence}}
	runes := []rune(m.Account)
	quotes := map[int][]schema.Evidence{}
	for _, quote := range m.Evidence {
		quotes[quote.Start] = append(quotes[quote.Start], quote)
	}
	var parts account
	next, placed := 0, 0
	for _, span := range m.Statements {
		if span.Start != next || span.End <= span.Start || span.End > len(runes) {
			return whole
		}
		part := statement{string(runes[span.Start:span.End]), span.Time, quotes[span.Start]}
		parts, next, placed = append(parts, part), span.End+len(statementGap), placed+len(part.evidence)
	}
	if parts.text() != m.Account || placed != len(m.Evidence) {
		return whole
	}
	return parts
}

func (a account) text() string {
	texts := make([]string, len(a))
	for i, part := range a {
		texts[i] = part.text
	}
	return strings.Join(texts, statementGap)
}

// joined returns both accounts as one, in date order. A statement that both hold, as two branches
// of one chain do, is kept once, from the branch that has corrected it.
func (a account) joined(b account) account {
	all := slices.Clone(a)
	for _, part := range b {
		switch i := slices.IndexFunc(a, part.sameAs); {
		case i < 0:
			all = append(all, part)
		case len(part.text) > len(a[i].text):
			all[i] = part
		}
	}
	slices.SortStableFunc(all, func(x, y statement) int { return x.time.Compare(y.time) })
	return all
}

func (s statement) sameAs(other statement) bool {
	return s.time.Equal(other.time) && (s.text == other.text || s.text == withoutMarks(other.text) || withoutMarks(s.text) == other.text) &&
		slices.EqualFunc(s.evidence, other.evidence, func(a, b schema.Evidence) bool { return a.Turn == b.Turn && a.Quote == b.Quote })
}

func withoutMarks(s string) string { return correctionMark.ReplaceAllString(s, "") }

// notRetyped returns what prose adds, if it opens by telling the account again, with or without its dates.
func (a account) notRetyped(prose string) string {
	for _, part := range a {
		told := tidyStatement(part.text)
		rest, retyped := strings.CutPrefix(prose, told)
		last, _ := utf8.DecodeLastRuneInString(told)
		endsThere := strings.HasPrefix(rest, "\n") || (strings.HasPrefix(rest, " ") && strings.ContainsRune(".!?।", last))
		if !retyped || !endsThere {
			break
		}
		prose = tidyStatement(rest)
	}
	return prose
}

// body returns the statement without its date label, and that label.
func (s statement) body() (body, label string) {
	label = dateLabel.FindString(s.text)
	return s.text[len(label):], label
}

// writeInto sets m's account, and the spans of its statements and evidence.
func (a account) writeInto(m *schema.Memory) {
	m.Account, m.Statements, m.Evidence = a.text(), nil, nil
	start := 0
	for _, part := range a {
		end := start + utf8.RuneCountInString(part.text)
		m.Statements = append(m.Statements, schema.Statement{Start: start, End: end, Time: part.time})
		for _, quote := range part.evidence {
			quote.Start, quote.End = start, end
			m.Evidence = append(m.Evidence, quote)
		}
		start = end + len(statementGap)
	}
}

// label returns the date label of a statement that rests on turns from first to last.
func label(first, last time.Time, zone *time.Location) string {
	from, to := day(first, zone), day(last, zone)
	if from == to {
		return to + ": "
	}
	return from + " to " + to + ": "
}

func day(t time.Time, zone *time.Location) string { return t.In(zone).Format(time.DateOnly) }
