// Package writer turns proposals into stored memories. Nothing else changes one.
//
// It trusts no field that a model filled in. [Writer.Plan] checks each proposal against the turns
// it cites and only reads; [Writer.Apply] writes what was planned. Ids, dates, session counts,
// links and chunk ranges are derived here, and an account only grows unless a person removes text.
//
// Every write takes the farmer's lease, is journalled first, and follows one order, so that the
// reply bot never meets a chunk without its parent, nor a matter with no current version.
//
// Programs get a Writer from package dreamer's Open.
package writer

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Writer checks, plans and applies changes to one store. It is safe for concurrent use.
type Writer struct {
	parts *Parts
	// documented holds the metadata keys that are known to have their key doc.
	documented sync.Map
	prepared   atomic.Bool
}

// Parts is what a Writer works with. Only the packages of this module can fill it in.
type Parts struct {
	Settings *config.Settings
	Store    store.Store
	Embedder embed.Embedder
	// Model is nil if none is set.
	Model *llm.Client
	Fit   *fit.Checker
	Now   func() time.Time
	// OpenStore opens the target of a reindex.
	OpenStore func(context.Context, config.Store) (store.Store, error)
}

// New makes a Writer for the packages of this module, which alone can build its argument.
func New(parts *Parts) *Writer { return &Writer{parts: parts} }

// Plan checks proposals against one farmer's turns, which their citations number from 1, and
// returns what [Writer.Apply] would write. It changes nothing. If a model is set, it judges.
func (w *Writer) Plan(ctx context.Context, turns []schema.Turn, proposals schema.Proposals) (*Plan, error) {
	if len(turns) == 0 {
		return nil, fault.Input("a plan needs the turns that its proposals cite")
	}
	farmer := schema.FarmerID(turns[0].Farmer)
	if farmer == "" || slices.ContainsFunc(turns, func(t schema.Turn) bool { return schema.FarmerID(t.Farmer) != farmer || t.ID == "" || t.Time.IsZero() }) {
		return nil, fault.Input("the turns of a plan must each have an id and a time, and belong to one farmer")
	}
	if slices.ContainsFunc(turns, func(t schema.Turn) bool {
		return utf8.RuneCountInString(t.User) > schema.MaxUserChars || utf8.RuneCountInString(t.Assistant) > schema.MaxAssistantChars
	}) {
		return nil, fault.Input("a turn may have %d characters asked and %d answered; cut it", schema.MaxUserChars, schema.MaxAssistantChars)
	}
	if err := w.parts.Fit.CheckEmbedder(ctx); err != nil {
		return nil, err
	}
	plan := new(Plan)
	s, err := w.open(ctx, farmer, Options{DryRun: true, Plan: plan})
	if err != nil {
		return nil, err
	}
	if err := s.refuseRemovedTurns(ctx, turns); err != nil {
		return nil, err
	}
	s.linkTurns(turns)
	draft := s.Draft(turns)
	draft.Check(proposals)
	if err := draft.Finish(ctx); err != nil {
		return nil, err
	}
	if _, err := draft.Commit(ctx); err != nil {
		return nil, err
	}
	return plan, s.Close()
}

// Unfinished returns the farmers whose journal holds a write that was cut short.
// [Writer.Begin] completes it.
func (w *Writer) Unfinished(ctx context.Context) ([]string, error) {
	var farmers []string
	err := w.parts.Store.ScanRecords(ctx, kindJournal, "", func(r store.Record) error {
		farmers = append(farmers, r.Farmer)
		return nil
	})
	return farmers, err
}

// withFarmer runs a person's decision, or a repair, as the farmer's one writer.
func (w *Writer) withFarmer(ctx context.Context, farmer string, do func(*Session) error) error {
	s, err := w.open(ctx, schema.FarmerID(farmer), Options{})
	if err != nil {
		return err
	}
	return errors.Join(do(s), s.Close())
}

// prepare makes the store ready for new memories. A new store gets its size only from an embedder that has proved it.
func (w *Writer) prepare(ctx context.Context) error {
	if w.prepared.Load() {
		return nil
	}
	described, err := w.parts.Store.Describe(ctx)
	if err == nil && !described.Exists {
		if err = w.parts.Fit.CheckEmbedder(ctx); err == nil {
			err = w.parts.Fit.ProbeEmbedder(ctx)
		}
	}
	if err == nil {
		err = w.parts.Fit.Prepare(ctx)
	}
	w.prepared.Store(err == nil)
	return err
}

// ensureStore makes the store ready for any write. One that exists needs no embedder, so that a
// person can always hide, forget and erase.
func (w *Writer) ensureStore(ctx context.Context) error {
	if w.prepared.Load() {
		return nil
	}
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return err
	}
	if described.Exists {
		return w.parts.Store.Create(ctx, described.Dimension)
	}
	return w.prepare(ctx)
}

func (w *Writer) now() time.Time { return w.parts.Now().UTC().Truncate(time.Millisecond) }
