package source

import "encoding/json"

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
