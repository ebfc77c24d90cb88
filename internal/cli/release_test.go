package cli

import (
	"archive/zip"
	"bytes"
	"context"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

var freeze = flag.String("freeze", "", "write testdata/releases/NAME.zip; do it once for each new format, and never change an old one")

// Each archive holds what one release stored of the invented example: a SQLite file, a Qdrant
// export, a plan and a backtest folder. Every later release must open them all, whole.
func TestWhatEarlierReleasesStoredStillOpens(t *testing.T) {
	if *freeze != "" {
		freezeRelease(t, filepath.Join("testdata", "releases", *freeze+".zip"))
	}
	archives, _ := filepath.Glob("testdata/releases/*.zip")
	if len(archives) == 0 {
		t.Fatal("no release is kept")
	}
	for _, path := range archives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			sh := newShell(t)
			archive, err := zip.OpenReader(path)
			must(t, err)
			defer archive.Close()
			must(t, os.CopyFS(sh.dir, archive))
			kept := func(name string) string {
				content, err := os.ReadFile(filepath.Join(sh.dir, name))
				must(t, err)
				return string(content)
			}

			opensWhole(sh, kept("sqlite.jsonl"))
			onQdrant := newShell(t, qdranttest.New(t).Vars(false), builtin)
			onQdrant.run(exitDone, "import", filepath.Join(sh.dir, "qdrant.jsonl"))
			opensWhole(onQdrant, kept("qdrant.jsonl"))

			plan, err := readPlan(filepath.Join(sh.dir, "plan.json"))
			must(t, err)
			applied, err := anywhere(t).Writer().Apply(t.Context(), plan)
			if err != nil || len(applied) == 0 || len(applied) != len(plan.Results()) {
				t.Errorf("applied %d proposals: %v", len(applied), err)
			}

			trial := filepath.Join(sh.dir, "trial")
			sh.run(exitDone, "backtest", "status", "--work", trial)
			sh.run(exitDone, "review", "show", "1", "2", "--work", trial).has("Please ask the society.")
			if diff := cmp.Diff(output{t: t, stdout: kept("unblinded.json")}.last()["memory_wins"],
				sh.run(exitDone, "review", "apply", "--work", trial, "--json").last()["memory_wins"]); diff != "" {
				t.Errorf("the reviews now mean something else:\n%s", diff)
			}
		})
	}
}

func opensWhole(sh *shell, exported string) {
	sh.t.Helper()
	got := sh.run(exitDone, "export").stdout
	if sh.vars["QDRANT_URL"] != "" { // that store was filled by an import
		got = lessImport(sh.t, got)
	}
	if diff := cmp.Diff(exported, got); diff != "" {
		sh.t.Errorf("export:\n%s", diff)
	}
	sh.run(exitDone, "check")
	sh.run(exitDone, "search", "--farmer", "demo-meena", "--mode", "dense", "--limit", "1", "penicillin").has("340555666777")
	sh.run(exitDone, "settings", "--farmer", "demo-kavita").has("off")
	sh.run(exitDone, "runs").has("extractive")
	sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive", "--force").has(" 0 new")
	sh.run(exitDone, "held", "approve", sh.run(exitDone, "held", "list", "--json").last()["id"].(string))
}

func freezeRelease(t *testing.T, path string) {
	sh, onQdrant := newShell(t), newShell(t, qdranttest.New(t).Vars(true), builtin)
	for name, each := range map[string]*shell{"sqlite.jsonl": sh, "qdrant.jsonl": onQdrant} {
		each.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive", "--force")
		each.run(exitDone, "correct", each.ref("demo-meena", "Ganga"), "--farmer", "demo-meena",
			"--text", "It was Rs 39,500.", "--corrects", "Rs 38,000")
		each.run(exitDone, "split", each.ref("demo-meena", "retested"), "--farmer", "demo-meena", "--statements", "1",
			"--headline", "The fat was recorded too low.", "--rest-headline", "The retest was higher.")
		each.run(exitDone, "add", "--farmer", "demo-meena", "--text", "She has a chaff cutter.", "--reason", "told by phone")
		each.run(exitDone, "profile", "set", "name_used", "Meenaben", "--farmer", "demo-meena")
		each.run(exitDone, "farmer", "move", "demo-ramila", "demo-ramila-new")
		each.run(exitDone, "keys", "add", "bot", "--role", "read")
		each.run(exitDone, "forget", each.ref("demo-suresh", "4,650"), "--farmer", "demo-suresh", "--yes")
		each.run(exitDone, "settings", "--farmer", "demo-kavita", "--reply-use", "off")
		each.run(exitDone, "erase", "--farmer", "demo-bharat", "--yes")
		sh.write(name, each.run(exitDone, "export").stdout)
	}

	plan := new(writer.Plan)
	dry := dreamer.Options{TurnsFile: exampleTurns, Proposer: dreamer.Extractive, DryRun: true, Plan: plan}
	_, err := anywhere(t).Run(t.Context(), dry)
	must(t, err)
	must(t, savePlan(filepath.Join(sh.dir, "plan.json"), plan))

	trial := filepath.Join(sh.dir, "trial")
	model := llmtest.New(t, func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: "Please ask the society."} })
	lab := newShell(t, model.Vars())
	turns, err := os.ReadFile(exampleTurns)
	must(t, err)
	lab.stdin = string(turns)
	lab.run(exitDone, "backtest", "all", "--work", trial, "--turns-file", "-", "--farmers", "3", "--extractive")
	const review = `"reviewer":"model","winner":"A","score_a":4,"score_b":3,"reason":"invented"}`
	sh.write("trial/reviews.json", `[{"pair":1,`+review+`,{"pair":2,`+review+`,{"pair":3,`+review+`]`)
	sh.write("unblinded.json", lab.run(exitDone, "review", "apply", "--work", trial, "--json").stdout)

	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	must(t, archive.AddFS(os.DirFS(sh.dir)))
	must(t, archive.Close())
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, content.Bytes(), 0o644))
}

// anywhere returns a dreamer over an empty store whose location, which a plan names, is the same on every machine.
func anywhere(t *testing.T) *dreamer.Dreamer {
	settings, err := config.From(nil)
	must(t, err)
	return dreamer.New(
		&wire.Services{Settings: settings, Store: fixedPlace{storetest.InMemory()}, Embedder: embed.Builtin(), Now: time.Now},
	)
}

type fixedPlace struct{ store.Store }

func (f fixedPlace) Describe(ctx context.Context) (store.Description, error) {
	described, err := f.Store.Describe(ctx)
	described.Location = "example"
	return described, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
