// Package writer turns proposals into stored memories. Nothing else changes one.
//
// It trusts no field that a model filled in. [Writer.Plan] checks each proposal against the turns
// it cites and only reads; [Writer.Apply] writes what was planned. Ids, dates, session counts,
// links and chunk ranges are derived here, and an account only grows unless a person removes text.
//
// Every write is journalled first, and follows one order, so that the reply bot never meets a
// chunk without its parent, nor a matter with no current version.
//
// Programs get a Writer from package dreamer's Open.
//
// # Where things are
//
//   - session.go and draft*.go: one farmer's share of a run, and one batch of it up to its commit.
//   - check_*.go: the checks in code. A new one is a file here, and a call in check_memory.go.
//   - judge*.go: the model's second reading.
//   - plan*.go: a dry run's plan, and applying it.
//   - relearn*.go: reading done turns again, and the difference that makes.
//   - staff_*.go: people's decisions. A new one is a file here that builds a change; see staff.go.
//   - maintenance.go: export, import, reindex and verify.
//   - internal/account is an account's text, and internal/journal the one door to the store.
package writer

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// ErrInUse means that another writer holds the farmer's lease. Try again when it has finished.
var ErrInUse = journal.ErrInUse

var errNoWriter = fault.Input("this Writer has no store; get one from package dreamer's Open")

// Writer checks, plans and applies changes to one store. It is safe for concurrent use.
type Writer struct {
	parts   *Parts
	journal *journal.Journal
}

// Parts is what a Writer works with. Only the packages of this module can fill it in.
type Parts struct {
	Limits schema.Limits
	// Zone is the farmers' time zone.
	Zone    *time.Location
	Profile schema.ProfileFields
	Policy  policy.Policy

	Store    store.Store
	Embedder embed.Embedder
	Fit      *fit.Checker
	// Model is nil if none is set. ContextTokens is the size of its window.
	Model         *llm.Client
	ContextTokens int

	Now func() time.Time
	// Actor, unless empty, stands in the audit trail for a call whose context names nobody.
	Actor string
	// OpenCopy opens the target of a reindex.
	OpenCopy func(ctx context.Context, name string) (store.Store, *fit.Checker, error)
}

// New makes a Writer for the packages of this module. One made without a store refuses every call.
func New(parts *Parts) *Writer {
	if parts == nil || parts.Store == nil {
		return new(Writer)
	}
	return &Writer{
		parts:   parts,
		journal: &journal.Journal{Store: parts.Store, Embedder: parts.Embedder, Fit: parts.Fit, Clock: parts.Now, Actor: parts.Actor},
	}
}

// Unfinished returns the farmers whose journal holds a write that was cut short.
// [Writer.Begin] completes it.
func (w *Writer) Unfinished(ctx context.Context) ([]string, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	return w.journal.Unfinished(ctx)
}

func (w *Writer) isZero() bool { return w == nil || w.journal == nil }
