package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// examination is what is wrong with one farmer, and the repairs that can be derived.
type examination struct {
	farmer   string
	problems []Problem
	lineage  *memory.Lineage

	// removal takes out what was removed and has come back, if anything has.
	removal    *journal.Change
	retire     []journal.Relink
	restore    []journal.Relink
	orphans    []string
	badLayouts []*store.Entry
	// undocumented are the metadata keys that have no key doc.
	undocumented []string
	forks        [][]string
}

func (e *examination) note(ref string, mendable bool, format string, args ...any) {
	e.problems = append(e.problems, Problem{Farmer: e.farmer, Ref: ref, What: fmt.Sprintf(format, args...), Mendable: mendable})
}

func (e *examination) mendable() bool {
	return slices.ContainsFunc(e.problems, func(p Problem) bool { return p.Mendable })
}

func (v *Verifier) examine(ctx context.Context, farmer string) (*examination, error) {
	held, err := store.Load(ctx, v.Journal.Store, store.Filter{Farmer: farmer, Vectors: true})
	if err != nil {
		return nil, err
	}
	e := &examination{farmer: farmer, lineage: memory.NewLineage(held.Entries), orphans: held.Orphans}
	for _, orphan := range held.Orphans {
		e.note(orphan, true, "a chunk has no parent")
	}
	if err := e.returned(ctx, v.Journal.Store, held); err != nil {
		return nil, err
	}
	hiding, err := e.records(ctx, v.Journal.Store)
	if err != nil {
		return nil, err
	}
	for _, entry := range held.Entries {
		e.layout(entry, v.Journal.Embedder.Name())
		e.content(entry)
	}
	e.links(hiding)
	e.profile(held.Profile, v.Profile)
	return e, e.keyDocs(ctx, v.Journal)
}

// records checks the bookkeeping, and returns the ids of the held wishes to forget.
func (e *examination) records(ctx context.Context, state store.State) (hiding map[string]bool, err error) {
	hiding = map[string]bool{}
	first := len(e.problems)
	err = state.ScanRecords(ctx, "", e.farmer, func(r store.Record) error {
		switch r.Kind {
		case journal.KindJournal:
			e.note("", true, "a write was cut short; the next run completes it")
		case journal.KindHeld:
			hiding[r.Name] = true
		case journal.KindTurn:
			mark, err := store.Decode[journal.TurnMark](r)
			if err != nil {
				e.note(r.Name, false, "%v", err)
			}
			if i := slices.IndexFunc(mark.Versions, func(id string) bool { return e.lineage.Find(id) == nil }); i >= 0 {
				e.note(r.Name, false, "a turn is marked done, but its memory %s is not stored", mark.Versions[i])
			}
		}
		return nil
	})
	slices.SortFunc(e.problems[first:], func(a, b Problem) int { return strings.Compare(a.Ref, b.Ref) })
	return hiding, err
}

func privateIn(entry *store.Entry) (kind string, found bool) {
	statements := append([]string{entry.Summary(), entry.Account}, account.MetadataLines(entry.Metadata)...)
	for _, prose := range statements {
		if kind, found := guard.Private(prose); found {
			return kind, true
		}
	}
	for _, quote := range account.QuotesOf(entry.Evidence) {
		if kind, found := guard.PrivateQuote(quote, statements...); found {
			return kind, true
		}
	}
	return "", false
}

func (e *examination) content(entry *store.Entry) {
	length := utf8.RuneCountInString(entry.Account)
	outside := func(q schema.Evidence) bool { return q.Start < 0 || q.End < q.Start || q.End > length }
	switch {
	case entry.Headline == "" || length == 0:
		e.note(entry.ID, false, "it has no headline or no account")
	case entry.Status != "" && !entry.Status.Valid():
		e.note(entry.ID, false, "its status is not one that the bot knows")
	case slices.ContainsFunc(entry.Evidence, outside):
		e.note(entry.ID, false, "a quote points outside its account")
	}
	if entry.Current() {
		if kind, found := privateIn(entry); found {
			e.note(entry.ID, false, "it holds something private (%s); remove it with forget --text", kind)
		}
	}
	for _, id := range entry.Predecessors() {
		if slices.Contains(memory.RelearnedFrom(entry), id) { // it need not have those words, and a removal may take them
			continue
		}
		if before := e.lineage.Find(id); before == nil {
			e.note(entry.ID, false, "its predecessor %s is not stored", id)
		} else if !entry.Foreign() && !keepsAllOf(entry, before) {
			e.note(entry.ID, false, "it has lost words of its predecessor %s", id)
		}
	}
}

func keepsAllOf(entry, before *store.Entry) bool {
	whole := account.WithoutMarks(entry.Account)
	return strings.Contains(whole, account.WithoutMarks(before.Account)) ||
		!slices.ContainsFunc(account.Of(&before.Memory), func(part account.Statement) bool {
			return part.Text != account.RemovedText && !strings.Contains(whole, account.WithoutMarks(part.Text))
		})
}

// links checks that each matter has one current version, and each retired version a successor.
func (e *examination) links(hiding map[string]bool) {
	for _, entry := range e.lineage.Versions() {
		next := e.lineage.Successor(entry.ID)
		switch {
		case e.lineage.InCircle(entry.ID):
			e.note(entry.ID, false, "its versions form a circle")
		case next != nil && entry.Current():
			e.note(entry.ID, true, "it is current, though %s replaces it", next.ID)
			e.retire = append(e.retire, retiringFor(entry, next))
		case next != nil || entry.Current() || hiding[entry.HiddenBy] || entry.DroppedBy() != "":
		case e.lineage.LostSuccessor(entry):
			e.note(entry.ID, true, "it is retired, but its successor is not stored")
			e.restore = append(e.restore, journal.Restoring(entry))
		default: // someone may have meant to withdraw it, so it is not brought back unasked
			e.note(entry.ID, false,
				"it is retired with no successor and no recorded decision; forget it, or import it again under a new id")
		}
	}
	e.forks = e.lineage.Forks()
	for _, heads := range e.forks {
		e.note(heads[0], true, "its chain is forked: %d versions of one matter are current", len(heads))
	}
}

func retiringFor(entry, next *store.Entry) journal.Relink {
	link := journal.Relink{At: cmp.Or(next.RecordedAt, next.LastSaid, journal.LongAgo), Successor: next.ID}
	if next.PreviousVersion != entry.ID {
		link.MergedInto = next.ID
	}
	return journal.Retiring(journal.Relinked(entry, link))
}

func (e *examination) profile(profile schema.Profile, defined schema.ProfileFields) {
	total := 0
	for _, name := range slices.Sorted(maps.Keys(profile.Values)) {
		length := utf8.RuneCountInString(profile.Values[name])
		if field, known := defined.Fields[name]; known && length > field.MaxChars {
			e.note(store.ProfileID(e.farmer), false, "the standing record's %s is over its %d characters", name, field.MaxChars)
		}
		if kind, found := guard.Private(profile.Values[name]); found {
			e.note(store.ProfileID(e.farmer), false, "the standing record's %s holds something private (%s)", name, kind)
		}
		total += length
	}
	if total > defined.MaxTotalChars {
		e.note(store.ProfileID(e.farmer), false, "the standing record is over its %d characters", defined.MaxTotalChars)
	}
}

func (e *examination) keyDocs(ctx context.Context, j *journal.Journal) (err error) {
	ours := slices.DeleteFunc(slices.Clone(e.lineage.Versions()), (*store.Entry).Foreign)
	e.undocumented, err = j.Undocumented(ctx, journal.MetadataKeys(ours))
	for _, key := range e.undocumented {
		e.note(store.KeyDocID(key), true, "the metadata key %s has no key doc", key)
	}
	return err
}
