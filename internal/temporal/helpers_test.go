package temporal

import (
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

type object = map[string]any

const (
	day          = 24 * time.Hour
	shortPayment = "My August payment is short by Rs 4,650"
	modelKey     = "sk-model-key-of-the-test"
)

var (
	quiet         = slog.New(slog.DiscardHandler)
	refPattern    = regexp.MustCompile(`<memory ref="([^"]+)"`)
	farmerPattern = regexp.MustCompile(`(?s)<farmer>(.*?)</farmer>`)
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func phone(n int) string { return fmt.Sprint(9000000100 + n) }

// followUp proposes the batch's first turn, as an update of whatever memories the prompt lists.
func followUp(r llmtest.Request) llmtest.Answer {
	if r.Kind == "judge" {
		return llmtest.Approve()
	}
	var replaces []string
	for _, match := range refPattern.FindAllStringSubmatch(r.Messages[1].Content, -1) {
		replaces = append(replaces, match[1])
	}
	words := farmerPattern.FindStringSubmatch(r.Messages[1].Content)[1]
	return llmtest.Call("propose", object{"memories": []object{
		{"headline": words, "account": words, "status": "open", "replaces": replaces,
			"evidence": []object{{"turn": 1, "quote": words}}},
	}})
}

// farm is a Langfuse and a model, both doubles, and a store in memory, on a clock that the test moves.
type farm struct {
	*wire.Services
	t        *testing.T
	langfuse *langfusetest.Server
	model    *llmtest.Server
	vars     map[string]string
	now      time.Time
	said     int

	mu                 sync.Mutex
	script             func(llmtest.Request) llmtest.Answer
	inFlight, mostSeen int
}

func newFarm(t *testing.T, api langfusetest.API) *farm {
	f := &farm{t: t, langfuse: langfusetest.New(t, api), now: time.Now().Truncate(time.Second), script: followUp}
	f.model = llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		f.mu.Lock()
		f.inFlight++
		f.mostSeen = max(f.mostSeen, f.inFlight)
		script := f.script
		f.mu.Unlock()
		defer func() { f.mu.Lock(); f.inFlight--; f.mu.Unlock() }()
		return script(r)
	})
	f.vars = f.model.Vars()
	maps.Copy(f.vars, f.langfuse.Vars())
	f.vars["DREAMER_API_KEY"] = modelKey
	f.Services = f.withNewStore()
	return f
}

func (f *farm) withNewStore() *wire.Services {
	settings, err := config.From(f.vars)
	must(f.t, err)
	return &wire.Services{Settings: settings, Store: storetest.InMemory(), Embedder: embed.Builtin(),
		Model: llm.New(settings.Model), Now: func() time.Time { return f.now }}
}

func (f *farm) answer(script func(llmtest.Request) llmtest.Answer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.script = script
}

func (f *farm) say(farmer, session string, ago time.Duration, words, answer string) {
	f.said++
	f.langfuse.Add(langfusetest.FromTurn(schema.Turn{ID: fmt.Sprint("turn-", f.said), Farmer: farmer, Session: session,
		Time: f.now.Add(-ago), User: words, Assistant: answer}))
}

// complain has each of n farmers report a matter, and add to it twice.
func (f *farm) complain(n int) {
	for i := range n {
		for j, words := range []string{shortPayment, "The secretary is away", "Nobody answers at the dairy"} {
			f.say(phone(i), fmt.Sprint(i, "-", j), time.Duration(9-j)*day, words, "I see.")
		}
	}
}

func newEnvironment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(sdklog.NewStructuredLogger(quiet))
	return suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute)
}

// night runs the workflow, with the real activities, a day after the last.
func (f *farm) night(job Job, prepare ...func(*testsuite.TestWorkflowEnvironment)) (outcome Outcome, err error) {
	env := newEnvironment()
	register(env, f.activities())
	for _, step := range prepare {
		step(env)
	}
	env.ExecuteWorkflow(workflowName, job)
	f.now = f.now.Add(day)
	return outcome, env.GetWorkflowResult(&outcome)
}

// records counts the bookkeeping whose kind starts so.
func records(t *testing.T, db store.State, kind, farmer string) (n int) {
	must(t, db.ScanRecords(t.Context(), "", farmer, func(r store.Record) error {
		if strings.HasPrefix(string(r.Kind), kind) {
			n++
		}
		return nil
	}))
	return n
}

// memories describes every version of n farmers, apart from its ids and when it was written, and checks the invariants.
func memories(t *testing.T, services *wire.Services, n int) (all []string) {
	_, err := dreamer.New(services).Writer().Verify(t.Context(), "", false, func(p writer.Problem) { t.Errorf("%+v", p) })
	must(t, err)
	for i := range n {
		view, err := memory.Load(t.Context(), services.Store, phone(i), false)
		must(t, err)
		versions, err := view.Versions(t.Context())
		must(t, err)
		for _, v := range versions {
			all = append(all, fmt.Sprint(phone(i), v.Headline, v.Account, v.Turns, v.Evidence, v.Status))
		}
		for _, v := range view.Current() {
			all = append(all, fmt.Sprint("current", phone(i), v.Account))
		}
	}
	slices.Sort(all)
	return all
}

// requireSameAsOneProcess compares a store with what a plain run makes of the same turns, one to a batch.
func (f *farm) requireSameAsOneProcess(shared *wire.Services, farmers int) {
	f.t.Helper()
	f.answer(followUp)
	alone := f.withNewStore()
	_, err := dreamer.New(alone).Run(f.t.Context(), dreamer.Options{BatchSize: 1})
	must(f.t, err)
	if got, want := memories(f.t, shared, farmers), memories(f.t, alone, farmers); !slices.Equal(got, want) ||
		len(want) != 4*farmers {
		f.t.Errorf("the workers made\n%s\nand one process\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (f *farm) activities() *activities {
	return &activities{engine: f.Engine(), metrics: telemetry.New(f.Store), log: quiet}
}
