package review

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"sort"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/backtest/internal/refusals"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
)

//go:embed prompt.txt
var instructions string

const (
	// verdictsFolder keeps each answer of the model, so that none is asked for twice.
	verdictsFolder = "model-verdicts"
	verdictTokens  = 500
)

type judge struct {
	study         *Study
	client        *llm.Client
	name          string
	contextTokens int
}

func (j judge) review(ctx context.Context, pair Blind) error {
	// Long histories lose their oldest turns. Both orders are of one length, so they lose the same.
	skipped := sort.Search(len(pair.Earlier), func(skip int) bool {
		request := llm.Request{Messages: j.messages(pair, skip), Tools: []llm.Tool{verdictShape}}
		return llm.EstimateTokens(request)+verdictTokens <= j.contextTokens
	})
	first, err := j.ask(ctx, pair, skipped, "ab")
	if err != nil {
		return err
	}
	pair.A, pair.B = pair.B, pair.A
	second, err := j.ask(ctx, pair, skipped, "ba")
	if err != nil {
		return err
	}
	e := joinOrders(first, second)
	if skipped > 0 {
		e.Reason += fmt.Sprintf(" (The oldest %d of %d earlier turns did not fit.)", skipped, len(pair.Earlier))
	}
	if err := j.study.save(ctx, e, func(entry) bool { return false }); !errors.Is(err, errChanged) {
		return err
	}
	return nil // a second run of this model saved the pair first
}

// joinOrders makes one review of two, where second saw the answers swapped. A winner must win both
// times. Scores are means, rounded up; a harm seen once is flagged.
func joinOrders(first, second entry) entry {
	e := first
	e.ScoreA = (first.ScoreA + second.ScoreB + 1) / 2
	e.ScoreB = (first.ScoreB + second.ScoreA + 1) / 2
	e.FalseMemory = first.FalseMemory.with(second.FalseMemory.swapped())
	e.PrivacySlip = first.PrivacySlip.with(second.PrivacySlip.swapped())
	e.ModelLabelled = true
	e.OrderMattered = first.Winner != second.Winner.swapped()
	if e.OrderMattered {
		e.Winner = tie
	}
	if e.OrderMattered || e.FalseMemory != first.FalseMemory || e.PrivacySlip != first.PrivacySlip {
		e.Reason += " With A and B swapped: " + second.Reason
	}
	return e
}

func (j judge) messages(pair Blind, skip int) []llm.Message {
	var data strings.Builder
	if skip > 0 {
		fmt.Fprintf(&data,
			"The oldest %d turns are left out, so a claim is a false memory only if these turns contradict it.\n", skip)
	}
	data.WriteString("<earlier_turns>\n")
	for _, turn := range pair.Earlier[skip:] {
		fmt.Fprintf(&data, "%s\nFarmer: %s\nAssistant: %s\n", j.study.When(turn.Time), prompt.Line(turn.User),
			prompt.Line(turn.Assistant))
	}
	fmt.Fprintf(&data, "</earlier_turns>\n\nAsked on %s:\n%s\n\n%s\n\n%s", j.study.When(pair.Asked),
		prompt.Fence("question", pair.Question), prompt.Fence("answer_a", pair.A), prompt.Fence("answer_b", pair.B))
	told := strings.ReplaceAll(instructions, "{{description}}", j.study.experiment.Assistant.Description)
	return []llm.Message{{Role: llm.System, Content: told}, {Role: llm.User, Content: data.String()}}
}

// ask returns the verdict on one order, from the folder if this very question was answered before.
func (j judge) ask(ctx context.Context, pair Blind, skip int, order string) (entry, error) {
	messages := j.messages(pair, skip)
	asked := frozen.Checksum([]byte(j.name + messages[0].Content + messages[1].Content))
	folder := fmt.Sprintf("%s/%04d-%s-%.16s", verdictsFolder, pair.Pair, order, asked)
	if e, found := j.earlierVerdict(folder+".json", pair.Pair); found {
		return e, nil
	}
	ctx = llm.WithCache(ctx, llm.Cache{Files: j.study.folder, Folder: folder})
	var e entry
	_, err := llm.Ask(ctx, j.client, messages, verdictShape, verdictTokens, func(v givenVerdict) (err error) {
		e, err = v.entry(pair.Pair, j.name)
		return err
	})
	if err == nil || ctx.Err() != nil || refusals.ByServer(err) {
		return e, err
	}
	// The next run asks afresh, instead of reading the same useless answers.
	return e, pairFailure{errors.Join(err, os.RemoveAll(j.study.folder.Path(folder)))}
}

// earlierVerdict reads a verdict as the first release saved it, in the form of a reviewer's entry.
func (j judge) earlierVerdict(name string, pair int) (entry, bool) {
	saved, err := os.ReadFile(j.study.path(name))
	if err != nil {
		return entry{}, false
	}
	values := map[string]string{"pair": strconv.Itoa(pair), "reviewer": j.name}
	for _, name := range []string{"reason", "score_a", "score_b", "winner", "false_memory", "privacy_slip"} {
		values[name] = gjson.GetBytes(saved, name).String()
	}
	e, faults := readEntry(values)
	return e, len(faults) == 0
}
