package llm

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/amulmemory/amul-memory/internal/config"
)

// quirk is a set of things that a server or its model refuses.
type quirk uint32

const (
	noTemperature quirk = 1 << iota
	noMaxTokens
	noReasoningEffort
	noSchema
	noToolChoice
	noTools
	noSystemRole
	// padsSchema is learned from an answer, not a refusal: see [Client.PadsAnswers].
	padsSchema
)

// reasoningAllowance is added to the answer's limit for OpenAI's reasoning models, which count
// their hidden tokens against it.
const reasoningAllowance = 4096

var (
	saysNoTools      = regexp.MustCompile(`\btools\b|tool.call.parser|tool (use|calling)|function.calling|roles must alternate`)
	saysNoSchema     = regexp.MustCompile(`response.format|json.schema|structured.output|grammar|guided`)
	saysNoToolChoice = regexp.MustCompile(`tool.choice|grammar`)
	saysNoSystemRole = regexp.MustCompile(`system (role|message)|developer instruction|does not support 'system'|` +
		`roles must alternate`)
	saysTemplateFault = regexp.MustCompile(`jinja|roles must alternate|system role|unsupported param|json schema conversion`)
)

// quirkBehind returns what err says is refused, among the things that request holds.
func quirkBehind(err error, request openai.ChatCompletionRequest) quirk {
	// go-openai knows what OpenAI's reasoning models refuse, and does not send it.
	switch {
	case errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated):
		return noMaxTokens
	case errors.Is(err, openai.ErrReasoningModelLimitationsOther), errors.Is(err, openai.ErrReasoningSamplingUnsupported):
		return noTemperature
	case errors.Is(err, openai.ErrReasoningEffortUnsupported):
		return noReasoningEffort
	case errors.Is(err, openai.ErrReasoningToolsRequireResponses):
		return noTools
	}
	c, ok := errors.AsType[complaint](err)
	if !ok || c.meaning() != nil {
		return 0
	}
	switch {
	case request.Temperature != 0 && strings.Contains(c.words, "temperature"):
		return noTemperature
	case request.MaxTokens != 0 && strings.Contains(c.words, "max_tokens"): //nolint:staticcheck // as in encode
		return noMaxTokens
	case request.ReasoningEffort != "" && (strings.Contains(c.words, "reasoning") || strings.Contains(c.words, "think")):
		return noReasoningEffort
	case request.ResponseFormat != nil && saysNoSchema.MatchString(c.words):
		return noSchema
	case request.ToolChoice != nil && saysNoToolChoice.MatchString(c.words):
		return noToolChoice
	case len(request.Tools) > 0 && saysNoTools.MatchString(c.words):
		return noTools
	case saysNoSystemRole.MatchString(c.words):
		return noSystemRole
	}
	return 0
}

// encode words q for a server with the given quirks.
func encode(cfg config.Model, q question, quirks quirk) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: cfg.Name}
	if quirks&noTemperature == 0 {
		request.Temperature = nearZero
	}
	if quirks&noReasoningEffort == 0 {
		request.ReasoningEffort = cfg.ReasoningEffort
	}
	if quirks&noMaxTokens == 0 {
		request.MaxTokens = q.MaxTokens //nolint:staticcheck // Ollama ignores its successor
	} else if q.MaxTokens > 0 {
		request.MaxCompletionTokens = q.MaxTokens + reasoningAllowance
	}

	messages := q.Messages
	switch {
	case q.structured && !q.byTool && quirks&(noSchema|padsSchema) == 0:
		answer := q.Tools[0]
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
				Name:        answer.Name,
				Description: answer.Description,
				Schema:      answer.Parameters,
			},
		}
	case len(q.Tools) > 0 && quirks&noTools != 0:
		messages = withToolsDescribed(q.Request)
	case len(q.Tools) > 0:
		for _, tool := range q.Tools {
			request.Tools = append(request.Tools, openai.Tool{
				Type:     openai.ToolTypeFunction,
				Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters},
			})
		}
		// Never a named choice: llama.cpp silently takes it for "auto".
		if q.MustCall && quirks&noToolChoice == 0 {
			request.ToolChoice = "required"
		}
	}
	if quirks&(noTools|noSystemRole) != 0 {
		messages = plainTurns(messages, quirks)
	}
	for _, m := range messages {
		request.Messages = append(request.Messages, encodeMessage(m))
	}
	return request
}

func encodeMessage(m Message) openai.ChatCompletionMessage {
	message := openai.ChatCompletionMessage{Role: string(m.Role), Content: m.Content, ToolCallID: m.CallID}
	if m.Content == "" && len(m.Calls) == 0 {
		message.Content = " " // go-openai leaves empty content out, and servers demand it
	}
	for _, call := range m.Calls {
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			ID: call.ID, Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: string(call.Arguments)},
		})
	}
	return message
}

// withToolsDescribed puts the tools into the system message, for a server that cannot.
func withToolsDescribed(r Request) []Message {
	var b strings.Builder
	b.WriteString("Tools, each with the JSON schema of its arguments:\n")
	for _, tool := range r.Tools {
		fmt.Fprintf(&b, "- %s: %s %s\n", tool.Name, tool.Description, tool.Parameters)
	}
	b.WriteString("To call one, write " + writtenCall("NAME", "{...}") + " and stop.")
	if r.MustCall {
		b.WriteString(" Always answer with a call.")
	}
	at := 0
	for at < len(r.Messages) && r.Messages[at].Role == System {
		at++
	}
	return append(append(r.Messages[:at:at], Message{Role: System, Content: b.String()}), r.Messages[at:]...)
}

func writtenCall(name, arguments string) string {
	return fmt.Sprintf(`<tool_call>{"name": %s, "arguments": %s}</tool_call>`, quote(name), arguments)
}

// plainTurns rewrites the roles that a chat template lacks, and joins neighbours so that turns alternate.
func plainTurns(messages []Message, quirks quirk) []Message {
	var turns []Message
	for _, m := range messages {
		if quirks&noTools != 0 {
			for _, call := range m.Calls {
				m.Content += writtenCall(call.Name, string(call.Arguments))
			}
			m.Calls = nil
			if m.Role == ToolResult {
				// Results are JSON, so the escape keeps their meaning and they cannot close the tag.
				m = Message{
					Role:    User,
					Content: "<tool_response>" + strings.ReplaceAll(m.Content, "<", `\u003c`) + "</tool_response>",
				}
			}
		}
		if m.Role == System && quirks&noSystemRole != 0 {
			m.Role = User
		}
		if last := len(turns) - 1; last >= 0 && turns[last].Role == m.Role && (m.Role == User || m.Role == System) {
			turns[last].Content += "\n\n" + m.Content
		} else {
			turns = append(turns, m)
		}
	}
	return turns
}
