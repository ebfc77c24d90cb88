package langfuse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

const (
	// maxWaitingSize bounds the memory of observations that wait for the rest of their trace.
	maxWaitingSize = 256 << 20
	// waitingOverhead is roughly what an open trace, or a step of it, takes besides its text.
	waitingOverhead = 256
)

// assembly makes traces of observations, which is all that Langfuse v4 has. They come in any order.
// A trace's own input and output are on a root that Langfuse adds, "t-" and the trace's id, above the
// bot's; on the bot's root if it recorded them there; or nowhere, and then its steps have to tell.
type assembly struct {
	rules   *rules
	settled idSet
	waiting map[string]*openTrace
	size    int
}

// openTrace is a trace that further observations may tell more about.
type openTrace struct {
	id string
	// position is the line or page at which it was met.
	position int
	// root is the verdict on the best root so far, which lacks its text unless rootHasText.
	root         source.Verdict
	hasRoot      bool
	rootHasText  bool
	untranslated untranslated
	steps        []step
	size         int
}

func newAssembly(r *rules) *assembly {
	return &assembly{rules: r, settled: idSet{}, waiting: map[string]*openTrace{}}
}

func hasAddedParent(observation *fields.Row) bool {
	return observation.Label(fields.Parent) == "t-"+observation.Label(fields.TraceID)
}

func isRoot(observation *fields.Row) bool {
	return observation.Label(fields.Parent) == "" || hasAddedParent(observation) ||
		strings.EqualFold(observation.Label(fields.IsRoot), "true")
}

// asTrace reads an observation as the trace that it belongs to.
func asTrace(observation *fields.Row) *fields.Row {
	trace := *observation
	trace[fields.ID] = observation[fields.TraceID]
	trace[fields.Time] = observation[fields.Start]
	if observation.Label(fields.TraceName) != "" {
		trace[fields.Name] = observation[fields.TraceName]
	}
	return &trace
}

func hasValue(value gjson.Result) bool {
	value = fields.Unwrap(value)
	return value.Type != gjson.Null && (value.Type != gjson.String || source.HasText(value.Str))
}

// knows reports whether an observation of the trace has been added.
func (a *assembly) knows(id string) bool { return a.waiting[id] != nil || a.settled.has(id) }

// add takes an observation, and returns its trace's verdict if this one settles it.
func (a *assembly) add(observation *fields.Row, position int) (v source.Verdict, settled bool) {
	id := observation.Label(fields.TraceID)
	if a.settled.has(id) {
		return v, false
	}
	trace := asTrace(observation)
	root := isRoot(observation)
	topmost := root && !hasAddedParent(observation)
	if topmost || observation.Label(fields.TraceName) != "" {
		if v, out := a.rules.outOfScope(trace); out {
			return a.settle(id, v), true
		}
	}
	hasOwnText := root && (hasValue(trace[fields.Input]) || hasValue(trace[fields.Output]))
	if topmost && hasOwnText {
		return a.settle(id, a.rules.judge(trace)), true
	}
	open := a.waiting[id]
	if open == nil {
		open = &openTrace{id: strings.Clone(id), position: position}
		a.waiting[open.id] = open
		a.grow(open, "")
	}
	if root {
		a.offerRoot(open, trace, hasOwnText)
	}
	for _, s := range stepsOf(observation) {
		open.steps = append(open.steps, s)
		a.grow(open, s.text)
	}
	return v, false
}

// offerRoot keeps the root that tells most: one with text, then one that is a farmer's, then the earliest.
func (a *assembly) offerRoot(open *openTrace, trace *fields.Row, hasOwnText bool) {
	v := a.rules.judgeSpeaker(trace)
	if hasOwnText {
		v = a.rules.judge(trace)
	}
	isBetter := !open.hasRoot || (v.Skip == "" && (open.root.Skip != "" || v.Turn.Time.Before(open.root.Turn.Time)))
	if open.hasRoot && hasOwnText != open.rootHasText {
		isBetter = hasOwnText
	}
	if !isBetter {
		return
	}
	// Cloned, so that the rows and pages which they are cut from can be freed.
	texts := []*string{&v.Turn.ID, &v.Turn.Farmer, &v.Turn.Session, &v.Turn.User, &v.Turn.Assistant, &v.OtherName}
	for _, text := range texts {
		*text = strings.Clone(*text)
	}
	open.root = v
	open.hasRoot = true
	open.rootHasText = hasOwnText
	open.untranslated = untranslatedSides(trace)
	a.grow(open, v.Turn.User+v.Turn.Assistant)
}

func (a *assembly) grow(open *openTrace, text string) {
	open.size += waitingOverhead + len(text)
	a.size += waitingOverhead + len(text)
}

func (a *assembly) settle(id string, v source.Verdict) source.Verdict {
	if open := a.waiting[id]; open != nil {
		a.size -= open.size
		delete(a.waiting, id)
	}
	a.settled.add(id)
	return v
}

func (a *assembly) checkSize() error {
	if a.size > maxWaitingSize {
		return fmt.Errorf("more than the limit of %d MiB of observations wait for a root with text; "+
			"export a shorter period at a time", maxWaitingSize>>20)
	}
	return nil
}

// unsettled returns the traces that are still open, in the order in which they were met.
func (a *assembly) unsettled() []*openTrace {
	return slices.SortedFunc(maps.Values(a.waiting), func(x, y *openTrace) int {
		return cmp.Or(cmp.Compare(x.position, y.position), strings.Compare(x.id, y.id))
	})
}

// needsSteps reports whether the trace's roots leave its verdict open.
func (t *openTrace) needsSteps() bool { return !t.hasRoot || (!t.rootHasText && t.root.Skip == "") }

// verdict judges the trace by what has been added, taking that to be all of it.
func (t *openTrace) verdict() source.Verdict {
	if !t.hasRoot {
		return source.Verdict{Skip: source.SkipNoText}
	}
	if !t.needsSteps() {
		return t.root
	}
	question, answer := textOfSteps(t.steps, t.untranslated)
	if question == "" {
		return source.Verdict{Turn: t.root.Turn, Skip: source.SkipNoText}
	}
	return withText(t.root, question, answer)
}

// judgeObservations judges one trace by all of its observations.
func (r *rules) judgeObservations(observations []fields.Row) source.Verdict {
	a := newAssembly(r)
	for i := range observations {
		if v, settled := a.add(&observations[i], 0); settled {
			return v
		}
	}
	if open := a.unsettled(); len(open) > 0 {
		return open[0].verdict()
	}
	return source.Verdict{Skip: source.SkipNotFound}
}

func startOf(observation *fields.Row) time.Time {
	start, _ := source.ParseTime(observation.Label(fields.Start), time.UTC)
	return start
}
