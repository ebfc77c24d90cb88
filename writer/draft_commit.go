package writer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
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
	c := new(journal.Change)
	for _, id := range slices.Backward(d.made) {
		c.AddVersion(d.touched[id])
	}
	var replaced []*store.Entry
	for _, id := range slices.Sorted(maps.Keys(d.touched)) {
		if !slices.Contains(d.made, id) {
			replaced = append(replaced, d.touched[id])
			c.Retire = append(c.Retire, journal.Retiring(d.touched[id]))
		}
	}
	if err := d.session.writer.journal.Embed(ctx, c.Entries(), replaced); err != nil {
		return err
	}
	if d.profileChanged {
		d.session.noteReplaced(d.view.Profile())
		d.session.setProfile(c, d.view.Profile())
	}
	for _, it := range d.items {
		if it.Result.Outcome == schema.Held {
			journal.AddRecord(c, journal.HeldKey(d.session.farmer, it.ID), d.heldRecordOf(it))
		}
	}
	if d.author == byProposer {
		for at, turn := range d.turns {
			journal.AddRecord(c, journal.TurnKey(d.session.farmer, turn.ID), d.markOf(at))
		}
	}
	d.change = c
	return nil
}

// Commit writes a finished draft, or in a dry run adds it to the plan, and returns the decisions.
// After an error the session can only be closed; the next one completes the write.
func (d *Draft) Commit(ctx context.Context) ([]schema.Result, error) {
	if err := d.usable(); err != nil {
		return nil, err
	}
	if d.change == nil {
		return nil, errors.New("the draft was not finished")
	}
	s := d.session
	if d.author == byProposer && d.plannedRevision == "" && len(d.turns) == 0 && len(d.made) > 0 { // merges that no turn asked for
		s.state.Audit(ctx, d.change, "consolidate", s.options.RunID)
	}
	if err := s.state.Commit(ctx, d.revision(), d.change); err != nil {
		s.refusal = errCutShort // another commit would take this one's place in the journal
		return nil, err
	}
	d.refusal = errCommitted
	if s.relearning != nil {
		s.relearning.drafts = append(s.relearning.drafts, d)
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

// Block gives up on the batch for this run: nothing of it is saved, and its turns stay pending.
// Unless the cause is an outage, the third time parks them. It returns one result at least.
func (d *Draft) Block(ctx context.Context, cause error, outage bool) ([]schema.Result, error) {
	if err := d.usable(); err != nil {
		return nil, err
	}
	if cause == nil {
		return nil, fault.Input("blocking a batch needs its cause")
	}
	s := d.session
	c := new(journal.Change)
	reason := guard.Mask(text.Clip(account.OneLine(cause.Error()), maxReasonChars)) // a server may echo the request
	parked := false
	for _, turn := range d.turns {
		mark := d.newMark(turn, journal.TurnPending)
		mark.Reason = reason
		mark.Blocks = s.marks[turn.ID].Blocks
		if !outage {
			mark.Blocks++
		}
		if mark.Blocks >= journal.BlocksBeforeParking {
			mark.State = journal.TurnParked
			parked = !s.options.DryRun
		}
		journal.AddRecord(c, journal.TurnKey(s.farmer, turn.ID), mark)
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
		results = []schema.Result{
			{
				Farmer:   s.farmer,
				Action:   schema.ActionCreate,
				Outcome:  schema.Blocked,
				Code:     schema.CodeUnchecked,
				Reason:   reason,
				Headline: d.batchName(),
			},
		}
	}
	return results, s.state.Write(ctx, c)
}

func (d *Draft) batchName() string {
	if len(d.turns) == 0 {
		return "(no proposal)"
	}
	day := account.Day(d.turns[0].Time, d.session.parts.Zone)
	return fmt.Sprintf("(no proposal on the %s from %s)", text.Count(len(d.turns), "turn"), day)
}
