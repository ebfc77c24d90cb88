package doctor

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

const raniProposal = `{"memories":[{"evidence":[{"turn":1,"quote":"My buffalo Rani has mastitis."}],` +
	`"account":"The buffalo Rani has mastitis.","headline":"Buffalo Rani has mastitis","status":"open"}]}`

// capable answers well, except for the kinds of request that instead names.
func capable(instead map[string]llmtest.Answer) func(llmtest.Request) llmtest.Answer {
	return func(r llmtest.Request) llmtest.Answer {
		if answer, ok := instead[r.Kind]; ok {
			return answer
		}
		switch r.Kind {
		case probeTool.Name:
			return llmtest.Call(probeTool.Name, `{"animal":"buffalo"}`)
		case "judge":
			return llmtest.Approve()
		}
		return llmtest.Call("propose", raniProposal)
	}
}

func TestTheModelRehearsesTheJob(t *testing.T) {
	type answers = map[string]llmtest.Answer
	prose := llmtest.Answer{Text: "Get well soon, Rani."}
	invented := llmtest.Call(
		"propose",
		`{"memories":[{"evidence":[{"turn":1,"quote":"I sold it"}],"account":"Sold.","headline":"Sold"}]}`,
	)
	for name, c := range map[string]struct {
		script func(llmtest.Request) llmtest.Answer
		want   vars
	}{
		"in order": {capable(nil), vars{"model/propose": "ok: agent", "model/judge": "ok"}},
		"whitespace": {
			llmtest.WithHabits(capable(nil), llmtest.PadsWholeJSON),
			vars{"model/propose": "ok", "model/judge": "ok", "model/whitespace": "warning: disable_any_whitespace"},
		},
		"no tools": {
			capable(answers{probeTool.Name: prose}),
			vars{"model/tool call": "failed: --pipeline", "model/propose": "ok: pipeline", "model/judge": "ok"},
		},
		"a proposer that talks": {
			capable(answers{"agent": prose}),
			vars{"model/propose": "failed: tool parser", "model/judge": "skipped"},
		},
		"an unreadable proposal": {
			capable(answers{"agent": llmtest.Call("propose", `{"memories":7}`)}),
			vars{"model/propose": "failed: tool parser", "model/judge": "skipped"},
		},
		"a small window": {
			capable(answers{"agent": {Status: http.StatusBadRequest, Text: "over the maximum context length"}}),
			vars{"model/propose": "failed: DREAMER_CONTEXT_TOKENS", "model/judge": "skipped"},
		},
		"nothing kept": {
			capable(answers{"agent": llmtest.Call("propose", `{"memories":[]}`)}),
			vars{"model/propose": "warning: nothing to keep", "model/judge": "skipped"},
		},
		"an invented quote": {
			capable(answers{"agent": invented}),
			vars{"model/propose": "warning: quote", "model/judge": "skipped"},
		},
		"a judge that talks": {capable(answers{"judge": prose}), vars{"model/propose": "ok", "model/judge": "failed: malformed"}},
		"a judge's request refused": {
			capable(answers{"judge": {Status: http.StatusBadRequest}}),
			vars{"model/propose": "ok", "model/judge": "failed: 400"},
		},
		"a harsh judge": {
			capable(answers{"judge": llmtest.Call("judge", `{"verdicts":[{"proposal":1,"ok":false,"reason":"trivial"}]}`)}),
			vars{"model/propose": "ok", "model/judge": "warning: trivial"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("TMPDIR", dir)
			v := joined(llmtest.New(t, c.script).Vars(), vars{"MEMORY_DB": filepath.Join(dir, "dreamer.db")})
			expect(t, Examine(t.Context(), v, nil, DefaultWait), c.want)
			if files, _ := os.ReadDir(dir); len(files) > 0 {
				t.Errorf("it left %v", files)
			}
		})
	}
}

func TestASlowModelIsAWarning(t *testing.T) {
	v := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if r.Kind == "agent" {
			<-t.Context().Done()
		}
		return capable(nil)(r)
	}).Vars()
	v["MEMORY_DB"] = filepath.Join(t.TempDir(), "dreamer.db")
	expect(
		t,
		Examine(t.Context(), v, nil, 1500*time.Millisecond),
		vars{"model/propose": "warning: --timeout", "model/judge": "skipped"},
	)
}
