package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestAMarkAddsItsKindAndChangesNothingElse(t *testing.T) {
	input := fmt.Errorf("run: %w", Input("line %d: %w", 3, fs.ErrNotExist))
	partial := fmt.Errorf("run: %w", Partial("line %d: %w", 3, fs.ErrNotExist))
	for _, err := range []error{input, partial} {
		if err.Error() != "run: line 3: file does not exist" || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v lost its text or its cause", err)
		}
	}
	if !errors.Is(input, ErrInput) || errors.Is(input, ErrPartial) || !errors.Is(partial, ErrPartial) ||
		errors.Is(partial, ErrInput) {
		t.Error("the kinds are mixed up")
	}
}
