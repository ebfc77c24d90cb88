//go:build unix

package simulation

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/amulmemory/amul-memory/internal/e2e/binarytest"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

// site is a folder, with its settings, in which the real binary runs.
type site struct {
	t              *testing.T
	binary, folder string
	vars           map[string]string
}

func newSite(t *testing.T, binary string, script func(llmtest.Request) llmtest.Answer) *site {
	s := &site{t, binary, t.TempDir(), llmtest.New(t, script).Vars()}
	var lines []byte
	for _, turn := range everyKind {
		lines = append(append(lines, must(json.Marshal(turn))...), '\n')
	}
	if err := os.WriteFile(filepath.Join(s.folder, "turns.jsonl"), lines, 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), s.binary, args...)
	cmd.Dir = s.folder
	for name, value := range s.vars {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (s *site) run() *exec.Cmd {
	return s.command("run", "--turns-file", "turns.jsonl", "--batch-size", strconv.Itoa(batchSize))
}

var clock = regexp.MustCompile(`"(recorded_at|superseded_at|since)":"[^"]*"`)

// revision may lag after a kill on Qdrant: a batch that stores nothing has no journal, and marks its turns first.
var revision = regexp.MustCompile(`"revision":"\w+"`)

// finish runs to the end, and returns the export without the times of writing.
func (s *site) finish() string {
	s.t.Helper()
	var out []byte
	for _, cmd := range []*exec.Cmd{s.run(), s.command("check"), s.command("export")} {
		var stderr bytes.Buffer
		var err error
		cmd.Stderr = &stderr
		if out, err = cmd.Output(); err != nil {
			s.t.Fatalf("%s: %v\n%s%s", cmd.Args[1], err, out, &stderr)
		}
	}
	return clock.ReplaceAllString(accidents.ReplaceAllString(string(out), ""), "$1")
}

// executioner kills a run at the given event, counted from 1.
type executioner struct {
	at     int64
	events atomic.Int64
	victim chan *os.Process
}

func (e *executioner) event() {
	if e.events.Add(1) == e.at {
		_ = (<-e.victim).Kill()
	}
}

// killed runs until the executioner strikes, and reports false if the run ended first.
func (e *executioner) killed(s *site) bool {
	cmd := s.run()
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	e.victim <- cmd.Process
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		s.t.Fatalf("the run failed by itself: %v", err)
	}
	return !cmd.ProcessState.Exited()
}

func TestTheRealBinary(t *testing.T) {
	binary := binarytest.Build(t)
	want := newSite(t, binary, model).finish()
	if !strings.Contains(want, "Rs 7004") {
		t.Fatalf("an undisturbed run gives\n%s", want)
	}
	stride := int64(5)
	if os.Getenv("CI") != "" {
		stride = 1
	}
	killEach := func(t *testing.T, arm func(*executioner) *site) {
		kills := 0
		for at := int64(2); ; at += stride {
			e := &executioner{at: at, victim: make(chan *os.Process, 1)}
			s := arm(e)
			if !e.killed(s) {
				break
			}
			got := s.finish()
			onQdrant := s.vars["QDRANT_URL"] != ""
			if got != want && (!onQdrant || revision.ReplaceAllString(got, "") != revision.ReplaceAllString(want, "")) {
				t.Fatalf("killed at event %d:\n%s", at, difference(got, want))
			}
			kills++
		}
		if t.Logf("%d kills", kills); kills < 2 {
			t.Error("too few runs were killed")
		}
	}

	t.Run("killed at a model call, on SQLite", func(t *testing.T) {
		killEach(t, func(e *executioner) *site {
			return newSite(t, binary, func(r llmtest.Request) llmtest.Answer { e.event(); return model(r) })
		})
	})

	t.Run("killed after a write, on Qdrant", func(t *testing.T) {
		killEach(t, func(e *executioner) *site {
			s := newSite(t, binary, model)
			maps.Copy(s.vars, qdranttest.New(t).Vars(false))
			proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(s.vars["QDRANT_URL"])))
			proxy.ErrorLog = log.New(io.Discard, "", 0)
			proxy.ModifyResponse = func(r *http.Response) error {
				if r.Request.Method == http.MethodPut || r.Request.URL.Query().Has("wait") {
					e.event()
				}
				return nil
			}
			front := httptest.NewServer(proxy)
			t.Cleanup(front.Close)
			s.vars["QDRANT_URL"], s.vars["EMBED_MODEL"] = front.URL, "builtin"
			return s
		})
	})

	t.Run("two runs on one farmer", func(t *testing.T) {
		var once sync.Once
		inside, goOn := make(chan bool), make(chan bool)
		s := newSite(t, binary, func(r llmtest.Request) llmtest.Answer {
			once.Do(func() { close(inside); <-goOn })
			return model(r)
		})
		first, second, ended := s.run(), s.run(), make(chan error, 1)
		go func() { ended <- first.Run() }()
		select {
		case <-inside:
		case err := <-ended:
			t.Fatalf("the first run asked no model: %v", err)
		}
		said, _ := second.CombinedOutput()
		close(goOn)
		if err := <-ended; err != nil || second.ProcessState.ExitCode() != 3 || !bytes.Contains(said, []byte("in use")) {
			t.Errorf("the first run ended with %v, and the second with %v:\n%s", err, second.ProcessState, said)
		}
		if got := s.finish(); got != want {
			t.Error(difference(got, want))
		}
	})
}
