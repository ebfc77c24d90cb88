package config

import "errors"

// BuiltinEmbedder is the value of EMBED_MODEL that asks for the hashing embedder.
const BuiltinEmbedder = "builtin"

// Embedder chooses Marqo, an OpenAI-compatible server, or the built-in hashing embedder.
type Embedder struct {
	MarqoURL   string `env:"MARQO_URL"`
	MarqoIndex string `env:"MARQO_INDEX"`
	// Dimension is 0 when unset.
	Dimension int `env:"EMBED_DIM"`

	BaseURL        string `env:"EMBED_BASE_URL"`
	Model          string `env:"EMBED_MODEL"`
	APIKey         Secret `env:"EMBED_API_KEY"`
	QueryPrefix    string `env:"EMBED_QUERY_PREFIX"`
	DocumentPrefix string `env:"EMBED_DOCUMENT_PREFIX"`
}

// IsSet reports whether the settings choose an embedder, be it the built-in one.
func (e Embedder) IsSet() bool {
	return e.MarqoURL != "" || e.BaseURL != "" || e.Model == BuiltinEmbedder
}

func (e Embedder) validate() error {
	if e.BaseURL != "" && e.Model == BuiltinEmbedder {
		return errors.New("EMBED_MODEL=builtin needs no server; unset EMBED_BASE_URL, or name the server's model")
	}
	if e.MarqoURL != "" && (e.BaseURL != "" || e.Model == BuiltinEmbedder) {
		return errors.New("two embedders are set; keep MARQO_URL, or EMBED_BASE_URL and EMBED_MODEL")
	}
	return errors.Join(
		checkURL("MARQO_URL", e.MarqoURL),
		checkURL("EMBED_BASE_URL", e.BaseURL),
		atLeast("EMBED_DIM", e.Dimension, 0),
		together(map[string]bool{"MARQO_URL": e.MarqoURL != "", "MARQO_INDEX": e.MarqoIndex != ""}, nil),
		together(
			map[string]bool{"EMBED_BASE_URL": e.BaseURL != "", "EMBED_MODEL": e.Model != "" && e.Model != BuiltinEmbedder},
			map[string]bool{
				"EMBED_API_KEY":         e.APIKey != "",
				"EMBED_QUERY_PREFIX":    e.QueryPrefix != "",
				"EMBED_DOCUMENT_PREFIX": e.DocumentPrefix != "",
			},
		),
	)
}
