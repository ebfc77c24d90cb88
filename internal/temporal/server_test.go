package temporal

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"google.golang.org/protobuf/proto"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// asWorker makes the test binary a worker process.
const asWorker = "DREAMER_TEST_AS_WORKER"

func TestMain(m *testing.M) {
	if os.Getenv(asWorker) == "" {
		os.Exit(m.Run())
	}
	if err := workUntilTerminated(); err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

func workUntilTerminated() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	settings, err := config.Load() // its folder is empty
	if err != nil {
		return err
	}
	services, err := wire.Open(ctx, settings)
	if err != nil {
		return err
	}
	c, err := Dial(ctx, settings.Temporal, slog.Default())
	if err != nil {
		return err
	}
	return c.Work(ctx, services.Engine(), settings.Model.Concurrency, telemetry.New(services.Store))
}

// onRealServer returns a farm whose store other processes can reach, and a client with a task queue of its own.
func onRealServer(t *testing.T) (*farm, *Client) {
	address := os.Getenv("TEMPORAL_TEST_ADDRESS")
	if address == "" {
		t.Skip("needs a real Temporal: run temporal server start-dev, and set TEMPORAL_TEST_ADDRESS")
	}
	t.Parallel()
	f := newFarm(t, langfusetest.V3)
	maps.Copy(f.vars, qdranttest.New(t).Vars(false))
	maps.Copy(f.vars, map[string]string{"TEMPORAL_ADDRESS": address, "TEMPORAL_TASK_QUEUE": "test-" + rand.Text(),
		"EMBED_MODEL": "builtin"})
	settings, err := config.From(f.vars)
	must(t, err)
	f.Services, err = wire.Open(t.Context(), settings)
	must(t, err)
	c, err := Dial(t.Context(), settings.Temporal, quiet)
	must(t, err)
	t.Cleanup(func() { _ = c.Delete(context.Background()); c.Close(); _ = f.Close() })
	return f, c
}

// startWorker returns a process that takes that many farmers at most.
func (f *farm) startWorker(concurrency string) *exec.Cmd {
	self, err := os.Executable()
	must(f.t, err)
	process := exec.CommandContext(f.t.Context(), self)
	process.Dir, process.Stderr, process.Env = f.t.TempDir(), f.t.Output(), []string{asWorker + "=1",
		"DREAMER_CONCURRENCY=" + concurrency}
	for name, value := range f.vars {
		process.Env = append(process.Env, name+"="+value)
	}
	must(f.t, process.Start())
	f.t.Cleanup(func() { _ = process.Wait() })
	return process
}

// holdRequests lets the model answer pass requests, and makes later ones wait until release is called.
func (f *farm) holdRequests(pass int) (arrived <-chan struct{}, release func()) {
	held, released, passes := make(chan struct{}, 1000), make(chan struct{}), make(chan struct{}, pass)
	f.answer(func(r llmtest.Request) llmtest.Answer {
		select {
		case passes <- struct{}{}:
		default:
			held <- struct{}{}
			<-released
		}
		return followUp(r)
	})
	release = sync.OnceFunc(func() { close(released) })
	f.t.Cleanup(release)
	return held, release
}

func await(ctx context.Context, t *testing.T, arrived <-chan struct{}, requests int) {
	t.Helper()
	for range requests {
		select {
		case <-arrived:
		case <-ctx.Done():
			t.Fatal("the model was not asked")
		}
	}
}

func TestTwoWorkersOneKilled(t *testing.T) {
	f, c := onRealServer(t)
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	const farmers, bound = 12, 3
	f.complain(farmers)
	arrived, release := f.holdRequests(15)
	// Together they could take four farmers, and to have three in hand takes both.
	doomed := f.startWorker("2")
	f.startWorker("2")
	must(t, c.Create(ctx, "0 0 1 1 *", time.UTC, Job{InFlight: bound, BatchSize: 1, Heartbeat: 8 * time.Second}, false))
	workflow, err := c.Trigger(ctx)
	must(t, err)
	await(ctx, t, arrived, bound)
	if _, err := c.Trigger(ctx); !errors.Is(err, fault.ErrPartial) {
		t.Errorf("a second run was not skipped: %v", err)
	}
	must(t, doomed.Process.Kill())
	_ = doomed.Wait() // it reports the signal
	release()

	outcome, err := c.Wait(ctx, workflow)
	if past, _ := runs.List(ctx, f.Store); err != nil || len(past) != 1 || outcome.Ending != runs.Done ||
		outcome.TurnsNew != 3*farmers || f.mostSeen != bound {
		t.Fatalf("%+v, %v; %d past, %d in flight", outcome, err, len(past), f.mostSeen)
	}
	f.requireSameAsOneProcess(f.Services, farmers)

	var history []byte
	retried := 0
	for events := c.sdk.GetWorkflowHistory(ctx, workflow, "", false,
		enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		must(t, err)
		history, err = proto.MarshalOptions{}.MarshalAppend(history, event)
		must(t, err)
		if event.GetActivityTaskStartedEventAttributes().GetAttempt() > 1 {
			retried++
		}
	}
	if retried == 0 || !strings.Contains(string(history), outcome.ID) {
		t.Errorf("%d shares were retried, or the payloads cannot be read", retried)
	}
	for _, private := range []string{"90000001", "payment", "secretary", "dairy", "turn-", modelKey,
		f.vars["LANGFUSE_SECRET_KEY"], f.vars["LANGFUSE_PUBLIC_KEY"]} {
		if strings.Contains(string(history), private) {
			t.Errorf("the history holds %q", private)
		}
	}
	if s, err := c.Show(ctx); err != nil || s.Skipped != 1 || len(s.Recent) != 1 || s.Recent[0].Outcome.ID != outcome.ID {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestAWorkerDrains(t *testing.T) {
	f, c := onRealServer(t)
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	f.complain(1)
	arrived, release := f.holdRequests(0)
	leaving := f.startWorker("1")
	must(t, c.Create(ctx, "0 0 1 1 *", time.UTC, Job{InFlight: 1, BatchSize: 1}, false))
	workflow, err := c.Trigger(ctx)
	must(t, err)
	await(ctx, t, arrived, 1)
	must(t, leaving.Process.Signal(syscall.SIGTERM))
	time.AfterFunc(500*time.Millisecond, release)
	must(t, leaving.Wait())
	f.startWorker("1")
	if outcome, err := c.Wait(ctx, workflow); err != nil || outcome.Accepted != 3 || len(f.model.Requests()) != 6 {
		t.Errorf("%+v, %v, after %d requests", outcome, err, len(f.model.Requests()))
	}
}

func TestAFailedRunSaysWhichItWas(t *testing.T) {
	f, c := onRealServer(t)
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	f.complain(1)
	f.answer(func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Status: http.StatusUnauthorized} })
	f.startWorker("1")
	must(t, c.Create(ctx, "0 0 1 1 *", time.UTC, Job{InFlight: 1}, false))
	workflow, err := c.Trigger(ctx)
	must(t, err)
	if o, err := c.Wait(ctx, workflow); err != nil || o.ID == "" || o.Ending != runs.Failed || o.TurnsLeft != 3 ||
		o.Why != sentences[refused] {
		t.Errorf("%+v, %v", o, err)
	}
}

func TestASchedulesLife(t *testing.T) {
	f, c := onRealServer(t)
	ctx := t.Context()
	refused := func(err error, want string) {
		t.Helper()
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
	refused(c.Pause(ctx), "schedule create")
	refused(c.Create(ctx, "at night", time.UTC, Job{InFlight: 1}, false), "as in --cron '30 1 * * *'")
	must(t, c.Create(ctx, "30 1 * * *", f.Settings.Zone, Job{InFlight: 4}, false))
	refused(c.Create(ctx, "30 2 * * *", f.Settings.Zone, Job{InFlight: 4}, false), "--replace")
	must(t, c.Pause(ctx))
	must(t, c.Create(ctx, "15 2 * * *", f.Settings.Zone, Job{InFlight: 9}, true))
	if s, err := c.Show(ctx); err != nil || !s.Paused || s.Cron != "15 2 * * *" || s.Job.InFlight != 9 {
		t.Errorf("%+v, %v", s, err)
	}
	must(t, c.Unpause(ctx))
	if s, err := c.Show(ctx); err != nil || s.Paused || s.Next[0].UTC().Format("15:04") != "20:45" {
		t.Errorf("%+v, %v", s, err)
	}
	_, err := c.Trigger(ctx)
	must(t, err)
	if s, err := c.Show(ctx); err != nil || len(s.Recent) != 1 || s.Recent[0].Outcome.Why != noWorker {
		t.Errorf("with no worker: %+v, %v", s, err)
	}
	must(t, c.Delete(ctx))
	_, err = c.Show(ctx)
	refused(err, "schedule create")
	elsewhere := f.Settings.Temporal
	elsewhere.Namespace = "no-such-namespace"
	other, err := Dial(ctx, elsewhere, quiet)
	must(t, err)
	defer other.Close()
	refused(other.Work(ctx, f.Engine(), 1, telemetry.New(f.Store)), "TEMPORAL_NAMESPACE")
}
