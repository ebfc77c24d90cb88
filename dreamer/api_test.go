package dreamer

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
)

func openScratch(t *testing.T) *Dreamer {
	t.Helper()
	t.Setenv("QDRANT_URL", "not a URL, and not to be read")
	d, err := OpenWith(t.Context(), map[string]string{"MEMORY_DB": filepath.Join(t.TempDir(), "dreamer.db")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func TestReplyUseClosesOnlyTheContext(t *testing.T) {
	d := openScratch(t)
	ctx := t.Context()
	if _, err := d.Run(ctx, Options{Turns: chat("+91 90000 00001", shortPayment), Proposer: Extractive}); err != nil {
		t.Fatal(err)
	}
	for _, enabled := range []bool{true, false} {
		if err := d.Writer().SetReplyUse(ctx, "9000000001", enabled); err != nil {
			t.Fatal(err)
		}
		if hits, err := d.Search(ctx, "09000000001", "payment", SearchOptions{}); err != nil || len(hits) != 1 {
			t.Errorf("Search: %+v, %v", hits, err)
		}
		if listed, err := d.List(ctx, "9000000001", ListOptions{}); err != nil || len(listed) != 1 {
			t.Errorf("List: %+v, %v", listed, err)
		}
		for _, asBot := range []bool{true, false} {
			got, err := d.Context(ctx, "9000000001", "my payment?", ContextOptions{AsBot: asBot})
			if err != nil || got.Enabled != enabled || strings.Contains(got.Text, "4,650") != enabled {
				t.Errorf("Context with reply use %v: %+v, %v", enabled, got, err)
			}
		}
	}
}

func TestMisuseIsAnInputError(t *testing.T) {
	d := openScratch(t)
	for name, options := range map[string]Options{
		"no model":  {},
		"no stdin":  {Proposer: Extractive, TurnsFile: "-"},
		"no farmer": {Proposer: Extractive, Turns: chat("", shortPayment)},
		"no time":   {Proposer: Extractive, Turns: []schema.Turn{{ID: "t", Farmer: "f", User: shortPayment}}},
	} {
		if _, err := d.Run(t.Context(), options); !errors.Is(err, ErrInput) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_ = d.Close()
	for _, unopened := range []*Dreamer{d, {}, nil} {
		_, run := unopened.Run(t.Context(), Options{Proposer: Extractive, Turns: chat("f", shortPayment)})
		_, list := unopened.List(t.Context(), "f", ListOptions{})
		if !errors.Is(run, ErrInput) || !errors.Is(list, ErrInput) || unopened.Close() != nil {
			t.Errorf("%v, %v", run, list)
		}
	}
}

func TestTheRecordNamesTheModelAndPrompt(t *testing.T) {
	r := newRig(t, nil, followUp)
	summary, _ := r.run(Options{Turns: chat("ramesh", shortPayment)}, nil)
	record, _, err := runs.Find(t.Context(), r.services.Store, summary.RunID)
	if err != nil || record.Model != r.services.Settings.Model.Name || record.PromptHash != (Options{}).PromptHash() {
		t.Errorf("%+v, %v", record, err)
	}
}
