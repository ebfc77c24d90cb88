package source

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
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/schema"
)

// Every farmer, phone number and chat in these tests is invented.

var morning = time.Date(2026, 9, 14, 3, 0, 0, 0, time.UTC)

// turnAt makes turn number n, that many minutes after morning.
func turnAt(n int) schema.Turn {
	return schema.Turn{
		ID: fmt.Sprintf("t%04d",
			n),
		Farmer:    fmt.Sprintf("90000007%02d", n%3),
		Session:   "s1",
		Time:      morning.Add(time.Duration(n) * time.Minute),
		User:      fmt.Sprintf("ભેંસ %d લિટર આપે છે", n),
		Assistant: "સરસ.",
	}
}

func turnsUpTo(n int) (turns []schema.Turn) {
	for i := range n {
		turns = append(turns, turnAt(i))
	}
	return turns
}

func settings(t testing.TB, vars map[string]string) *config.Settings {
	t.Helper()
	s, err := config.From(vars)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func saved(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func piped(t testing.TB, content string) Source {
	return NewFile("-", strings.NewReader(content), settings(t, nil))
}

func jsonLines[T any](t testing.TB, items ...T) string {
	t.Helper()
	var lines strings.Builder
	for _, item := range items {
		if err := json.NewEncoder(&lines).Encode(item); err != nil {
			t.Fatal(err)
		}
	}
	return lines.String()
}

// connect returns a reader of the server that waits next to nothing between tries.
func connect(t testing.TB, cfg config.Source) *Langfuse {
	t.Helper()
	l, err := NewLangfuse(cfg)
	if err != nil {
		t.Fatal(err)
	}
	l.client.http.Policy.FirstWait = time.Millisecond
	return l
}

func eachAPI(t *testing.T, apis []langfusetest.API, test func(*testing.T, langfusetest.API)) {
	for _, api := range apis {
		t.Run(string(api), func(t *testing.T) { test(t, api) })
	}
}

// withTraceText are the servers that keep a trace's own input and output.
var withTraceText = []langfusetest.API{langfusetest.V3, langfusetest.V4}

func listed(t testing.TB, turns *Turns) (all []schema.Turn) {
	t.Helper()
	for turn, err := range turns.All() {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, turn)
	}
	return all
}

// readAll also checks that the tally adds up.
func readAll(t testing.TB, src Source, q Query) ([]schema.Turn, Tally) {
	t.Helper()
	turns, err := Collect(t.Context(), src, q)
	if err != nil {
		t.Fatal(err)
	}
	defer turns.Close()
	checkSum(t, turns.Tally())
	return listed(t, turns), turns.Tally()
}

func checkSum(t testing.TB, tally Tally) {
	t.Helper()
	sum := tally.Turns
	for _, count := range tally.Skipped {
		sum += count
	}
	if sum != tally.Traces {
		t.Errorf("the tally does not add up: %v", tally)
	}
}

func expectTurns(t testing.TB, src Source, q Query, want ...schema.Turn) Tally {
	t.Helper()
	got, tally := readAll(t, src, q)
	equal(t, got, want)
	return tally
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%.3000s", diff)
	}
}

func expectError(t testing.TB, err error, words ...string) {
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

func expectBadInput(t testing.TB, src Source, q Query, words ...string) {
	t.Helper()
	_, err := Collect(t.Context(), src, q)
	expectError(t, err, words...)
	if !errors.Is(err, fault.ErrInput) {
		t.Errorf("error %q is not bad input", err)
	}
}
