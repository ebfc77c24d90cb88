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
	l.run(Train)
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
