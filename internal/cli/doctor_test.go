package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

// doctorShell empties the process environment, which doctor reads for itself, and gives it an env file.
func doctorShell(t *testing.T, envFile string, vars map[string]string) *shell {
	sh := newShell(t, vars)
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); name != "" {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range sh.vars {
		t.Setenv(name, value)
	}
	t.Setenv("AMUL_MEMORY_ENV_FILE", sh.write("settings.env", envFile))
	return sh
}

func TestDoctor(t *testing.T) {
	talker := llmtest.New(t, func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: "Hello"} }).Vars()
	for name, c := range map[string]struct {
		envFile string
		vars    map[string]string
		code    int
		words   string
	}{
		"bare":            {"", nil, exitDone, "does not exist yet"},
		"half set":        {"QDRANT_API_KEY=hush-hush-key", talker, exitInput, "set QDRANT_URL too"},
		"a broken file":   {"MEMORY_ADMIN_TOKEN='hush-hush-key", nil, exitInput, "line 1"},
		"a failing model": {"", talker, exitFailed, "Next: start the server"},
	} {
		t.Run(name, func(t *testing.T) {
			sh := doctorShell(t, c.envFile, c.vars)
			sh.run(c.code, "doctor").has(c.words, "tracing").lacks("hush")
			if last := sh.run(c.code, "doctor", "--json").lacks("hush").last(); last["group"] == nil || last["status"] == nil {
				t.Errorf("got %v", last)
			}
			if files := sh.files(); len(files) != 1 {
				t.Errorf("it wrote among %v", files)
			}
		})
	}
}

func TestARunIsTracedAndADryRunIsNot(t *testing.T) {
	var requests, status atomic.Int32
	status.Store(http.StatusMultiStatus)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(int(status.Load()))
		fmt.Fprint(w, "{}")
	}))
	defer server.Close()
	tracing := map[string]string{
		"DREAMER_LANGFUSE_BASE_URL":   server.URL,
		"DREAMER_LANGFUSE_PUBLIC_KEY": "pk",
		"DREAMER_LANGFUSE_SECRET_KEY": "sk",
	}
	run := func(sh *shell, flags ...string) output {
		return sh.run(exitDone, append([]string{"run", "--extractive", "--turns-file", exampleTurns}, flags...)...)
	}
	sh := newShell(t, tracing)
	if run(sh, "--dry-run"); requests.Load() > 0 {
		t.Error("a dry run was traced")
	}
	if run(sh).lacks("not traced"); requests.Swap(0) == 0 {
		t.Error("a run was not traced")
	}
	if run(sh); requests.Load() > 0 {
		t.Error("a run with nothing to do was traced")
	}
	status.Store(http.StatusUnauthorized)
	if out := run(newShell(t, tracing), "--json").has("not traced in full"); out.last()["kind"] != "summary" {
		t.Errorf("got %s", out.stdout)
	}
}
