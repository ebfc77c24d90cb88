// Package account owns the text of a memory: its dated statements, the marks of corrections,
// its chunks and contents rows, and the taking out of words. It reads and writes no store.
package account

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/store"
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

// Statement is what one proposal added to an account.
type Statement struct {
	// Text opens with its date label.
	Text     string
	Time     time.Time
	Evidence []schema.Evidence
	// Origin gives its id and what proposed it. Its offsets and time are not read.
	Origin schema.Statement
}

// Account is a memory's story, in date order.
type Account []Statement

// Of takes a stored account apart. One that another program wrote or changed is a single statement.
func Of(m *schema.Memory) Account {
	origin := schema.Statement{ID: store.StatementID(m.ID + ":whole"), MatterID: m.MatterID}
	whole := Account{{Text: m.Account, Time: m.FirstSaid, Evidence: m.Evidence, Origin: origin}}
	runes := []rune(m.Account)
	quotes := map[int][]schema.Evidence{}
	for _, quote := range m.Evidence {
		quotes[quote.Start] = append(quotes[quote.Start], quote)
	}
	var parts Account
	next := 0
	placed := 0
	for _, span := range m.Statements {
		if span.Start != next || span.End <= span.Start || span.End > len(runes) {
			return whole
		}
		part := Statement{Text: string(runes[span.Start:span.End]), Time: span.Time, Evidence: quotes[span.Start], Origin: span}
		parts = append(parts, part)
		next = span.End + len(statementGap)
		placed = placed + len(part.Evidence)
	}
	if parts.Text() != m.Account || placed != len(m.Evidence) {
		return whole
	}
	return parts
}

// Text returns the account as it is stored.
func (a Account) Text() string {
	texts := make([]string, len(a))
	for i, part := range a {
		texts[i] = part.Text
	}
	return strings.Join(texts, statementGap)
}

// Joined returns both accounts as one, in date order. A statement that both hold, as two branches
// of one chain do, is kept once, from the branch that has corrected it.
func (a Account) Joined(b Account) Account {
	all := slices.Clone(a)
	for _, part := range b {
		switch i := slices.IndexFunc(a, part.sameAs); {
		case i < 0:
			all = append(all, part)
		case len(part.Text) > len(a[i].Text):
			all[i] = part
		}
	}
	slices.SortStableFunc(all, func(x, y Statement) int { return x.Time.Compare(y.Time) })
	return all
}

func (s Statement) sameAs(other Statement) bool {
	sameWords := s.Text == other.Text || s.Text == WithoutMarks(other.Text) || WithoutMarks(s.Text) == other.Text
	sameQuote := func(a, b schema.Evidence) bool { return a.Turn == b.Turn && a.Quote == b.Quote }
	return s.Time.Equal(other.Time) && sameWords && slices.EqualFunc(s.Evidence, other.Evidence, sameQuote)
}

// WithoutMarks drops the marks of corrections.
func WithoutMarks(s string) string { return correctionMark.ReplaceAllString(s, "") }

// NotRetyped returns what prose adds, if it opens by telling the account again, with or without its dates.
func (a Account) NotRetyped(prose string) string {
	for _, part := range a {
		told := TidyStatement(part.Text)
		rest, retyped := strings.CutPrefix(prose, told)
		last, _ := utf8.DecodeLastRuneInString(told)
		endsThere := strings.HasPrefix(rest, "\n") || (strings.HasPrefix(rest, " ") && strings.ContainsRune(".!?।", last))
		if !retyped || !endsThere {
			break
		}
		prose = TidyStatement(rest)
	}
	return prose
}

// Body returns the statement without its date label, and that label.
func (s Statement) Body() (body, label string) {
	label = dateLabel.FindString(s.Text)
	return s.Text[len(label):], label
}

// WriteInto sets m's account, and the spans of its statements and evidence.
func (a Account) WriteInto(m *schema.Memory) {
	m.Account = a.Text()
	m.Statements = nil
	m.Evidence = nil
	start := 0
	for _, part := range a {
		end := start + utf8.RuneCountInString(part.Text)
		span := part.Origin
		span.Start = start
		span.End = end
		span.Time = part.Time
		m.Statements = append(m.Statements, span)
		for _, quote := range part.Evidence {
			quote.Start = start
			quote.End = end
			m.Evidence = append(m.Evidence, quote)
		}
		start = end + len(statementGap)
	}
}

// Label returns the date label of a statement that rests on turns from first to last.
func Label(first, last time.Time, zone *time.Location) string {
	from := Day(first, zone)
	to := Day(last, zone)
	if from == to {
		return to + ": "
	}
	return from + " to " + to + ": "
}

// Day returns the date of t as labels write it.
func Day(t time.Time, zone *time.Location) string { return t.In(zone).Format(time.DateOnly) }

// StaffLabel returns the label of a statement that a person wrote.
func StaffLabel(at time.Time, zone *time.Location) string { return Day(at, zone) + " (from staff): " }

// DatesIn returns the dates that a stretch of an account states, each statement read from the day of its label.
func DatesIn(passage string) *dates.Known {
	known := new(dates.Known)
	for part := range strings.SplitSeq(passage, statementGap) {
		known.Add(part, labelDay(dateLabel.FindString(part)))
	}
	return known
}
