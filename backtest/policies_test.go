package backtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/policy"
)

func TestTwoPoliciesInTheArms(t *testing.T) {
	l := newLab(t)
	folder := func(rule string) string {
		dir := t.TempDir()
		l.must(os.WriteFile(filepath.Join(dir, policy.Rule), []byte(rule), 0o600))
		return dir
	}
	l.vars["MEMORY_POLICY"] = folder("Keep the first sort.")
	l.options.Against.Policy = folder("Keep the first sort.")
	l.fails(All, fault.ErrInput, "both arms")
	l.options.Against.Policy = folder("Keep the second sort.")
	if label := l.run(Train).Arms[1].Label; !strings.Contains(label, "policy "+filepath.Base(l.options.Against.Policy)+" (") {
		t.Errorf("the other arm is called %q", label)
	}
	for _, kind := range []string{"agent", "judge"} {
		for i, r := range l.requests(kind) {
			if rule := []string{"the first sort", "the second sort"}[i/len(labFarmers)]; !strings.Contains(r.Text(), rule) {
				t.Errorf("%s request %d lacks %q", kind, i, rule)
			}
		}
	}
	l.options.Against.Policy = folder("Keep a third sort.")
	l.fails(All, fault.ErrInput, "policy")
	l.options.Against.Policy = ""
	status := l.run(All)
	if status.Arms[0].Label == status.Arms[1].Label || status.Arms[1].Memories == 0 {
		t.Errorf("status: %+v", status)
	}
	l.vars["MEMORY_POLICY"] = folder("Keep a third sort.")
	l.fails(All, fault.ErrInput, "MEMORY_POLICY")
}

func TestThePolicyNamesTheAssistant(t *testing.T) {
	l := newLab(t, map[string]string{"MEMORY_POLICY": "../examples/crop-advice/policy"})
	l.run(All)
	for _, kind := range []string{"bearing", "reply"} {
		told := l.requests(kind)[0].Messages[0].Content
		if !strings.Contains(told, "crop farmers") || strings.Contains(told, "Sarlaben") || strings.Contains(told, "dairy") {
			t.Errorf("the %s prompt is:\n%s", kind, told)
		}
	}
	if got := l.pairs().Assistant.Name; got != "Khetmitra" {
		t.Errorf("the review is given %q", got)
	}
}
