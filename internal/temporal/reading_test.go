package temporal

import (
	"bytes"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store"
)

func TestANightCostsLangfuseNoMoreThanARun(t *testing.T) {
	for _, api := range langfusetest.APIs {
		f := newFarm(t, api)
		f.complain(12)
		_, err := dreamer.New(f.withNewStore()).Run(t.Context(), dreamer.Options{})
		must(t, err)
		ofRun := len(f.langfuse.Requests())
		f.expect(Job{InFlight: 4}, runs.Done, 36, 0)
		ofWorkflow := len(f.langfuse.Requests()) - ofRun
		t.Logf("%s: %d requests for run, %d for the workflow", api, ofRun, ofWorkflow)
		if ofWorkflow > ofRun {
			t.Errorf("%s: the workflow costs more", api)
		}
	}
}

func TestAWorkListOpensOnlyWithLangfusesKey(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.complain(2)
	divided, err := f.Engine().Divide(t.Context(), engine.Job{})
	must(t, err)
	must(t, f.Store.ScanRecords(t.Context(), "", "", func(r store.Record) error {
		if bytes.Contains(r.Data, []byte("August")) {
			t.Errorf("a %s record holds chat text", r.Kind)
		}
		return nil
	}))
	before := len(f.langfuse.Requests())
	_, err = f.Engine().Learn(t.Context(), engine.Job{}, engine.Attempt{RunID: divided.Run.ID, Share: 0})
	must(t, err)
	if len(f.langfuse.Requests()) != before {
		t.Error("a worker with the key asked Langfuse")
	}
	f.Settings.Source.SecretKey = "sk-lf-another"
	_, _ = f.Engine().Learn(t.Context(), engine.Job{}, engine.Attempt{RunID: divided.Run.ID, Share: 1})
	if len(f.langfuse.Requests()) == before {
		t.Error("a worker with another key did not ask Langfuse")
	}
}

func TestANightThatReadsNothingIsRecordedAsCollapsed(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	for i := range 6 {
		f.say(phone(i), "s", 5*time.Hour, shortPayment, "I see.")
	}
	f.expect(Job{}, runs.Done, 6, 0)
	f.Settings.Source.Environments = []string{"misspelt"}
	outcome := f.expect(Job{}, runs.Done, 0, 0)
	record, _, err := runs.Find(t.Context(), f.Store, outcome.ID)
	if err != nil || !record.Collapsed || !outcome.Collapsed {
		t.Errorf("%+v, %v", record, err)
	}
}
