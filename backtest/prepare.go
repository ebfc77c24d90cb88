package backtest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/backtest/internal/cohort"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall/bot"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
)

// The rounds of pairs: each farmer's first question, then all his others.
const (
	firstRound    = 1
	followupRound = 2
)

const scenesFolder = "scenes"

func sceneFile(pair int) string { return fmt.Sprintf("%s/%04d.json", scenesFolder, pair) }

// staged is a prepared question, as the arms get it and as a reviewer does.
type staged struct {
	Scene bot.Scene  `json:"scene"`
	Pair  pairs.Pair `json:"pair"`
}

func (e *experiment) prepare(ctx context.Context) error {
	return e.prepareRound(ctx, firstRound, 1, func(f cohort.Farmer) []cohort.Question { return f.Questions[:1] })
}

func (e *experiment) prepareFollowups(ctx context.Context) error {
	if !e.dir.Has(pairs.SetFile(firstRound)) {
		return tooEarly(FollowupPrepare, Prepare)
	}
	return e.prepareRound(ctx, followupRound, len(e.farmers)+1, func(f cohort.Farmer) []cohort.Question {
		return f.Questions[1:]
	})
}

// prepareRound freezes a scene for each question, and then their pairs all at once, and marks them.
func (e *experiment) prepareRound(ctx context.Context, round, firstNumber int, questions func(cohort.Farmer) []cohort.Question) error {
	if e.dir.Has(pairs.SetFile(round)) {
		return e.mark(ctx)
	}
	if err := e.recheck(ctx); err != nil {
		return err
	}
	if err := e.pinAssistant(); err != nil {
		return err
	}
	recording, err := e.recordings()
	if err != nil {
		return err
	}
	set := []pairs.Pair{}
	number := firstNumber - 1
	for _, farmer := range e.farmers {
		left := !slices.ContainsFunc(e.present, func(f cohort.Farmer) bool { return f.ID == farmer.ID })
		for _, question := range questions(farmer) {
			number++ // also for one who left, so that the scenes of a run that was cut short keep theirs
			if left {
				continue
			}
			s, err := e.stage(ctx, number, farmer, question, recording)
			if err != nil {
				return err
			}
			set = append(set, s.Pair)
		}
	}
	e.options.Log.Info("prepared", "pairs", len(set))
	if err := e.dir.Freeze(pairs.SetFile(round), set); err != nil {
		return err
	}
	return e.mark(ctx)
}

// recorder returns what the bot's model was given in a turn.
type recorder func(ctx context.Context, turn string) (source.Recording, error)

// stage freezes a question's scene, unless an earlier run did.
func (e *experiment) stage(
	ctx context.Context, number int, farmer cohort.Farmer, question cohort.Question, recording recorder,
) (staged, error) {
	var s staged
	found, err := e.dir.Thaw(sceneFile(number), &s)
	if err != nil || found {
		return s, err
	}
	recorded, err := recording(ctx, question.Turn.ID)
	if errors.Is(err, retry.ErrUnavailable) {
		return s, fault.Partial("%w; run again when it is back", err)
	}
	if err != nil {
		return s, err
	}
	if farmer.Trimmed {
		// A recorded history is translated and has no ids, so a forgotten turn cannot be picked out of it.
		recorded.History = nil
		recorded.Missing.History = true
		recorded.Asked = ""
	}
	asked := bot.Question{
		Farmer:  farmer.ID,
		Turn:    question.Turn,
		Past:    farmer.Training,
		Opening: question.Opening,
		Policy:  e.settings.Policy,
	}
	masked := bot.Stage(asked, recorded)
	s.Scene = masked.Scene
	s.Pair = pairs.Pair{Number: number, Farmer: farmer.Label, Question: masked.Question, Time: s.Scene.Time, Flags: masked.Flags}
	for _, turn := range masked.Earlier {
		s.Pair.Earlier = append(s.Pair.Earlier, pairs.Turn{Time: turn.Time, User: turn.User, Assistant: turn.Assistant})
	}
	return s, e.dir.Freeze(sceneFile(number), s)
}

// recordings asks Langfuse if it is set, since a turns file may have come from it.
func (e *experiment) recordings() (recorder, error) {
	if err := e.pin(sourceSettings); err != nil {
		return nil, err
	}
	if !e.settings.Source.IsSet() {
		return func(context.Context, string) (source.Recording, error) { return bot.Unrecorded(), nil }, nil
	}
	langfuse, err := langfuse.New(e.settings.Source)
	return langfuse.Recording, err
}
