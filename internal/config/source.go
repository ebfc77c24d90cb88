package config

import "errors"

// Source names the Langfuse project that the chats are read from, and which of its traces are turns.
type Source struct {
	BaseURL   string `env:"LANGFUSE_BASE_URL"`
	PublicKey Secret `env:"LANGFUSE_PUBLIC_KEY"`
	SecretKey Secret `env:"LANGFUSE_SECRET_KEY"`
	// RequestsPerMinute spaces the requests out. At 0 only the server's own 429 answers slow them.
	RequestsPerMinute int `env:"LANGFUSE_REQUESTS_PER_MINUTE"`
	// IgnoreCounts takes a short page as it is, for a server that always counts more traces than it has.
	IgnoreCounts bool `env:"LANGFUSE_IGNORE_COUNTS"`

	// The rest also applies to files that Langfuse exported, so it needs no server.

	// Environments are those to learn from; none means all.
	Environments []string `env:"LANGFUSE_ENVIRONMENTS"`
	// Channels are those to learn from, such as web, whatsapp and voice; none means written chat.
	Channels []string `env:"LANGFUSE_CHANNELS"`
	// Mapping is the path of a file that describes further shapes of trace.
	Mapping string `env:"LANGFUSE_MAPPING"`
}

// IsSet reports whether there is a Langfuse to read.
func (s Source) IsSet() bool { return s.BaseURL != "" }

func (s Source) validate() error {
	return errors.Join(
		checkURL("LANGFUSE_BASE_URL", s.BaseURL),
		atLeast("LANGFUSE_REQUESTS_PER_MINUTE", s.RequestsPerMinute, 0),
		together(map[string]bool{
			"LANGFUSE_BASE_URL":   s.BaseURL != "",
			"LANGFUSE_PUBLIC_KEY": s.PublicKey != "",
			"LANGFUSE_SECRET_KEY": s.SecretKey != "",
		}, nil),
	)
}
