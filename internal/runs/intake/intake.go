// Package intake decides which turns a run gets: those of the rollout, from where the last run
// stopped, once their session is quiet, with the earlier ones that are still due.
//
// The watermark says how far Langfuse has been read, not how far it has been learned. A turn that
// is left is noted by its id before the watermark passes it, so one stuck farmer holds nothing back.
package intake

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Request says what to read.
type Request struct {
	source.Selection
	// Turns, unless nil, are taken as they are: the caller has chosen them.
	Turns []schema.Turn
	// Again holds the ids of turns to fetch from Langfuse wherever they are in time.
	Again []string
}

// Intake is the turns of one run. Its methods are safe for concurrent use.
type Intake struct {
	services *Parts
	turns    *source.Turns
	// langfuse is nil for another source, which can neither be waited for nor asked again.
	langfuse *source.Langfuse
	// quietSince is the time after which a session's last turn makes it wait. Zero lets none wait.
	quietSince time.Time
	// stored is the watermark as it was, and next what a complete run makes it. Both are nil unless the run is scheduled.
	stored, next *watermark
	// due holds the turns that earlier runs left, by id.
	due map[string]store.Key

	mu      sync.Mutex
	settled map[string]bool
	left    map[string]store.Key
	waiting int
}

// Read reads and checks all the turns. It writes nothing. Close the result.
func Read(ctx context.Context, services *Parts, request Request) (*Intake, error) {
	in := &Intake{services: services, due: map[string]store.Key{}, settled: map[string]bool{}, left: map[string]store.Key{}}
	now := services.Now()
	var err error
	if request.Turns != nil {
		in.turns, err = source.Collect(ctx, source.FromSlice(request.Turns), request.Query(now, 0))
		return in, err
	}
	rules, err := rolloutOf(services.Settings)
	if err != nil {
		return nil, err
	}
	var read reading
	if request.File != "" {
		read = once(source.NewFile(request.File, request.Stdin, services.Settings), request.Query(now, 0))
	} else if read, err = in.fromLangfuse(ctx, request, rules, now); err != nil {
		return nil, err
	}
	in.turns, err = source.Collect(ctx, rules.applyTo(read), source.Query{})
	return in, err
}

// Turns returns everything that was read.
func (in *Intake) Turns() *source.Turns { return in.turns }

// Close frees what holds the turns.
func (in *Intake) Close() error { return in.turns.Close() }

// Farmers returns those who have turns. After a run that was cut short, those it did not reach come first.
func (in *Intake) Farmers() []string {
	farmers := in.turns.Farmers()
	if in.stored == nil || in.stored.Resume == "" {
		return farmers
	}
	start := max(slices.IndexFunc(farmers, func(farmer string) bool { return nameOf(farmer) == in.stored.Resume }), 0)
	return slices.Concat(farmers[start:], farmers[:start])
}

// Of returns a farmer's turns, oldest first: those that are ready, and those of sessions that are not quiet yet.
func (in *Intake) Of(farmer string) (ready, waiting []schema.Turn, err error) {
	turns, err := in.turns.Of(farmer)
	if err != nil || in.quietSince.IsZero() {
		return turns, nil, err
	}
	live := map[string]bool{}
	for _, turn := range turns {
		live[turn.Session] = turn.Time.After(in.quietSince)
	}
	for _, turn := range turns {
		if live[turn.Session] {
			waiting = append(waiting, turn)
		} else {
			ready = append(ready, turn)
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.waiting += len(waiting)
	return ready, waiting, nil
}

// Waiting counts the turns that [Intake.Of] has kept back so far.
func (in *Intake) Waiting() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.waiting
}

// Settle notes that the run is through with a farmer, and which of his turns it leaves for a later one.
func (in *Intake) Settle(farmer string, left []schema.Turn) error {
	if in.langfuse == nil {
		return nil
	}
	var turns []schema.Turn
	var err error
	if len(left) > 0 {
		if turns, err = in.turns.Of(farmer); err != nil {
			return err
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.settled[farmer] = true
	for _, id := range neededFor(left, turns) {
		in.left[id] = dueKey(farmer, id)
	}
	return nil
}

// neededFor returns the ids, in the order of all, of the turns that must be fetched to learn the wanted ones.
// The answer before each is needed too: a bare number may reply to "your OTP?".
func neededFor(wanted, all []schema.Turn) (ids []string) {
	isWanted, needed, previous := map[string]bool{}, map[string]bool{}, map[string]string{}
	for _, turn := range wanted {
		isWanted[turn.ID] = true
	}
	for _, turn := range all {
		if isWanted[turn.ID] {
			needed[turn.ID], needed[previous[turn.Session]] = true, true
		}
		previous[turn.Session] = turn.ID
	}
	for _, turn := range all {
		if needed[turn.ID] {
			ids = append(ids, turn.ID)
		}
	}
	return ids
}
