package doctor

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// rehearsal is what came of a dry run on one invented turn.
type rehearsal struct {
	proposer dreamer.Proposer
	results  []schema.Result
	// proposed is set if the proposer's last answer was a proposal.
	proposed bool
	// judged is set once the model has answered as the judge.
	judged bool
	// malformed is set if the model's last answer was of no use.
	malformed bool
	// problem says why the run did not finish.
	problem error
	// late is set if time ran out.
	late bool
}

func inventedTurn() schema.Turn {
	return schema.Turn{
		ID: "doctor-1", Farmer: "doctor", Session: "doctor", Time: time.Now().AddDate(0, 0, -2),
		User:      "My buffalo Rani has mastitis. The vet saw her and ordered injections for 5 days.",
		Assistant: "I am sorry to hear that. Please finish the whole course.",
	}
}

// rehearse runs the job's own prompts, schemas and checks. Of the configured services it uses the model alone.
func (e *examination) rehearse(ctx context.Context, client *llm.Client, proposer dreamer.Proposer) rehearsal {
	r := rehearsal{proposer: proposer}
	settings := &config.Settings{
		// A dry run reads a store that does not exist as empty, and does not create it.
		Store:   config.Store{Path: filepath.Join(os.TempDir(), "dreamer-doctor-"+rand.Text()+".db")},
		Model:   e.settings.Model,
		Memory:  e.settings.Memory,
		Zone:    e.settings.Zone,
		Limits:  e.settings.Limits,
		Profile: e.settings.Profile,
	}
	services, err := wire.Open(ctx, settings)
	if err != nil {
		r.problem = err
		return r
	}
	defer services.Close()
	services.Model = client

	ctx = llm.WithObserver(ctx, func(g llm.Generation) {
		r.judged = r.judged || g.Schema == judgeCheck
		r.malformed = isMalformed(g)
		r.proposed = slices.ContainsFunc(g.Reply.Calls, func(c llm.Call) bool { return c.Name == proposeCheck })
	})
	_, r.problem = dreamer.New(services).Run(ctx, dreamer.Options{
		Turns: []schema.Turn{inventedTurn()}, Proposer: proposer, DryRun: true,
		Report: func(report dreamer.FarmerReport) { r.results = report.Results },
	})
	r.late = r.problem != nil && ctx.Err() != nil
	if reason, blocked := r.reasonFor(schema.Blocked); blocked {
		r.problem = errors.New(reason) // the run's own error only counts the turns
	}
	return r
}

// isMalformed also covers what only the agent finds out: prose, an unknown tool, or a proposal that cannot be read.
// It looks at the answer itself, because a blocked batch keeps only the words of its error.
func isMalformed(g llm.Generation) bool {
	if g.Err != nil || g.Schema != "" {
		return errors.Is(g.Err, llm.ErrMalformed)
	}
	return !slices.ContainsFunc(g.Reply.Calls, func(call llm.Call) bool {
		if call.Name == proposeCheck {
			return json.Unmarshal(call.Arguments, new(schema.Proposals)) == nil
		}
		return slices.ContainsFunc(g.Request.Tools, func(tool llm.Tool) bool { return tool.Name == call.Name })
	})
}

func (r rehearsal) reasonFor(outcome schema.Outcome) (reason string, found bool) {
	at := slices.IndexFunc(r.results, func(result schema.Result) bool { return result.Outcome == outcome })
	if at < 0 {
		return "", false
	}
	return r.results[at].Reason, true
}

func (r rehearsal) findings() []Finding {
	proposed := ok(proposeCheck, "the %s proposed a memory from an invented turn", r.proposer)
	notJudged := Finding{Check: judgeCheck, Status: Skipped, Detail: "no proposal reached it"}
	_, accepted := r.reasonFor(schema.Accepted)
	reason, rejected := r.reasonFor(schema.Rejected)
	switch {
	case r.problem != nil && r.stoppedAtJudge():
		return []Finding{proposed, r.stopped(judgeCheck)}
	case r.problem != nil:
		return []Finding{r.stopped(proposeCheck), notJudged}
	case accepted:
		return []Finding{proposed, ok(judgeCheck, "it passed the memory")}
	case r.judged:
		return []Finding{proposed, doubt(judgeCheck, "the memory of an ill buffalo did not pass: "+reason)}
	case rejected:
		return []Finding{doubt(proposeCheck, "the checks rejected what it proposed about an ill buffalo: "+reason), notJudged}
	}
	return []Finding{doubt(proposeCheck, "it found nothing to keep in a turn about an ill buffalo and a vet's orders"), notJudged}
}

// stoppedAtJudge also covers a request to the judge that got no answer, which no observer sees.
func (r rehearsal) stoppedAtJudge() bool {
	return r.judged || r.proposed && !r.malformed
}

func doubt(check, detail string) Finding {
	return Finding{Check: check, Status: Warning, Detail: detail, Next: tryTheModel}
}

func (r rehearsal) stopped(check string) Finding {
	if r.late {
		return Finding{
			Check: check, Status: Warning, Detail: "it did not finish in time",
			Next: "raise --timeout; if the model is fast, it may be writing whitespace to the limit: " + stopWhitespace,
		}
	}
	if !r.malformed {
		return failure(check, r.problem, "DREAMER_BASE_URL")
	}
	return Finding{
		Check: check, Status: Failed, Detail: fmt.Sprintf("a run would store nothing: %s", r.problem),
		Next: "start the server as docs/reference/models.md shows, with the model's own tool parser, " +
			"and set DREAMER_REASONING_EFFORT=none; " +
			"if it stays so, use a larger model",
	}
}
