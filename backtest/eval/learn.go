package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// learning is what the runs decided.
type learning struct {
	// results is keyed by farmer.
	results map[string][]schema.Result
	// partial is the error of the last run, if it left turns.
	partial error
}

// learn makes one run, or one for each round of sessions, and counts the cost and the proposals.
func (r *Report) learn(ctx context.Context, services *wire.Services, all []farmerLabels, options dreamer.Options) (learning, error) {
	learned := learning{results: map[string][]schema.Result{}}
	unfinished := map[string]bool{}
	r.TurnsLeft = r.Turns
	options.Report = func(farmer dreamer.FarmerReport) {
		r.TurnsLeft -= farmer.TurnsNew - farmer.TurnsLeft
		learned.results[farmer.Farmer] = append(learned.results[farmer.Farmer], farmer.Results...)
		unfinished[farmer.Farmer] = farmer.TurnsLeft > 0
	}
	rounds := 1
	roundOf := map[string]map[string]int{}
	if r.BySession {
		for _, labels := range all {
			roundOf[labels.farmer] = numberSessions(labels.turns)
			rounds = max(rounds, len(roundOf[labels.farmer]))
		}
	}
	var calls, tokens, chars int
	for round := range rounds {
		options.Turns = nil
		for _, labels := range all {
			sessions := roundOf[labels.farmer]
			if round > 0 && round >= len(sessions) && !unfinished[labels.farmer] {
				continue
			}
			for _, turn := range labels.turns {
				if sessions[turn.Session] <= round {
					options.Turns = append(options.Turns, turn)
				}
			}
		}
		r.Runs++
		summary, err := dreamer.New(services).Run(ctx, options)
		if err != nil && (ctx.Err() != nil || !errors.Is(err, fault.ErrPartial)) {
			return learned, err
		}
		learned.partial = err
		calls += summary.ModelCalls
		tokens += summary.PromptTokens + summary.CompletionTokens
		chars += summary.PromptChars
		if errors.Is(err, retry.ErrUnavailable) {
			break
		}
	}
	r.CallsPerTurn = float64(calls) / float64(r.Turns)
	r.TokensPerTurn = float64(tokens) / float64(r.Turns)
	r.PromptCharsPerTurn = float64(chars) / float64(r.Turns)
	for _, labels := range all {
		r.scoreProposals(labels, learned.results[labels.farmer])
	}
	return learned, nil
}

// numberSessions numbers one farmer's sessions from 0, in the order in which they began.
func numberSessions(turns []schema.Turn) map[string]int {
	numbers := map[string]int{}
	for _, turn := range turns {
		if _, known := numbers[turn.Session]; !known {
			numbers[turn.Session] = len(numbers)
		}
	}
	return numbers
}

// scoreProposals counts the first answers, and lists every rejection. What is held or blocked got no verdict.
func (r *Report) scoreProposals(labels farmerLabels, results []schema.Result) {
	for _, result := range results {
		rejected := result.Outcome == schema.Rejected
		if result.Mended {
			if rejected {
				r.miss(labels, missMended, result.Headline, describeRejection(result))
			}
			continue
		}
		if !rejected && result.Outcome != schema.Accepted {
			continue
		}
		r.Proposals++
		if !rejected || result.Code == schema.CodeJudge {
			r.PassedCode++
		}
		if rejected {
			r.miss(labels, missProposal, result.Headline, describeRejection(result))
		} else {
			r.PassedJudge++
		}
	}
}

// describeRejection gives a reader enough to tell a right proposal from a wrong one.
func describeRejection(result schema.Result) string {
	const quoteChars = 160
	parts := []string{"is rejected: " + result.Reason}
	if result.Statement != "" {
		parts = append(parts, "account “"+result.Statement+"”")
	}
	for _, quote := range result.Evidence {
		parts = append(parts, fmt.Sprintf("quote of %s “%s”", quote.Turn, text.Clip(quote.Quote, quoteChars)))
	}
	return strings.Join(slices.Compact(parts), "; ")
}
