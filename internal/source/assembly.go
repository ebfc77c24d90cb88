package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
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
	root        verdict
	hasRoot     bool
	rootHasText bool
	// untranslated says that the agent read and wrote the farmer's own language.
	untranslated bool
	steps        []step
	size         int
}

func newAssembly(r *rules) *assembly {
	return &assembly{rules: r, settled: idSet{}, waiting: map[string]*openTrace{}}
}

func hasAddedParent(observation *row) bool {
	return observation.label(colParent) == "t-"+observation.label(colTraceID)
}

func isRoot(observation *row) bool {
	return observation.label(colParent) == "" || hasAddedParent(observation) ||
		strings.EqualFold(observation.label(colIsRoot), "true")
}

// asTrace reads an observation as the trace that it belongs to.
func asTrace(observation *row) *row {
	trace := *observation
	trace[colID] = observation[colTraceID]
	trace[colTime] = observation[colStart]
	if observation.label(colTraceName) != "" {
		trace[colName] = observation[colTraceName]
	}
	return &trace
}

func hasValue(value gjson.Result) bool {
	value = unwrap(value)
	return value.Type != gjson.Null && (value.Type != gjson.String || hasText(value.Str))
}

// knows reports whether an observation of the trace has been added.
func (a *assembly) knows(id string) bool { return a.waiting[id] != nil || a.settled.has(id) }

// add takes an observation, and returns its trace's verdict if this one settles it.
func (a *assembly) add(observation *row, position int) (v verdict, settled bool) {
	id := observation.label(colTraceID)
	if a.settled.has(id) {
		return v, false
	}
	trace := asTrace(observation)
	root := isRoot(observation)
	topmost := root && !hasAddedParent(observation)
	if topmost || observation.label(colTraceName) != "" {
		if v, out := a.rules.outOfScope(trace); out {
			return a.settle(id, v), true
		}
	}
	withText := root && (hasValue(trace[colInput]) || hasValue(trace[colOutput]))
	if topmost && withText {
		return a.settle(id, a.rules.judge(trace)), true
	}
	open := a.waiting[id]
	if open == nil {
		open = &openTrace{id: strings.Clone(id), position: position}
		a.waiting[open.id] = open
		a.grow(open, "")
	}
	if root {
		a.offerRoot(open, trace, withText)
	}
	for _, s := range stepsOf(observation) {
		open.steps = append(open.steps, s)
		a.grow(open, s.text)
	}
	return v, false
}

// offerRoot keeps the root that tells most: one with text, then one that is a farmer's, then the earliest.
func (a *assembly) offerRoot(open *openTrace, trace *row, withText bool) {
	v := a.rules.judgeSpeaker(trace)
	if withText {
		v = a.rules.judge(trace)
	}
	isBetter := !open.hasRoot || (v.skip == "" && (open.root.skip != "" || v.turn.Time.Before(open.root.turn.Time)))
	if open.hasRoot && withText != open.rootHasText {
		isBetter = withText
	}
	if !isBetter {
		return
	}
	// Cloned, so that the rows and pages which they are cut from can be freed.
	texts := []*string{&v.turn.ID, &v.turn.Farmer, &v.turn.Session, &v.turn.User, &v.turn.Assistant, &v.otherName}
	for _, text := range texts {
		*text = strings.Clone(*text)
	}
	open.root = v
	open.hasRoot = true
	open.rootHasText = withText
	open.untranslated = isUntranslated(trace)
	a.grow(open, v.turn.User+v.turn.Assistant)
}

func (a *assembly) grow(open *openTrace, text string) {
	open.size += waitingOverhead + len(text)
	a.size += waitingOverhead + len(text)
}

func (a *assembly) settle(id string, v verdict) verdict {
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
func (t *openTrace) needsSteps() bool { return !t.hasRoot || (!t.rootHasText && t.root.skip == "") }

// verdict judges the trace by what has been added, taking that to be all of it.
func (t *openTrace) verdict() verdict {
	if !t.hasRoot {
		return verdict{skip: SkipNoText}
	}
	if !t.needsSteps() {
		return t.root
	}
	question, answer := textOfSteps(t.steps, t.untranslated)
	if question == "" {
		return verdict{skip: SkipNoText}
	}
	return t.root.withText(question, answer)
}

// judgeObservations judges one trace by all of its observations.
func (r *rules) judgeObservations(observations []row) verdict {
	a := newAssembly(r)
	for i := range observations {
		if v, settled := a.add(&observations[i], 0); settled {
			return v
		}
	}
	if open := a.unsettled(); len(open) > 0 {
		return open[0].verdict()
	}
	return verdict{skip: SkipNotFound}
}

func startOf(observation *row) time.Time {
	start, _ := parseTime(observation.label(colStart), time.UTC)
	return start
}
