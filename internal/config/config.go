// Package config reads the settings: from the process environment, then from an env file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // MEMORY_TIMEZONE must work in an image that has no zone files
	"unicode"

	"github.com/caarlos0/env/v11"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/schema"
)

// Settings is everything that can be set. Each group lives in a file of its own.
type Settings struct {
	Store    Store
	Embedder Embedder
	Model    Model
	Source   Source
	Memory   Memory
	Review   Review
	Tracing  Tracing
	Backtest Backtest
	Schedule Schedule
	Temporal Temporal

	// Zone, Limits, Policy and Profile are derived from Memory.
	Zone    *time.Location       `env:"-"`
	Limits  schema.Limits        `env:"-"`
	Policy  policy.Policy        `env:"-"`
	Profile schema.ProfileFields `env:"-"`
}

// Load reads the process environment over the env file. Its errors are [fault.ErrInput].
func Load() (*Settings, error) {
	vars, err := Variables()
	if err != nil {
		return nil, err
	}
	return From(vars)
}

// Variables returns the env file's variables with those of the process laid over them.
func Variables() (map[string]string, error) {
	process := env.ToMap(os.Environ())
	vars, err := readEnvFile(process["AMUL_MEMORY_ENV_FILE"], process)
	maps.Copy(vars, process)
	return vars, err
}

// From makes settings of the given variables alone. An empty value counts as unset, and space
// around a value is dropped, except from a prefix.
func From(vars map[string]string) (*Settings, error) {
	set := map[string]string{}
	for name, value := range vars {
		trimmed := strings.TrimSpace(value)
		switch {
		case trimmed == "":
		case strings.HasSuffix(name, "_PREFIX"):
			set[name] = value
		default:
			set[name] = trimmed
		}
	}
	s := Settings{Memory: defaultMemory()}
	if err := env.ParseWithOptions(&s, env.Options{Environment: set}); err != nil {
		return nil, nameVariable(err)
	}
	if err := errors.Join(
		s.Store.validate(),
		s.Embedder.validate(),
		s.Model.validate(),
		s.Source.validate(),
		s.Review.validate(),
		s.Tracing.validate(),
		s.Schedule.validate(),
		s.deriveMemory(),
		s.checkSecrets(),
	); err != nil {
		return nil, fault.Input("%w", err)
	}
	return &s, nil
}

// nameVariable rewords the parser's error, which names a Go field, to name the variable.
func nameVariable(err error) error {
	if bad, ok := errors.AsType[env.ParseError](err); ok {
		var names []string
		for group := range reflect.TypeFor[Settings]().Fields() {
			if group.Type.Kind() != reflect.Struct {
				continue
			}
			if field, ok := group.Type.FieldByName(bad.Name); ok && field.Type == bad.Type {
				names = append(names, field.Tag.Get("env"))
			}
		}
		return fault.Input("%s must be of type %s: %w", cmp.Or(strings.Join(names, " or "), bad.Name), bad.Type, bad.Err)
	}
	return fault.Input("settings: %w", err)
}

// Secret is a key or token. It prints as a mask, so that no message or file can hold it by accident.
type Secret string

// Reveal returns the key itself, for its own service only.
func (s Secret) Reveal() string { return strings.TrimSpace(string(s)) }

func (s Secret) String() string { return "[hidden]" }

// GoString masks %#v.
func (s Secret) GoString() string { return s.String() }

// MarshalText masks JSON and logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// checkSecrets catches a key that no HTTP header can carry, which would otherwise look like an outage.
func (s *Settings) checkSecrets() error {
	for _, group := range reflect.ValueOf(*s).Fields() {
		if group.Kind() != reflect.Struct {
			continue
		}
		for field, value := range group.Fields() {
			if field.Type == reflect.TypeFor[Secret]() && strings.ContainsFunc(value.String(), unicode.IsControl) {
				return fmt.Errorf("%s holds a line break or a control character; copy it again", field.Tag.Get("env"))
			}
		}
	}
	return nil
}

// together reports a half-set group. Both maps say which variables are set; optional ones need the rest.
func together(required, optional map[string]bool) error {
	var set, missing []string
	for name, isSet := range required {
		if isSet {
			set = append(set, name)
		} else {
			missing = append(missing, name)
		}
	}
	for name, isSet := range optional {
		if isSet {
			set = append(set, name)
		}
	}
	if len(set) == 0 || len(missing) == 0 {
		return nil
	}
	slices.Sort(set)
	slices.Sort(missing)
	return fmt.Errorf("set %s too, or unset %s", strings.Join(missing, " and "), strings.Join(set, " and "))
}

// checkURL accepts an unset variable or an HTTP address. It never repeats the value, which may hold a password.
func checkURL(name, value string) error {
	if value == "" {
		return nil
	}
	u, err := url.Parse(value)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return fmt.Errorf("%s must be an address that starts with http:// or https://", name)
	}
	if u.User != nil || strings.ContainsAny(value, "?#") {
		return fmt.Errorf("%s must hold no user, password, query or fragment; put the key in its own setting", name)
	}
	return nil
}

func atLeast(name string, value, least int) error {
	if value < least {
		return fmt.Errorf("%s is %d; it must be at least %d", name, value, least)
	}
	return nil
}
