package tracing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

// project is a Langfuse that keeps what it takes. As v4, it refuses each event of the ingestion route.
type project struct {
	cfg config.Tracing

	mu            sync.Mutex
	routes        []string
	events, spans []gjson.Result
}

func newProject(t *testing.T, v4 bool) *project {
	p := &project{}
	p.cfg = serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.routes = append(p.routes, r.URL.Path)
		batch := gjson.GetBytes(body, "batch").Array()
		switch public, secret, _ := r.BasicAuth(); {
		case public != "pk-tracing" || secret != "sk-tracing":
			http.Error(w, "no such key: "+secret, http.StatusUnauthorized)
		case len(body) > 3_500_000:
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		case r.URL.Path == "/api/public/projects":
			fmt.Fprint(w, `{"data":[{"id":"1","name":"dreams"}]}`)
		case r.URL.Path == "/api/public/ingestion" && v4:
			w.WriteHeader(http.StatusMultiStatus)
			fmt.Fprintf(w, `{"successes":[],"errors":[%s{"status":400}]}`, strings.Repeat(`{"status":400},`, len(batch)-1))
		case r.URL.Path == "/api/public/ingestion":
			p.events = append(p.events, batch...)
			w.WriteHeader(http.StatusMultiStatus)
			fmt.Fprint(w, `{"errors":[]}`)
		case r.URL.Path == "/api/public/otel/v1/traces" && r.Header.Get("x-langfuse-ingestion-version") == "4":
			p.spans = append(p.spans, gjson.GetBytes(body, "resourceSpans.0.scopeSpans.0.spans").Array()...)
			fmt.Fprint(w, `{}`)
		default:
			http.NotFound(w, r)
		}
	})
	return p
}

func serve(t *testing.T, handle http.HandlerFunc) config.Tracing {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return config.Tracing{BaseURL: server.URL + "/", PublicKey: "pk-tracing", SecretKey: "sk-tracing"}
}

// patient is a flush that a busy machine cannot cut short.
const patient = time.Minute

// trace runs one farmer whose model gives the answer, and returns the log.
func trace(t *testing.T, cfg config.Tracing, question string, answer llmtest.Answer, outcome Outcome) string {
	t.Helper()
	settings, err := config.From(llmtest.New(t, func(llmtest.Request) llmtest.Answer { return answer }).Vars())
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	run := Start(cfg, "run-1", slog.New(slog.NewTextHandler(&log, nil)))
	ctx, end := run.Farmer(t.Context(), "f-abc")
	_, _ = llm.New(settings.Model).Chat(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Content: question}}})
	end(outcome)
	_, idle := run.Farmer(t.Context(), "f-idle")
	idle(Outcome{})
	run.closeWithin(patient)
	return log.String()
}

func want(t *testing.T, in gjson.Result, values map[string]string) {
	t.Helper()
	for path, value := range values {
		if got := in.Get(path).String(); got != value {
			t.Errorf("%s is %q, want %q in %s", path, got, value, in.Raw)
		}
	}
}

var sold = Outcome{TurnsNew: 2, Results: []schema.Result{{Farmer: "9000000001", Action: schema.ActionCreate,
	Outcome: schema.Accepted, Headline: "Sold a cow"}}}

func TestEvents(t *testing.T) {
	t.Setenv("LANGFUSE_PUBLIC_KEY", "pk-source")
	t.Setenv("LANGFUSE_SECRET_KEY", "sk-source")
	p := newProject(t, false)
	log := trace(t, p.cfg, "I sold a cow", llmtest.Call("propose", `{"memories":[{"headline":"Sold a cow"}]}`), sold)
	if log != "" || len(p.events) != 2 {
		t.Fatalf("%d events; log: %s", len(p.events), log)
	}
	generation, whole := p.events[0], p.events[1]
	want(t, generation, map[string]string{
		"type": "generation-create", "body.traceId": whole.Get("body.id").Str, "body.name": "agent",
		"body.input.0.content": "I sold a cow", "body.output.content": "call propose\nmemories: headline: Sold a cow",
	})
	want(t, whole, map[string]string{
		"type": "trace-create", "body.name": source.OwnTraceName, "body.userId": "f-abc", "body.sessionId": "run-1",
		"body.output.outcomes.accepted": "1", "body.output.proposals.0.headline": "Sold a cow", "body.output.model_calls": "1",
		"body.output.completion_tokens": generation.Get("body.usage.output").Raw,
	})
	if strings.Contains(whole.Raw, "9000000001") {
		t.Errorf("the farmer's id was sent: %s", whole.Raw)
	}
}

func TestV4GetsSpans(t *testing.T) {
	p := newProject(t, true)
	log := trace(t, p.cfg, "I sold a cow", llmtest.Answer{Text: "Sold", FinishReason: "length"}, sold)
	if log != "" || len(p.spans) != 2 {
		t.Fatalf("%d spans; log: %s", len(p.spans), log)
	}
	generation, root := p.spans[0], p.spans[1]
	attribute := func(key string) string { return `attributes.#(key=="` + key + `").value.stringValue` }
	want(t, generation, map[string]string{
		"traceId": root.Get("traceId").Str, "parentSpanId": root.Get("spanId").Str,
		attribute("langfuse.trace.name"): source.OwnTraceName, attribute("user.id"): "f-abc",
		attribute("langfuse.observation.type"): "generation", attribute("langfuse.observation.level"): "ERROR",
	})
	want(t, root, map[string]string{"name": source.OwnTraceName, "parentSpanId": "", attribute("session.id"): "run-1"})
	if len(root.Get("traceId").Str) != 32 || len(generation.Get("spanId").Str) != 16 ||
		!strings.Contains(root.Raw, "Sold a cow") {
		t.Errorf("got %s and %s", root.Raw, generation.Raw)
	}
}

func TestNothingPrivateIsSent(t *testing.T) {
	for name, answer := range map[string]llmtest.Answer{
		"prose":         {Text: "Call him on 9876543210. My wife has cancer."},
		"after a break": llmtest.Call("propose", `{"account":"Call him\n9876543210\nMy wife has cancer."}`),
		"escaped":       llmtest.Call("propose", `{"account":"Call him on \u0039876543210"}`),
		"a number":      llmtest.Call("propose", `{"metadata":{"contact":9876543210}}`),
		"a name":        llmtest.Call("propose", `{"metadata":{"9876543210":true}}`),
		"by its name":   llmtest.Call("propose", `{"metadata":{"otp":"482913"}}`),
		"encoded twice": llmtest.Call("propose", `{"memories":"[{\"account\":\"\\u0039876543210\"}]"}`),
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, false)
			const leak = "His phone is 9876543210"
			trace(t, p.cfg, leak, answer, Outcome{Results: []schema.Result{{Headline: leak, Reason: leak}},
				Err: errors.New(leak)})
			if len(p.events) != 2 || p.events[0].Get("body.output.content").Str == "" {
				t.Fatalf("got %v", p.events)
			}
			sent := p.events[0].Get("body.[input,output]").Raw + p.events[1].Get("body.output").Raw
			for _, secret := range []string{"876543210", "482913", "cancer"} {
				if strings.Contains(sent, secret) {
					t.Errorf("%s is in %s", secret, sent)
				}
			}
		})
	}
}

func TestALongGenerationKeepsItsTokens(t *testing.T) {
	p := newProject(t, false)
	trace(t, p.cfg, "milk", llmtest.Answer{Text: strings.Repeat("milk ", maxEventBytes/4)}, sold)
	if g := p.events[0]; len(g.Raw) > 1000 || g.Get("body.usage.output").Int() == 0 {
		t.Errorf("got %.1000s", g.Raw)
	}
}

func TestAFailureIsOneWarning(t *testing.T) {
	wrongKey := newProject(t, false).cfg
	wrongKey.SecretKey = "sk-wrong"
	elsewhere := newProject(t, false)
	for reason, cfg := range map[string]config.Tracing{
		"DREAMER_LANGFUSE_SECRET_KEY": wrongKey,
		"unavailable": serve(t,
			func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }),
		"not that of Langfuse": serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in") }),
		"final address": serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.cfg.BaseURL, http.StatusTemporaryRedirect)
		}),
	} {
		log := trace(t, cfg, "milk", llmtest.Answer{Text: "Yes"}, sold)
		if strings.Count(log, "\n") != 1 || !strings.Contains(log, reason) || !strings.Contains(log, "events_lost=2") ||
			strings.Contains(log, "sk-") {
			t.Errorf("%s: the log is %s", reason, log)
		}
	}
	if len(elsewhere.routes) > 0 {
		t.Error("a redirect was followed")
	}
}

func TestAServerThatHangsHoldsUpNothing(t *testing.T) {
	var log bytes.Buffer
	run := Start(serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}), "run-1", slog.New(slog.NewTextHandler(&log, nil)))
	const farmers = 3 * maxQueuedBytes / eventOverhead
	for range farmers {
		_, end := run.Farmer(context.Background(), "f-abc")
		end(sold)
	}
	if queued := len(run.queue); queued > farmers/3 {
		t.Errorf("%d events are queued", queued)
	}
	run.closeWithin(time.Millisecond)
	<-run.done
	if !strings.Contains(log.String(), fmt.Sprint("events_lost=", farmers)) {
		t.Errorf("the log is %s", &log)
	}
}

func TestManyEventsShareRequestsThatFit(t *testing.T) {
	p := newProject(t, true)
	run := Start(p.cfg, "run-1", slog.New(slog.DiscardHandler))
	var farmers sync.WaitGroup
	for range 500 {
		farmers.Go(func() {
			_, end := run.Farmer(t.Context(), "f-abc")
			end(sold)
		})
	}
	farmers.Wait()
	run.closeWithin(patient)
	if asked := strings.Count(strings.Join(p.routes, " "), "ingestion"); len(p.spans) != 500 || len(p.routes) > 50 || asked != 1 {
		t.Errorf("%d spans through %v", len(p.spans), p.routes)
	}
}

func TestProject(t *testing.T) {
	cfg := newProject(t, false).cfg
	if name, err := Project(t.Context(), cfg); name != "dreams" || err != nil {
		t.Errorf("got %q and %v", name, err)
	}
	cfg.SecretKey = "sk-wrong"
	if _, err := Project(t.Context(), cfg); !errors.Is(err, fault.ErrInput) {
		t.Errorf("got %v", err)
	}
}
