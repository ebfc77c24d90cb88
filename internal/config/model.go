package config

import (
	"errors"
	"time"
)

// Model names the chat model that proposes and judges.
type Model struct {
	BaseURL string `env:"DREAMER_BASE_URL"`
	Name    string `env:"DREAMER_MODEL"`
	APIKey  Secret `env:"DREAMER_API_KEY"`
	// Concurrency is low by default because the endpoint also serves live farmers.
	Concurrency   int `env:"DREAMER_CONCURRENCY" envDefault:"4"`
	ContextTokens int `env:"DREAMER_CONTEXT_TOKENS" envDefault:"16000"`
	// Timeout bounds one request.
	Timeout time.Duration `env:"DREAMER_TIMEOUT" envDefault:"3m"`
	// ReasoningEffort is sent as reasoning_effort; "none" turns thinking off where the server allows it.
	ReasoningEffort string `env:"DREAMER_REASONING_EFFORT"`
	// ToolsInPrompt describes the tools in the system message, for a chat template that silently drops them.
	ToolsInPrompt bool `env:"DREAMER_TOOLS_IN_PROMPT"`
}

// IsSet reports whether there is a model.
func (m Model) IsSet() bool { return m.BaseURL != "" }

func (m Model) validate() error {
	var timeout error
	if m.Timeout <= 0 {
		timeout = errors.New("DREAMER_TIMEOUT must be more than zero, such as 3m")
	}
	return errors.Join(timeout, checkURL("DREAMER_BASE_URL", m.BaseURL),
		atLeast("DREAMER_CONCURRENCY", m.Concurrency, 1), atLeast("DREAMER_CONTEXT_TOKENS", m.ContextTokens, 2000),
		together(map[string]bool{"DREAMER_BASE_URL": m.BaseURL != "", "DREAMER_MODEL": m.Name != ""},
			map[string]bool{"DREAMER_API_KEY": m.APIKey != ""}))
}
