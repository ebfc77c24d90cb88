package cli

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/e2e/binarytest"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

func TestServersRefuseToStartWrongly(t *testing.T) {
	sh := learned(t)
	sh.run(exitInput, "serve", "--addr", "0.0.0.0:0").has("MEMORY_INTERNAL_TOKEN")
	sh.run(exitInput, "serve", "--addr", "8080").has("HOST:PORT")
	sh.run(exitInput, "mcp").has("farmer")
	sh.vars["MARQO_URL"], sh.vars["MARQO_INDEX"] = "http://marqo.invalid", "other"
	sh.run(exitInput, "serve", "--addr", "127.0.0.1:0").has("embedded by")
	sh.run(exitInput, "mcp", "--farmer", "demo-suresh").has("embedded by")
}

func TestServersAsProcesses(t *testing.T) {
	binary := binarytest.Build(t)
	process := func(sh *shell, args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), binary, args...)
		command.Dir = sh.dir
		for name, value := range sh.vars {
			command.Env = append(command.Env, name+"="+value)
		}
		return command
	}
	t.Run("serve reads while another process writes", func(t *testing.T) {
		sh := newShell(t, map[string]string{"MEMORY_INTERNAL_TOKEN": "read"})
		serveBesideUpdates(t, sh, process(sh, "serve", "--addr", "127.0.0.1:0", "--json"))
	})
	t.Run("mcp", func(t *testing.T) {
		sh := learned(t)
		transport := &sdk.CommandTransport{Command: process(sh, "mcp", "--farmer", "demo-suresh"), TerminateDuration: time.Minute}
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct{ replyUse, want string }{{"on", "4,650"}, {"off", `{"memory_enabled":false}`}} {
			sh.run(exitDone, "settings", "--farmer", "demo-suresh", "--reply-use", c.replyUse)
			result, err := session.CallTool(
				t.Context(),
				&sdk.CallToolParams{Name: "search_memories", Arguments: map[string]string{"query": "August payment"}},
			)
			if err != nil || !strings.Contains(result.Content[0].(*sdk.TextContent).Text, c.want) {
				t.Errorf("with reply use %s: %+v, %v", c.replyUse, result, err)
			}
		}
		if err := session.Close(); err != nil {
			t.Errorf("when its input closed: %v", err)
		}
	})
}

func serveBesideUpdates(t *testing.T, sh *shell, server *exec.Cmd) {
	stderr, _ := server.StderrPipe() // it fails only if stderr is taken
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	var url string
	for lines := bufio.NewScanner(stderr); url == "" && lines.Scan(); {
		url = gjson.Get(lines.Text(), "url").Str
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()

	update := matterUpdater(t, sh) // the store is made only now, after the server has started
	update(0)
	var readers sync.WaitGroup
	var done atomic.Bool
	var versions sync.Map
	for _, c := range []struct{ method, route, body, rows string }{
		{"GET", "/entries", "", "entries"}, {"POST", "/search", `{"query":"August payment"}`, "hits"},
	} {
		readers.Go(func() {
			for last := false; !last; {
				last = done.Load()
				request, _ := http.NewRequest(c.method, url+"/memory/+919000000001"+c.route, strings.NewReader(c.body))
				request.Header.Set("Authorization", "Bearer read")
				answer, err := http.DefaultClient.Do(request)
				if err != nil {
					t.Error(err)
					return
				}
				body, _ := io.ReadAll(answer.Body)
				_ = answer.Body.Close()
				ids := gjson.GetBytes(body, c.rows+".#.id").Array()
				if len(ids) != 1 {
					t.Errorf("%s gave the matter %d times: %s", c.route, len(ids), body)
					return
				}
				versions.Store(ids[0].Str, true)
			}
		})
	}
	// Updates go on until the readers have plainly overlapped them.
	for n, seen := 1, 0; seen < 20 && !t.Failed(); n++ {
		update(n)
		seen = 0
		for range versions.Range {
			seen++
		}
	}
	done.Store(true)
	readers.Wait()
	http.DefaultClient.CloseIdleConnections()
	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}

// matterUpdater returns a function that writes the next version of one memory.
func matterUpdater(t *testing.T, sh *shell) func(n int) {
	settings, err := config.From(sh.vars)
	if err != nil {
		t.Fatal(err)
	}
	services, err := wire.Open(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = services.Close() })
	w, replaces := services.Writer(), []string(nil)
	return func(n int) {
		said := fmt.Sprintf("The August payment is short by Rs %d", 1000+n)
		turn := schema.Turn{
			ID:      fmt.Sprint(n),
			Farmer:  "9000000001",
			Session: "s",
			Time:    time.Date(2026, 9, 1, 0, n, 0, 0, time.UTC),
			User:    said,
		}
		proposal := schema.Proposal{
			Replaces: replaces,
			Headline: said + ".",
			Account:  said + ".",
			Evidence: []schema.Citation{{Turn: 1, Quote: said}},
		}
		var results []schema.Result
		plan, err := w.Plan(t.Context(), []schema.Turn{turn}, schema.Proposals{Memories: []schema.Proposal{proposal}})
		if err == nil {
			results, err = w.Apply(t.Context(), plan)
		}
		if err != nil || results[0].Outcome != schema.Accepted {
			t.Errorf("update %d: %+v, %v", n, results, err)
			return
		}
		replaces = []string{results[0].Ref}
	}
}
