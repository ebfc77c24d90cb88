package backtest

import (
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
)

func TestWhatTheMemoryArmGets(t *testing.T) {
	for recall, want := range map[string]string{"": "[memory_ref: ", "dense": "[memory_ref: ", "hybrid": "<farmer_memory>"} {
		l := newLab(t, map[string]string{"DREAMER_CONCURRENCY": "1"})
		l.options.Recall = recall
		l.run(All)
		told := l.requests("reply")[2].Messages[0].Content
		if !strings.Contains(told, want) || strings.Contains(told, "account: ") != (recall == "hybrid") {
			t.Errorf("with --recall %q it is told:\n%s", recall, told)
		}
	}
}

// The hashes are those that the first release froze. A change to the reply prompt or to the memory tools'
// definitions would leave its unfinished folders with no way to finish.
func TestAFolderOfTheFirstReleaseFinishes(t *testing.T) {
	l := newLab(t, map[string]string{"DREAMER_CONCURRENCY": "1"})
	l.run(Select)
	e, err := openExperiment(l.options.Work)
	l.must(err)
	limits := e.config.Settings[limitSettings]
	limits["MEMORY_PROFILE_SCHEMA"] = "sha256:da0551f37489b8015dedf73934a0d63a522d8f34641271b9fa4fd1df64631e1a"
	e.config.Prompts["reply"] = "fec059feded242dff09fc4deae89ca2da38cfb4bac8d560c1d9e9dd1dee3cebe"
	e.config.Experiment.Recall = "dense"
	l.must(e.saveConfig())

	status := l.run(All)
	told := l.requests("reply")[2].Messages[0].Content
	if status.Complete != len(labFarmers) || status.Recall != "dense" || !strings.Contains(told, "<farmer_memory>") {
		t.Errorf("%+v, and the memory arm is told:\n%s", status, told)
	}
	l.vars["MEMORY_CHUNK_MAX_CHARS"] = "900"
	l.fails(Reply, fault.ErrInput, "settings have changed")
}
