package dreamer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// rig is a Dreamer over a store in memory and a scripted model, whose judge passes everything.
type rig struct {
	*Dreamer
	services *wire.Services
	t        *testing.T
	model    *llmtest.Server
}

// maxSteps is the documented bound on the agent's calls for one batch.
const maxSteps = 8

var agentTools = propose.Tools(propose.Agent)

type object = map[string]any

func newRig(t *testing.T, vars map[string]string, script func(llmtest.Request) llmtest.Answer) *rig {
	t.Helper()
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		switch r.Kind {
		case "judge":
			return llmtest.Approve()
		case "describe":
			var rows []object
			for group := 1; group <= schema.MaxContentsRows; group++ {
				rows = append(rows, object{"group": group, "text": "Visits and treatment"})
			}
			return llmtest.Call("describe", object{"rows": rows})
		}
		return script(r)
	})
	all := model.Vars()
	maps.Copy(all, vars)
	settings, err := config.From(all)
	if err != nil {
		t.Fatal(err)
	}
	now := func() time.Time { return time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC) }
	services := &wire.Services{Settings: settings, Store: storetest.InMemory(), Embedder: embed.Builtin(),
		Model: llm.New(settings.Model), Now: now}
	return &rig{Dreamer: New(services), services: services, t: t, model: model}
}

// run returns the summary and every result, and fails the test on an error other than the one wanted.
func (r *rig) run(options Options, want error) (Summary, []schema.Result) {
	r.t.Helper()
	var results []schema.Result
	options.Report = func(report FarmerReport) { results = append(results, report.Results...) }
	summary, err := r.Run(r.t.Context(), options)
	if !errors.Is(err, want) {
		r.t.Fatalf("Run: %v, want %v", err, want)
	}
	return summary, results
}

func (r *rig) current(farmer string) []*store.Entry { return r.view(farmer).Current() }

func (r *rig) requireSound() {
	r.t.Helper()
	if _, err := r.Writer().Verify(r.t.Context(), "", false, func(p writer.Problem) { r.t.Errorf("%+v", p) }); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) view(farmer string) *memory.View {
	r.t.Helper()
	view, err := memory.Load(r.t.Context(), r.services.Store, farmer, false)
	if err != nil {
		r.t.Fatal(err)
	}
	return view
}

func (r *rig) calls(kind string) []llmtest.Request {
	var matching []llmtest.Request
	for _, request := range r.model.Requests() {
		if request.Kind == kind {
			matching = append(matching, request)
		}
	}
	return matching
}

// chat makes a farmer's turns, one a day and each in a session of its own, from 1 March 2026.
func chat(farmer string, said ...string) []schema.Turn {
	turns := make([]schema.Turn, len(said))
	for i, words := range said {
		id := fmt.Sprintf("%s-%d", farmer, i+1)
		turns[i] = schema.Turn{ID: id, Farmer: farmer, Session: id, Time: time.Date(2026, 3, 1+i, 6, 0, 0, 0, time.UTC),
			User: words, Assistant: "I see."}
	}
	return turns
}

func proposing(memories ...object) llmtest.Answer {
	return llmtest.Call("propose", object{"memories": append([]object{}, memories...)})
}

// proposal proposes the words of a turn as they are.
func proposal(turn int, words string, replaces ...string) object {
	return object{"headline": words, "account": words, "status": "open", "replaces": replaces,
		"evidence": []object{{"turn": turn, "quote": words}}}
}

var (
	refPattern    = regexp.MustCompile(`<memory ref="([^"]+)"`)
	farmerPattern = regexp.MustCompile(`(?s)<farmer>(.*?)</farmer>`)
)

func matches(pattern *regexp.Regexp, r llmtest.Request) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(r.Messages[1].Content, -1) {
		found = append(found, match[1])
	}
	return found
}

// followUp proposes the batch's first turn, as an update of whatever memories the prompt lists.
func followUp(r llmtest.Request) llmtest.Answer {
	return proposing(proposal(1, matches(farmerPattern, r)[0], matches(refPattern, r)...))
}
