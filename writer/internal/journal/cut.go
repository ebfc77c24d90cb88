package journal

import "github.com/amulmemory/amul-memory/schema"

// Cut records that words which a model named were cut from a turn. It holds their place, and never the words.
type Cut struct {
	Kind schema.PrivateKind `json:"kind"`
	// Assistant is set if they were in the answer.
	Assistant bool `json:"assistant,omitempty"`
	// Start and End count bytes of the masked text, which had Of in all.
	Start int `json:"start"`
	End   int `json:"end"`
	Of    int `json:"of"`
}
