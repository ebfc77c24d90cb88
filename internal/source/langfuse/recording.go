package langfuse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

// Recording returns what is recorded of a turn. For a trace that is gone, every part is missing.
func (l *Reader) Recording(ctx context.Context, turnID string) (source.Recording, error) {
	whole, err := l.fetch(ctx, turnID)
	if err != nil {
		return source.Recording{}, err
	}
	return whole.recording(), nil
}

func (w wholeTrace) recording() source.Recording {
	slices.SortStableFunc(w.observations, func(a, b fields.Row) int {
		return cmp.Or(startOf(&a).Compare(startOf(&b)), strings.Compare(a.Label(fields.ID), b.Label(fields.ID)))
	})
	steps := agentSteps(w.observations)
	c, fromRun := agentConversation(steps)
	r := source.Recording{SystemPrompt: c.system, History: c.history, Asked: c.question, ToolCalls: c.calls}
	if observed := observedCalls(steps); answered(observed) > answered(c.calls) || len(observed) > len(c.calls) {
		r.ToolCalls = observed
	}
	r.EnglishQuestion = cmp.Or(w.translatedQuestion(), bareQuestion(c.question))
	if r.EnglishQuestion == "" && w.wasAskedInEnglish() {
		r.EnglishQuestion = w.verdict.Turn.User
	}
	r.Missing = source.Missing{
		SystemPrompt:    r.SystemPrompt == "",
		History:         c.question == "",
		EnglishQuestion: r.EnglishQuestion == "",
		ToolCalls:       (!fromRun && len(r.ToolCalls) == 0) || answered(r.ToolCalls) < len(r.ToolCalls),
	}
	return r
}

// agentSteps leaves out the bot's other uses of a model, and everything under them.
func agentSteps(observations []fields.Row) (steps []*fields.Row) {
	children := map[string][]*fields.Row{}
	var others []*fields.Row
	for i := range observations {
		o := &observations[i]
		children[o.Label(fields.Parent)] = append(children[o.Label(fields.Parent)], o)
		name := strings.ToLower(o.Label(fields.Name))
		isOther := strings.HasPrefix(name, "moderation") || strings.HasPrefix(name, "suggestions") ||
			strings.HasSuffix(name, "_translation") ||
			isPretranslation(o)
		if isOther && !isToolCall(o) {
			others = append(others, o)
		}
	}
	left := map[*fields.Row]bool{}
	for ; len(others) > 0; others = others[1:] {
		if o := others[0]; !left[o] {
			left[o] = true
			others = append(others, children[o.Label(fields.ID)]...)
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
func agentConversation(steps []*fields.Row) (best conversation, fromRun bool) {
	system := map[string]string{}
	for _, o := range steps {
		c, ok := conversationOf(o)
		if !ok {
			continue
		}
		system[c.question] = cmp.Or(c.system, system[c.question])
		isRun := strings.HasSuffix(o.Label(fields.Name), " run")
		if isRun || !fromRun {
			best = c
			fromRun = isRun
		}
	}
	best.system = cmp.Or(best.system, system[best.question])
	return best, fromRun
}

func isToolCall(o *fields.Row) bool {
	return strings.EqualFold(o.Label(fields.Type), "TOOL") ||
		firstText(o, "metadata.amul.tool_status", "metadata.attributes.amul.tool_status") != ""
}

func observedCalls(steps []*fields.Row) (calls []source.ToolCall) {
	for _, o := range steps {
		if isToolCall(o) {
			name := cmp.Or(
				labelAt(o, "metadata.attributes.gen_ai.tool.name"),
				strings.TrimPrefix(o.Label(fields.Name), "running tool: "),
			)
			call := source.ToolCall{Name: name, Arguments: argumentsOf(o[fields.Input]), ResultMissing: true}
			if hasValue(o[fields.Output]) {
				setResult(&call, o[fields.Output])
			}
			calls = append(calls, call)
		}
	}
	return calls
}

func answered(calls []source.ToolCall) (count int) {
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
	inEnglish := func(r fields.Row) bool {
		return isEnglish(firstText(&r, "metadata.source_lang", "metadata.amul.source_lang"))
	}
	return (w.trace != nil && inEnglish(*w.trace)) ||
		slices.ContainsFunc(w.observations, func(o fields.Row) bool { return isRoot(&o) && inEnglish(o) })
}
