package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// runView shows a run: a bar on a terminal, each farmer's decisions in the order of the farmers, and the summary.
type runView struct {
	*app
	zone   *time.Location
	dryRun bool
	quiet  bool
	bar    *progressbar.ProgressBar
	// tally is set for a relearn.
	tally *differenceTally

	farmersDone int
	// early holds the reports of those who finished before the farmer at next.
	early map[int]dreamer.FarmerReport
	next  int
	// firstWithMemory is a farmer to suggest in the closing hint.
	firstWithMemory string
	keptNothing     spooledList
	err             error
}

func (a *app) newRunView(zone *time.Location, dryRun bool) *runView {
	view := &runView{app: a, zone: zone, dryRun: dryRun, early: map[int]dreamer.FarmerReport{}}
	if isTerminal(a.stderr) {
		view.bar = progressbar.NewOptions(-1, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription("farmers"),
			progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionThrottle(50*time.Millisecond))
	}
	return view
}

func (v *runView) report(report dreamer.FarmerReport) {
	v.farmersDone++
	if v.quiet && v.tally == nil {
		report.Results = nil
		report.Unkept = nil
	}
	v.early[report.Index] = report
	for {
		due, ready := v.early[v.next]
		if !ready {
			break
		}
		delete(v.early, v.next)
		v.next++
		v.farmer(due.Farmer, due.Results)
		v.unkept(due)
	}
	if v.bar != nil {
		if v.farmersDone == 1 {
			v.bar.ChangeMax(report.Total)
		}
		_ = v.bar.Add(1) // a bar that cannot be drawn is no failure
	}
}

// flush shows the reports that wait for a farmer who was never reached.
func (v *runView) flush() {
	for _, index := range slices.Sorted(maps.Keys(v.early)) {
		v.farmer(v.early[index].Farmer, v.early[index].Results)
		v.unkept(v.early[index])
	}
	v.clearBar()
}

func (v *runView) clearBar() {
	if v.bar != nil {
		_ = v.bar.Clear() // as above
	}
}

func (v *runView) farmer(farmer string, results []schema.Result) {
	if len(results) > 0 && v.tally != nil {
		v.differences(farmer, results)
		return
	}
	if len(results) == 0 || v.quiet {
		return
	}
	v.clearBar()
	if v.json {
		for _, result := range results {
			v.err = cmp.Or(v.err, printJSON(v.stdout, struct {
				Kind string `json:"kind"`
				schema.Result
			}{"proposal", result}))
		}
		return
	}
	v.say("Farmer %s", oneLine(farmer))
	var rows [][]string
	for _, result := range results {
		if result.After != nil {
			v.firstWithMemory = cmp.Or(v.firstWithMemory, farmer)
		}
		if v.dryRun {
			v.inFull(result)
			continue
		}
		said := "-"
		status := ""
		words := result.Headline
		if n := len(result.Evidence); n > 0 {
			said = day(result.Evidence[n-1].Time, v.zone)
		}
		if result.After != nil {
			status = string(result.After.Status)
		}
		if result.Outcome != schema.Accepted {
			words += "\n(" + result.Reason + ")"
		}
		rows = append(rows, []string{said, string(result.Outcome), string(result.Action), status, words})
	}
	if len(rows) > 0 {
		v.table([]string{"said", "outcome", "action", "status", "headline"}, rows)
		v.say("")
	}
}

// inFull shows a proposal for someone who must decide on it.
func (v *runView) inFull(result schema.Result) {
	v.inFullAs(fmt.Sprintf("%s %s", result.Outcome, result.Action), result)
}

func (v *runView) inFullAs(label string, result schema.Result) {
	const indent = "    "
	v.sayIndented("  ", label+": ", result.Headline)
	if result.Reason != "" {
		v.sayIndented(indent, "reason: ", result.Reason)
	}
	if result.After != nil {
		v.diff(indent, result.Before, result.After)
	} else if result.Statement != "" && result.Statement != result.Headline {
		v.sayIndented(indent, "account: ", result.Statement)
	}
	v.sayQuotes(indent, result.Evidence, v.zone)
	v.say("")
}

var diffMarks = map[udiff.OpKind]string{udiff.Delete: "- ", udiff.Insert: "+ ", udiff.Equal: "  "}

// diff shows a version against what it replaces, a line a field or statement.
func (v *runView) diff(indent string, before []schema.Memory, after *schema.Memory) {
	var old strings.Builder
	for _, memory := range before {
		v.say("%sreplaces %s", indent, memory.ID)
		old.WriteString(v.lines(&memory))
	}
	unified, err := udiff.ToUnifiedDiff("", "", old.String(), udiff.Lines(old.String(), v.lines(after)), 1)
	v.err = cmp.Or(v.err, err)
	for _, hunk := range unified.Hunks {
		for _, line := range hunk.Lines {
			if len(before) > 0 || !strings.HasPrefix(line.Content, "headline: ") {
				v.sayIndented(indent, diffMarks[line.Kind], line.Content)
			}
		}
	}
}

func (v *runView) lines(m *schema.Memory) string {
	lines := []string{"headline: " + m.Headline, "status: " + string(m.Status)}
	if !m.ExpiresAt.IsZero() {
		lines = append(lines, "deadline: "+day(m.ExpiresAt, v.zone))
	}
	lines = append(lines, metadataLines(m.Metadata)...)
	lines = append(lines, strings.FieldsFunc(m.Account, func(r rune) bool { return r == '\n' })...)
	return strings.Join(lines, "\n") + "\n"
}

func metadataLines(metadata schema.Metadata) []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		lines = append(lines, key+": "+strings.Join(metadata.Texts(key), ", "))
	}
	return lines
}

func (v *runView) summary(s dreamer.Summary) error {
	if v.json {
		return cmp.Or(v.err, v.keptNothing.printWith(v.stdout, "kept_nothing", struct {
			Kind string `json:"kind"`
			dreamer.Summary
			*differenceTally
			DryRun bool `json:"dry_run"`
		}{"summary", s, v.tally, v.dryRun}))
	}
	if v.tally != nil {
		return v.differenceSummary(s)
	}
	line := text.Count(s.Farmers, "farmer")
	if s.TurnsRead > 0 || s.Farmers == 0 { // consolidate reads none
		line += fmt.Sprintf(", %s read, %d new", text.Count(s.TurnsRead, "turn"), s.TurnsNew)
	}
	line += fmt.Sprintf(": %d accepted, %d rejected, %d held, %d blocked. %s",
		s.Accepted, s.Rejected, s.Held, s.Blocked, text.Count(s.ModelCalls, "model call"))
	if tokens := s.PromptTokens + s.CompletionTokens; tokens > 0 {
		line += fmt.Sprintf(", %d tokens", tokens)
	}
	if s.TurnsWaiting > 0 {
		line += fmt.Sprintf(". %d %s for a session to go quiet", s.TurnsWaiting,
			english.PluralWord(s.TurnsWaiting, "turn waits", "turns wait"))
	}
	if s.Collapsed {
		line += ". Far fewer turns than on the nights before: see doctor"
	}
	if s.ParkedInAll > 0 {
		line += fmt.Sprintf(". %s parked: see backlog, then run --retry-rejected", text.Count(s.ParkedInAll, "turn"))
	}
	if v.dryRun {
		v.say("%s. Dry run: nothing was written.", line)
		return v.err
	}
	v.say("%s.", line)
	if v.firstWithMemory != "" && isTerminal(v.stderr) {
		v.hint("See a farmer's memories with: dreamer list --farmer %q", v.firstWithMemory)
	}
	if s.Held > 0 {
		v.hint("See what waits for a person with: dreamer held list")
	}
	return v.err
}
