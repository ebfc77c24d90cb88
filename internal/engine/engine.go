// Package engine runs the job, in three steps. It divides the turns into a share for each farmer. It
// learns each share, batch by batch: a proposer suggests, and package writer decides. It closes the run:
// what is left becomes due, the watermark moves, and the record is completed.
//
// [Engine.Run] takes all three in one process. Workers take the same steps one at a time, with the
// shares kept in the store between them: [Engine.Divide], [Engine.Learn] and [Engine.Close].
package engine

import (
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer"
)

// Parts is what the engine works with.
type Parts struct {
	Settings *config.Settings
	Store    store.Store
	// Model is nil if none is set.
	Model  *llm.Client
	Fit    *fit.Checker
	Writer *writer.Writer
	Recall *recall.Engine
	Now    func() time.Time
}

// Engine learns into one store. It is safe for concurrent use.
type Engine struct {
	parts  Parts
	intake *intake.Parts
	// langfuse is opened once, so that all the shares of a worker use one client.
	langfuse func() (*langfuse.Reader, error)
}

// New makes no call.
func New(parts Parts) *Engine {
	return &Engine{
		parts:    parts,
		intake:   &intake.Parts{Settings: parts.Settings, Store: parts.Store, Fit: parts.Fit, Now: parts.Now},
		langfuse: sync.OnceValues(func() (*langfuse.Reader, error) { return langfuse.New(parts.Settings.Source) }),
	}
}

// Writer returns the writer that the engine hands its proposals to.
func (e *Engine) Writer() *writer.Writer { return e.parts.Writer }

func (e *Engine) proposerParts() propose.Parts {
	return propose.Parts{Settings: e.parts.Settings, Model: e.parts.Model, Recall: e.parts.Recall}
}
