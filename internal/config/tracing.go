package config

import "errors"

// Tracing names the Langfuse project that runs are traced to. It never borrows the keys of [Source].
type Tracing struct {
	BaseURL   string `env:"DREAMER_LANGFUSE_BASE_URL"`
	PublicKey Secret `env:"DREAMER_LANGFUSE_PUBLIC_KEY"`
	SecretKey Secret `env:"DREAMER_LANGFUSE_SECRET_KEY"`
}

// IsSet reports whether runs are traced.
func (t Tracing) IsSet() bool { return t.BaseURL != "" }

func (t Tracing) validate() error {
	return errors.Join(checkURL("DREAMER_LANGFUSE_BASE_URL", t.BaseURL), together(map[string]bool{
		"DREAMER_LANGFUSE_BASE_URL":   t.BaseURL != "",
		"DREAMER_LANGFUSE_PUBLIC_KEY": t.PublicKey != "",
		"DREAMER_LANGFUSE_SECRET_KEY": t.SecretKey != "",
	}, nil))
}
