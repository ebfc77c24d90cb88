// Package fault sorts errors by what the user should do next, which decides the exit code.
package fault

import (
	"errors"
	"fmt"
)

var (
	// ErrInput marks bad usage, settings or input: trying again cannot help until a person mends it.
	ErrInput = errors.New("bad input")
	// ErrPartial marks work that is partly done: running again goes on from there.
	ErrPartial = errors.New("partly done")
)

// Input formats an error that is [ErrInput]. Its text should name the cause and the next step.
func Input(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ErrInput}
}

// Partial formats an error that is [ErrPartial].
func Partial(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ErrPartial}
}

type marked struct {
	error
	kind error
}

func (m marked) Unwrap() []error { return []error{m.error, m.kind} }
