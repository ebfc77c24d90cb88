// Package source says what a source of chat turns is, holds the rules that every turn passes, and
// collects turns into a checked, ordered set that may be too large for memory ([Collect]).
//
// Each source is a package under this one: langfuse and file. A new one implements [Source] by giving
// a [Sink] a [Verdict] on everything it meets, as [FromSlice] does, and is selected in packages
// intake (for runs), choose and explain.
//
// A source only reads. Whatever it meets is either yielded as a turn or counted in a [Tally] under
// the reason why not, and an outage is an error, never an empty result. Turns come out unmasked, with
// the farmer's id normalised and the time in UTC. No error repeats chat text or a farmer's id.
package source

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

// OwnTraceName names the traces that the dreamer writes of its own runs. They are never turns.
const OwnTraceName = "dreamer.run"

// Query chooses turns.
type Query struct {
	// Farmers are ids in any spelling; none means every farmer.
	Farmers []string
	// From and Until are both inclusive. A zero time is unbounded.
	From, Until time.Time
	// Skipped, if set, is told of each trace or row that the rules leave out, whoever's it is.
	Skipped func(Verdict)
}

// Source is somewhere that turns come from.
type Source interface {
	// Read yields the turns that q chooses, one at a time and in any order; it may repeat a turn.
	// It stops at the first error, yield's included, and the tally then covers what was read.
	Read(ctx context.Context, q Query, yield func(schema.Turn) error) (Tally, error)
}
