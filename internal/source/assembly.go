package source

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// maxWaitingSize bounds the text of observations that wait for the rest of their trace.
const maxWaitingSize = 256 << 20

// assembly makes traces of observations, which is all that Langfuse v4 has. They come in any order,
// and a trace may have two roots: the bot's own, and one that Langfuse adds for the trace's text.
type assembly struct {
	rules   *rules
	settled idSet
	waiting map[string]*openTrace
	size    int
}

// openTrace is a trace none of whose roots so far has text.
type openTrace struct {
	id   string
	line int
	// root is what judgeSpeaker made of the earliest root, if one was seen.
	root    verdict
	hasRoot bool
	steps   []step
	size    int
}

// step is what one observation holds of the turn's text.
type step struct {
	start time.Time
	part  stepPart
	text  string
}

type stepPart int

const (
	wholeQuestion stepPart = iota
	wholeAnswer
	answerPiece
)

// botSteps are the bot's observations that hold the turn's text in the farmer's language.
var botSteps = map[string][]struct {
	part stepPart
	path string
}{
	"query_pretranslation": {{wholeQuestion, "input.text"}},
	"pre_translation":      {{wholeQuestion, "input.text"}, {wholeQuestion, "input"}},
	"Amul AI Agent":        {{wholeAnswer, "output"}},
	"stream_translation":   {{answerPiece, "output"}},
}

func newAssembly(r *rules) *assembly {
	return &assembly{rules: r, waiting: map[string]*openTrace{}}
}

func isRoot(observation *row) bool {
	if flag := observation.label(colIsRoot); flag != "" {
		return strings.EqualFold(flag, "true")
	}
	parent := observation.label(colParent)
	return parent == "" || parent == "t-"+observation.label(colTraceID)
}

// asTrace reads an observation as the trace that it belongs to.
func asTrace(observation *row) *row {
	trace := *observation
	trace[colID], trace[colTime] = observation[colTraceID], observation[colStart]
	if observation.label(colTraceName) != "" {
		trace[colName] = observation[colTraceName]
	}
	return &trace
}

func hasValue(value gjson.Result) bool {
	value = unwrap(value)
	return value.Type != gjson.Null && (value.Type != gjson.String || hasText(value.Str))
}

// add takes an observation, and returns its trace's verdict if this one settles it.
func (a *assembly) add(observation *row, line int) (v verdict, settled bool) {
	id := observation.label(colTraceID)
	if a.settled.has(id) {
		return v, false
	}
	trace, root := asTrace(observation), isRoot(observation)
	if root || observation.label(colTraceName) != "" {
		if v, out := a.rules.outOfScope(trace); out {
			return a.settle(id, v)
		}
	}
	if root && (hasValue(trace[colInput]) || hasValue(trace[colOutput])) {
		return a.settle(id, a.rules.judge(trace))
	}
	open := a.waiting[id]
	if open == nil {
		open = &openTrace{id: strings.Clone(id), line: line}
		a.waiting[open.id] = open
		a.grow(open, 256)
	}
	if root {
		if v := a.rules.judgeSpeaker(trace); !open.hasRoot || open.root.skip != "" {
			v.turn.ID, v.turn.Farmer, v.turn.Session = open.id, strings.Clone(v.turn.Farmer), strings.Clone(v.turn.Session)
			open.root, open.hasRoot, open.line = v, true, line
		}
		return v, false
	}
	for _, place := range botSteps[observation.label(colName)] {
		if text, _ := textOf(observation.at(place.path)); hasText(text) {
			start, _ := parseTime(observation.label(colStart), time.UTC)
			open.steps = append(open.steps, step{start, place.part, strings.Clone(text)})
			a.grow(open, 64+len(text))
		}
	}
	return v, false
}

func (a *assembly) grow(open *openTrace, size int) {
	open.size += size
	a.size += size
}

func (a *assembly) settle(id string, v verdict) (verdict, bool) {
	if open := a.waiting[id]; open != nil {
		a.size -= open.size
		delete(a.waiting, id)
	}
	a.settled.add(id)
	return v, true
}

func (a *assembly) checkSize() error {
	if a.size > maxWaitingSize {
		return fmt.Errorf("over %d MiB of observations wait for a root with text; export a shorter period at a time", maxWaitingSize>>20)
	}
	return nil
}

// unsettled yields the traces that are still open, in the order of their lines.
func (a *assembly) unsettled() iter.Seq[*openTrace] {
	return slices.Values(slices.SortedFunc(maps.Values(a.waiting), func(x, y *openTrace) int {
		return cmp.Or(cmp.Compare(x.line, y.line), strings.Compare(x.id, y.id))
	}))
}

// fromSteps judges a trace whose roots have no text by the steps that do.
func (r *rules) fromSteps(trace *openTrace) verdict {
	if !trace.hasRoot {
		return verdict{skip: SkipNoText}
	}
	if trace.root.skip != "" {
		return trace.root
	}
	slices.SortStableFunc(trace.steps, func(a, b step) int { return a.start.Compare(b.start) })
	texts := map[stepPart][]string{}
	for _, s := range slices.Compact(trace.steps) {
		texts[s.part] = append(texts[s.part], s.text)
	}
	if len(texts[wholeQuestion]) == 0 {
		return verdict{skip: SkipNoText}
	}
	answer := strings.Join(texts[answerPiece], "")
	if whole := texts[wholeAnswer]; len(whole) > 0 {
		answer = whole[len(whole)-1]
	}
	return trace.root.withText(texts[wholeQuestion][0], answer)
}

// idSet remembers ids by a 128-bit hash each. Its zero value is empty.
type idSet struct{ hashes map[[2]uint64]struct{} }

var idSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func hashID(id string) [2]uint64 {
	return [2]uint64{maphash.String(idSeeds[0], id), maphash.String(idSeeds[1], id)}
}

func (s *idSet) has(id string) bool {
	_, has := s.hashes[hashID(id)]
	return has
}

// add reports whether id is new.
func (s *idSet) add(id string) bool {
	if s.hashes == nil {
		s.hashes = map[[2]uint64]struct{}{}
	}
	before := len(s.hashes)
	s.hashes[hashID(id)] = struct{}{}
	return len(s.hashes) > before
}

func (s *idSet) len() int { return len(s.hashes) }
