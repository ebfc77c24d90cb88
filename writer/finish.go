package writer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

const maxReasonChars = 500

// Finish does all that needs a model or the embedder: it judges what has not been judged, words
// the contents pages and embeds. It writes nothing. After an error, block the batch.
func (d *Draft) Finish(ctx context.Context) error {
	if _, err := d.Judge(ctx); err != nil {
		return err
	}
	if err := d.describe(ctx); err != nil {
		return err
	}
	c := new(change)
	for _, id := range slices.Backward(d.made) {
		c.addVersion(d.touched[id])
	}
	var replaced []*store.Entry
	for _, id := range slices.Sorted(maps.Keys(d.touched)) {
		if !slices.Contains(d.made, id) {
			replaced, c.Retire = append(replaced, d.touched[id]), append(c.Retire, relinkOf(d.touched[id]))
		}
	}
	if err := d.session.embed(ctx, c.entries, replaced); err != nil {
		return err
	}
	if d.profileChanged {
		d.session.noteReplaced(d.view.Profile())
		d.session.setProfile(c, d.view.Profile())
	}
	for _, it := range d.items {
		if it.Result.Outcome == schema.Held {
			addRecord(c, heldKey(d.session.farmer, it.ID), d.heldRecordOf(it))
		}
	}
	if d.author == byProposer {
		for at, turn := range d.turns {
			addRecord(c, turnKey(d.session.farmer, turn.ID), d.markOf(at))
		}
	}
	d.change = c
	return nil
}

// Commit writes a finished draft, or in a dry run adds it to the plan, and returns the decisions.
// After an error the session can only be closed; the next one completes the write.
func (d *Draft) Commit(ctx context.Context) ([]schema.Result, error) {
	if d.change == nil {
		return nil, errors.New("the draft was not finished")
	}
	s, c := d.session, d.change
	d.change = nil
	if err := s.commit(ctx, d.revision(), c); err != nil {
		return nil, err
	}
	if s.options.Plan != nil {
		s.planned.Steps = append(s.planned.Steps, d.step())
	}
	return d.results(), nil
}

func (d *Draft) revision() string {
	if d.plannedRevision != "" {
		return d.plannedRevision
	}
	parts := []string{d.seed}
	for _, it := range d.items {
		parts = append(parts, it.ID, string(it.Result.Outcome))
	}
	return text.Digest(parts...)
}

// markOf says what became of a turn. It stays listed if a proposal on it was rejected and not mended.
func (d *Draft) markOf(at int) turnMark {
	mark := turnMark{State: turnDone, Time: d.turns[at].Time, RunID: d.session.options.RunID}
	mark.Versions = slices.Clone(d.session.marks[d.turns[at].ID].Versions) // of an earlier reading
	for _, it := range d.items {
		if slices.Contains(it.Turns, at) && slices.Contains(d.made, it.ID) {
			mark.Versions = append(mark.Versions, it.ID)
		}
		if it.Result.Outcome != schema.Rejected || (len(it.Turns) > 0 && !slices.Contains(it.Turns, at)) {
			continue
		}
		mended := slices.ContainsFunc(d.items, func(later *item) bool {
			return later.Round > it.Round && later.inEffect() && (len(it.Turns) == 0 || slices.Contains(later.Turns, at))
		})
		if !mended {
			mark.State, mark.Reason = turnRejected, it.Result.Reason
		}
	}
	return mark
}

// Block gives up on the batch for this run: nothing of it is saved, and its turns stay pending.
// Unless the cause is an outage, the third time parks them. It returns one result at least.
func (d *Draft) Block(ctx context.Context, cause error, outage bool) ([]schema.Result, error) {
	s, c := d.session, new(change)
	reason, parked := guard.Mask(text.Clip(oneLine(cause.Error()), maxReasonChars)), false // a server may echo the request
	for _, turn := range d.turns {
		mark := turnMark{State: turnPending, Time: turn.Time, RunID: s.options.RunID, Reason: reason, Blocks: s.marks[turn.ID].Blocks}
		if !outage {
			mark.Blocks++
		}
		if mark.Blocks >= blocksBeforeParking {
			mark.State, parked = turnParked, !s.options.DryRun
		}
		addRecord(c, turnKey(s.farmer, turn.ID), mark)
	}
	if parked {
		reason += "; its turns are now parked, until run --retry-rejected"
	}
	var results []schema.Result
	for _, it := range d.items {
		if result := it.Result; it.inEffect() {
			result.Outcome = schema.Blocked
			result.Code = schema.CodeUnchecked
			result.Reason = reason
			result.Ref = ""
			results = append(results, result)
		}
	}
	if len(results) == 0 {
		results = []schema.Result{{Farmer: s.farmer, Action: schema.ActionCreate, Outcome: schema.Blocked, Code: schema.CodeUnchecked, Reason: reason, Headline: d.batchName()}}
	}
	if s.options.DryRun || len(c.Records) == 0 || c.err != nil {
		return results, c.err
	}
	return results, s.write(ctx, c)
}

func (d *Draft) batchName() string {
	if len(d.turns) == 0 {
		return "(no proposal)"
	}
	return fmt.Sprintf("(no proposal on the %d turns from %s)", len(d.turns), day(d.turns[0].Time, d.session.parts.Settings.Zone))
}
