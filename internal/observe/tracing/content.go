package tracing

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/henomis/langfuse-go/model"
	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/schema"
)

// message is a step of a conversation, in the shape that Langfuse shows as a chat.
type message struct {
	Role    llm.Role `json:"role"`
	Content string   `json:"content"`
}

func generationOf(traceID string, g llm.Generation) *model.Generation {
	input := make([]message, len(g.Request.Messages))
	for i, m := range g.Request.Messages {
		input[i] = masked(m)
	}
	usage := g.Reply.Usage
	made := &model.Generation{
		ID: newID(8), TraceID: traceID, Name: cmp.Or(g.Schema, "agent"), Model: g.Model,
		StartTime: new(g.Start.UTC()), EndTime: new(g.End.UTC()),
		Input: input, Output: masked(answerOf(g)),
		Usage: model.Usage{
			Input:  usage.PromptTokens,
			Output: usage.CompletionTokens,
			Total:  usage.PromptTokens + usage.CompletionTokens,
			Unit:   model.ModelUsageUnitTokens,
		},
	}
	if g.Err != nil {
		made.Level = model.ObservationLevelError
		made.StatusMessage = guard.Mask(g.Err.Error())
	}
	return made
}

func answerOf(g llm.Generation) llm.Message {
	return llm.Message{Role: llm.Assistant, Content: g.Reply.Text, Calls: g.Reply.Calls}
}

// masked treats every message alike: the turns are masked already, but a model's answer is not, nor
// is a memory that another program stored.
func masked(m llm.Message) message {
	var prose strings.Builder
	writePlain(&prose, m.Content, 0)
	for _, call := range m.Calls {
		prose.WriteString("\ncall " + call.Name + "\n")
		writePlain(&prose, string(call.Arguments), 0)
	}
	return message{m.Role, guard.Mask(strings.TrimSpace(prose.String()))}
}

// maxDepth is deeper than any tool's arguments or result. Each level costs one more pass over its text.
const maxDepth = 16

// writePlain writes JSON as "name: value" lines, and other text as it is. In JSON, escapes could
// hide a secret from the guard, and masking value by value would part "otp" from its digits.
func writePlain(out *strings.Builder, content string, depth int) {
	trimmed := strings.TrimSpace(content)
	switch {
	case trimmed == "" || (trimmed[0] != '{' && trimmed[0] != '[') || !json.Valid([]byte(trimmed)):
		out.WriteString(content + "\n")
	case depth == maxDepth:
		out.WriteString("(nested too deeply to trace)\n")
	default:
		gjson.Parse(trimmed).ForEach(func(name, value gjson.Result) bool {
			if name.Type == gjson.String {
				out.WriteString(name.Str + ": ")
			}
			writePlain(out, value.String(), depth+1)
			return true
		})
	}
}

func sizeOf(g llm.Generation) (bytes int) {
	const perPart = 32
	count := func(m llm.Message) {
		bytes += perPart + len(m.Content)
		for _, call := range m.Calls {
			bytes += perPart + len(call.Name) + len(call.Arguments)
		}
	}
	for _, m := range g.Request.Messages {
		count(m)
	}
	count(answerOf(g))
	return bytes
}

// withoutText keeps the times and tokens. Cutting the text instead could leave half a secret, which the guard would not know.
func withoutText(g llm.Generation) llm.Generation {
	g.Request = llm.Request{}
	g.Reply = llm.Reply{Text: "(too long to trace)", Usage: g.Reply.Usage}
	return g
}

// summary is the output of a farmer's trace.
type summary struct {
	TurnsNew         int                    `json:"turns_new"`
	TurnsLeft        int                    `json:"turns_left"`
	ModelCalls       int                    `json:"model_calls"`
	PromptTokens     int                    `json:"prompt_tokens"`
	CompletionTokens int                    `json:"completion_tokens"`
	Outcomes         map[schema.Outcome]int `json:"outcomes"`
	// Proposals are the first, as many as fit an event. Outcomes counts them all.
	Proposals []proposal `json:"proposals,omitempty"`
	Error     string     `json:"error,omitempty"`
}

type proposal struct {
	Action   schema.Action  `json:"action"`
	Outcome  schema.Outcome `json:"outcome"`
	Reason   string         `json:"reason,omitempty"`
	Headline string         `json:"headline,omitempty"`
	Ref      string         `json:"ref,omitempty"`
}

func summarize(outcome Outcome, usage llm.Usage) (s summary, bytes int) {
	const perProposal = 128
	s = summary{
		TurnsNew: outcome.TurnsNew, TurnsLeft: outcome.TurnsLeft, Outcomes: map[schema.Outcome]int{},
		ModelCalls: usage.Calls, PromptTokens: usage.PromptTokens, CompletionTokens: usage.CompletionTokens,
	}
	if outcome.Err != nil {
		s.Error = outcome.Err.Error()
	}
	for _, result := range outcome.Results {
		s.Outcomes[result.Outcome]++
		bytes += perProposal + len(result.Reason) + len(result.Headline)
		if bytes <= maxEventBytes {
			s.Proposals = append(s.Proposals, proposal{result.Action, result.Outcome, result.Reason, result.Headline, result.Ref})
		}
	}
	return s, min(bytes, maxEventBytes)
}

func (s summary) masked() summary {
	s.Error = guard.Mask(s.Error)
	for i, p := range s.Proposals {
		s.Proposals[i].Reason = guard.Mask(p.Reason)
		s.Proposals[i].Headline = guard.Mask(p.Headline)
	}
	return s
}
