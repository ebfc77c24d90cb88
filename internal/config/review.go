package config

import "errors"

// Review names the model of `review auto`, which must not be the one that wrote the answers.
type Review struct {
	BaseURL         string `env:"REVIEW_BASE_URL"`
	Model           string `env:"REVIEW_MODEL"`
	APIKey          Secret `env:"REVIEW_API_KEY"`
	ContextTokens   int    `env:"REVIEW_CONTEXT_TOKENS" envDefault:"16000"`
	ReasoningEffort string `env:"REVIEW_REASONING_EFFORT"`
}

// ReviewModel is the reviewing model, or the dreamer's if none is set. Each key stays with its own server.
func (s *Settings) ReviewModel() Model {
	r := s.Review
	if r.BaseURL == "" {
		return s.Model
	}
	return Model{BaseURL: r.BaseURL, Name: r.Model, APIKey: r.APIKey, ContextTokens: r.ContextTokens,
		ReasoningEffort: r.ReasoningEffort, Concurrency: s.Model.Concurrency, Timeout: s.Model.Timeout}
}

func (r Review) validate() error {
	return errors.Join(
		checkURL("REVIEW_BASE_URL", r.BaseURL),
		atLeast("REVIEW_CONTEXT_TOKENS", r.ContextTokens, 2000),
		together(
			map[string]bool{"REVIEW_BASE_URL": r.BaseURL != "", "REVIEW_MODEL": r.Model != ""},
			map[string]bool{"REVIEW_API_KEY": r.APIKey != ""},
		),
	)
}
