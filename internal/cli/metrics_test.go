package cli

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/internal/web"
)

func TestMetricsNameRoutesAndNeedTheToken(t *testing.T) {
	access, err := web.NewAccess(config.Memory{ReadToken: "read"})
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/memory/{farmer}/entries/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	handler := measured(mux, telemetry.New(storetest.InMemory()), access)
	get := func(path, token string) output {
		request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		handler.ServeHTTP(answer, request)
		return output{t: t, stdout: answer.Body.String()}
	}
	for _, path := range []string{"/memory/9000000001/entries/", "/memory/9000000001/entries",
		"/memory//9000000001/entries/", "/9000000001"} {
		get(path, "read")
	}
	get("/metrics", "wrong").has("MEMORY_INTERNAL_TOKEN").lacks("dreamer_")
	get("/metrics", "read").lacks("9000000001").has("dreamer_store_up 1",
		`_count{code="418",route="/memory/{farmer}/entries/"} 1`, `_count{code="404",route="none"} 1`, `_count{code="401",route="GET /metrics"} 1`)
}

func TestOnlyScheduleAndWorkerNeedTemporal(t *testing.T) {
	sh := newShell(t, map[string]string{"TEMPORAL_ADDRESS": "no port"})
	sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive")
	sh.run(exitInput, "schedule", "show").has("TEMPORAL_ADDRESS")
	sh.run(exitInput, "schedule", "start").has("no command")
	sh.run(exitInput, "worker").has("LANGFUSE_BASE_URL")
}

func TestTheMetricsCommandTellsOfTheStore(t *testing.T) {
	learned(t).run(exitDone, "metrics").lacks("demo-").
		has(`dreamer_last_run_ending{ending="done"} 1`, "dreamer_held_proposals 1", "dreamer_parked_turns 0")
}
