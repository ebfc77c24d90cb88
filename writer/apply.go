package writer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
)

// ErrStale means that a farmer's memories changed after he was planned. Plan him again.
var ErrStale = errors.New("the plan is stale")

// Apply writes exactly what was planned, with no model call, and returns the decisions that it
// carried out. It first runs the checks in code again, and writes nothing if the plan fails them or
// is for another store. A farmer who is stale or in use is left out, and the error says so.
// Applying a plan again changes nothing.
func (w *Writer) Apply(ctx context.Context, plan *Plan) ([]schema.Result, error) {
	file := plan.sorted()
	if len(file.Farmers) == 0 {
		return nil, nil
	}
	if err := w.checkTarget(ctx, file); err != nil {
		return nil, err
	}
	var due []farmerPlan
	var stale, inUse int
	for _, farmer := range file.Farmers {
		switch _, left, err := w.applyFarmer(ctx, farmer, file.Format, true); {
		case errors.Is(err, ErrStale):
			stale++
		case err != nil:
			return nil, err
		case left:
			due = append(due, farmer)
		}
	}
	var results []schema.Result
	for _, farmer := range due {
		if ctx.Err() != nil {
			return results, fault.Partial("interrupted; apply the plan again to go on")
		}
		applied, _, err := w.applyFarmer(ctx, farmer, file.Format, false)
		switch results = append(results, applied...); {
		case errors.Is(err, ErrStale):
			stale++
		case errors.Is(err, ErrInUse):
			inUse++
		case err != nil:
			return results, err
		}
	}
	if err := w.recordApplied(ctx, due, results, stale+inUse == 0); err != nil {
		return results, err
	}
	const replan = "their memories changed after it was made; make a new one with run --dry-run --plan FILE"
	switch {
	case stale == len(file.Farmers):
		return results, fault.Input("%w for all its farmers: %s", ErrStale, replan)
	case stale > 0:
		return results, fault.Partial("%w for %d of its %d farmers, who were left out: %s", ErrStale, stale, len(file.Farmers), replan)
	case inUse > 0:
		return results, fmt.Errorf("%d farmers were left out: %w", inUse, ErrInUse)
	}
	return results, nil
}

// recordApplied lists a dry run among the runs once it has been written, so that it can be found and reverted.
func (w *Writer) recordApplied(ctx context.Context, farmers []farmerPlan, results []schema.Result, whole bool) error {
	if len(results) == 0 || farmers[0].RunID == "" {
		return nil
	}
	run, _, err := runs.Find(ctx, w.parts.Store, farmers[0].RunID)
	if err != nil {
		return err
	}
	run.ID, run.Job, run.Started, run.Ended, run.Ending = farmers[0].RunID, "apply", cmp.Or(run.Started, w.now()), w.now(), runs.Partial
	if whole {
		run.Ending = runs.Done
	}
	written := map[string]bool{}
	counts := map[schema.Outcome]*int{schema.Accepted: &run.Accepted, schema.Rejected: &run.Rejected, schema.Held: &run.Held}
	for _, result := range results {
		if written[result.Farmer] = true; counts[result.Outcome] != nil {
			*counts[result.Outcome]++
		}
	}
	run.Farmers += len(written)
	return runs.Save(ctx, w.parts.Store, run)
}

func (w *Writer) checkTarget(ctx context.Context, file planFile) error {
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return err
	}
	if described.Location != file.Store {
		return fault.Input("the plan is for another store: it was made for %q, and the settings name %q", file.Store, described.Location)
	}
	if name := w.parts.Embedder.Name(); name != file.Embedder {
		return fault.Input("the plan was made with the embedder %q, and the settings name %q", file.Embedder, name)
	}
	return w.parts.Fit.CheckEmbedder(ctx)
}

// applyFarmer carries out the steps that are left, or in a rehearsal only checks them. It reports whether anything was left.
func (w *Writer) applyFarmer(ctx context.Context, plan farmerPlan, format int, rehearsal bool) (results []schema.Result, left bool, err error) {
	s, err := w.open(ctx, plan.Farmer, Options{RunID: plan.RunID, DryRun: rehearsal, NoModel: true})
	if err != nil {
		return nil, false, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	done := slices.IndexFunc(plan.Steps, func(st step) bool { return st.Revision == s.record.Revision })
	if base, err := s.fingerprint(ctx); err != nil {
		return nil, false, err
	} else if done < 0 && base != plan.Base {
		return nil, false, ErrStale
	}
	gone := map[string]bool{}
	for _, st := range plan.Steps[done+1:] {
		if err := s.refuseRemovedTurns(ctx, st.allTurns()); err != nil {
			return results, true, err
		}
		d, err := s.draftToApply(st, format, gone)
		if err != nil {
			return results, true, fault.Input("the plan does not pass the checks (%w); it was edited, or the settings have changed; make a new one", err)
		}
		if rehearsal {
			s.view = d.view
			continue
		}
		if err := d.Finish(ctx); err != nil {
			return results, true, err
		}
		applied, err := d.Commit(ctx)
		if results = append(results, applied...); err != nil {
			return results, true, err
		}
	}
	return results, done+1 < len(plan.Steps) || s.unreplayed != nil, nil
}

// draftToApply makes a step's draft again. A step of today's format must come to what its reviewer
// saw. One of an older format is derived afresh, and keeps what still passes the checks.
func (s *Session) draftToApply(st step, format int, gone map[string]bool) (*Draft, error) {
	if format == planFormat {
		d, err := s.redraft(st)
		if err != nil {
			return nil, err
		}
		return d, d.matches(st)
	}
	if err := st.checkTurns(); err != nil {
		return nil, err
	}
	d := s.thin(st, format, nil, gone)
	d.plannedRevision = st.Revision
	for id, rows := range st.Contents {
		_ = d.takeRows(id, rows) // rows that no longer fit give way to the opening words
	}
	return d, nil
}

// draftOf starts a draft on the turns of a step.
func (s *Session) draftOf(st step) *Draft {
	d := s.newDraft(st.Turns, st.At)
	d.seed = st.Seed
	d.earlier = st.Earlier
	return d
}

// checkTurns refuses a step whose turns are not masked, or are not those that its proposals cite.
func (st step) checkTurns() error {
	for _, turn := range st.allTurns() {
		cleaned := guard.CleanTurn(turn, "").Turn
		if cleaned.User != turn.User || cleaned.Assistant != turn.Assistant {
			return errors.New("a turn is not masked")
		}
	}
	for _, it := range st.Items {
		if slices.ContainsFunc(it.Turns, func(at int) bool { return at < 0 || at >= len(st.Turns) }) {
			return errors.New("a proposal cites a turn that is not there")
		}
	}
	return nil
}

// redraft makes a step's draft again, deciding afresh each item that would change what the bot reads.
func (s *Session) redraft(st step) (*Draft, error) {
	if err := st.checkTurns(); err != nil {
		return nil, err
	}
	d := s.draftOf(st)
	for _, planned := range st.Items {
		if err := d.readmit(*planned); err != nil {
			return nil, err
		}
	}
	for id, rows := range st.Contents {
		if err := d.takeRows(id, rows); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// takeRows gives a new version the contents page that the model worded when it was planned.
func (d *Draft) takeRows(id string, rows []schema.ContentsRow) error {
	entry := d.touched[id]
	if entry == nil || len(rows) != len(entry.Contents) {
		return nil // matches will tell
	}
	for i, covered := range rowTexts(&entry.Memory) {
		own := entry.Contents[i]
		sameChunks := rows[i].StartChunk == own.StartChunk && rows[i].EndChunk == own.EndChunk
		if rows[i] != own && !(sameChunks && d.isSoundRow(rows[i].Text, covered)) {
			return errors.New("a contents row does not fit its chunks")
		}
	}
	d.contents[id] = rows
	d.put(withRows(entry, rows))
	return nil
}

// readmit takes a planned item into the draft. Its id is derived again, so that no edit can aim it at another point.
func (d *Draft) readmit(it item) error {
	it.Result.Farmer, d.items = d.session.farmer, append(d.items, &it)
	if it.Result.Outcome == schema.Rejected {
		return nil
	}
	d.tidy(&it)
	d.identify(&it)
	switch {
	case it.Memory != nil && (it.Profile != nil || it.Forget != nil), it.Profile != nil && it.Forget != nil:
		return errors.New("a proposal is of two kinds")
	case it.inEffect():
		return d.decide(&it).asError()
	case it.Result.Outcome == schema.Held:
		return d.checkPrivate(it.fields()...).asError()
	}
	return errors.New("a proposal has an outcome that no plan holds")
}

// matches reports whether the draft comes to what the step showed its reviewer.
func (d *Draft) matches(st step) error {
	again, err := canonical(d.step())
	if err != nil {
		return err
	}
	planned, err := canonical(st)
	if err == nil && string(again) != string(planned) {
		return errors.New("its memories are not what its proposals come to")
	}
	return err
}
