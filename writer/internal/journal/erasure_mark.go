package journal

import (
	"cmp"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
)

// ErasureMark keeps turns from being learned: those before an erasure, and those said while learning was off.
type ErasureMark struct {
	// Until is the time of the last turn that is erased.
	Until time.Time `json:"until"`
	// StopLearning is set while learning is off.
	StopLearning bool        `json:"stop_learning,omitempty"`
	Decided      []time.Time `json:"decided"`
	// Pauses are in order. Format 1 has none: there learning stopped with the erasure.
	Pauses []Pause `json:"pauses,omitempty"`
	// Spared names what a move kept, though the other number's mark covers its time: turns, versions, matters, fields and records.
	// The next erasure ends that.
	Spared []string `json:"spared,omitempty"`
}

// Pause is a time in which learning was off, both ends included. One that goes on has no Until.
type Pause struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until,omitzero"`
}

func (p Pause) goesOn() bool { return p.Until.IsZero() }

func (p Pause) holds(at time.Time) bool {
	return !at.Before(p.From) && (p.goesOn() || !at.After(p.Until))
}

func (p Pause) compare(other Pause) int {
	return cmp.Or(p.From.Compare(other.From), p.Until.Compare(other.Until))
}

// IsZero reports whether the mark covers nothing.
func (e *ErasureMark) IsZero() bool { return e.Until.IsZero() && len(e.pauses()) == 0 }

// Covers reports whether a turn of that time is skipped today. While learning is off, all are.
func (e *ErasureMark) Covers(turn time.Time) bool {
	return e.StopLearning || e.Erases(turn) || e.WasOff(turn)
}

// Erases reports whether an erasure takes something of that time, which has those names.
func (e *ErasureMark) Erases(at time.Time, names ...string) bool {
	return !e.Until.IsZero() && !at.After(e.Until) && !e.spares(names)
}

// WasOff reports whether something of that time, which has those names, was said while learning was off.
func (e *ErasureMark) WasOff(at time.Time, names ...string) bool {
	return slices.ContainsFunc(e.pauses(), func(p Pause) bool { return p.holds(at) }) && !e.spares(names)
}

func (e *ErasureMark) spares(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(e.Spared, name) })
}

// NamesOf returns the names by which a version may be spared. Its successors keep them, but for its own id.
func NamesOf(entry *store.Entry) []string {
	names := append([]string{entry.ID, entry.MatterID}, entry.Turns...)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// OffSince returns when learning stopped, or zero if it is on.
func (e *ErasureMark) OffSince() time.Time {
	pauses := e.pauses()
	if i := slices.IndexFunc(pauses, Pause.goesOn); i >= 0 {
		return pauses[i].From
	}
	return time.Time{}
}

func (e *ErasureMark) pauses() []Pause {
	if e.StopLearning && !slices.ContainsFunc(e.Pauses, Pause.goesOn) {
		return append(slices.Clone(e.Pauses), Pause{From: e.Until})
	}
	return e.Pauses
}

func (e *ErasureMark) extendTo(said time.Time) { e.Until = later(e.Until, said) }

// stop begins a pause, but not before the last one has ended, or that end would lift it.
func (e *ErasureMark) stop(from time.Time) {
	if e.StopLearning {
		return
	}
	for _, pause := range e.Pauses {
		from = later(from, pause.Until)
	}
	e.Pauses = append(e.Pauses, Pause{From: from})
	e.StopLearning = true
}

func (e *ErasureMark) resume(now time.Time) {
	e.Pauses = slices.Clone(e.pauses())
	for i, pause := range e.Pauses {
		if pause.goesOn() {
			e.Pauses[i].Until = later(now, pause.From.Add(time.Millisecond))
		}
	}
	e.StopLearning = false
}

// Joined returns what two copies of one farmer's mark cover together. Of a stop and a lifting, the later wins.
func (e *ErasureMark) Joined(other ErasureMark) ErasureMark {
	joined := ErasureMark{Until: later(e.Until, other.Until), Pauses: joinPauses(slices.Concat(e.pauses(), other.pauses()))}
	joined.StopLearning = slices.ContainsFunc(joined.Pauses, Pause.goesOn)
	joined.Decided = slices.Concat(e.Decided, slices.DeleteFunc(slices.Clone(other.Decided), func(at time.Time) bool {
		return slices.ContainsFunc(e.Decided, at.Equal)
	}))
	slices.SortFunc(joined.Decided, time.Time.Compare)
	for _, mark := range []ErasureMark{*e, other} {
		if mark.Until.Equal(joined.Until) {
			joined.spare(mark.Spared)
		}
	}
	return joined
}

func (e *ErasureMark) spare(names []string) {
	e.Spared = sortedSet(slices.Concat(e.Spared, names))
}

// joinPauses ends each pause that goes on at the first lifting after its start.
func joinPauses(all []Pause) []Pause {
	slices.SortFunc(all, func(a, b Pause) int { return a.Until.Compare(b.Until) })
	joined := slices.Clone(all)
	for i, pause := range all {
		lifted := slices.IndexFunc(all, func(p Pause) bool { return p.Until.After(pause.From) })
		if pause.goesOn() && lifted >= 0 {
			joined[i].Until = all[lifted].Until
		}
	}
	slices.SortFunc(joined, Pause.compare)
	return slices.CompactFunc(joined, samePause)
}

func samePause(a, b Pause) bool { return a.compare(b) == 0 }

// Equal reports whether two marks cover the same.
func (e *ErasureMark) Equal(other ErasureMark) bool {
	return e.Until.Equal(other.Until) && slices.EqualFunc(e.pauses(), other.pauses(), samePause) && slices.Equal(e.Spared, other.Spared)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
