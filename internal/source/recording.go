package source

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// Recording is what the bot's model was given for one turn, unmasked. It holds nothing of that
// turn's answer.
type Recording struct {
	SystemPrompt string `json:"system_prompt"`
	// History is the earlier messages of the session, as the bot had trimmed them.
	History []Message `json:"history"`
	// Asked is the question as the model got it, and EnglishQuestion the same without the bot's framing.
	Asked           string     `json:"asked"`
	EnglishQuestion string     `json:"english_question"`
	ToolCalls       []ToolCall `json:"tool_calls"`
	// Missing tells what was not recorded from what was empty.
	Missing Missing `json:"missing"`
}

// Message is one earlier message. Role is "user" or "assistant".
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// ToolCall is a call that the bot made during the turn. Arguments is a JSON object.
type ToolCall struct {
	Name          string          `json:"name"`
	Arguments     json.RawMessage `json:"arguments"`
	Result        string          `json:"result"`
	ResultMissing bool            `json:"result_missing,omitempty"`
}

// Missing marks the parts of a [Recording] that the trace does not have. ToolCalls is set when calls
// may have gone unrecorded, or one has no result.
type Missing struct {
	SystemPrompt    bool `json:"system_prompt,omitempty"`
	History         bool `json:"history,omitempty"`
	EnglishQuestion bool `json:"english_question,omitempty"`
	ToolCalls       bool `json:"tool_calls,omitempty"`
}

// Recording returns what is recorded of a turn. For a trace that is gone, every part is missing.
func (l *Langfuse) Recording(ctx context.Context, turnID string) (Recording, error) {
	whole, err := l.fetch(ctx, turnID)
	if err != nil {
		return Recording{}, err
	}
	return whole.recording(), nil
}

func (w wholeTrace) recording() Recording {
	slices.SortStableFunc(w.observations, func(a, b row) int {
		return cmp.Or(startOf(&a).Compare(startOf(&b)), strings.Compare(a.label(colID), b.label(colID)))
	})
	steps := agentSteps(w.observations)
	c, fromRun := agentConversation(steps)
	r := Recording{SystemPrompt: c.system, History: c.history, Asked: c.question, ToolCalls: c.calls}
	if observed := observedCalls(steps); answered(observed) > answered(c.calls) || len(observed) > len(c.calls) {
		r.ToolCalls = observed
	}
	r.EnglishQuestion = cmp.Or(w.translatedQuestion(), bareQuestion(c.question))
	if r.EnglishQuestion == "" && w.wasAskedInEnglish() {
		r.EnglishQuestion = w.verdict.turn.User
	}
	r.Missing = Missing{
		SystemPrompt:    r.SystemPrompt == "",
		History:         c.question == "",
		EnglishQuestion: r.EnglishQuestion == "",
		ToolCalls:       (!fromRun && len(r.ToolCalls) == 0) || answered(r.ToolCalls) < len(r.ToolCalls),
	}
	return r
}

// agentSteps leaves out the bot's other uses of a model, and everything under them.
func agentSteps(observations []row) (steps []*row) {
	children := map[string][]*row{}
	var others []*row
	for i := range observations {
		o := &observations[i]
		children[o.label(colParent)] = append(children[o.label(colParent)], o)
		name := strings.ToLower(o.label(colName))
		isOther := strings.HasPrefix(name, "moderation") || strings.HasPrefix(name, "suggestions") ||
			strings.HasSuffix(name, "_translation") ||
			isPretranslation(o)
		if isOther && !isToolCall(o) {
			others = append(others, o)
		}
	}
	left := map[*row]bool{}
	for ; len(others) > 0; others = others[1:] {
		if o := others[0]; !left[o] {
			left[o] = true
			others = append(others, children[o.label(colID)]...)
		}
	}
	for i := range observations {
		if !left[&observations[i]] {
			steps = append(steps, &observations[i])
		}
	}
	return steps
}

// agentConversation prefers the last run of the agent, which holds all its messages, to the last
// request to the model. Either may be the only one with the system prompt.
func agentConversation(steps []*row) (best conversation, fromRun bool) {
	system := map[string]string{}
	for _, o := range steps {
		c, ok := conversationOf(o)
		if !ok {
			continue
		}
		system[c.question] = cmp.Or(c.system, system[c.question])
		isRun := strings.HasSuffix(o.label(colName), " run")
		if isRun || !fromRun {
			best = c
			fromRun = isRun
		}
	}
	best.system = cmp.Or(best.system, system[best.question])
	return best, fromRun
}

func isToolCall(o *row) bool {
	return strings.EqualFold(o.label(colType), "TOOL") ||
		firstText(o, "metadata.amul.tool_status", "metadata.attributes.amul.tool_status") != ""
}

func observedCalls(steps []*row) (calls []ToolCall) {
	for _, o := range steps {
		if isToolCall(o) {
			name := cmp.Or(
				labelAt(o, "metadata.attributes.gen_ai.tool.name"),
				strings.TrimPrefix(o.label(colName), "running tool: "),
			)
			call := ToolCall{Name: name, Arguments: argumentsOf(o[colInput]), ResultMissing: true}
			if hasValue(o[colOutput]) {
				call.setResult(o[colOutput])
			}
			calls = append(calls, call)
		}
	}
	return calls
}

func answered(calls []ToolCall) (count int) {
	for _, call := range calls {
		if !call.ResultMissing {
			count++
		}
	}
	return count
}

// translatedQuestion takes the last translation: an earlier one is a try that failed.
func (w wholeTrace) translatedQuestion() (english string) {
	for i := range w.observations {
		if o := &w.observations[i]; isPretranslation(o) {
			english = cmp.Or(firstText(o, "output"), english)
		}
	}
	return english
}

func (w wholeTrace) wasAskedInEnglish() bool {
	inEnglish := func(r row) bool {
		return isEnglish(firstText(&r, "metadata.source_lang", "metadata.amul.source_lang"))
	}
	return (w.trace != nil && inEnglish(*w.trace)) ||
		slices.ContainsFunc(w.observations, func(o row) bool { return isRoot(&o) && inEnglish(o) })
}
