package recall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// passage is a chunk of a memory's account.
type passage struct {
	entry  *store.Entry
	number int
}

func (p passage) text() string { return prompt.Line(p.entry.Passages()[p.number-1]) }

// excerpt is what the context shows of one matter.
type excerpt struct {
	// entry is the matter's latest part. Passages may be of earlier ones.
	entry    *store.Entry
	passages []passage
	// brief leaves out what a whole account makes needless, so that more matters fit.
	brief bool
}

// write says nothing twice: a headline or contents row that the passages make needless is left out.
func (r *Recall) write(x excerpt) string {
	passages := slices.SortedFunc(slices.Values(x.passages), func(a, b passage) int {
		return cmp.Or(store.ByAge(a.entry, b.entry), cmp.Compare(a.number, b.number))
	})
	var body []string
	for _, p := range passages {
		body = append(body, x.label(p)+": "+p.text())
	}
	headline := prompt.Line(x.entry.Headline)
	lines := []string{"<memory>", prompt.Line(r.factsOf(x))}
	// Among several passages, the headline is what says which of them holds today.
	if len(body) != 1 || !repeats(headline, body) {
		lines = append(lines, "summary: "+headline)
	}
	for _, row := range x.entry.Contents {
		if !x.shows(row) && !repeats(prompt.Line(row.Text), append([]string{headline}, body...)) {
			lines = append(lines, "contents of "+prompt.Line(ContentsLine(row)))
		}
	}
	return strings.Join(slices.Concat(lines, body, []string{"</memory>\n"}), "\n")
}

func (x excerpt) label(p passage) string {
	switch {
	case p.entry != x.entry:
		return fmt.Sprintf("earlier part, memory_ref %s, chunk %d", p.entry.ID, p.number)
	case len(p.entry.Chunks) == 1:
		return "account"
	}
	return fmt.Sprintf("chunk %d of %d", p.number, len(p.entry.Chunks))
}

// shows reports whether every chunk that the row describes is there to be read.
func (x excerpt) shows(row schema.ContentsRow) bool {
	for number := row.StartChunk; number <= row.EndChunk; number++ {
		if !slices.Contains(x.passages, passage{x.entry, number}) {
			return false
		}
	}
	return true
}

// repeats reports whether all of a line is shown already. An extractive headline joins two statements by an arrow.
func repeats(line string, shown []string) bool {
	all := strings.Join(shown, "\n")
	for part := range strings.SplitSeq(line, "→") {
		if !strings.Contains(all, strings.Trim(part, "…. ")) {
			return false
		}
	}
	return true
}

// isWhole reports whether the passages are all that there is to read.
func (x excerpt) isWhole() bool {
	return !memory.IsContinuation(x.entry) && len(x.passages) == len(x.entry.Chunks)
}

func (r *Recall) factsOf(x excerpt) string {
	e := x.entry
	facts := []string{"status " + string(statusOf(e))}
	isDated := strings.Contains(e.Account, e.LastSaid.In(r.engine.zone).Format(time.DateOnly))
	if !x.brief || !x.isWhole() || !isDated {
		facts = slices.Concat([]string{"memory_ref " + e.ID}, facts, r.mentions(e))
	}
	if r.Overdue(e) {
		facts = append(facts, "OVERDUE: the deadline passed on "+r.dated(e.ExpiresAt))
	} else if !e.ExpiresAt.IsZero() {
		facts = append(facts, "deadline "+r.dated(e.ExpiresAt))
	}
	return strings.Join(facts, "; ")
}

func (r *Recall) mentions(e *store.Entry) []string {
	var facts []string
	if !e.LastSaid.IsZero() {
		facts = append(facts, "last mentioned "+r.dated(e.LastSaid))
	}
	if !e.FirstSaid.IsZero() && r.daysSince(e.FirstSaid) > r.daysSince(e.LastSaid) {
		facts = append(facts, "first "+r.dated(e.FirstSaid))
	}
	if e.TimesRaised > 1 {
		facts = append(facts, fmt.Sprintf("raised in %d conversations", e.TimesRaised))
	}
	return facts
}

// ContentsLine writes a contents row for a model to read.
func ContentsLine(row schema.ContentsRow) string {
	if row.StartChunk == row.EndChunk {
		return fmt.Sprintf("chunk %d: %s", row.StartChunk, row.Text)
	}
	return fmt.Sprintf("chunks %d-%d: %s", row.StartChunk, row.EndChunk, row.Text)
}

// Overdue reports whether the matter is still open or pending after the day of its deadline.
func (r *Recall) Overdue(e *store.Entry) bool {
	return unsettled(e) && !e.ExpiresAt.IsZero() && r.daysSince(e.ExpiresAt) > 0
}

// dated gives a date with its age, because models count days badly.
func (r *Recall) dated(t time.Time) string {
	var age string
	switch days := r.daysSince(t); {
	case days == 0:
		age = "today"
	case days == 1:
		age = "1 day ago"
	case days == -1:
		age = "in 1 day"
	case days < 0:
		age = fmt.Sprintf("in %d days", -days)
	default:
		age = fmt.Sprintf("%d days ago", days)
	}
	return t.In(r.engine.zone).Format(time.DateOnly) + " (" + age + ")"
}

// daysSince counts calendar days.
func (r *Recall) daysSince(t time.Time) int {
	day := func(t time.Time) int64 {
		year, month, day := t.In(r.engine.zone).Date()
		return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / (24 * 60 * 60)
	}
	return int(day(r.now) - day(t))
}
