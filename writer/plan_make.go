package writer

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Plan checks proposals against one farmer's turns, which their citations number from 1, and
// returns what [Writer.Apply] would write. It changes nothing. If a model is set, it judges.
func (w *Writer) Plan(ctx context.Context, turns []schema.Turn, proposals schema.Proposals) (*Plan, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	if err := checkPlanTurns(turns); err != nil {
		return nil, err
	}
	if err := w.parts.Fit.CheckEmbedder(ctx); err != nil {
		return nil, err
	}
	plan := new(Plan)
	s, err := w.open(ctx, schema.FarmerID(turns[0].Farmer), Options{DryRun: true, Plan: plan})
	if err != nil {
		return nil, err
	}
	if err := s.refuseRemovedTurns(ctx, turns); err != nil {
		return nil, err
	}
	s.linkTurns(turns)
	draft := s.Draft(turns)
	draft.Check(proposals)
	if err := draft.Finish(ctx); err != nil {
		return nil, err
	}
	if _, err := draft.Commit(ctx); err != nil {
		return nil, err
	}
	return plan, s.Close()
}

func checkPlanTurns(turns []schema.Turn) error {
	if len(turns) == 0 {
		return fault.Input("a plan needs the turns that its proposals cite")
	}
	farmer := schema.FarmerID(turns[0].Farmer)
	for _, turn := range turns {
		if farmer == "" || schema.FarmerID(turn.Farmer) != farmer || turn.ID == "" || turn.Time.IsZero() {
			return fault.Input("the turns of a plan must each have an id and a time, and belong to one farmer")
		}
		asked := utf8.RuneCountInString(turn.User)
		answered := utf8.RuneCountInString(turn.Assistant)
		if asked > schema.MaxUserChars || answered > schema.MaxAssistantChars {
			return fault.Input("a turn may have %d characters asked and %d answered; cut it",
				schema.MaxUserChars, schema.MaxAssistantChars)
		}
	}
	return nil
}

// fingerprint changes with any write to the farmer, also one by a program that keeps no revision.
func (s *Session) fingerprint(ctx context.Context) (string, error) {
	replyUse, err := store.ReplyUse(ctx, s.parts.Store, s.farmer)
	parts := []string{s.state.Record.Revision, strconv.FormatBool(replyUse), strconv.Itoa(len(s.state.Erasure.Decided))}
	for _, move := range s.state.Left {
		parts = append(parts, move.At.UTC().String())
	}
	for _, pause := range s.state.Erasure.Pauses {
		parts = append(parts, pause.From.UTC().String(), pause.Until.UTC().String())
	}
	for _, entry := range s.state.View.Current() {
		parts = append(parts, entry.ID, entry.Headline, entry.Account)
	}
	values := s.state.View.Profile().Values
	for _, field := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, field, values[field])
	}
	return text.Digest(parts...), err
}

func (s *Session) startPlan(ctx context.Context) error {
	base, err := s.fingerprint(ctx)
	if err != nil {
		return err
	}
	s.planned = farmerPlan{Farmer: s.farmer, proposer: s.proposer, Base: base}
	plan := s.options.Plan
	plan.mu.Lock()
	defer plan.mu.Unlock()
	if plan.stream != nil && plan.stream.err != nil { // pay for no model call that cannot be saved
		return plan.stream.err
	}
	if plan.file.Store == "" {
		described, err := s.parts.Store.Describe(ctx)
		plan.file.Store = described.Location
		plan.file.Embedder = s.parts.Embedder.Name()
		return err
	}
	return nil
}

func (d *Draft) step() step {
	st := step{Seed: d.seed, Revision: d.revision(), At: d.at, Turns: slices.Clone(d.turns), Contents: d.contents}
	st.Cuts = d.cutsByTurn()
	cited := map[int]bool{}
	for _, it := range d.items {
		kept := *it
		if it.Result.Outcome == schema.Rejected {
			kept.Memory = nil
			kept.Profile = nil
			kept.Forget = nil
			kept.Context = nil
		} else {
			for _, at := range slices.Concat(it.Turns, it.Context) {
				cited[at] = true
			}
		}
		st.Items = append(st.Items, &kept)
	}
	if cited[earlierTurn] {
		st.Earlier = d.earlier
	}
	for at := range st.Turns {
		if !cited[at] {
			st.Turns[at].User = ""
			st.Turns[at].Assistant = ""
		}
	}
	for _, id := range d.made {
		st.Versions = append(st.Versions, d.touched[id].Memory)
	}
	return st
}
