package telemetry

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
)

const deploy = "../../../examples/deploy"

func deployed(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join(deploy, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheAlertRulesFire(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		t.Skip("promtool is not on the PATH; Debian's prometheus package has it")
	}
	command := exec.CommandContext(t.Context(), "promtool", "test", "rules", "alerts_test.yml")
	command.Dir = deploy
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestEveryAlertHasACase(t *testing.T) {
	cases := deployed(t, "alerts_test.yml")
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(deployed(t, "alerts.yml"), -1) {
		if !strings.Contains(cases, `alertname="`+alert[1]+`"`) {
			t.Errorf("no case makes %s fire", alert[1])
		}
	}
}

func TestEverySeriesThatTheRulesNameIsExported(t *testing.T) {
	now := time.Now()
	health := runs.Health{Latest: &runs.Run{Ending: runs.Done}, LastSuccess: now, OldestHeld: now, Watermark: now}
	var exported strings.Builder
	if err := Write(&exported, health); err != nil {
		t.Fatal(err)
	}
	named := regexp.MustCompile(`dreamer_\w+(\{[^}]*\})?`).FindAllString(deployed(t, "alerts.yml"), -1)
	if len(named) == 0 {
		t.Fatal("the rules name no metric")
	}
	for _, series := range named {
		if !strings.Contains(exported.String(), "\n"+series+" ") {
			t.Errorf("%s is not exported", series)
		}
	}
}
