package journal

import "github.com/amulmemory/amul-memory/schema"

// Unaccepted records that a proposal on a turn was rejected or held. It holds none of the proposal's words.
type Unaccepted struct {
	Code schema.Code `json:"code"`
	// Held names the held item. It is empty for a rejection.
	Held string `json:"held,omitempty"`
	// Mended is set if a later proposal on the turn stood in its place.
	Mended bool `json:"mended,omitempty"`
}
