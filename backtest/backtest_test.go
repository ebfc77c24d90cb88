package backtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/backtest/internal/cohort"
	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/wire"
)

var anyMarker = regexp.MustCompile(`zq([a-z]+)([a-z])([a-z])\b`)

// recordedTraces has every turn's run recorded by a bot whose own memory knows the future.
func recordedTraces() (traces []langfusetest.Trace) {
	for i, turn := range markedTurns() {
		f, s := i/8, i%8/2
		traces = append(traces, langfusetest.FromTurn(turn).WithRun(langfusetest.Run{
			SystemPrompt: "You are the recorded bot. Phone: 9812345671.\n<farmer_memory>" + marker("live", f, s) + "</farmer_memory>",
			History:      []string{"Hello " + marker("history", f, s) + ", my OTP is 482913", "Namaste."},
			Question:     turn.User, Answer: turn.Assistant,
			Calls: []langfusetest.Call{
				{
					Name:      "get_milk",
					Arguments: map[string]any{"ref": "482913"},
					Result:    map[string]any{"litres": marker("tool", f, s), "mobile": 9812345672},
				},
				{Name: "search_memories", Arguments: map[string]any{"query": "cow"}, Result: marker("live", f, s)},
			},
		}))
	}
	return traces
}

func TestNothingAfterTheCutoffReachesAnArm(t *testing.T) {
	for name, own := range map[string][]string{"file": {"asked"}, "langfuse": {"asked", "history", "tool"}} {
		t.Run(name, func(t *testing.T) {
			var source map[string]string
			if name == "langfuse" {
				source = langfusetest.New(t, langfusetest.V3, recordedTraces()...).Vars()
			}
			l := newLab(t, source)
			if status := l.run(All, FollowupPrepare, Reply); status.Complete != 4 || status.Next != "" {
				t.Fatalf("status: %+v", status)
			}
			remembered, seen := 0, map[string]bool{}
			for _, r := range l.model.Requests() {
				question, hasMemory := "", r.Kind != "reply" || slices.Contains(r.Tools, "list_memories")
				for _, m := range r.Messages {
					if r.Kind == "reply" && m.Role == "user" {
						question = anyMarker.FindString(m.Content)
					}
					if _, asked, found := strings.Cut(m.Content, "<question>"); found && r.Kind == "bearing" {
						question = anyMarker.FindString(asked)
					}
				}
				for _, found := range anyMarker.FindAllStringSubmatch(string(r.Body), -1) {
					side, farmer, session := found[1], found[2], found[3]
					switch {
					case question == "zqasked"+farmer+session && slices.Contains(own, side):
						seen[side] = true
					case session > "b" || !hasMemory || (question != "" && !strings.HasPrefix(question, "zqasked"+farmer)):
						t.Errorf("%s reached a %s request for %q", found[0], r.Kind, question)
					case r.Kind == "reply":
						remembered++
					}
				}
				if secret := regexp.MustCompile(`98123456|90000000|482913\b`).Find(r.Body); secret != nil {
					t.Errorf("a %s request holds %s", r.Kind, secret)
				}
			}
			if remembered == 0 || len(seen) != len(own) {
				t.Errorf("the arms saw %d markers from memory, and of their own %v", remembered, seen)
			}
			for _, pair := range l.pairs().Pairs {
				if len(pair.Earlier) != 4 || pair.Memory.Answer != "Call the vet on [phone]." ||
					slices.Contains(pair.Flags, "stand-in prompt") != (name == "file") {
					t.Errorf("pair %+v has the answer %q", pair, pair.Memory.Answer)
				}
			}
		})
	}
}

func TestArmsDifferInMemoryAlone(t *testing.T) {
	l := newLab(t, langfusetest.New(t, langfusetest.V3, recordedTraces()...).Vars(),
		map[string]string{"DREAMER_CONCURRENCY": "1"})
	l.run(All)
	replies := l.requests("reply")
	baseline, memory := replies[0], replies[2]
	system := baseline.Messages[0].Content
	added, shared := strings.CutPrefix(memory.Messages[0].Content, system)
	if !shared || !strings.Contains(system, "recorded bot") || !strings.Contains(system, "Sunday 2026-03-15 11:3") ||
		!strings.Contains(added, "[last mentioned: 2026-03-08T") {
		t.Errorf("the baseline is told:\n%s\nand the memory arm:\n%s", system, memory.Messages[0].Content)
	}
	if !slices.Equal(baseline.Tools, []string{"get_milk"}) ||
		!slices.Equal(memory.Tools, []string{"get_milk", "search_memories", "list_memories", "read_memory"}) {
		t.Errorf("tools: %v and %v", baseline.Tools, memory.Tools)
	}
	rest := func(r llmtest.Request) string {
		var body map[string]any
		l.must(json.Unmarshal(r.Body, &body))
		body["tools"], body["messages"] = body["tools"].([]any)[0], body["messages"].([]any)[1:]
		return fmt.Sprint(body)
	}
	if rest(baseline) != rest(memory) || l.pairs().Recall != "dense" {
		t.Errorf("the requests differ, or recall is not dense:\n%s\n%s", rest(baseline), rest(memory))
	}
}

func TestAnOutageAtAnyCallCostsNoRepeat(t *testing.T) {
	l := newLab(t, map[string]string{"DREAMER_CONCURRENCY": "1"})
	l.run(Select, Start, Train, Prepare, Snapshot)
	const calls = 6
	answered, refused := map[string]int{}, map[string]bool{}
	for allowed := 1; allowed <= calls; allowed++ {
		l.answerWith(func(r llmtest.Request) llmtest.Answer {
			if len(answered) == allowed {
				refused[string(r.Body)] = r.Text() != "Say OK."
				return llmtest.Answer{Status: 503}
			}
			if answered[string(r.Body)]++; answered[string(r.Body)] > 1 {
				t.Errorf("call %d is a repeat", len(answered))
			}
			return diligentModel(r)
		})
		if allowed < calls {
			if status := l.fails(All, fault.ErrPartial, "pending"); status.Complete != allowed/3 || status.Next != Reply {
				t.Errorf("after %d calls: %+v", allowed, status)
			}
		}
	}
	l.run(All)
	for request, needed := range refused {
		if needed && answered[request] == 0 {
			t.Errorf("this request was resumed in other words: %s", request)
		}
	}
	before := len(l.model.Requests())
	if status := l.run(All); status.Complete != 2 || len(l.model.Requests()) != before {
		t.Errorf("a finished experiment made %d calls: %+v", len(l.model.Requests())-before, status)
	}
	if arm := l.pairs().Pairs[0].Memory; arm.ToolCalls != 1 || arm.PromptTokens == 0 {
		t.Errorf("a resumed arm lost its costs: %+v", arm)
	}
}

func TestTrainingCutShortRepeatsNoAnsweredCall(t *testing.T) {
	l := newLab(t, map[string]string{"DREAMER_CONCURRENCY": "1"})
	l.run(Select, Start)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	l.answerWith(func(r llmtest.Request) llmtest.Answer {
		if r.Kind == "judge" {
			interrupt()
		}
		return diligentModel(r)
	})
	if _, err := Run(ctx, l.vars, Train, l.options); !errors.Is(err, fault.ErrPartial) {
		t.Fatalf("an interrupted training: %v", err)
	}
	if status := l.run(Train, Snapshot); len(l.requests("agent")) != len(labFarmers) || status.Arms[0].Memories == 0 {
		t.Errorf("%d proposing calls: %+v", len(l.requests("agent")), status)
	}
}

func TestCohortIgnoresTheOrderOfRows(t *testing.T) {
	turns := markedTurns()
	for i := range turns {
		turns[i].Time = turns[i-i%2].Time // a session's turns share one instant
	}
	random, bySeed := rand.New(rand.NewPCG(1, 2)), map[int64]string{}
	for i := range 12 {
		l, seed := newLab(t), int64(i%6)
		random.Shuffle(len(turns), func(a, b int) { turns[a], turns[b] = turns[b], turns[a] })
		l.options.TurnsFile, l.options.Farmers, l.options.Seed = l.turnsFile(turns), 1, &seed
		l.run(Select)
		if first, ok := bySeed[seed]; ok && first != l.read(cohortFile) {
			t.Errorf("seed %d gave two cohorts", seed)
		}
		bySeed[seed] = l.read(cohortFile)
	}
	distinct := map[string]bool{}
	for _, chosen := range bySeed {
		distinct[chosen] = true
	}
	if len(distinct) != 2 {
		t.Errorf("six seeds gave %d cohorts of one farmer in two", len(distinct))
	}
}

func TestChangesAreRefused(t *testing.T) {
	l := newLab(t, map[string]string{"DREAMER_API_KEY": "sk-never-saved"})
	l.run(All)
	calls, frozenConfig := len(l.model.Requests()), l.read("config.json")
	if strings.Contains(frozenConfig, "sk-never") || !strings.Contains(frozenConfig, dreamer.Options{}.PromptHash()) {
		t.Errorf("config.json: %s", frozenConfig)
	}
	for name, value := range map[string]string{
		"DREAMER_BASE_URL": l.vars["DREAMER_BASE_URL"] + "/other", "DREAMER_MODEL": "other", "MEMORY_CHUNK_MAX_CHARS": "500",
		"MEMORY_TIMEZONE": "UTC", "EMBED_DIM": "64", "BACKTEST_COLLECTION": "other",
	} {
		was := l.vars[name]
		l.vars[name] = value
		l.fails(Reply, fault.ErrInput, name)
		l.vars[name] = was
	}
	seed, options := int64(0), l.options
	for words, o := range map[string]Options{
		"--farmers": {Farmers: 1}, "--seed": {Seed: &seed}, "--days": {Days: 3}, "--recall": {Recall: "hybrid"},
		"--turns-file": {TurnsFile: l.turnsFile(markedTurns()[1:])}, "proposer": {Memory: Way{Proposer: dreamer.Pipeline}},
		"prompt": {Memory: Way{Instructions: "Keep all."}}, "against no memory": {Against: Way{Proposer: dreamer.Extractive}},
	} {
		l.options = o
		l.options.Work = options.Work
		l.fails(All, fault.ErrInput, words)
	}
	l.options = options
	for _, name := range []string{
		"config.json", "checksums.json", "cohort.json", "pairs-1.json", "scenes/0001.json", "snapshot-memory.json",
		"answers/0002-memory.json",
	} {
		content := l.read(name)
		l.must(os.WriteFile(l.path(name), []byte(strings.Replace(content, "\n ", "\n  ", 1)), 0o600))
		l.fails(All, fault.ErrInput, "has changed")
		l.must(os.Remove(l.path(name)))
		l.fails(All, fault.ErrInput, filepath.Base(name))
		l.must(os.WriteFile(l.path(name), []byte(content), 0o600))
	}
	l.vars["DREAMER_API_KEY"], l.vars["DREAMER_CONCURRENCY"], l.options.TurnsFile = "sk-rotated", "2", l.turnsFile(markedTurns())
	if l.run(All); len(l.model.Requests()) != calls || l.read("config.json") != frozenConfig {
		t.Error("the experiment changed")
	}
}

func TestAChangedPromptIsRefused(t *testing.T) {
	l := newLab(t)
	l.run(Select, Start)
	e, err := openExperiment(l.options.Work)
	l.must(err)
	l.must(e.pinPrompt("memory training", "that of another release"))
	l.fails(Train, fault.ErrInput, "prompt has changed")
}

func TestFolderIsPrivateAndHasOneOwner(t *testing.T) {
	l := newLab(t)
	l.fails(Train, fault.ErrInput, "backtest select")
	l.options.Farmers = 3
	l.fails(Select, fault.ErrInput, "only 2 of 2 farmers are eligible")
	if _, err := os.Stat(l.options.Work); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a refused step left a folder: %v", err)
	}
	l.options.Farmers = 2
	l.must(errors.Join(os.Mkdir(l.options.Work, 0o755), os.WriteFile(l.path("notes.txt"), nil, 0o600)))
	l.fails(Select, fault.ErrInput, "not empty")
	l.must(os.Remove(l.path("notes.txt")))
	l.run(Select)
	for step, needed := range map[Step]Step{Train: Start, Snapshot: Train, Reply: Prepare, FollowupPrepare: Prepare} {
		l.fails(step, fault.ErrInput, "backtest "+string(needed))
	}

	other, err := frozen.Own(l.options.Work)
	l.must(err)
	l.fails(All, fault.ErrPartial, "another process")
	if status, err := ReadStatus(l.options.Work); err != nil || status.Next != Start {
		t.Errorf("status beside a running step: %+v, %v", status, err)
	}
	l.must(other.Close())

	l.run(All)
	l.must(filepath.Walk(l.options.Work, func(path string, file fs.FileInfo, err error) error {
		if err == nil && file.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %s", path, file.Mode())
		}
		return err
	}))
	if _, err := os.Stat(l.vars["MEMORY_DB"]); err == nil || l.read(".gitignore") != "*\n" {
		t.Error("MEMORY_DB was made, or git would see the folder")
	}
}

func TestALateTrainingTurnStopsAllWrites(t *testing.T) {
	l := newLab(t)
	l.run(Select, Start)
	e, err := openExperiment(l.options.Work)
	l.must(err)
	e.settings = l.settings()
	last := &e.farmers[1]
	last.Training = append(last.Training, last.Questions[0].Turn)
	if err := e.train(t.Context()); !errors.Is(err, fault.ErrInput) || len(l.model.Requests()) > 0 {
		t.Errorf("train: %v, after %d calls", err, len(l.model.Requests()))
	}
}

func TestOnlyItsOwnFileIsUsed(t *testing.T) {
	theirs := newLab(t)
	theirs.run(All)
	foreign := theirs.read("memory.db")

	l := newLab(t)
	l.run(Select)
	l.must(os.Symlink(theirs.path("memory.db"), l.path("memory.db")))
	l.fails(Start, fault.ErrInput, "not created by this experiment")
	l.must(os.Remove(l.path("memory.db")))
	l.run(Start)
	own := l.read("memory.db")
	l.must(os.WriteFile(l.path("memory.db"), []byte(foreign), 0o600))
	l.fails(Train, fault.ErrInput, "not created by this experiment")
	if l.read("memory.db") != foreign || theirs.read("memory.db") != foreign {
		t.Error("another's store was written")
	}
	l.must(os.Remove(l.path("memory.db")))
	l.fails(Train, fault.ErrInput, "is gone")

	l.must(os.WriteFile(l.path("memory.db"), []byte(own), 0o600))
	l.run(Train)
	l.vars["MEMORY_DB"] = l.path("memory.db")
	services, err := wire.Open(t.Context(), l.settings())
	l.must(err)
	_, err = dreamer.New(services).Run(t.Context(), dreamer.Options{Turns: markedTurns()})
	l.must(errors.Join(err, services.Close()))
	l.fails(Snapshot, fault.ErrInput, "not from his training turns")
}

func TestQdrantExperimentLeavesProductionAlone(t *testing.T) {
	server := qdranttest.New(t)
	l := newLab(t, server.Vars(false), map[string]string{"EMBED_MODEL": "builtin", "QDRANT_COLLECTION": "live"})
	for _, production := range []string{"live", "live_state"} {
		l.vars["BACKTEST_COLLECTION"] = production
		l.fails(All, fault.ErrInput, "production")
	}
	l.vars["BACKTEST_COLLECTION"] = "bt"
	l.run(Select)

	e, err := openExperiment(l.options.Work)
	l.must(err)
	name, squatter := "bt_trial_"+e.config.ID+"_memory", l.settings()
	squatter.Store.Collection = name
	services, err := wire.Open(t.Context(), squatter)
	l.must(err)
	defer services.Close()
	l.must(services.Fit().Prepare(t.Context()))
	writes := server.Writes()
	if l.fails(Start, fault.ErrInput, "not created by this experiment"); server.Writes() != writes {
		t.Error("another's collection was written")
	}

	// A kill between making the collection and marking it leaves this.
	e.config.Stores["memory"] = claimedStore{Name: name}
	l.must(e.saveConfig())
	l.run(Start, Train, Prepare, Snapshot)
	if got := server.CollectionNames(); !slices.Equal(got, []string{name, name + "_state"}) {
		t.Errorf("collections: %v", got)
	}
	l.run(Reply)
	server.Stop()
	if status := l.run(All); status.Complete != 2 || status.Arms[0].Memories == 0 {
		t.Errorf("a finished experiment without its server: %+v", status)
	}
}

func TestTwoWaysOfBuildingMemory(t *testing.T) {
	l := newLab(t)
	l.options.Against = Way{Proposer: dreamer.Agent}
	l.fails(All, fault.ErrInput, "both arms")
	l.options.Against = Way{Proposer: dreamer.Pipeline, Model: "smaller", Instructions: "Keep what matters. {{rule}}"}
	l.run(Train)
	l.options.Against = Way{}
	status := l.run(All)
	if len(status.Arms) != 2 || status.Arms[1].Memories == 0 ||
		!strings.HasPrefix(l.pairs().BaselineArm, "pipeline memory by smaller with prompt ") {
		t.Errorf("status: %+v", status)
	}
	if len(l.requests("agent")) != 2 || len(l.requests("propose")) != 2 {
		t.Errorf("%d agent and %d pipeline calls", len(l.requests("agent")), len(l.requests("propose")))
	}
	for _, r := range l.model.Requests() {
		other, prompted := strings.Contains(string(r.Body),
			`"model":"smaller"`), strings.HasPrefix(r.Text(), "Keep what matters. ")
		if r.Kind != "judge" && r.Kind != "bearing" &&
			(other != (r.Kind == "propose") || prompted != other || (r.Kind == "reply" && len(r.Tools) != 3)) {
			t.Errorf("a %s request: %s", r.Kind, r.Body)
		}
	}
}

func TestExtractiveTrainsWithoutAModel(t *testing.T) {
	l := newLab(t, map[string]string{"DREAMER_BASE_URL": "", "DREAMER_MODEL": ""})
	l.fails(All, fault.ErrInput, "--extractive")
	l.options.Memory.Proposer = dreamer.Extractive
	l.fails(All, fault.ErrInput, "reply needs a model")
	l.vars["DREAMER_BASE_URL"], l.vars["DREAMER_MODEL"], l.options.Recall = l.model.Vars()["DREAMER_BASE_URL"], "late", "hybrid"
	status := l.run(Reply)
	if status.Model != "late" || status.Recall != "hybrid" || len(l.requests("reply")) != len(l.model.Requests()) {
		t.Errorf("status: %+v", status)
	}
}

func TestPresetsReadOnlyTrainingTurns(t *testing.T) {
	l := newLab(t)
	l.run(Select)
	_, err := RunPreset(t.Context(), l.vars, "batch-sizes", l.options.Work)
	l.must(err)
	e, err := openExperiment(l.options.Work)
	l.must(err)
	training, err := cohort.Training(e.farmers)
	l.must(err)
	seen := map[string]bool{}
	for _, r := range l.requests("agent") {
		for _, found := range anyMarker.FindAllString(r.Text(), -1) {
			seen[found] = true
		}
	}
	for _, turn := range training {
		if !seen[anyMarker.FindString(turn.User)] || len(seen) != 2*len(training) {
			t.Fatalf("the model saw %v", seen)
		}
	}
}
