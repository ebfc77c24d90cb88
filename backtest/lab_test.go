package backtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/schema"
)

// lab runs steps on one folder, with a scripted model that a test may replace at any time.
type lab struct {
	t       *testing.T
	vars    map[string]string
	options Options
	model   *llmtest.Server
	script  atomic.Pointer[func(llmtest.Request) llmtest.Answer]
}

var labFarmers = []string{"9000000001", "9000000002"}

// marker is a word that only one side of one turn holds.
func marker(side string, farmer, session int) string {
	return fmt.Sprintf("zq%s%c%c", side, 'a'+farmer, 'a'+session)
}

// markedTurns gives each farmer four sessions of two turns, so that the cutoff follows the second session.
func markedTurns() (turns []schema.Turn) {
	for f, farmer := range labFarmers {
		for s := range 4 {
			at, session := time.Date(2026, 3, 1+7*s, 6, f, 0, 0, time.UTC), fmt.Sprint("s", f, s)
			turns = append(turns,
				schema.Turn{ID: session + "-1", Farmer: farmer, Session: session, Time: at,
					User:      "My cow " + marker("asked", f, s) + " is lame.",
					Assistant: "Rest her, " + marker("answered", f, s) + "."},
				schema.Turn{ID: session + "-2", Farmer: farmer, Session: session, Time: at.Add(time.Minute),
					User:      "My buffalo " + marker("later", f, s) + " gives less milk.",
					Assistant: "Feed her, " + marker("laterreply", f, s) + "."})
		}
	}
	return turns
}

func newLab(t *testing.T, vars ...map[string]string) *lab {
	l := &lab{t: t, options: Options{Work: filepath.Join(t.TempDir(), "trial"), Farmers: len(labFarmers)}}
	l.answerWith(diligentModel)
	l.model = llmtest.New(t, func(r llmtest.Request) llmtest.Answer { return (*l.script.Load())(r) })
	l.vars = l.model.Vars()
	l.vars["MEMORY_DB"] = filepath.Join(t.TempDir(), "production.db")
	for _, more := range vars {
		maps.Copy(l.vars, more)
	}
	if l.vars["LANGFUSE_BASE_URL"] == "" {
		l.options.TurnsFile = l.turnsFile(markedTurns())
	} else {
		l.options.Until, l.options.Days = time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC), 60
	}
	return l
}

func (l *lab) answerWith(script func(llmtest.Request) llmtest.Answer) { l.script.Store(&script) }

func (l *lab) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lab) turnsFile(turns []schema.Turn) string {
	content, err := json.Marshal(turns)
	path := filepath.Join(l.t.TempDir(), "turns.json")
	l.must(errors.Join(err, os.WriteFile(path, content, 0o600)))
	return path
}

func (l *lab) settings() *config.Settings {
	settings, err := config.From(l.vars)
	l.must(err)
	return settings
}

func (l *lab) run(steps ...Step) (status Status) {
	l.t.Helper()
	for _, step := range steps {
		var err error
		status, err = Run(l.t.Context(), l.vars, step, l.options)
		l.must(err)
	}
	return status
}

func (l *lab) fails(step Step, kind error, words string) Status {
	l.t.Helper()
	status, err := Run(l.t.Context(), l.vars, step, l.options)
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		l.t.Fatalf("%s: %v; want %q with %q", step, err, kind, words)
	}
	return status
}

func (l *lab) path(name string) string { return filepath.Join(l.options.Work, name) }

func (l *lab) read(name string) string {
	l.t.Helper()
	content, err := os.ReadFile(l.path(name))
	l.must(err)
	return string(content)
}

func (l *lab) pairs() pairs.Experiment {
	l.t.Helper()
	loaded, err := pairs.Load(l.options.Work)
	l.must(err)
	return loaded
}

func (l *lab) requests(kind string) []llmtest.Request {
	return slices.DeleteFunc(l.model.Requests(), func(r llmtest.Request) bool { return r.Kind != kind })
}

var farmerWords = regexp.MustCompile(`(?s)<farmer>(.*?)</farmer>`)

// diligentModel remembers every turn. In a reply it uses each tool that lists, and then answers.
func diligentModel(r llmtest.Request) llmtest.Answer {
	switch r.Kind {
	case "bearing":
		return llmtest.Call("bearing", `{"bears": true}`)
	case "judge":
		return llmtest.Approve()
	case "agent", "propose":
		var memories []map[string]any
		for i, words := range farmerWords.FindAllStringSubmatch(r.Messages[1].Content, -1) {
			memories = append(memories, map[string]any{
				"headline": words[1], "account": words[1], "status": "open", "evidence": []map[string]any{{
					"turn": i + 1, "quote": words[1],
				}},
			})
		}
		return llmtest.Call("propose", map[string]any{"memories": memories})
	}
	var answer llmtest.Answer
	for _, tool := range []string{"list_memories", "get_milk"} {
		if slices.Contains(r.Tools, tool) && r.Messages[len(r.Messages)-1].CallID == "" {
			answer.Calls = append(answer.Calls, llmtest.Call(tool, `{"status": "open"}`).Calls...)
		}
	}
	if answer.Calls == nil {
		answer.Text = "Call the vet on 9812345670."
	}
	return answer
}
