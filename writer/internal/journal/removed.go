package journal

import "github.com/amulmemory/amul-memory/internal/store"

// decisionWithRemovals also names the versions that went for good, so that a check knows one that has come back.
type decisionWithRemovals struct {
	decision
	Removed []string `json:"removed,omitzero"`
}

// RemovedBy returns the versions that a person removed for good, if the record is of such a decision.
func RemovedBy(record store.Record) []string {
	if record.Kind != KindDecision {
		return nil
	}
	made, _ := store.Decode[decisionWithRemovals](record) // a damaged one names none
	if made.Removed == nil && made.Action == "forget" {   // an earlier release named only one version
		return []string{made.Ref}
	}
	return made.Removed
}
