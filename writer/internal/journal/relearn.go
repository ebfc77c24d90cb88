package journal

import "github.com/amulmemory/amul-memory/internal/memory"

// InProcess returns the farmer with other memories and no lease, so that his commits only show in that view.
func (f *Farmer) InProcess(view *memory.View) *Farmer {
	copied := *f
	copied.View = view
	copied.lease = nil
	return &copied
}

// FirstRun returns the run that first read the turn.
func (m TurnMark) FirstRun() string {
	if m.Earlier != nil {
		return m.Earlier.FirstRun()
	}
	return m.RunID
}

// WithoutRereading returns the mark as if a run had not read its turn again, and whether that run did.
func (m TurnMark) WithoutRereading(runID string) (mark TurnMark, found bool) {
	switch {
	case m.Earlier == nil:
		return m, false
	case m.RunID == runID:
		return *m.Earlier, true
	}
	earlier, found := m.Earlier.WithoutRereading(runID)
	m.Earlier = &earlier
	return m, found
}

// WithoutReasons returns the mark without the reason of any reading, which may repeat a figure.
func (m TurnMark) WithoutReasons() TurnMark {
	m.Reason = ""
	if m.Earlier != nil {
		m.Earlier = new(m.Earlier.WithoutReasons())
	}
	return m
}
