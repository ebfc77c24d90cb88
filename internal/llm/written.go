package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

var (
	reasoningStart = regexp.MustCompile(`^(<(think|thinking|thought|reasoning)>|<\|channel>|\[THINK\])`)
	reasoningEnd   = regexp.MustCompile(`</(think|thinking|thought|reasoning)>|<channel\|>|\[/THINK\]`)
	endTokens      = regexp.MustCompile(`(\s*(<end_of_turn>|<turn\|>|<\|im_end\|>|<\|eot_id\|>|<\|eom_id\|>|<eos>))+$`)
)

// withoutReasoning removes the reasoning that leads an answer. A tag inside an answer is left
// alone, since it may be part of a quote.
func withoutReasoning(s string) string {
	s = strings.TrimSpace(s)
	if strings.HasSuffix(s, ">") {
		s = endTokens.ReplaceAllString(s, "")
	}
	for first := true; ; first = false {
		opened := reasoningStart.MatchString(s)
		if !opened && !first {
			return s
		}
		end := reasoningEnd.FindStringIndex(s)
		switch {
		case opened && end == nil:
			// Gemma may go straight from its thoughts to a call.
			if at := strings.LastIndex(s, gemmaCallTag); at >= 0 {
				return s[at:]
			}
			return ""
		case end == nil, !opened && !endsReasoning(s[:end[0]]):
			return s
		}
		s = strings.TrimSpace(s[end[1]:])
	}
}

// endsReasoning reports whether a closing tag after before closes a block that the chat template
// opened. Inside a JSON string a tag cannot start a line.
func endsReasoning(before string) bool {
	return strings.HasSuffix(before, "\n") || !strings.ContainsAny(before, "{[")
}

// unfenced trims s, and removes a Markdown fence around all of it.
func unfenced(s string) string {
	s = strings.TrimSpace(s)
	inner, opened := strings.CutPrefix(s, "```")
	inner, closed := strings.CutSuffix(inner, "```")
	if !opened || !closed {
		return s
	}
	return strings.TrimSpace(strings.TrimPrefix(inner, "json"))
}

const gemmaCallTag = "<|tool_call>"

var (
	// callStart finds where a call may begin: a name that leads its arguments (Gemma, Llama,
	// Mistral, or as in a program), a tag that promises a call, or bare JSON.
	callStart = regexp.MustCompile(`(?:\bcall:|<function=|\[TOOL_CALLS\])([\w.]+)(?:>|\[ARGS\])?\s*\{` +
		`|\b([\w.]+)(?:\(\s*)?\{` +
		`|(<tool_call>|<\|tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>)` +
		`|\[\s*\{|\{\s*(?:["'}]|\w+\s*:|$)`)
	// standsApart matches what follows a value that is not part of a sentence.
	standsApart  = regexp.MustCompile("^[ \t\r]*(\n|```|</tool_call>|$)")
	callWrapping = regexp.MustCompile("</tool_call>|<tool_call\\|>|<\\|tool_response>|</function>|```\\w*")
)

// writtenCalls finds the calls that the server left in the text, and returns the prose around them.
// One broken call spoils the answer: nothing inside or beside it is taken.
func writtenCalls(q question, text, reasoning string) (prose string, calls []Call, err error) {
	if at := strings.LastIndex(reasoning, gemmaCallTag); text == "" && at >= 0 {
		text = reasoning[at:]
	}
	if q.structured {
		if calls, ok := wholeAnswer(q, unfenced(text)); ok {
			return "", calls, nil
		}
	}
	var around strings.Builder
	rest := text
	promised := false
	for len(calls) <= maxCalls {
		match := callStart.FindStringSubmatchIndex(rest)
		if match == nil {
			break
		}
		group := func(n int) string { return rest[max(match[2*n], 0):max(match[2*n+1], 0)] }
		if group(3) != "" {
			if promised {
				return text, nil, errBrokenCall
			}
			around.WriteString(rest[:match[0]])
			rest = rest[match[1]:]
			promised = true
			continue
		}
		name := group(1)
		start := match[0]
		if _, offered := q.tool(group(2)); offered {
			name = group(2)
		}
		if name != "" || group(2) != "" {
			start = match[1] - 1
		}
		value, after, err := readValue(rest[start:])
		if err != nil {
			return text, nil, err
		}
		found := []Call{{Name: name, Arguments: value}}
		if name == "" {
			found, err = callsIn(q, value, promised)
			if err != nil {
				return text, nil, err
			}
		}
		if len(found) == 0 && standsApart.MatchString(after) {
			found = bareArguments(q, value)
		}
		if len(found) == 0 && promised {
			return text, nil, errBrokenCall
		}
		if len(found) == 0 {
			around.WriteString(rest[:len(rest)-len(after)])
		} else {
			around.WriteString(rest[:match[0]])
			after = strings.TrimPrefix(after, ")")
		}
		calls = append(calls, found...)
		rest = after
		promised = false
	}
	switch {
	case promised:
		return text, nil, errBrokenCall
	case len(calls) == 0:
		return text, nil, nil
	}
	return strings.TrimSpace(callWrapping.ReplaceAllString(around.String()+rest, "")), calls, nil
}

// wholeAnswer reads a structured answer that is nothing but one value: a call, the object itself,
// perhaps encoded twice, or the list that is the object's only required field.
func wholeAnswer(q question, text string) ([]Call, bool) {
	var inner string
	if json.Unmarshal([]byte(text), &inner) == nil {
		text = unfenced(inner)
	}
	value, rest, err := readValue(text)
	if err != nil || rest != "" {
		return nil, false
	}
	if calls, err := callsIn(q, value, false); err != nil || len(calls) > 0 {
		return calls, err == nil
	}
	tool := q.Tools[0]
	if value[0] == '[' {
		s := shapeOf(tool)
		if len(s.Required) != 1 || s.opener(s.Required[0]) != '[' {
			return nil, false
		}
		value = fmt.Appendf(nil, "{%s:%s}", quote(s.Required[0]), value)
	}
	return []Call{{Name: tool.Name, Arguments: value}}, true
}

// callsIn reads a JSON value as a call or a list of calls. Other values give none.
func callsIn(q question, value json.RawMessage, promised bool) ([]Call, error) {
	f := fieldsOf(value)
	var list []json.RawMessage
	if json.Unmarshal(value, &list) == nil || json.Unmarshal(f["tool_calls"], &list) == nil {
		var calls []Call
		for _, item := range list {
			call, ok, err := namedCall(q, fieldsOf(item), promised)
			if err != nil || !ok && len(calls) > 0 {
				return nil, cmp.Or(err, errBrokenCall)
			}
			if !ok {
				return nil, nil
			}
			calls = append(calls, call)
		}
		return calls, nil
	}
	if call, ok, err := namedCall(q, f, promised); ok || err != nil {
		return []Call{call}, err
	}
	return nil, nil
}

// bareArguments returns a call if value fits exactly one tool.
func bareArguments(q question, value json.RawMessage) []Call {
	f := fieldsOf(value)
	var fitting []Call
	for _, tool := range q.Tools {
		if shapeOf(tool).fits(f) {
			fitting = append(fitting, Call{Name: tool.Name, Arguments: value})
		}
	}
	if len(fitting) != 1 {
		return nil
	}
	return fitting
}

// namedCall reads an object that names a tool beside its arguments, or has them under its name.
func namedCall(q question, f fields, promised bool) (Call, bool, error) {
	if inner := fieldsOf(f["function"]); inner != nil {
		f = inner
	}
	var name string
	arguments := f.first("arguments", "parameters", "args")
	if json.Unmarshal(f.first("name", "tool", "tool_name", "function"), &name) != nil && len(f) == 1 {
		for key, value := range f {
			if _, offered := q.tool(key); offered && fieldsOf(value) != nil {
				name = key
				arguments = value
			}
		}
	}
	_, offered := q.tool(name)
	if name == "" || arguments == nil && (len(f) > 1 || !offered && !promised) {
		return Call{}, false, nil
	}
	object, err := argumentsOf(string(arguments))
	return Call{Name: name, Arguments: object}, err == nil, err
}

func (f fields) first(names ...string) json.RawMessage {
	for _, name := range names {
		if value, ok := f[name]; ok {
			return value
		}
	}
	return nil
}
