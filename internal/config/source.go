package config

import "errors"

// Source names the Langfuse project that the chats are read from.
type Source struct {
	BaseURL   string `env:"LANGFUSE_BASE_URL"`
	PublicKey Secret `env:"LANGFUSE_PUBLIC_KEY"`
	SecretKey Secret `env:"LANGFUSE_SECRET_KEY"`
}

// IsSet reports whether there is a Langfuse to read.
func (s Source) IsSet() bool { return s.BaseURL != "" }

func (s Source) validate() error {
	return errors.Join(checkURL("LANGFUSE_BASE_URL", s.BaseURL), together(map[string]bool{
		"LANGFUSE_BASE_URL": s.BaseURL != "", "LANGFUSE_PUBLIC_KEY": s.PublicKey != "", "LANGFUSE_SECRET_KEY": s.SecretKey != "",
	}, nil))
}
