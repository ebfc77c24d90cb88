package writer

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Trail is all that the store knows of one farmer's turns, as it stood when it was read.
type Trail struct {
	state    *journal.Farmer
	removals journal.Removals
	pruned   journal.Pruned
	marks    map[string]journal.TurnMark
	lineage  *memory.Lineage
	profile  schema.Profile
	held     []heldRecord
	// decided holds, by held item, whether a person chose "approve" or "reject".
	decided map[string]string
	// citing holds, by turn, the versions that rest on it, oldest first.
	citing map[string][]*store.Entry
	// quoted holds, by turn, the stored words that came from it, and when it was said.
	quoted    map[string]storedWords
	showsChat bool
}

type storedWords struct {
	time  time.Time
	texts []string
}

// Trail reads a farmer for explaining. It takes no lease, and calls neither the embedder nor the model.
func (w *Writer) Trail(ctx context.Context, farmer string) (*Trail, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	state, err := w.journal.Peek(ctx, schema.FarmerID(farmer))
	if err != nil {
		return nil, err
	}
	s := w.newSession(state, Options{DryRun: true})
	if err := s.readMarks(ctx, nil); err != nil { // for the ledger, and what retention took
		return nil, err
	}
	versions, marks, err := s.history(ctx)
	if err != nil {
		return nil, err
	}
	t := &Trail{state: state, removals: s.removals(), pruned: s.pruned, marks: marks, lineage: memory.NewLineage(versions)}
	t.held, err = w.heldRecords(ctx, s.farmer)
	if err != nil {
		return nil, err
	}
	t.profile, err = w.storedProfile(ctx, s.farmer)
	if err != nil {
		return nil, err
	}
	t.decided, err = w.heldDecisions(ctx, s.farmer)
	if err != nil {
		return nil, err
	}
	t.index()
	t.showsChat = t.mayShowChat()
	return t, nil
}

func (w *Writer) storedProfile(ctx context.Context, farmer string) (schema.Profile, error) {
	points, err := w.parts.Store.Get(ctx, []string{store.ProfileID(farmer)}, false)
	if err != nil || len(points) == 0 {
		return schema.Profile{}, err
	}
	return store.DecodeProfile(points[0])
}

func (w *Writer) heldDecisions(ctx context.Context, farmer string) (map[string]string, error) {
	decided := map[string]string{}
	err := w.scanHeldDecisions(ctx, farmer, func(decision journal.Decision) { decided[decision.Ref] = decision.Action })
	return decided, err
}

// scanHeldDecisions visits what people have decided on a farmer's held proposals.
func (w *Writer) scanHeldDecisions(ctx context.Context, farmer string, visit func(journal.Decision)) error {
	return w.parts.Store.ScanRecords(ctx, journal.KindDecision, farmer, func(r store.Record) error {
		decision, err := store.Decode[journal.Decision](r)
		if decision.Action == "approve" || decision.Action == "reject" {
			visit(decision)
		}
		return err
	})
}

func (t *Trail) index() {
	t.citing = map[string][]*store.Entry{}
	t.quoted = map[string]storedWords{}
	for _, entry := range t.lineage.Versions() {
		for _, turn := range entry.Turns {
			t.citing[turn] = append(t.citing[turn], entry)
		}
		for _, quote := range entry.Evidence { // another program may quote a turn that it does not list
			if quote.Turn != "" && !slices.Contains(t.citing[quote.Turn], entry) {
				t.citing[quote.Turn] = append(t.citing[quote.Turn], entry)
			}
		}
		for _, statement := range account.Of(&entry.Memory) {
			body, _ := statement.Body()
			t.noteQuotes(body, statement.Evidence)
		}
		if len(entry.Evidence) == 0 { // another program's
			for _, turn := range entry.Turns {
				t.noteQuotes(entry.Headline, []schema.Evidence{{Turn: turn, Quote: entry.Account}})
			}
		}
	}
	for field, value := range t.profile.Values {
		t.noteQuotes(value, t.profile.Evidence[field])
	}
	for _, replaced := range t.state.Record.Replaced {
		for _, earlier := range replaced.History() {
			t.noteQuotes(earlier.Value, earlier.Evidence)
		}
	}
	for _, record := range t.held {
		t.noteQuotes(record.Item.Result.Statement, record.Item.Result.Evidence)
	}
}

func (t *Trail) noteQuotes(prose string, evidence []schema.Evidence) {
	for _, quote := range evidence {
		if quote.Turn == "" {
			continue
		}
		words := t.quoted[quote.Turn]
		words.time = later(words.time, quote.Time)
		for _, said := range []string{prose, quote.Quote} {
			if !slices.Contains(words.texts, said) {
				words.texts = append(words.texts, said)
			}
		}
		t.quoted[quote.Turn] = words
	}
}

// Turns yields the id of every turn that the store knows, with the stored quotes and statements that rest on it.
func (t *Trail) Turns() iter.Seq2[string, []string] {
	ids := slices.Concat(slices.Collect(maps.Keys(t.marks)), slices.Collect(maps.Keys(t.citing)), slices.Collect(maps.Keys(t.quoted)))
	for _, removal := range t.removals {
		ids = append(ids, removal.Turns...)
	}
	slices.Sort(ids)
	return func(yield func(string, []string) bool) {
		for _, id := range slices.Compact(ids) {
			if !yield(id, t.quoted[id].texts) {
				return
			}
		}
	}
}

// IsErased reports whether the farmer was ever erased, which leaves the store no record of his earlier turns.
func (t *Trail) IsErased() bool { return !t.state.Erasure.Until.IsZero() }

// IsLearningOff reports whether runs leave the farmer's turns unread today.
func (t *Trail) IsLearningOff() bool { return t.state.Erasure.StopLearning }
