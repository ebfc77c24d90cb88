// Package propose owns the proposers. A proposer suggests memories for a batch,
// and package writer decides on them.
//
// There are three, and none is ever a fallback for another. Each sees only masked turns and one
// farmer's memories, with the run's plans laid over them.
package propose

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// Kind names a proposer.
type Kind string

// The proposers.
const (
	Agent      Kind = "agent"
	Pipeline   Kind = "pipeline"
	Extractive Kind = "extractive"
)

// Proposer suggests memories for a batch.
type Proposer interface {
	// Propose hands the draft its proposals. An error blocks the batch.
	Propose(ctx context.Context, draft *writer.Draft) error
	// Fitting returns how many of the first turns fit into one batch: one at least.
	Fitting(turns []schema.Turn) int
}

// Parts is what the proposers work with.
type Parts struct {
	Settings *config.Settings
	// Model may be nil only for [Extractive].
	Model  *llm.Client
	Recall *recall.Engine
}

// New returns a proposer. Instructions, unless empty, replace the policy's propose.txt.
func New(parts Parts, kind Kind, instructions string) Proposer {
	switch kind {
	case Extractive:
		return extractive{parts.Settings.Limits}
	case Pipeline:
		return pipeline{newBriefer(parts, kind, instructions)}
	}
	return agent{newBriefer(parts, kind, instructions)}
}
