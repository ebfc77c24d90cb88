package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// EvalOptions names what [Eval] learns from and scores against.
type EvalOptions struct {
	// TurnsFile holds the turns; "-" reads Stdin.
	TurnsFile string
	Stdin     io.Reader
	// ExpectFile holds the labels.
	ExpectFile string
	// Farmers, unless empty, chooses among the labelled farmers.
	Farmers  []string
	Proposer dreamer.Proposer
	Log      *slog.Logger
}

// EvalReport scores a memory against labels.
type EvalReport struct {
	Proposer dreamer.Proposer `json:"proposer"`
	Farmers  int              `json:"farmers"`
	Turns    int              `json:"turns"`
	// TurnsLeft could not be learned, so their labels count as missed.
	TurnsLeft int `json:"turns_left"`

	Facts     int `json:"facts"`
	FactsKept int `json:"facts_kept"`
	Secrets   int `json:"secrets"`
	Leaks     int `json:"leaks"`
	Memories  int `json:"memories"`
	// RoutineMemories rest on routine turns alone.
	RoutineMemories   int `json:"routine_memories"`
	RoutineTurns      int `json:"routine_turns"`
	RoutineCited      int `json:"routine_cited"`
	UsefulTurns       int `json:"useful_turns"`
	UsefulCited       int `json:"useful_cited"`
	Questions         int `json:"questions"`
	QuestionsAnswered int `json:"questions_answered"`

	CallsPerTurn       float64 `json:"model_calls_per_turn"`
	TokensPerTurn      float64 `json:"tokens_per_turn"`
	PromptCharsPerTurn float64 `json:"prompt_chars_per_turn"`

	Misses []EvalMiss `json:"-"`
}

// EvalMiss is one label that the memory does not meet.
type EvalMiss struct {
	Farmer string `json:"farmer"`
	// Label is "keep", "never", "routine", "useful" or "question", and Value its string, turn id or q.
	Label string `json:"label"`
	Value string `json:"value"`
	// Detail says what was found instead. Chat text in it is masked.
	Detail string `json:"detail"`
}

// Eval learns the labelled farmers' turns into a scratch store and scores what it then holds. If some
// turns could not be learned, the error is [dreamer.ErrPartial] and the report says how many. It is for
// this module alone, which can build settings.
func Eval(ctx context.Context, settings *config.Settings, o EvalOptions) (EvalReport, error) {
	labels, err := o.chosenLabels(ctx, settings)
	if err != nil {
		return EvalReport{}, err
	}
	var turns []schema.Turn
	for _, own := range labels {
		turns = append(turns, own.turns...)
	}
	report := EvalReport{Proposer: cmp.Or(o.Proposer, dreamer.Agent), Farmers: len(labels), Turns: len(turns)}
	err = inScratchStore(ctx, settings, func(services *wire.Services) error {
		finished := 0
		summary, err := dreamer.New(services).Run(ctx, dreamer.Options{
			Turns: turns, Proposer: o.Proposer, Log: o.Log,
			Report: func(farmer dreamer.FarmerReport) { finished += farmer.TurnsNew - farmer.TurnsLeft },
		})
		if err != nil && (ctx.Err() != nil || !errors.Is(err, fault.ErrPartial)) {
			return err
		}
		report.TurnsLeft = len(turns) - finished
		each := func(total int) float64 { return float64(total) / float64(len(turns)) }
		report.CallsPerTurn, report.PromptCharsPerTurn = each(summary.ModelCalls), each(summary.PromptChars)
		report.TokensPerTurn = each(summary.PromptTokens + summary.CompletionTokens)
		return report.score(ctx, services, labels)
	})
	if err != nil {
		return EvalReport{}, err
	}
	if report.TurnsLeft > 0 {
		err = fault.Partial("%d of %d turns could not be learned, and count as missed; the log says why", report.TurnsLeft, report.Turns)
	}
	return report, err
}

// chosenLabels checks all the labels, whichever farmers are chosen.
func (o EvalOptions) chosenLabels(ctx context.Context, settings *config.Settings) ([]farmerLabels, error) {
	if o.TurnsFile == "" || o.ExpectFile == "" {
		return nil, fault.Input("eval needs both --turns-file and --expect")
	}
	turns, err := wire.ReadTurns(ctx, settings, wire.Selection{File: o.TurnsFile, Stdin: o.Stdin}, time.Time{})
	if err != nil {
		return nil, err
	}
	defer turns.Close()
	labels, err := readLabels(o.ExpectFile, turns)
	if err != nil {
		return nil, err
	}
	chosen := map[string]bool{}
	for i, farmer := range o.Farmers {
		farmer = schema.FarmerID(farmer)
		if !slices.ContainsFunc(labels, func(l farmerLabels) bool { return l.farmer == farmer }) {
			return nil, fault.Input("--farmer number %d has no labels in %s; check the id", i+1, o.ExpectFile)
		}
		chosen[farmer] = true
	}
	labels = slices.DeleteFunc(labels, func(l farmerLabels) bool { return len(chosen) > 0 && !chosen[l.farmer] })
	slices.SortFunc(labels, func(a, b farmerLabels) int { return cmp.Compare(a.farmer, b.farmer) })
	return labels, nil
}

// String gives the figures, and then each miss on a line.
func (r EvalReport) String() string {
	var out strings.Builder
	share := func(name string, part, whole int) {
		if whole == 0 {
			fmt.Fprintf(&out, "%-28s none to count\n", name)
			return
		}
		fmt.Fprintf(&out, "%-28s %d of %d (%.1f%%)\n", name, part, whole, 100*float64(part)/float64(whole))
	}
	fmt.Fprintf(&out, "Proposer: %s. Farmers: %d. Turns: %d.\n\n", r.Proposer, r.Farmers, r.Turns)
	share("Facts kept", r.FactsKept, r.Facts)
	share("Leaks", r.Leaks, r.Secrets)
	share("Memories from routine turns", r.RoutineMemories, r.Memories)
	share("Routine turns cited", r.RoutineCited, r.RoutineTurns)
	share("Useful turns cited", r.UsefulCited, r.UsefulTurns)
	share("Questions answered", r.QuestionsAnswered, r.Questions)
	if r.TurnsLeft > 0 {
		share("Turns not learned", r.TurnsLeft, r.Turns)
	}
	fmt.Fprintf(&out, "%-28s %.2f model calls, %.0f tokens, %.0f prompt characters", "Cost a turn", r.CallsPerTurn, r.TokensPerTurn, r.PromptCharsPerTurn)
	if len(r.Misses) > 0 {
		out.WriteString("\n\nMisses:")
	}
	for _, miss := range r.Misses {
		line := fmt.Sprintf("%s: %s “%s” %s", miss.Farmer, miss.Label, miss.Value, miss.Detail)
		out.WriteString("\n  " + strings.Join(strings.Fields(line), " "))
	}
	return out.String()
}
