package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/store/sqlite"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
)

const asha = "asha"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newJournal(t *testing.T, db store.Store) *Journal {
	t.Cleanup(func() { _ = db.Close() })
	checker := fit.New(db, embed.Builtin(), must(config.From(nil)))
	j := &Journal{Store: db, Embedder: embed.Builtin(), Fit: checker, Clock: time.Now}
	noError(t, j.Prepare(t.Context()))
	return j
}

func setLease(t *testing.T, j *Journal, record leaseRecord) {
	stored := must(store.NewRecord(leaseKey(asha), record))
	stored.Token = "theirs"
	noError(t, j.Store.PutRecords(t.Context(), []store.Record{stored}))
}

func TestWhenALeaseIsTakenOver(t *testing.T) {
	ended := exec.Command(os.Args[0], "-test.run=^$")
	noError(t, ended.Run())
	soon := time.Now().Add(time.Hour)
	for where, db := range map[string]store.Store{
		"sqlite": must(sqlite.Open(filepath.Join(t.TempDir(), "farm.db"))),
		"rest":   must(qdrant.Open(t.Context(), must(config.From(qdranttest.New(t).Vars(false))).Store)),
		"grpc":   must(qdrant.Open(t.Context(), must(config.From(qdranttest.New(t).Vars(true))).Store)),
	} {
		j := newJournal(t, db)
		for name, c := range map[string]struct {
			held  leaseRecord
			taken bool
		}{
			"a live process here":      {leaseRecord{"a", thisHost(), os.Getppid(), soon}, false},
			"a dead process here":      {leaseRecord{"a", thisHost(), ended.Process.Pid, soon}, true},
			"our own, never released":  {leaseRecord{"a", thisHost(), os.Getpid(), soon}, true},
			"another host":             {leaseRecord{"a", "far", ended.Process.Pid, soon}, false},
			"a clock a week ahead":     {leaseRecord{"a", "far", 1, soon.AddDate(0, 0, 7)}, true},
			"another host, and it ran": {leaseRecord{"a", "far", 1, time.Now().Add(-time.Second)}, true},
		} {
			setLease(t, j, c.held)
			farmer, err := j.Open(t.Context(), asha)
			if (err == nil) != c.taken || (err != nil && !errors.Is(err, ErrInUse)) {
				t.Fatalf("%s, %s: %v", where, name, err)
			}
			if c.taken {
				noError(t, farmer.Close())
			}
		}
	}
}

func TestAWriterThatLostItsLeaseWritesNothing(t *testing.T) {
	j := newJournal(t, storetest.InMemory())
	farmer := must(j.Open(t.Context(), asha))
	farmer.lease.expires = time.Now()
	setLease(t, j, leaseRecord{"other", "far", 1, time.Now().Add(time.Hour)})
	if err := farmer.Decide(t.Context(), "forget", "", new(Change)); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v", err)
	}
	noError(t, j.Store.ScanRecords(t.Context(), "", asha, func(r store.Record) error { return fmt.Errorf("it wrote %+v", r.Key) }))
	noError(t, farmer.Close())
	if _, err := j.Open(t.Context(), asha); !errors.Is(err, ErrInUse) {
		t.Errorf("closing released the other's lease: %v", err)
	}
}

func replay(t *testing.T, j *Journal, data []byte) {
	noError(t, j.Store.PutRecords(t.Context(), []store.Record{{Key: Key(asha), Data: data}}))
	noError(t, must(j.Open(t.Context(), asha)).Close())
	if must(j.Pending(t.Context(), asha)) != nil {
		t.Error("the journal is still there")
	}
}

func TestAJournalOfFormat1Replays(t *testing.T) {
	j := newJournal(t, storetest.InMemory())
	replay(t, j, []byte(`{"format":1,"versions":[{"id":"`+store.DeriveID("one")+`","payload":
		{"farmer_id":"asha","headline":"Calved","expanded":"Gauri calved.","chunks":[{"number":1,"start":0,"end":13}]}}],
		"records":[{"kind":"farmer","farmer":"asha","data":{"revision":"r1"}}]}`))
	farmer := must(j.Preview(t.Context(), asha))
	current := farmer.View.Current()
	if len(current) != 1 || current[0].ChunkVector(1) == nil || farmer.Record.Revision != "r1" {
		t.Errorf("got %+v at %+v", current, farmer.Record)
	}
}

func TestAReplayKeepsALaterOptOut(t *testing.T) {
	for name, c := range map[string]Change{
		"import": {Copies: []Copy{{Point: must(store.EncodeSettings(asha, true, nil))}}},
		"erase":  {DeleteMemories: []string{store.SettingsID(asha)}},
	} {
		j := newJournal(t, storetest.InMemory())
		noError(t, j.SetReplyUse(t.Context(), asha, false))
		replay(t, j, must(json.Marshal(c)))
		if must(store.ReplyUse(t.Context(), j.Store, asha)) {
			t.Errorf("the %s ended the opt-out", name)
		}
	}
}
