// Package textfile reads the files that people hand to the program.
package textfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/amulmemory/amul-memory/internal/fault"
)

// Decode returns r as UTF-8, heeding and dropping a byte-order mark.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Read returns a whole file, decoded, of at most limit bytes. Its errors are [fault.ErrInput].
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(Decode(file), limit+1))
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	if int64(len(content)) > limit {
		return nil, fault.Input("%s is larger than the limit of %d MiB; check that it is the right file", path, limit>>20)
	}
	return content, nil
}

// LocateJSONError adds the line number to an error of [json.Unmarshal] on content.
func LocateJSONError(content []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		// Offset counts the bad byte, which may be a line's end.
		return fmt.Errorf("line %d: %w", lineAt(content, syntax.Offset-1), err)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(mistyped.Field, "the content")
		return fmt.Errorf("line %d: %s cannot be a JSON %s", lineAt(content, mistyped.Offset), field, mistyped.Value)
	}
	return err
}

func lineAt(content []byte, offset int64) int {
	end := min(max(int(offset), 0), len(content))
	return 1 + bytes.Count(content[:end], []byte("\n"))
}
