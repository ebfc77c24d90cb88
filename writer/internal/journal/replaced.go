package journal

import (
	"slices"

	"github.com/amulmemory/amul-memory/schema"
)

// maxOlderValues bounds the history of one field of the standing record.
const maxOlderValues = 20

// After returns r with the history that came before it. A field that was empty starts afresh: a person emptied it.
func (r ReplacedValue) After(previous ReplacedValue) ReplacedValue {
	if r.Value == "" || (previous.RunID == "" && previous.At.IsZero()) {
		return r
	}
	r.Older = previous.History()
	r.Older = r.Older[:min(len(r.Older), maxOlderValues)]
	return r
}

// History returns r and the values before it, newest first.
func (r ReplacedValue) History() []ReplacedValue {
	older := r.Older
	r.Older = nil
	return append([]ReplacedValue{r}, older...)
}

// Spared returns r without the values that a removal takes. When each was replaced is still known.
func (r ReplacedValue) Spared(spares func(value string, evidence []schema.Evidence) ([]schema.Evidence, bool)) ReplacedValue {
	history := r.History()
	for i, earlier := range history {
		evidence, stays := spares(earlier.Value, earlier.Evidence)
		history[i].Evidence = evidence
		// A name outlives the matter that it came with, but only while a revert may need it.
		if !stays || (i > 0 && !slices.Equal(evidence, earlier.Evidence)) {
			history[i] = ReplacedValue{RunID: earlier.RunID, At: earlier.At}
		}
	}
	history[0].Older = history[1:]
	return history[0]
}
