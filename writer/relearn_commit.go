package writer

import (
	"context"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

var errUnread = fault.Input("the new reading is not whole; commit a draft for each of its session's pending turns first")

// Commit writes how a whole reading differs from what is stored, as one change, and returns the differences and the
// rejections. With no difference it only marks the turns, if the model or the policy is new to them.
// It drops nothing: only a dry run's plan does, once applied.
func (r *Relearning) Commit(ctx context.Context) ([]schema.Result, error) {
	if r == nil || r.stored == nil {
		return nil, errNoSession
	}
	s := r.stored
	if s.refusal != nil {
		return nil, s.refusal
	}
	if !r.isWhole() {
		return nil, errUnread
	}
	s.refusal = errCommitted
	at := s.writer.journal.Now()
	differences := r.compare(at, s.options.DryRun)
	results := append(resultsOfAll(differences), r.rejections()...)
	differs := slices.ContainsFunc(differences, difference.changes)
	switch {
	case s.options.Plan != nil && differs:
		r.addToPlan(at, differences)
	case !s.options.DryRun && (differs || r.isByAnotherReader()):
		if err := r.write(ctx, "relearn", at, differences); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// isByAnotherReader reports whether any turn's mark names another model or policy than this reading's.
func (r *Relearning) isByAnotherReader() bool {
	reader := r.reading.proposer
	return slices.ContainsFunc(r.reading.fresh, func(turn schema.Turn) bool {
		mark := r.stored.marks[turn.ID]
		return mark.Model != reader.Model || mark.PromptHash != reader.PromptHash
	})
}

func (r *Relearning) isWhole() bool {
	read := map[string]bool{}
	for _, d := range r.drafts {
		for _, turn := range d.turns {
			read[turn.ID] = true
		}
	}
	return every(r.reading.fresh, func(turn schema.Turn) bool { return read[turn.ID] })
}

func (d difference) changes() bool {
	return d.Result.Outcome == schema.Accepted || d.Result.Outcome == schema.Held
}

func resultsOfAll(differences []difference) []schema.Result {
	var results []schema.Result
	for _, d := range differences {
		results = append(results, d.result())
	}
	return results
}

// isRepeat is no fault in a new reading, which is bound to meet what stays.
func (it *item) isRepeat() bool { return it.Result.Code == schema.CodeRepeat }

func (r *Relearning) rejections() (results []schema.Result) {
	for _, d := range r.drafts {
		for _, it := range d.items {
			if it.Result.Outcome == schema.Rejected && !it.isRepeat() {
				results = append(results, it.Result)
			}
		}
	}
	return results
}

func (r *Relearning) write(ctx context.Context, action string, at time.Time, differences []difference) error {
	s := r.stored
	c := new(journal.Change)
	var fields []difference
	for _, d := range differences {
		link := journal.Relink{At: at}
		switch {
		case !d.changes():
			continue
		case d.Field != "":
			fields = append(fields, d)
		case d.held != nil:
			link.HiddenBy = d.held.Item.ID
			journal.AddRecord(c, journal.HeldKey(s.farmer, d.held.Item.ID), d.held)
		case d.after != nil:
			link.Successor = d.after.ID
			c.AddVersion(d.after)
		default:
			link.HiddenBy = schema.DroppedPrefix + s.options.RunID
		}
		for _, entry := range d.before {
			c.Retire = append(c.Retire, journal.Retiring(journal.Relinked(entry, link)))
			link.MergedInto = link.Successor // for all but the first
		}
	}
	known := slices.Concat(s.state.View.Current(), r.reading.state.View.Current())
	if err := s.writer.journal.Embed(ctx, c.Entries(), known); err != nil {
		return err
	}
	r.setFields(c, fields)
	r.markTurns(c)
	return s.state.Decide(ctx, action, s.options.RunID, c)
}

func (r *Relearning) setFields(c *journal.Change, changed []difference) {
	if len(changed) == 0 {
		return
	}
	read := r.reading.state.View.Profile()
	next := cloneProfile(r.stored.state.View.Profile())
	for _, d := range changed {
		next.Values[d.Field] = read.Values[d.Field]
		next.Evidence[d.Field] = read.Evidence[d.Field]
	}
	r.stored.noteReplaced(next) // while it still names the fields that are dropped
	for _, d := range changed {
		if d.Result.Action == schema.ActionDrop {
			delete(next.Values, d.Field)
			delete(next.Evidence, d.Field)
		}
	}
	r.stored.setProfile(c, next)
}

// markTurns makes each mark tell of the new reading. It keeps the earlier one inside, for a revert.
func (r *Relearning) markTurns(c *journal.Change) {
	s := r.stored
	for _, d := range r.drafts {
		withoutRepeats := new(*d)
		withoutRepeats.items = slices.DeleteFunc(slices.Clone(d.items), (*item).isRepeat)
		for at, turn := range d.turns {
			earlier := s.marks[turn.ID]
			mark := withoutRepeats.markOf(at)
			if len(earlier.Fields) == 0 && !r.isQuoted(turn.ID) { // it repeats what others gave, and only the mark can say so
				mark = d.markOf(at)
			}
			mark.Versions = slices.Clone(earlier.Versions)
			for _, entry := range c.Entries() {
				if slices.Contains(entry.Turns, turn.ID) {
					mark.Versions = append(mark.Versions, entry.ID)
				}
			}
			earlier.Versions = nil
			mark.Earlier = &earlier
			journal.AddRecord(c, journal.TurnKey(s.farmer, turn.ID), mark)
		}
	}
}

func (r *Relearning) isQuoted(turn string) bool {
	return slices.ContainsFunc(r.old, func(s *saying) bool { return slices.Contains(s.entry.Turns, turn) })
}
