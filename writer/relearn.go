package writer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Why a memory is not open to a new reading.
const (
	staysByPerson = "a person has worked on it"
	staysUnread   = "not all of its turns could be read again"
	staysHeld     = "something said in one of its turns was held for a person"
	staysUnquoted = "it does not say which turns all of it rests on"
	staysPruned   = "retain has pruned its history, which would show a person's work on it"
	staysInParts  = "its account is in several parts"
)

// Relearning reads a farmer's done turns again. The reading happens in process, over only those memories that must
// stay; [Relearning.Commit] then writes how it differs from the others, as one change. It is not for concurrent use.
type Relearning struct {
	// stored is the farmer as he is, and reading the farmer as the new reading makes him.
	stored  *Session
	reading *Session
	drafts  []*Draft

	// stays holds, by id, why a current memory cannot be replaced. openFields are those of the standing record that can.
	stays      map[string]string
	openFields map[string]bool
	// old holds the statements of the current memories.
	old []*saying
	// decidedUntil is a person's last decision on a held proposal, if the store does not say which turns it was about.
	decidedUntil time.Time
}

// Relearn opens a new reading of those of a farmer's turns that are done. Unless it is a dry run, it takes his
// lease, or fails with [ErrInUse]. The caller must close it.
func (w *Writer) Relearn(ctx context.Context, farmer string, turns []schema.Turn, options Options) (*Relearning, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	farmer = schema.FarmerID(farmer)
	if !allOf(farmer, turns) {
		return nil, errOtherFarmer
	}
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return nil, err
	}
	options.DryRun = options.DryRun || !described.Exists // a lease would create the store
	s, err := w.open(ctx, farmer, options)
	if err != nil {
		return nil, err
	}
	r, err := s.relearn(ctx, turns)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return r, nil
}

// Session returns the session of the new reading. Its pending turns are those to read again, and its drafts write nothing.
func (r *Relearning) Session() *Session {
	if r == nil {
		return nil
	}
	return r.reading
}

// Close releases the lease. It can be called again.
func (r *Relearning) Close() error {
	if r == nil {
		return nil
	}
	return r.stored.Close()
}

func (s *Session) relearn(ctx context.Context, turns []schema.Turn) (*Relearning, error) {
	lineage, err := s.state.View.Lineage(ctx)
	if err != nil {
		return nil, err
	}
	forPeople, err := s.turnsForPeople(ctx, lineage)
	if err != nil {
		return nil, err
	}
	again, err := s.doneTurns(ctx, turns, lineage)
	if err != nil {
		return nil, err
	}
	again = slices.DeleteFunc(again, func(turn schema.Turn) bool { return slices.Contains(forPeople, turn.ID) })
	read := map[string]bool{}
	for _, turn := range again {
		read[turn.ID] = true
	}
	r := &Relearning{stored: s, stays: map[string]string{}, openFields: map[string]bool{}}
	r.decidedUntil, err = s.lastUnplacedDecision(ctx)
	if err != nil {
		return nil, err
	}
	view := memory.Of(s.parts.Store, s.farmer, r.sortMemories(lineage, read, forPeople), r.sortFields(read))

	r.reading = new(*s)
	r.reading.relearning = r
	r.reading.options.DryRun = true
	r.reading.options.Plan = nil
	r.reading.state = s.state.InProcess(view)
	r.reading.state.Record.Revision = text.Digest(s.state.Record.Revision, "relearn") // so that no id of the first reading recurs
	r.reading.marks = maps.Clone(s.marks)
	r.reading.fresh = again
	r.reading.linkTurns(turns)
	return r, nil
}

// turnsForPeople returns the turns behind what is held, hidden or decided. A new reading must not decide them instead.
func (s *Session) turnsForPeople(ctx context.Context, lineage *memory.Lineage) ([]string, error) {
	held, err := s.writer.heldRecords(ctx, s.farmer)
	if err != nil {
		return nil, err
	}
	turns := slices.Clone(s.state.Record.Decided)
	for _, record := range held {
		turns = append(turns, turnsOf(record.Item.Result.Evidence)...)
	}
	for _, version := range lineage.Versions() {
		if version.HiddenBy != "" && version.DroppedBy() == "" {
			turns = append(turns, version.Turns...)
		}
	}
	return turns, nil
}

// doneTurns returns those that may be read again, with removed words blanked.
func (s *Session) doneTurns(ctx context.Context, turns []schema.Turn, lineage *memory.Lineage) ([]schema.Turn, error) {
	if err := s.readMarks(ctx, turns); err != nil {
		return nil, err
	}
	replyUse, err := store.ReplyUse(ctx, s.parts.Store, s.farmer)
	if err != nil || !replyUse {
		return nil, err
	}
	cited := map[string]bool{}
	for _, version := range lineage.Versions() {
		for _, turn := range version.Turns {
			cited[turn] = true
		}
	}
	var again []schema.Turn
	for _, turn := range turns {
		mark, marked := s.marks[turn.ID]
		inherited := !marked && cited[turn.ID] // another program learned it
		done := inherited || mark.State == journal.TurnDone || mark.State == journal.TurnRejected
		if done && !s.isRemovedWhole(turn) && !s.pruned.Turns.Has(turn.ID) {
			again = append(again, s.removals().Blank(turn))
		}
	}
	return again, nil
}

func turnsOf(evidence []schema.Evidence) []string {
	turns := make([]string, len(evidence))
	for i, quote := range evidence {
		turns[i] = quote.Turn
	}
	return turns
}

// noteDecided keeps a new reading off the turns of a held proposal that a person decides.
func (s *Session) noteDecided(record heldRecord) {
	turns := slices.Concat(s.state.Record.Decided, turnsOf(record.Item.Result.Evidence))
	s.state.Record.Decided = slices.Compact(slices.Sorted(slices.Values(turns)))
}

// lastUnplacedDecision is for the decisions of earlier releases, which did not note their turns.
func (s *Session) lastUnplacedDecision(ctx context.Context) (last time.Time, err error) {
	if len(s.state.Record.Decided) > 0 {
		return last, nil
	}
	err = s.writer.scanHeldDecisions(ctx, s.farmer, func(decision journal.Decision) { last = later(last, decision.At) })
	return last, err
}

// sortMemories notes the current memories, and returns those that stay.
func (r *Relearning) sortMemories(lineage *memory.Lineage, read map[string]bool, forPeople []string) (staying []*store.Entry) {
	for _, entry := range r.stored.state.View.Current() {
		sayings := sayingsOf(entry)
		r.old = append(r.old, sayings...)
		switch {
		case r.stored.isPersonsWork(entry, lineage):
			r.stays[entry.ID] = staysByPerson
		case !every(sayings, func(s *saying) bool { return len(s.quotes) > 0 }), entry.TimesRaised > max(len(entry.Turns), 1):
			r.stays[entry.ID] = staysUnquoted
		case slices.ContainsFunc(entry.Turns, func(turn string) bool { return slices.Contains(forPeople, turn) }):
			r.stays[entry.ID] = staysHeld
		case !every(slices.Concat(entry.Turns, turnsOf(entry.Evidence)), func(turn string) bool { return read[turn] }):
			r.stays[entry.ID] = staysUnread
		case r.stored.lostHistory(entry, lineage):
			r.stays[entry.ID] = staysPruned
		case memory.IsClosedPart(entry), memory.IsContinuation(entry):
			r.stays[entry.ID] = staysInParts
		default:
			continue
		}
		staying = append(staying, entry)
	}
	return staying
}

// isPersonsWork reports whether a person wrote any version of a memory, or took words out of one.
func (s *Session) isPersonsWork(entry *store.Entry, lineage *memory.Lineage) bool {
	if !entry.StaffWroteAt.IsZero() || len(entry.Sides) > 0 {
		return true
	}
	return slices.ContainsFunc(append(lineage.Earlier(entry.ID), entry), func(version *store.Entry) bool {
		return (version.RunID == "" && !version.Foreign()) || s.lostWords(version.ID)
	})
}

// lostWords reports whether a person took words out of a version.
func (s *Session) lostWords(version string) bool {
	return slices.ContainsFunc(s.removals(), func(removal journal.Removal) bool {
		return slices.ContainsFunc(removal.Places, func(place account.Place) bool { return place.Version == version })
	})
}

// sortFields notes the fields of the standing record that are open to the new reading, and returns the record without them.
func (r *Relearning) sortFields(read map[string]bool) schema.Profile {
	staying := cloneProfile(r.stored.state.View.Profile())
	for field := range staying.Values {
		turns := turnsOf(staying.Evidence[field])
		if len(turns) > 0 && every(turns, func(turn string) bool { return read[turn] }) {
			r.openFields[field] = true
			delete(staying.Values, field)
			delete(staying.Evidence, field)
		}
	}
	return staying
}

// checkNotStaying keeps a new reading from telling again what a memory that stays holds.
func (d *Draft) checkNotStaying(p schema.Proposal, evidence []schema.Evidence) *refusal {
	r := d.session.relearning
	if r == nil {
		return nil
	}
	proposed := newSaying(nil, account.Statement{Text: p.Account, Evidence: evidence})
	for _, quote := range proposed.quotes {
		likest := proposed.likest(quote, r.old)
		if likest != nil && r.stays[likest.entry.ID] != "" {
			return refuse(schema.CodeRepeat, "a stored memory holds what those words say; leave it out, or quote only words that are new").
				in("evidence", quote.Quote)
		}
	}
	return nil
}
