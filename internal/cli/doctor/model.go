package doctor

import (
	"context"
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/llm"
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
		Next: "start the server with tool calling on (docs/reference/models.md), or try DREAMER_TOOLS_IN_PROMPT=true or " +
			"DREAMER_REASONING_EFFORT=none; run --pipeline needs no tools",
	}
}
