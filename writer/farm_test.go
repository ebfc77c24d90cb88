package writer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/store/sqlite"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
)

const asha = "asha"

// today is when the tests' runs happen, months after their turns.
var today = time.Date(2026, 6, 20, 6, 0, 0, 0, time.UTC)

// farm is a writer on a store of its own, with one invented farmer's turns.
type farm struct {
	*Writer
	t     testing.TB
	turns int
}

type vars = map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFarm is in memory, unless the settings name a store.
func newFarm(t testing.TB, groups ...vars) *farm {
	all := vars{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	settings := must(config.From(all))
	parts := &Parts{
		Limits:        settings.Limits,
		Zone:          settings.Zone,
		Profile:       settings.Profile,
		Policy:        settings.Policy,
		Store:         storetest.InMemory(),
		Embedder:      embed.New(settings.Embedder),
		ContextTokens: settings.Model.ContextTokens,
	}
	if settings.Model.IsSet() {
		parts.Model = llm.New(settings.Model)
	}
	switch {
	case all["QDRANT_URL"] != "":
		parts.Store = must(qdrant.Open(t.Context(), settings.Store))
	case all["MEMORY_DB"] != "":
		parts.Store = must(sqlite.Open(settings.Store.Path))
	}
	t.Cleanup(func() { _ = parts.Store.Close() })
	parts.Fit = fit.New(parts.Store, parts.Embedder, settings)
	parts.Now = func() time.Time { return today }
	return &farm{Writer: New(parts), t: t}
}

func sqliteVars(t testing.TB) vars { return vars{"MEMORY_DB": filepath.Join(t.TempDir(), "farm.db")} }

func qdrantVars(t testing.TB, grpc bool) vars {
	all := qdranttest.New(t).Vars(grpc)
	all["EMBED_MODEL"] = "builtin"
	return all
}

func onEachStore(t *testing.T, test func(*testing.T, vars)) {
	t.Run("sqlite", func(t *testing.T) { test(t, sqliteVars(t)) })
	t.Run("rest", func(t *testing.T) { test(t, qdrantVars(t, false)) })
	t.Run("grpc", func(t *testing.T) { test(t, qdrantVars(t, true)) })
}

// approving is a model that passes everything, and describes each group by its number.
func approving(r llmtest.Request) llmtest.Answer {
	if r.Kind != "describe" {
		return llmtest.Approve()
	}
	var rows []map[string]any
	for i, name := range []string{"first", "second", "third", "fourth", "fifth"} {
		rows = append(rows, map[string]any{"group": i + 1, "text": "The " + name + " group asked about"})
	}
	return llmtest.Call("describe", map[string]any{"rows": rows})
}

// turn is said at 09:30 in India on the given day, counted from 1 March, in that day's session.
func (f *farm) turn(day int, user string, assistant ...string) schema.Turn {
	f.turns++
	return schema.Turn{
		ID: fmt.Sprint("t", f.turns), Farmer: asha, Session: fmt.Sprint("s", day),
		Time: time.Date(2026, 3, day, 4, 0, f.turns%60, 0, time.UTC), User: user, Assistant: strings.Join(assistant, " "),
	}
}

func cite(turn int, quote string) []schema.Citation {
	return []schema.Citation{{Turn: turn, Quote: quote}}
}

// proposal has one text as headline and account, and quotes the first turn.
func proposal(prose, quote string, replaces ...string) schema.Proposal {
	return schema.Proposal{Headline: prose, Account: prose, Evidence: cite(1, quote), Replaces: replaces}
}

func memories(proposals ...schema.Proposal) schema.Proposals {
	return schema.Proposals{Memories: proposals}
}

func (f *farm) begin(options Options, turns ...schema.Turn) *Session {
	f.t.Helper()
	s, err := f.Begin(f.t.Context(), asha, turns, options)
	noError(f.t, err)
	return s
}

func (f *farm) commit(s *Session, proposals schema.Proposals, turns ...schema.Turn) []schema.Result {
	f.t.Helper()
	d := s.Draft(turns)
	d.Check(proposals)
	noError(f.t, d.Finish(f.t.Context()))
	results, err := d.Commit(f.t.Context())
	noError(f.t, err)
	return results
}

// learn writes one batch, as a run does.
func (f *farm) learn(proposals schema.Proposals, turns ...schema.Turn) []schema.Result {
	f.t.Helper()
	s := f.begin(Options{RunID: "run", RetryRejected: true}, turns...)
	defer func() { noError(f.t, s.Close()) }()
	return f.commit(s, proposals, turns...)
}

// accept learns a proposal from a turn that says just what it quotes, and returns the new version's id.
func (f *farm) accept(day int, p schema.Proposal) string {
	f.t.Helper()
	results := f.learn(memories(p), f.turn(day, p.Evidence[0].Quote))
	if len(results) != 1 || results[0].Outcome != schema.Accepted {
		f.t.Fatalf("not accepted: %+v", results)
	}
	return results[0].Ref
}

// tell keeps the farmer's very words.
func (f *farm) tell(day int, words string, replaces ...string) string {
	f.t.Helper()
	return f.accept(day, proposal(words, words, replaces...))
}

func (f *farm) holdings() store.Holdings {
	return must(store.Load(f.t.Context(), f.parts.Store, store.Filter{Farmer: asha, Vectors: true}))
}

func (f *farm) current() []*store.Entry {
	return slices.DeleteFunc(f.holdings().Entries, func(e *store.Entry) bool { return !e.Current() })
}

func (f *farm) only() *store.Entry {
	f.t.Helper()
	current := f.current()
	if len(current) != 1 {
		f.t.Fatalf("%d memories are current, want one", len(current))
	}
	return current[0]
}

func (f *farm) export() string {
	f.t.Helper()
	var out bytes.Buffer
	noError(f.t, f.Export(f.t.Context(), &out, ""))
	return out.String()
}

func (f *farm) load(lines ...string) {
	f.t.Helper()
	_, err := f.Import(f.t.Context(), strings.NewReader(strings.Join(lines, "\n")))
	noError(f.t, err)
}

func (f *farm) problems(repair bool) (problems []Problem) {
	f.t.Helper()
	_, err := f.Verify(f.t.Context(), "", repair, func(p Problem) { problems = append(problems, p) })
	noError(f.t, err)
	return problems
}

func (f *farm) isSound() {
	f.t.Helper()
	if problems := f.problems(false); len(problems) > 0 {
		f.t.Errorf("check finds %+v", problems)
	}
}

func (f *farm) held() []Held { return must(f.Held(f.t.Context(), asha)) }

func holds(t testing.TB, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(s, part) {
			t.Errorf("%q is not in %.1500q", part, s)
		}
	}
}

func lacks(t testing.TB, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(s, part); at >= 0 {
			t.Errorf("%q is in …%q…", part, s[max(at-150, 0):min(at+150, len(s))])
		}
	}
}

func outcomes(results []schema.Result) string {
	names := make([]string, len(results))
	for i, result := range results {
		names[i] = string(result.Outcome)
	}
	return strings.Join(names, " ")
}

func metadata(object string) (m schema.Metadata) {
	if err := json.Unmarshal([]byte(object), &m); err != nil {
		panic(err)
	}
	return m
}

// story tells one matter in the given number of updates, each with an amount of its own, and returns the last version.
func (f *farm) story(ref string, from, to int) string {
	f.t.Helper()
	for n := from; n <= to; n++ {
		ref = f.tell(
			n,
			fmt.Sprintf(
				"The society still owes me Rs %d for the milk, and the secretary keeps saying that I should come again next week.",
				7000+n,
			),
			ref,
		)
	}
	return ref
}
