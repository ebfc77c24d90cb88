// Package sourcetest holds what the tests of the sources share.
package sourcetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

// Every farmer, phone number and chat in these tests is invented.

var Morning = time.Date(2026, 9, 14, 3, 0, 0, 0, time.UTC)

// TurnAt makes turn number n, that many minutes after morning.
func TurnAt(n int) schema.Turn {
	return schema.Turn{
		ID: fmt.Sprintf("t%04d",
			n),
		Farmer:    fmt.Sprintf("90000007%02d", n%3),
		Session:   "s1",
		Time:      Morning.Add(time.Duration(n) * time.Minute),
		User:      fmt.Sprintf("ભેંસ %d લિટર આપે છે", n),
		Assistant: "સરસ.",
	}
}

func TurnsUpTo(n int) (turns []schema.Turn) {
	for i := range n {
		turns = append(turns, TurnAt(i))
	}
	return turns
}

func Settings(t testing.TB, vars map[string]string) *config.Settings {
	t.Helper()
	s, err := config.From(vars)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func Saved(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func JsonLines[T any](t testing.TB, items ...T) string {
	t.Helper()
	var lines strings.Builder
	for _, item := range items {
		if err := json.NewEncoder(&lines).Encode(item); err != nil {
			t.Fatal(err)
		}
	}
	return lines.String()
}

func Listed(t testing.TB, turns *source.Turns) (all []schema.Turn) {
	t.Helper()
	for turn, err := range turns.All() {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, turn)
	}
	return all
}

// ReadAll also checks that the tally adds up.
func ReadAll(t testing.TB, src source.Source, q source.Query) ([]schema.Turn, source.Tally) {
	t.Helper()
	turns, err := source.Collect(t.Context(), src, q)
	if err != nil {
		t.Fatal(err)
	}
	defer turns.Close()
	CheckSum(t, turns.Tally())
	return Listed(t, turns), turns.Tally()
}

func CheckSum(t testing.TB, tally source.Tally) {
	t.Helper()
	sum := tally.Turns
	for _, count := range tally.Skipped {
		sum += count
	}
	if sum != tally.Traces {
		t.Errorf("the tally does not add up: %v", tally)
	}
}

func ExpectTurns(t testing.TB, src source.Source, q source.Query, want ...schema.Turn) source.Tally {
	t.Helper()
	got, tally := ReadAll(t, src, q)
	Equal(t, got, want)
	return tally
}

func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%.3000s", diff)
	}
}

func ExpectError(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("error %q lacks %q", err, word)
		}
	}
	for _, private := range []string{"9000000", "ભેંસ", "lf-test"} {
		if strings.Contains(err.Error(), private) {
			t.Errorf("error %q repeats %q", err, private)
		}
	}
}

func ExpectBadInput(t testing.TB, src source.Source, q source.Query, words ...string) {
	t.Helper()
	_, err := source.Collect(t.Context(), src, q)
	ExpectError(t, err, words...)
	if !errors.Is(err, fault.ErrInput) {
		t.Errorf("error %q is not bad input", err)
	}
}
