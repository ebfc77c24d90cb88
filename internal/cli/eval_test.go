package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEvalScoresInAScratchStore(t *testing.T) {
	sh := newShell(t)
	labels := sh.write("expect.json",
		`{"demo-suresh": {"keep": ["4650", "a tractor"], "routine": ["suresh-01"]}, "demo-ramila": {"keep": ["340111222333"]}}`)
	eval := func(more ...string) []string {
		return append([]string{"eval", "--turns-file", exampleTurns, "--expect", labels}, more...)
	}
	sh.run(exitDone, eval("--extractive")...).has("2 of 3 (66.7%)", "demo-suresh: keep “a tractor”")
	lines := sh.run(exitDone, eval("--extractive", "--json", "--farmer", "demo-suresh")...).lines()
	if len(lines) != 2 || lines[0]["value"] != "a tractor" || lines[1]["kind"] != "summary" ||
		lines[1]["facts"] != 2.0 || lines[1]["facts_kept"] != 1.0 {
		t.Errorf("got %v", lines)
	}
	sh.run(exitInput, eval()...).has("no model is set").lacks("Facts kept")
	sh.run(exitInput, eval("--extractive", "--farmer", "demo-bharat")...).has("has no labels")
	sh.run(exitInput, "eval", "--extractive").has("--expect")
	if files := sh.files(); !slices.Equal(files, []string{"expect.json"}) {
		t.Errorf("eval left %v", files)
	}
}

const evalLabels = `{"demo-suresh": {
	"facts": [["4650", "pay | short"], ["2026-08-20", "secretary"], ["4650", "tractor"]],
	"matters": [{"turns": ["suresh-02"], "status": "open | pending"}],
	"questions": [{"q": "Will the secretary see to it?", "must": ["secretary"]}]}}`

// evalExport is a memory in two parts. The tractor is only in a quote.
const evalExport = `{"id": "00000000-0000-4000-8000-000000000001", "payload": {"farmer_id": "demo-suresh",
  "headline": "A payment is short.",
"expanded": "It is Rs 4,650 short.", "status": "open", "source_traces": ["suresh-02"],
  "evidence": [{"quote": "4650 for the tractor"}]}}

{"id": "00000000-0000-4000-8000-000000000002", "payload": {"farmer_id": "demo-suresh", "headline": "The secretary will see to it.",
"expanded": "He promised.", "status": "pending", "expires_at": "2026-08-20T00:00:00+05:30", "source_traces": ["suresh-02"],
"continues": "00000000-0000-4000-8000-000000000001"}}`

func TestEvalComparesExportsWithABaseline(t *testing.T) {
	sh := newShell(t)
	labels := sh.write("expect.json", evalLabels)
	export := strings.ReplaceAll(evalExport, ",\n", ", ")
	good := sh.write("good.jsonl", export)
	settled := sh.write("settled.jsonl", strings.Replace(export, "pending", "resolved", 1))
	split := sh.write("split.jsonl", strings.Replace(export, "continues", "other", 1))
	eval := func(code int, learned string, more ...string) output {
		t.Helper()
		return sh.run(code,
			append([]string{"eval", "--turns-file", exampleTurns, "--expect", labels, "--learned", learned}, more...)...)
	}
	eval(exitDone, good).has("Facts whole                  2 of 3", "lacks tractor", "right status  1 of 1").lacks("Cost")

	report := eval(exitDone, good, "--json").stdout
	baseline := sh.write("good.report", report)
	eval(exitDone, good, "--baseline", baseline).has("no change")
	eval(exitFailed, settled, "--baseline", baseline).has("worse: Matters alone, right status", "met → is resolved")
	poor := sh.write("split.report", eval(exitFailed, split, "--baseline", baseline, "--json").stdout)
	eval(exitDone, settled, "--baseline", poor).has("better: demo-suresh: matter “1: suresh-02”: is split").lacks("worse")

	_, cut, _ := strings.Cut(report, "\n")
	for content, want := range map[string]string{
		"":              "no summary",
		"Facts whole":   "not JSON",
		evalLabels:      "not a miss or a summary",
		report + report: "second summary",
		cut:             "its summary counts",
		strings.Replace(report, `"farmers":1`, `"farmers":2`, 1):              "other farmers",
		strings.Replace(report, `"labels_digest":"`, `"labels_digest":"0`, 1): "other labels",
	} {
		eval(exitInput, good, "--baseline", sh.write("bad.report", content)).has(want)
	}
	eval(exitInput, sh.write("other.jsonl", strings.ReplaceAll(export, "suresh", "x"))).has("none of the labelled farmers")
	eval(exitInput, good, "--by-session").has("learns nothing")
	eval(exitInput, good, "--export", labels).has("would overwrite")
	eval(exitInput, good, "--export", good+".d/out").has("cannot be written")
}

func TestEvalScoresItsOwnExportAlike(t *testing.T) {
	sh := newShell(t)
	eval := []string{"eval", "--turns-file", exampleTurns, "--expect", sh.write("expect.json", evalLabels)}
	export := sh.write("learned.jsonl", "")
	learned := sh.run(exitDone, append(eval, "--extractive", "--by-session", "--export", export, "--json")...)
	sh.run(exitDone, append(eval, "--learned", export, "--baseline", sh.write("report", learned.stdout))...).has("no change")
}

func TestEvalComparesWithAReportThatLacksFigures(t *testing.T) {
	sh := newShell(t)
	labels := sh.write("expect.json",
		`{"demo-suresh": {"keep": ["4650"], "questions": [{"q": "My tractor?", "must": ["tractor"]}]}}`)
	eval := []string{"eval", "--turns-file", exampleTurns, "--expect", labels, "--extractive"}
	lines := sh.run(exitDone, append(eval, "--json")...).lines()
	report := fmt.Sprintf(`{"kind":"miss","farmer":"demo-suresh","label":"keep","value":"4650","detail":"is lost"}
{"kind":"summary","proposer":"agent","farmers":1,"turns":%v,"facts":1,"facts_kept":0,"questions":1,"model_calls_per_turn":2}`,
		lines[len(lines)-1]["turns"])
	sh.run(exitDone, append(eval, "--baseline", sh.write("report", report))...).
		has("better: Facts kept", "is lost → met", "changed: Cost").lacks("worse")
	sh.run(exitInput,
		append(eval, "--baseline", sh.write("report", strings.Replace(report, "4650", "1", 1)))...).has("other labels")
}
