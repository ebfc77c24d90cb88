package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// The model's checks, after its connection.
const (
	toolCallCheck   = "tool call"
	proposeCheck    = "propose"
	judgeCheck      = "judge"
	whitespaceCheck = "whitespace"
)

const (
	stopWhitespace = `start vLLM with --structured-outputs-config '{"backend":"xgrammar","disable_any_whitespace":true}'`
	tryTheModel    = "run doctor again; if it stays so, measure this model with eval before you trust it, or use a larger one"
)

type animalRecord struct {
	Animal string `json:"animal"`
}

var probeTool = llm.ToolFor[animalRecord]("record_animal", "Record the animal that the farmer speaks of.")

// model asks one short question, which tells a server that is down from one that is slow, and then rehearses the job.
func (e *examination) model(ctx context.Context) []Finding {
	const roomToThink = 1024
	client := llm.New(e.settings.Model)
	reply, err := client.Chat(ctx, llm.Request{
		Messages: []llm.Message{
			{Role: llm.System, Content: "Answer only by calling " + probeTool.Name + "."},
			{Role: llm.User, Content: "My buffalo calved yesterday."},
		},
		Tools: []llm.Tool{probeTool}, MustCall: true, MaxTokens: roomToThink,
	})
	if err != nil && !errors.Is(err, llm.ErrMalformed) {
		return []Finding{failure(connection, err, "DREAMER_BASE_URL")}
	}
	called := ok(toolCallCheck, "it called the tool that it was offered")
	proposer := dreamer.Agent
	if !slices.ContainsFunc(reply.Calls, func(c llm.Call) bool { return c.Name == probeTool.Name }) {
		called = noToolCall(err)
		proposer = dreamer.Pipeline
	}
	findings := []Finding{ok(connection, "the server answers for %s", e.settings.Model.Name), called}
	findings = append(findings, e.rehearse(ctx, client, proposer).findings()...)
	if client.PadsAnswers() {
		findings = append(findings, Finding{
			Check: whitespaceCheck, Status: Warning, Next: stopWhitespace,
			Detail: "under a JSON schema it wrote whitespace up to the token limit; a run loses time to that once, then asks by tool",
		})
	}
	return findings
}

func noToolCall(err error) Finding {
	detail := "it answered without calling the tool that it was offered"
	if err != nil {
		detail = err.Error()
	}
	return Finding{
		Check: toolCallCheck, Status: Failed, Detail: detail,
		Next: "start the server with tool calling on (docs/models.md), or try DREAMER_TOOLS_IN_PROMPT=true or " +
			"DREAMER_REASONING_EFFORT=none; run --pipeline needs no tools",
	}
}

// rehearsal is what came of a dry run on one invented turn.
type rehearsal struct {
	proposer dreamer.Proposer
	results  []schema.Result
	// proposed is set once the model has answered as the proposer, and judged once it has as the judge.
	proposed, judged bool
	// problem says why the run did not finish, and late that time ran out.
	problem error
	late    bool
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
		r.proposed = r.proposed || slices.ContainsFunc(g.Reply.Calls, func(c llm.Call) bool { return c.Name == proposeCheck })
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
	return r.judged || r.proposed && (r.late || strings.Contains(r.problem.Error(), judgeCheck))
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
	// A blocked batch keeps only the words of its error.
	detail := r.problem.Error()
	if !strings.Contains(detail, llm.ErrMalformed.Error()) {
		return failure(check, r.problem, "DREAMER_BASE_URL")
	}
	return Finding{
		Check: check, Status: Failed, Detail: fmt.Sprintf("a run would store nothing: %s", detail),
		Next: "start the server as docs/models.md shows, with the model's own tool parser, and set DREAMER_REASONING_EFFORT=none; " +
			"if it stays so, use a larger model",
	}
}
