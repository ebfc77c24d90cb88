package writer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Reverted is what undoing a run does to one farmer.
type Reverted struct {
	Farmer string `json:"farmer"`
	// Removed are the run's versions, and Restored the ones that they had replaced.
	Removed  []string `json:"removed"`
	Restored []string `json:"restored"`
	// Kept are the run's versions that stay, because a later run or a person has built on them.
	Kept []string `json:"kept"`
	// BlockedBy names what keeps them: the later runs, to be reverted first, then [BlockedByStaff] or [BlockedByWish].
	BlockedBy []string `json:"blocked_by"`
	// Fields are those of the standing record that get their earlier value back, or are emptied.
	Fields []string `json:"fields"`
	// KeptFields quote the run's turns, and stay because they also rest on another run's.
	KeptFields []string `json:"kept_fields"`
	// Turns become pending.
	Turns []string `json:"turns"`
	// Marks counts the turns that a relearn had read, and that are done as they were before it.
	Marks int `json:"marks,omitempty"`
}

// What blocks a revert, other than a run.
const (
	// BlockedByStaff is a version that a person wrote.
	BlockedByStaff = "staff"
	// BlockedByWish is a farmer's wish to forget, which waits in the held queue.
	BlockedByWish = "held"
	// BlockedByRetention means that retain has taken versions or turn marks that the revert would need.
	BlockedByRetention = "retain"
)

// noteReplaced keeps in the farmer's record what next replaces, for a revert.
func (s *Session) noteReplaced(next schema.Profile) {
	old := s.state.View.Profile()
	replaced := maps.Clone(s.state.Record.Replaced)
	if replaced == nil {
		replaced = map[string]journal.ReplacedValue{}
	}
	for field, value := range next.Values {
		if value != old.Values[field] && (s.options.RunID == "" || replaced[field].RunID != s.options.RunID) {
			replaced[field] = journal.ReplacedValue{
				RunID:    s.options.RunID,
				Value:    old.Values[field],
				Evidence: old.Evidence[field],
				At:       s.writer.journal.Now(),
			}.After(replaced[field])
		}
	}
	s.state.Record.Replaced = replaced
}

// WrittenBy returns the farmers, sorted, of whom a run left a version or a turn's mark, be it only in
// the journal. Naming a farmer looks at him alone.
func (w *Writer) WrittenBy(ctx context.Context, runID, farmer string) ([]string, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	if runID == "" {
		return nil, nil // which would name all that people wrote
	}
	farmer = schema.FarmerID(farmer)
	found := map[string]bool{}
	versions := store.Filter{Farmer: farmer, RunID: runID, NotTypes: store.InternalTypes()}
	err := w.parts.Store.Scan(ctx, versions, func(p store.Point) error {
		memory, err := store.DecodeMemory(p)
		if memory.RunID == runID {
			found[memory.Farmer] = true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = w.scanMarks(ctx, farmer, store.MarkFilter{RunID: runID}, func(r store.Record) error {
		mark, err := store.Decode[journal.TurnMark](r)
		if mark.RunID == runID {
			found[r.Farmer] = true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = w.parts.Store.ScanRecords(ctx, journal.KindJournal, farmer, func(r store.Record) error {
		pending, err := journal.Decode(r)
		if err != nil {
			return err
		}
		marks := map[string]journal.TurnMark{}
		if err := journal.AddMarks(marks, pending.Records...); err != nil {
			return err
		}
		ofTheRun := slices.ContainsFunc(pending.Entries(), func(e *store.Entry) bool { return e.RunID == runID })
		for _, mark := range marks {
			ofTheRun = ofTheRun || mark.RunID == runID
		}
		for _, record := range pending.Records { // a revert that has put the earlier marks back already
			if record.Kind == journal.KindDecision {
				decision, _ := store.Decode[journal.Decision](record) // a damaged one names no run
				ofTheRun = ofTheRun || decision.Ref == runID
			}
		}
		if ofTheRun {
			found[r.Farmer] = true
		}
		return nil
	})
	return slices.Sorted(maps.Keys(found)), err
}

// history returns every version and mark of the farmer. A dry run adds those of a write that was cut short.
func (s *Session) history(ctx context.Context) ([]*store.Entry, map[string]journal.TurnMark, error) {
	lineage, err := s.lineage(ctx)
	if err != nil {
		return nil, nil, err
	}
	all := slices.Clone(lineage.Versions())
	marks := map[string]journal.TurnMark{}
	err = s.parts.Store.ScanRecords(ctx, journal.KindTurn, s.farmer, func(r store.Record) error { return journal.AddMarks(marks, r) })
	if err != nil || s.state.Pending == nil {
		return all, marks, err
	}
	for _, entry := range s.state.Pending.Entries() {
		if lineage.Find(entry.ID) == nil {
			all = append(all, entry)
		}
	}
	return all, marks, journal.AddMarks(marks, s.state.Pending.Records...)
}

// Revert undoes what one run did to a farmer: its versions go, what they replaced or merged is
// current again, the standing record has its earlier values, and its turns are pending. What a later
// run or a person has built on stays, and so does a farmer's wish to forget. Of a relearn, what it dropped
// is current again too, and its turns stay done.
func (w *Writer) Revert(ctx context.Context, runID, farmer string, dryRun bool) (reverted Reverted, err error) {
	if w.isZero() {
		return Reverted{}, errNoWriter
	}
	s, err := w.open(ctx, schema.FarmerID(farmer), Options{DryRun: dryRun})
	if err != nil {
		return Reverted{}, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	c := new(journal.Change)
	reverted, err = s.planRevert(ctx, runID, c)
	if err != nil {
		return reverted, err
	}
	if len(reverted.Removed)+len(reverted.Restored)+len(reverted.Fields)+len(c.Records)+len(c.Drop) == 0 {
		return reverted, nil
	}
	return reverted, s.state.Decide(ctx, "revert", runID, c)
}

func (s *Session) planRevert(ctx context.Context, runID string, c *journal.Change) (Reverted, error) {
	r := Reverted{
		Farmer:     s.farmer,
		Removed:    []string{},
		Restored:   []string{},
		Kept:       []string{},
		BlockedBy:  []string{},
		Fields:     []string{},
		KeptFields: []string{},
		Turns:      []string{},
	}
	all, marks, err := s.history(ctx)
	if err != nil || runID == "" {
		return r, err
	}
	if err := s.readMarks(ctx, nil); err != nil {
		return r, err
	}
	if s.pruned.Runs.Has(runID) {
		r.BlockedBy = []string{BlockedByRetention}
		return r, nil
	}
	lineage := memory.NewLineage(all)
	relearned := undoing{Session: s, runID: runID, lineage: lineage, allMarks: marks}
	pinned := relearned.pinned()
	builtOn := builtOnVersions(all, runID, pinned)
	for _, entry := range all {
		if entry.RunID == runID && builtOn[entry.ID] {
			r.Kept = append(r.Kept, entry.ID)
		} else if entry.RunID == runID {
			r.Removed = append(r.Removed, entry.ID)
			c.Remove(entry)
		}
	}
	for _, entry := range all {
		next := lineage.Successor(entry.ID)
		if entry.RunID != runID && !entry.Current() && next != nil && slices.Contains(r.Removed, next.ID) {
			r.Restored = append(r.Restored, entry.ID)
			c.Restore = append(c.Restore, journal.Restoring(entry))
		}
	}
	s.revertProfile(runID, marks, &r, c)
	r.BlockedBy = s.blockers(runID, lineage, marks, r)
	if len(pinned) > 0 {
		r.BlockedBy = listed(append(r.BlockedBy, BlockedByStaff))
	}
	relearned.restoreDropped(&r, c)

	held, err := s.writer.heldRecords(ctx, s.farmer)
	if err != nil {
		return r, err
	}
	for _, record := range held {
		if record.RunID == runID && record.Item.Forget == nil {
			c.Drop = append(c.Drop, journal.HeldKey(s.farmer, record.Item.ID))
		}
	}
	for _, turn := range slices.Sorted(maps.Keys(marks)) {
		if relearned.unmark(turn, &r, c) {
			continue
		}
		mark := marks[turn]
		kept := slices.DeleteFunc(slices.Clone(mark.Versions), func(id string) bool { return slices.Contains(r.Removed, id) })
		stays := len(kept) == len(mark.Versions) && (len(kept) > 0 || mark.FirstRun() != runID || mark.State == journal.TurnPending)
		if !stays && mark.State != journal.TurnForgotten {
			r.Turns = append(r.Turns, turn)
			journal.AddRecord(
				c,
				journal.TurnKey(s.farmer, turn),
				journal.TurnMark{
					State:    journal.TurnPending,
					Time:     mark.Time,
					RunID:    runID,
					Reason:   "its run was reverted",
					Versions: kept,
				},
			)
		}
	}
	return r, nil
}

// blockers returns what keeps some of a run from being reverted. Runs come newest first, the order to revert them in.
func (s *Session) blockers(runID string, lineage *memory.Lineage, marks map[string]journal.TurnMark, r Reverted) []string {
	later := slices.DeleteFunc(slices.Clone(lineage.Versions()), func(e *store.Entry) bool {
		return !slices.Contains(r.Kept, e.ID) && !restsOnAny(lineage, e, r.Kept)
	})
	slices.SortStableFunc(later, func(a, b *store.Entry) int { return b.RecordedAt.Compare(a.RecordedAt) })
	var runs, people []string
	for _, entry := range later {
		runs = append(runs, entry.DroppedBy())
		if entry.HiddenBy != "" && entry.DroppedBy() == "" {
			people = append(people, BlockedByWish)
		}
		if entry.RunID == runID || !restsOnAny(lineage, entry, r.Kept) {
			continue
		}
		if entry.RunID == "" {
			people = append(people, BlockedByStaff)
			continue
		}
		runs = append(runs, entry.RunID)
	}
	for _, field := range r.KeptFields {
		runs = append(runs, s.state.Record.Replaced[field].RunID)
		for _, quote := range s.state.View.Profile().Evidence[field] {
			runs = append(runs, marks[quote.Turn].FirstRun())
		}
	}
	names := []string{}
	for _, name := range slices.Concat(runs, people) {
		if name != "" && name != runID && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// restsOnAny reports whether entry builds on any of the versions, at whatever remove.
func restsOnAny(lineage *memory.Lineage, entry *store.Entry, versions []string) bool {
	seen := map[string]bool{}
	for queue := memory.BuildsOn(entry); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if slices.Contains(versions, id) {
			return true
		}
		earlier := lineage.Find(id)
		if earlier != nil && !seen[id] {
			seen[id] = true
			queue = append(queue, memory.BuildsOn(earlier)...)
		}
	}
	return false
}

// builtOnVersions returns the run's versions that something else rests on, with all of the run's that are linked to them.
// The pinned ones count as such.
func builtOnVersions(all []*store.Entry, runID string, pinned []string) map[string]bool {
	var own []*store.Entry
	used := slices.Clone(pinned)
	for _, entry := range all {
		switch {
		case entry.RunID != runID:
			used = slices.Concat(used, memory.BuildsOn(entry), memory.RelearnedFrom(entry))
		case entry.HiddenBy != "":
			own = append(own, entry)
			used = append(used, entry.ID)
		default:
			own = append(own, entry)
		}
	}
	ofTheRun := memory.NewLineage(own)
	used = slices.DeleteFunc(used, func(id string) bool { return ofTheRun.Find(id) == nil })
	builtOn := map[string]bool{}
	for ; len(used) > 0; used = used[1:] {
		if builtOn[used[0]] {
			continue
		}
		for _, entry := range ofTheRun.Family(used[0]) {
			builtOn[entry.ID] = true
			for _, other := range own {
				if memory.RetellSame(entry, other) { // the memory that they divide cannot return in part
					used = append(used, other.ID)
				}
			}
		}
	}
	return builtOn
}

// revertProfile puts back what the run replaced. Only one earlier value of a field is kept, so once a
// later run has been reverted, a value is known to be this run's by its quotes alone, and is emptied.
func (s *Session) revertProfile(runID string, marks map[string]journal.TurnMark, r *Reverted, c *journal.Change) {
	profile := cloneProfile(s.state.View.Profile())
	replaced := maps.Clone(s.state.Record.Replaced)
	ofTheRun := func(e schema.Evidence) bool { return marks[e.Turn].FirstRun() == runID }
	for field, earlier := range replaced {
		if earlier.RunID == runID && earlier.Value != "" && profile.Values[field] == "" { // the run dropped it
			profile.Values[field] = ""
		}
	}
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
		profile.Values[field] = earlier.Value
		profile.Evidence[field] = earlier.Evidence
		if earlier.Value == "" {
			delete(profile.Values, field)
			delete(profile.Evidence, field)
		}
		delete(replaced, field)
		r.Fields = append(r.Fields, field)
	}
	s.state.Record.Replaced = replaced
	if len(r.Fields) > 0 {
		s.setProfile(c, profile)
	}
}
