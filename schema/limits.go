package schema

// MaxContentsRows is the most rows that a contents page has.
const MaxContentsRows = 5

// Limits bounds the parts of a memory, in code points.
type Limits struct {
	Headline    int `json:"headline"`
	ContentsRow int `json:"contents_row"`
	Chunk       int `json:"chunk"`
	// Account is the size at which a linked continuation starts.
	Account int `json:"account"`
}

// DefaultLimits returns the limits that hold when no setting changes them.
func DefaultLimits() Limits {
	return Limits{Headline: 350, ContentsRow: 120, Chunk: 1200, Account: 36000}
}
