package config

import (
	"errors"
	"net"
	"strconv"
	"strings"
)

// Temporal names the server of schedule and worker. The names are those of Temporal's own tools.
type Temporal struct {
	Address   string `env:"TEMPORAL_ADDRESS" envDefault:"127.0.0.1:7233"`
	Namespace string `env:"TEMPORAL_NAMESPACE" envDefault:"default"`
	// TaskQueue also names the schedule, so that one store has one.
	TaskQueue string `env:"TEMPORAL_TASK_QUEUE" envDefault:"dreamer"`
	APIKey    Secret `env:"TEMPORAL_API_KEY"`

	// TLS is true, false, or empty to have it on with a key or any of the settings below.
	TLS        string `env:"TEMPORAL_TLS"`
	CAFile     string `env:"TEMPORAL_TLS_SERVER_CA_CERT_PATH"`
	ServerName string `env:"TEMPORAL_TLS_SERVER_NAME"`
	CertFile   string `env:"TEMPORAL_TLS_CLIENT_CERT_PATH"`
	KeyFile    string `env:"TEMPORAL_TLS_CLIENT_KEY_PATH"`
}

// UsesTLS reports whether the connection is encrypted.
func (t Temporal) UsesTLS() bool {
	if on, err := strconv.ParseBool(t.TLS); err == nil {
		return on
	}
	return t.APIKey != "" || t.describesTLS()
}

func (t Temporal) describesTLS() bool { return t.CAFile+t.ServerName+t.CertFile+t.KeyFile != "" }

// Validate is left to the commands that connect, so that no other depends on these settings.
func (t Temporal) Validate() error {
	var address, tls error
	host, port, _ := net.SplitHostPort(t.Address)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" ||
		strings.ContainsAny(host, "/@ ") {
		address = errors.New("TEMPORAL_ADDRESS must be HOST:PORT with no scheme, such as 127.0.0.1:7233")
	}
	if _, err := strconv.ParseBool(t.TLS); err != nil && t.TLS != "" {
		tls = errors.New("TEMPORAL_TLS must be true or false")
	} else if !t.UsesTLS() && t.describesTLS() {
		tls = errors.New("TEMPORAL_TLS is false, but a TEMPORAL_TLS_ setting is given; unset one of them")
	}
	return errors.Join(address, tls, together(map[string]bool{
		"TEMPORAL_TLS_CLIENT_CERT_PATH": t.CertFile != "", "TEMPORAL_TLS_CLIENT_KEY_PATH": t.KeyFile != "",
	}, nil))
}
