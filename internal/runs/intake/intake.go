// Package intake decides which turns a run gets: those of the rollout, from where the last run
// stopped, once their session is quiet, with the earlier ones that are still due. It divides them
// into a [Share] for each farmer, and commits what the shares leave.
//
// The watermark says how far Langfuse has been read, not how far it has been learned. A turn that
// is left is noted by its id before the watermark passes it, so one stuck farmer holds nothing back.
package intake

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
)

// Parts is what deciding a run's turns needs.
type Parts struct {
	Settings *config.Settings
	Store    store.Store
	Fit      *fit.Checker
	Now      func() time.Time
}

// Request says what to read.
type Request struct {
	source.Selection
	// Turns, unless nil, are read instead of a source. The rollout does not apply: the caller has chosen them.
	Turns []schema.Turn
	// Again holds the ids of turns to fetch from Langfuse wherever they are in time.
	Again []string
}

// GoesOn reports whether the request reads Langfuse with no period of its own, and so takes up what earlier runs left.
func (r Request) GoesOn() bool {
	return r.Turns == nil && r.File == "" && r.Days == 0 && r.Until.IsZero()
}

// IsScheduled reports whether the request goes on for every farmer. Only such a run moves the watermark.
func (r Request) IsScheduled() bool { return r.GoesOn() && len(r.Farmers) == 0 }

// Intake is the turns of one run. Its methods are safe for concurrent use.
type Intake struct {
	parts *Parts
	turns *source.Turns
	// langfuse is nil for another source, which can neither be waited for nor asked again.
	langfuse *langfuse.Reader
	// quietSince is the time after which a session's last turn makes it wait. Zero lets none wait.
	quietSince time.Time
	// start is the watermark that the run began at, and next what a complete run makes it.
	// Both are nil unless the run is scheduled.
	start *watermark
	next  *watermark
	// others are the watermarks of other scopes.
	others []watermark
	// isFamiliar is set if the scope had a watermark, and wasAhead if that lay in the future.
	isFamiliar bool
	wasAhead   bool
	seen       seenTraces
	// due holds the ids of the turns that earlier runs left, by farmer.
	due map[string][]string
	// dueScopes holds the scope of each.
	dueScopes map[string]string

	mu      sync.Mutex
	settled map[string]bool
	changes dueChanges
	waiting int
}

// Read reads and checks all the turns. It writes nothing. Close the result.
func Read(ctx context.Context, parts *Parts, request Request) (*Intake, error) {
	in := &Intake{parts: parts, due: map[string][]string{}, dueScopes: map[string]string{}, settled: map[string]bool{}}
	turns, err := in.collect(ctx, request)
	if err != nil {
		return nil, err
	}
	in.turns = turns
	return in, nil
}

func (in *Intake) collect(ctx context.Context, request Request) (*source.Turns, error) {
	now := in.parts.Now()
	moved, err := moves.Load(ctx, in.parts.Store)
	if err != nil {
		return nil, err
	}
	follow := &following{moves: moved}
	follow.widen(&request)
	if request.Turns != nil {
		given := source.FromSlice(request.Turns, in.parts.Settings.Zone)
		return source.Collect(ctx, follow.applyTo(once(given, request.Query(now, 0))), source.Query{})
	}
	rules, err := rolloutOf(in.parts.Settings)
	if err != nil {
		return nil, err
	}
	follow.widenRollout(&rules)
	if request.File != "" {
		file := file.New(request.File, request.Stdin, in.parts.Settings)
		return source.Collect(ctx, follow.applyTo(rules.applyTo(once(file, request.Query(now, 0)))), source.Query{})
	}
	read, err := in.fromLangfuse(ctx, request, rules, now)
	if err != nil {
		return nil, err
	}
	return source.Collect(ctx, follow.applyTo(rules.applyTo(read)), source.Query{})
}

// Turns returns everything that was read.
func (in *Intake) Turns() *source.Turns { return in.turns }

// Close frees what holds the turns.
func (in *Intake) Close() error { return in.turns.Close() }

// Farmers returns those who have turns. After a run that was cut short, those it did not reach come first.
func (in *Intake) Farmers() []string {
	farmers := in.turns.Farmers()
	if in.start == nil || in.start.Resume == "" {
		return farmers
	}
	first := slices.IndexFunc(farmers, func(farmer string) bool { return nameOf(farmer) == in.start.Resume })
	if first < 0 {
		return farmers
	}
	return slices.Concat(farmers[first:], farmers[:first])
}

// ShareOf returns a farmer's share, and those of his turns that are ready, oldest first.
// The turns of sessions that are not quiet yet wait.
func (in *Intake) ShareOf(farmer string) (*Share, []schema.Turn, error) {
	turns, err := in.turns.Of(farmer)
	if err != nil {
		return nil, nil, err
	}
	live := map[string]bool{}
	if !in.quietSince.IsZero() {
		for _, turn := range turns {
			live[turn.Session] = turn.Time.After(in.quietSince)
		}
	}
	share := &Share{Farmer: farmer, WasDue: in.due[farmer]}
	ready := make([]schema.Turn, 0, len(turns))
	for _, turn := range turns {
		if live[turn.Session] {
			share.Waiting = append(share.Waiting, turn.ID)
			continue
		}
		share.Turns = append(share.Turns, turn.ID)
		ready = append(ready, turn)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.waiting += len(share.Waiting)
	return share, ready, nil
}

// Waiting counts the turns that [Intake.ShareOf] has kept back so far.
func (in *Intake) Waiting() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.waiting
}

// Settle notes that the run is through with a share. What is still in it is left for a later run.
func (in *Intake) Settle(share *Share) {
	if in.langfuse == nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.settled[share.Farmer] = true
	in.changes.settle(share)
}

// Commit stores what the settled shares left, and moves the watermark if the run was scheduled and
// settled every farmer. A run that found nothing new seldom writes, and never creates the store.
func (in *Intake) Commit(ctx context.Context, foundNew bool) error {
	if in.langfuse == nil {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	changes := in.changes
	changes.scope = in.langfuse.Scope()
	for farmer, due := range in.due {
		if !in.turns.Has(farmer) { // Langfuse has lost them
			changes.settle(&Share{Farmer: farmer, WasDue: due})
		}
	}
	if in.next == nil && !foundNew {
		changes.added = nil
	}
	move := in.move(foundNew)
	if move == nil && len(changes.added)+len(changes.done) == 0 {
		return nil
	}
	described, err := in.parts.Store.Describe(ctx)
	if err != nil || !described.Exists {
		return err
	}
	if err := in.parts.Fit.Prepare(ctx); err != nil {
		return err
	}
	if move != nil && move.unreached == "" {
		if err := in.saveSeen(ctx); err != nil {
			return err
		}
	}
	return commit(ctx, in.parts, changes, move)
}

// move returns nil if the watermark is not this run's to move, or not worth a write.
func (in *Intake) move(foundNew bool) *move {
	if in.next == nil {
		return nil
	}
	for _, farmer := range in.Farmers() {
		if !in.settled[farmer] {
			return &move{start: *in.start, next: *in.next, unreached: farmer}
		}
	}
	sameFarmers := in.start.Everyone == in.next.Everyone && slices.Equal(in.start.Allowed, in.next.Allowed)
	isRecent := !in.wasAhead && in.next.Through.Sub(in.start.Through) < time.Hour
	if sameFarmers && isRecent && !foundNew && in.start.Resume == "" {
		return nil
	}
	return &move{start: *in.start, next: *in.next}
}
