package cli

import (
	"bytes"
	"os"
	"testing"

	"github.com/amulmemory/amul-memory/internal/config"
)

func TestOnlyASettingThatItUsesStopsACommand(t *testing.T) {
	erase := []string{"erase", "--farmer", "demo-suresh", "--yes"}
	list := []string{"list", "--farmer", "demo-meena"}
	run := []string{"run", "--turns-file", "../../examples/turns.jsonl", "--extractive"}
	db := learned(t).vars["MEMORY_DB"]
	for envFile, want := range map[string][3]int{
		"DREAMER_ALLOWLIST=":               {exitDone, exitDone, exitInput},
		"DREAMER_ALLOW_LIST=asha":          {exitDone, exitDone, exitInput},
		"DREAMER_NOT_BEFORE=soon":          {exitDone, exitDone, exitInput},
		"LANGFUSE_PUBLIC_KEY=half":         {exitDone, exitDone, exitInput},
		"MEMORY_POLICY=nowhere":            {exitDone, exitInput, exitInput},
		"EMBED_BASE_URL=nonsense":          {exitDone, exitInput, exitInput},
		"DREAMER_ALLOW_LIST=\nQDRANT_UR=x": {exitInput, exitInput, exitInput},
	} {
		t.Run(envFile, func(t *testing.T) {
			// The store is named last, so the file must be read past its fault.
			doctorShell(t, envFile+"\nMEMORY_DB="+db, map[string]string{"MEMORY_DB": ""})
			must(t, os.Unsetenv("MEMORY_DB"))
			for i, args := range [][]string{erase, list, run} {
				var out bytes.Buffer
				a := &app{stdout: &out, stderr: &out, variables: config.Variables}
				if got := a.execute(t.Context(), args); got != want[i] || bytes.Contains(out.Bytes(), []byte("no store")) {
					t.Errorf("%s exited %d, want %d: %s", args[0], got, want[i], &out)
				}
			}
		})
	}
}
