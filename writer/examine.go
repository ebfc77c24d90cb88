package writer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// examination is what is wrong with one farmer, and the repairs that can be derived.
type examination struct {
	farmer   string
	problems []Problem
	byID     map[string]*store.Entry

	retire, restore        []relink
	orphans                []string
	relayOut, undocumented []*store.Entry
	forks                  [][]string
}

func (e *examination) note(ref string, mendable bool, format string, args ...any) {
	e.problems = append(e.problems, Problem{Farmer: e.farmer, Ref: ref, What: fmt.Sprintf(format, args...), Mendable: mendable})
}

func (e *examination) mendable() bool {
	return slices.ContainsFunc(e.problems, func(p Problem) bool { return p.Mendable })
}

func (w *Writer) examine(ctx context.Context, farmer string) (*examination, error) {
	held, err := store.Load(ctx, w.parts.Store, store.Filter{Farmer: farmer, Vectors: true})
	if err != nil {
		return nil, err
	}
	e := &examination{farmer: farmer, byID: map[string]*store.Entry{}, orphans: held.Orphans}
	for _, entry := range held.Entries {
		e.byID[entry.ID] = entry
	}
	for _, orphan := range held.Orphans {
		e.note(orphan, true, "a chunk has no parent")
	}
	hiding, err := e.records(ctx, w.parts.Store)
	if err != nil {
		return nil, err
	}
	for _, entry := range held.Entries {
		e.layout(entry, w.parts.Embedder.Name())
		e.content(entry)
	}
	e.links(held.Entries, hiding)
	e.profile(held.Profile, w.parts.Settings.Profile)
	return e, e.keyDocs(ctx, w, held.Entries)
}

// records checks the bookkeeping, and returns the ids of the held wishes to forget.
func (e *examination) records(ctx context.Context, state store.State) (hiding map[string]bool, err error) {
	hiding = map[string]bool{}
	first := len(e.problems)
	err = state.ScanRecords(ctx, "", e.farmer, func(r store.Record) error {
		switch r.Kind {
		case kindJournal:
			e.note("", true, "a write was cut short; the next run completes it")
		case kindHeld:
			hiding[r.Name] = true
		case kindTurn:
			mark, err := store.Decode[turnMark](r)
			if err != nil {
				e.note(r.Name, false, "%v", err)
			}
			if i := slices.IndexFunc(mark.Versions, func(id string) bool { return e.byID[id] == nil }); i >= 0 {
				e.note(r.Name, false, "a turn is marked done, but its memory %s is not stored", mark.Versions[i])
			}
		}
		return nil
	})
	slices.SortFunc(e.problems[first:], func(a, b Problem) int { return strings.Compare(a.Ref, b.Ref) })
	return hiding, err
}

func (e *examination) layout(entry *store.Entry, embedder string) {
	if entry.EmbedModel != "" && entry.EmbedModel != embedder && entry.Current() {
		e.note(entry.ID, false, "it was embedded by %q, and the settings choose %q; see reindex", entry.EmbedModel, embedder)
	}
	fault := cmp.Or(layoutFault(entry), chunkPointFault(entry))
	switch {
	case fault != "":
	case entry.HeadlineVector == nil && entry.Current():
		fault = "it has no headline vector"
	case len(entry.Statements) > 0 && entry.TimesRaised < len(entry.Sessions):
		fault = "times_raised is less than its number of sessions"
	default:
		return
	}
	e.note(entry.ID, entry.Account != "", "%s", fault)
	if entry.Account != "" {
		e.relayOut = append(e.relayOut, entry)
	}
}

// layoutFault says how a version's own fields would fail the bot's reader. An old entry without chunks is in order.
func layoutFault(entry *store.Entry) string {
	if count, stated := store.ChunkCount(entry.Payload); count != len(entry.Chunks) && (stated || len(entry.Statements) > 0) {
		return "chunk_count is not the number of its chunks"
	}
	if len(entry.Chunks) == 0 {
		return ""
	}
	end := 0
	for i, chunk := range entry.Chunks {
		if chunk.Number != i+1 || chunk.Start != end || chunk.End <= chunk.Start {
			return fmt.Sprintf("chunk %d does not follow on from the one before", i+1)
		}
		end = chunk.End
	}
	if end != utf8.RuneCountInString(entry.Account) {
		return "its chunks do not cover its account"
	}
	last := 0
	for _, row := range entry.Contents {
		if row.StartChunk != last+1 || row.EndChunk < row.StartChunk {
			return "its contents rows do not follow one another"
		}
		last = row.EndChunk
	}
	if len(entry.Contents) > schema.MaxContentsRows || (last != len(entry.Chunks) && (last > 0 || len(entry.Statements) > 0)) {
		return "its contents page does not cover its chunks"
	}
	return ""
}

func chunkPointFault(entry *store.Entry) string {
	for _, point := range entry.ChunkPoints {
		switch {
		case point.Retired && entry.Current():
			return "it is current, but a chunk of it is retired"
		case !point.Retired && !entry.Current():
			return "it is retired, but a chunk of it is current"
		case point.Vector == nil && entry.Current():
			return "a chunk of it has no vector"
		}
	}
	// Another program may drop the chunks of what it retires.
	same := slices.EqualFunc(entry.ChunkPoints, entry.Chunks, func(p store.ChunkPoint, c schema.Chunk) bool { return p.Chunk == c })
	if !same && (entry.Current() || len(entry.Statements) > 0) {
		return "its chunk points are not those of its layout"
	}
	return ""
}

func (e *examination) content(entry *store.Entry) {
	length := utf8.RuneCountInString(entry.Account)
	switch {
	case entry.Headline == "" || length == 0:
		e.note(entry.ID, false, "it has no headline or no account")
	case entry.Status != "" && !entry.Status.Valid():
		e.note(entry.ID, false, "its status is not one that the bot knows")
	case slices.ContainsFunc(entry.Evidence, func(q schema.Evidence) bool { return q.Start < 0 || q.End < q.Start || q.End > length }):
		e.note(entry.ID, false, "a quote points outside its account")
	}
	if entry.Current() {
		for _, prose := range slices.Concat([]string{entry.Summary(), entry.Account}, metadataLines(entry.Metadata), quotesOf(entry.Evidence)) {
			if kind, found := guard.Private(prose); found {
				e.note(entry.ID, false, "it holds something private (%s); remove it with forget --text", kind)
				break
			}
		}
	}
	for _, id := range entry.Predecessors() {
		if before := e.byID[id]; before == nil {
			e.note(entry.ID, false, "its predecessor %s is not stored", id)
		} else if len(entry.Statements) > 0 && !keepsAllOf(entry, before) {
			e.note(entry.ID, false, "it has lost words of its predecessor %s", id)
		}
	}
}

func keepsAllOf(entry, before *store.Entry) bool {
	whole := withoutMarks(entry.Account)
	return strings.Contains(whole, withoutMarks(before.Account)) ||
		!slices.ContainsFunc(accountOf(&before.Memory), func(part statement) bool {
			return part.text != removedAccount && !strings.Contains(whole, withoutMarks(part.text))
		})
}

// links checks that each matter has one current version, and each retired version a successor.
func (e *examination) links(entries []*store.Entry, hiding map[string]bool) {
	successors := map[string]*store.Entry{}
	for _, entry := range entries {
		for _, id := range entry.Predecessors() {
			successors[id] = entry
		}
		if next := e.byID[cmp.Or(entry.MergedInto, entry.SupersededBy)]; next != nil {
			successors[entry.ID] = next
		}
	}
	for _, entry := range entries {
		switch next := successors[entry.ID]; {
		case next != nil && !leadsToAnEnd(entry, successors):
			e.note(entry.ID, false, "its versions form a circle")
		case next != nil && entry.Current():
			e.note(entry.ID, true, "it is current, though %s replaces it", next.ID)
			link := relink{ID: entry.ID, Chunks: chunkIDs(entry), At: cmp.Or(next.RecordedAt, next.LastSaid, longAgo), Successor: next.ID}
			if next.PreviousVersion != entry.ID {
				link.MergedInto = next.ID
			}
			e.retire = append(e.retire, link)
		case next != nil || entry.Current() || hiding[entry.HiddenBy]:
		case cmp.Or(entry.SupersededBy, entry.MergedInto) != "":
			e.note(entry.ID, true, "it is retired, but its successor is not stored")
			e.restore = append(e.restore, relink{ID: entry.ID, Chunks: chunkIDs(entry)})
		default: // someone may have meant to withdraw it, so it is not brought back unasked
			e.note(entry.ID, false, "it is retired with no successor and no recorded decision; forget it, or import it again under a new id")
		}
	}
	seen, linked := map[string]bool{}, lineageOf(entries)
	for _, entry := range entries {
		if seen[entry.ID] || len(entry.Predecessors()) == 0 {
			continue
		}
		var heads []string
		for _, id := range slices.Sorted(maps.Keys(linked.reach(entry.ID))) {
			member := e.byID[id]
			if seen[id] = true; member != nil && member.Current() && successors[id] == nil && member.ContinuedIn == "" {
				heads = append(heads, id)
			}
		}
		if len(heads) > 1 {
			e.note(heads[0], true, "its chain is forked: %d versions of one matter are current", len(heads))
			e.forks = append(e.forks, heads)
		}
	}
}

func leadsToAnEnd(entry *store.Entry, successors map[string]*store.Entry) bool {
	for range len(successors) + 1 {
		if entry = successors[entry.ID]; entry == nil {
			return true
		}
	}
	return false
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

func (e *examination) keyDocs(ctx context.Context, w *Writer, entries []*store.Entry) error {
	missing, err := w.undocumentedKeys(ctx, slices.DeleteFunc(slices.Clone(entries), func(e *store.Entry) bool { return len(e.Statements) == 0 }))
	for _, key := range missing {
		e.note(store.KeyDocID(key), true, "the metadata key %s has no key doc", key)
		e.undocumented = entries
	}
	return err
}
