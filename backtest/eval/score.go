package eval

import (
	"cmp"
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// missTurnChars keeps a turn in a miss to about a line.
const missTurnChars = 160

func (r *Report) score(ctx context.Context, services *wire.Services, all []farmerLabels) error {
	stored, err := everyStoredText(ctx, services.Store)
	if err != nil {
		return err
	}
	engine := recall.New(services.Embedder, services.Settings.Limits, services.Settings.Zone)
	for _, labels := range all {
		lastTurn := labels.turns[len(labels.turns)-1]
		memory, err := engine.ForReply(ctx, services.Store, labels.farmer, recall.Options{Now: lastTurn.Time})
		if err != nil {
			return err
		}
		r.scoreLeaks(labels, stored)
		held, err := services.Writer().Held(ctx, labels.farmer)
		if err != nil {
			return err
		}
		r.Held += len(held)
		whole := wholeMemories(memory)
		r.scoreFacts(labels, whole, memory.Profile())
		r.scoreKeep(labels, memory)
		r.scoreMatters(labels, whole)
		r.scoreTurns(labels, memory)
		if err := r.scoreQuestions(ctx, labels, memory); err != nil {
			return err
		}
	}
	slices.SortStableFunc(r.Misses, func(a, b Miss) int { return cmp.Compare(a.Farmer, b.Farmer) })
	return nil
}

func (r *Report) miss(labels farmerLabels, label, value, detail string) {
	r.Misses = append(r.Misses, Miss{Farmer: labels.farmer, Label: label, Value: value, Detail: detail})
}

// turnsCited returns the turns behind the standing record and the given memories.
func turnsCited(memory *recall.Recall, entries []*store.Entry) map[string]bool {
	cited := map[string]bool{}
	for _, quote := range profileQuotes(memory) {
		cited[quote.Turn] = true
	}
	for _, entry := range entries {
		for _, id := range entry.Turns {
			cited[id] = true
		}
	}
	return cited
}

func (r *Report) scoreTurns(labels farmerLabels, memory *recall.Recall) {
	r.Memories += len(memory.Current())
	for _, entry := range memory.Current() {
		if !slices.ContainsFunc(entry.Turns, func(id string) bool { return !slices.Contains(labels.routine, id) }) {
			r.RoutineMemories++
		}
	}
	cited := turnsCited(memory, memory.Current())
	lastAnswer := map[string]string{}
	shown := func(turn schema.Turn) string {
		return text.Clip(guard.CleanTurn(turn, lastAnswer[turn.Session]).Turn.User, missTurnChars)
	}
	for _, turn := range labels.turns {
		switch useful := slices.Contains(labels.useful, turn.ID); {
		case useful && cited[turn.ID]:
			r.UsefulCited++
		case useful:
			r.miss(labels, missUseful, turn.ID, "is not cited: "+shown(turn))
		case cited[turn.ID] && slices.Contains(labels.routine, turn.ID):
			r.RoutineCited++
			r.miss(labels, missRoutine, turn.ID, "is cited: "+shown(turn))
		}
		lastAnswer[turn.Session] = turn.Assistant
	}
}
