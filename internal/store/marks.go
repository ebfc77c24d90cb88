package store

import (
	"encoding/json"
	"slices"
)

// MarkKind is the kind of the turn marks, which stores index by the "state" and "run_id" of their data.
const MarkKind Kind = "turn"

// MarkFilter selects turn marks: those of RunID, or if that is empty, those in one of States.
type MarkFilter struct {
	States []string
	RunID  string
}

// Matches reports whether the filter selects the record.
func (f MarkFilter) Matches(record Record) bool {
	labels := LabelsOf(record)
	if f.RunID != "" {
		return labels.RunID == f.RunID
	}
	return slices.Contains(f.States, labels.State)
}

// Labels are what a turn mark is indexed by.
type Labels struct {
	State string `json:"state"`
	RunID string `json:"run_id"`
}

// LabelsOf gives no labels for a damaged mark, or a record of another kind.
func LabelsOf(record Record) Labels {
	var labels Labels
	if record.Kind == MarkKind {
		_ = json.Unmarshal(record.Data, &labels)
	}
	return labels
}
