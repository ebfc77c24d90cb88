package writer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Reverted is what undoing a run does to one farmer.
type Reverted struct {
	Farmer string `json:"farmer"`
	// Removed are the run's versions, and Restored the ones that they had replaced.
	Removed  []string `json:"removed"`
	Restored []string `json:"restored"`
	// Kept are the run's versions that stay, because a later run or a person has built on them.
	Kept []string `json:"kept"`
	// Fields are those of the standing record that get their earlier value back, or are emptied.
	Fields []string `json:"fields"`
	// KeptFields quote the run's turns, and stay because they also rest on another run's.
	KeptFields []string `json:"kept_fields"`
	// Turns become pending.
	Turns []string `json:"turns"`
}

// replacedValue is what a field of the standing record held before the run that last set it.
type replacedValue struct {
	RunID    string            `json:"run_id"`
	Value    string            `json:"value,omitempty"`
	Evidence []schema.Evidence `json:"evidence,omitempty"`
}

// noteReplaced keeps in the farmer's record what next replaces, for a revert.
func (s *Session) noteReplaced(next schema.Profile) {
	old := s.view.Profile()
	replaced := maps.Clone(s.record.Replaced)
	if replaced == nil {
		replaced = map[string]replacedValue{}
	}
	for field, value := range next.Values {
		if value != old.Values[field] && (s.options.RunID == "" || replaced[field].RunID != s.options.RunID) {
			replaced[field] = replacedValue{s.options.RunID, old.Values[field], old.Evidence[field]}
		}
	}
	s.record.Replaced = replaced
}

// WrittenBy returns the farmers, sorted, of whom a run left a version or a turn's mark, be it only in
// the journal. Naming a farmer looks at him alone.
func (w *Writer) WrittenBy(ctx context.Context, runID, farmer string) ([]string, error) {
	if runID == "" {
		return nil, nil // which would name all that people wrote
	}
	farmer = schema.FarmerID(farmer)
	found := map[string]bool{}
	err := w.parts.Store.Scan(ctx, store.Filter{Farmer: farmer, NotTypes: store.InternalTypes()}, func(p store.Point) error {
		memory, err := store.DecodeMemory(p)
		if memory.RunID == runID {
			found[memory.Farmer] = true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = w.parts.Store.ScanRecords(ctx, kindTurn, farmer, func(r store.Record) error {
		mark, err := store.Decode[turnMark](r)
		if mark.RunID == runID {
			found[r.Farmer] = true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = w.parts.Store.ScanRecords(ctx, kindJournal, farmer, func(r store.Record) error {
		journal, err := store.Decode[change](r)
		marks := map[string]turnMark{}
		if err == nil {
			err = errors.Join(journal.decodeEntries(), addMarks(marks, journal.Records...))
		}
		if slices.ContainsFunc(journal.entries, func(e *store.Entry) bool { return e.RunID == runID }) ||
			slices.ContainsFunc(slices.Collect(maps.Values(marks)), func(m turnMark) bool { return m.RunID == runID }) {
			found[r.Farmer] = true
		}
		return err
	})
	return slices.Sorted(maps.Keys(found)), err
}

// addMarks adds, by turn, those of the records that are marks.
func addMarks(marks map[string]turnMark, records ...store.Record) (err error) {
	for _, record := range records {
		if record.Kind == kindTurn && err == nil {
			marks[record.Name], err = store.Decode[turnMark](record)
		}
	}
	return err
}

// history returns every version and mark of the farmer. A dry run adds those of a write that was cut short.
func (s *Session) history(ctx context.Context) ([]*store.Entry, map[string]turnMark, error) {
	all, err := s.everyVersion(ctx)
	if err != nil {
		return nil, nil, err
	}
	marks := map[string]turnMark{}
	err = s.parts.Store.ScanRecords(ctx, kindTurn, s.farmer, func(r store.Record) error { return addMarks(marks, r) })
	if err != nil || s.unreplayed == nil {
		return all, marks, err
	}
	for _, entry := range s.unreplayed.entries {
		if !slices.ContainsFunc(all, func(e *store.Entry) bool { return e.ID == entry.ID }) {
			all = append(all, entry)
		}
	}
	return all, marks, addMarks(marks, s.unreplayed.Records...)
}

// Revert undoes what one run did to a farmer: its versions go, what they replaced or merged is
// current again, the standing record has its earlier values, and its turns are pending. What a later
// run or a person has built on stays, and so does a farmer's wish to forget.
func (w *Writer) Revert(ctx context.Context, runID, farmer string, dryRun bool) (reverted Reverted, err error) {
	revert := func(s *Session) error {
		c := new(change)
		if reverted, err = s.planRevert(ctx, runID, c); err != nil || len(reverted.Removed)+len(reverted.Fields)+len(reverted.Turns)+len(c.Drop) == 0 {
			return err
		}
		return s.decide(ctx, "revert", runID, c)
	}
	if !dryRun {
		err = w.withFarmer(ctx, farmer, revert)
		return reverted, err
	}
	s, err := w.open(ctx, schema.FarmerID(farmer), Options{DryRun: true})
	if err == nil {
		err = revert(s)
	}
	return reverted, err
}

func (s *Session) planRevert(ctx context.Context, runID string, c *change) (Reverted, error) {
	r := Reverted{Farmer: s.farmer, Removed: []string{}, Restored: []string{}, Kept: []string{}, Fields: []string{}, KeptFields: []string{}, Turns: []string{}}
	all, marks, err := s.history(ctx)
	if err != nil || runID == "" {
		return r, err
	}
	builtOn := builtOnVersions(all, runID)
	for _, entry := range all {
		if entry.RunID == runID && builtOn[entry.ID] {
			r.Kept = append(r.Kept, entry.ID)
		} else if entry.RunID == runID {
			r.Removed = append(r.Removed, entry.ID)
			c.remove(entry)
		}
	}
	for _, entry := range all {
		if entry.RunID != runID && slices.Contains(r.Removed, entry.SupersededBy) {
			r.Restored, c.Restore = append(r.Restored, entry.ID), append(c.Restore, relink{ID: entry.ID, Chunks: chunkIDs(entry)})
		}
	}
	s.revertProfile(runID, marks, &r, c)

	held, err := s.writer.heldRecords(ctx, s.farmer)
	if err != nil {
		return r, err
	}
	for _, record := range held {
		if record.RunID == runID && record.Item.Forget == nil {
			c.Drop = append(c.Drop, heldKey(s.farmer, record.Item.ID))
		}
	}
	for _, turn := range slices.Sorted(maps.Keys(marks)) {
		mark := marks[turn]
		kept := slices.DeleteFunc(slices.Clone(mark.Versions), func(id string) bool { return slices.Contains(r.Removed, id) })
		stays := len(kept) == len(mark.Versions) && (len(kept) > 0 || mark.RunID != runID || mark.State == turnPending)
		if !stays && mark.State != turnForgotten {
			r.Turns = append(r.Turns, turn)
			addRecord(c, turnKey(s.farmer, turn), turnMark{State: turnPending, Time: mark.Time, RunID: runID, Reason: "its run was reverted", Versions: kept})
		}
	}
	return r, nil
}

// builtOnVersions returns the run's versions that something else rests on, with all of the run's that are linked to them.
func builtOnVersions(all []*store.Entry, runID string) map[string]bool {
	var own []*store.Entry
	var used []string
	for _, entry := range all {
		switch {
		case entry.RunID != runID:
			used = append(append(used, entry.Predecessors()...), entry.Continues)
		case entry.HiddenBy != "":
			own, used = append(own, entry), append(used, entry.ID)
		default:
			own = append(own, entry)
		}
	}
	used = slices.DeleteFunc(used, func(id string) bool {
		return !slices.ContainsFunc(own, func(e *store.Entry) bool { return e.ID == id })
	})
	builtOn := map[string]bool{}
	for _, entry := range familyOf(own, used...) {
		builtOn[entry.ID] = true
	}
	return builtOn
}

// revertProfile puts back what the run replaced. Only one earlier value of a field is kept, so once a
// later run has been reverted, a value is known to be this run's by its quotes alone, and is emptied.
func (s *Session) revertProfile(runID string, marks map[string]turnMark, r *Reverted, c *change) {
	profile, replaced := cloneProfile(s.view.Profile()), maps.Clone(s.record.Replaced)
	ofTheRun := func(e schema.Evidence) bool { return marks[e.Turn].RunID == runID }
	for _, field := range slices.Sorted(maps.Keys(profile.Values)) {
		earlier, known := replaced[field]
		evidence := profile.Evidence[field]
		switch {
		case earlier.RunID == runID:
		case !slices.ContainsFunc(evidence, ofTheRun):
			continue
		case known || slices.ContainsFunc(evidence, func(e schema.Evidence) bool { return !ofTheRun(e) }):
			r.KeptFields = append(r.KeptFields, field)
			continue
		}
		if profile.Values[field], profile.Evidence[field] = earlier.Value, earlier.Evidence; earlier.Value == "" {
			delete(profile.Values, field)
			delete(profile.Evidence, field)
		}
		delete(replaced, field)
		r.Fields = append(r.Fields, field)
	}
	if s.record.Replaced = replaced; len(r.Fields) > 0 {
		s.setProfile(c, profile)
	}
}
