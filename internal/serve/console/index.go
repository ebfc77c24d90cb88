package console

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/recall/matters"
)

const (
	// restFactor keeps the scans to a twentieth of the time, since the store also serves live farmers.
	restFactor = 20
	// refreshWait is how long a page waits for a new scan if it has an earlier one, and firstWait if it has none.
	refreshWait = 250 * time.Millisecond
	firstWait   = 15 * time.Second
	// maxAge keeps what was erased elsewhere from showing long after.
	maxAge   = 15 * time.Minute
	scanTime = 10 * time.Minute
)

// index holds what the lists across farmers need. It scans the store in the background, and only while someone is looking.
type index struct {
	life     context.Context
	services Services
	log      *slog.Logger

	// editing orders the changes to latest, so that a scan cannot undo an update that came during it.
	editing sync.Mutex

	mu      sync.Mutex
	latest  *listing
	due     time.Time
	running *scan
}

type scan struct {
	done chan struct{}
	err  error
	// changed are the farmers whom the console wrote to meanwhile.
	changed []string
}

// listing is read-only once made.
type listing struct {
	At time.Time
	// Farmers has the latest to speak first.
	Farmers []*matters.Farmer
	Open    []matters.Matter
	// Dormant are the open matters that nobody has raised for long. They are not in Open.
	Dormant  []matters.Matter
	Memories int
	Overdue  int
	// Stuck counts the turns that were not wholly learned, by their state.
	Stuck map[string]int

	byID map[string]*matters.Farmer
	// stuckOf holds the state of each such turn, by farmer.
	stuckOf map[string][]string
}

func (x *index) list(farmers map[string]*matters.Farmer, stuck map[string][]string, at time.Time) *listing {
	l := &listing{At: at, Stuck: map[string]int{}, byID: farmers, stuckOf: stuck}
	l.Open, l.Dormant = x.services.openMatters(farmers)
	for _, states := range stuck {
		for _, state := range states {
			l.Stuck[state]++
		}
	}
	l.Farmers = slices.SortedFunc(maps.Values(farmers), func(a, b *matters.Farmer) int {
		return cmp.Or(b.LastSaid.Compare(a.LastSaid), strings.Compare(a.ID, b.ID))
	})
	for _, farmer := range l.Farmers {
		l.Memories += farmer.Memories
	}
	for l.Overdue < len(l.Open) && l.Open[l.Overdue].Overdue {
		l.Overdue++
	}
	return l
}

// get returns the latest listing. A small store is read anew within the wait, so its lists are never behind.
func (x *index) get(ctx context.Context) (*listing, error) {
	x.mu.Lock()
	now := x.services.Now()
	var wait time.Duration
	if x.latest != nil && now.Sub(x.latest.At) > maxAge {
		x.latest = nil
	}
	if x.running == nil && (x.latest == nil || !now.Before(x.due)) {
		x.running = &scan{done: make(chan struct{})}
		wait = refreshWait
		go x.scan(x.running)
	}
	if x.latest == nil {
		wait = firstWait
	}
	running := x.running
	x.mu.Unlock()

	if wait > 0 {
		select {
		case <-running.done:
			if running.err != nil {
				return nil, running.err
			}
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.latest == nil {
		return nil, refuse(http.StatusServiceUnavailable, "the memories are still being counted, or their store is not answering; "+
			"try again in a moment, and if it goes on, tell whoever runs the server")
	}
	return x.latest, nil
}

func (x *index) scan(s *scan) {
	defer close(s.done)
	ctx, cancel := context.WithTimeout(x.life, scanTime)
	defer cancel()
	started := x.services.Now()
	farmers, stuck, err := x.readAll(ctx)

	x.editing.Lock()
	defer x.editing.Unlock()
	if err == nil {
		err = x.reread(ctx, farmers, s.changed)
	}
	s.err = err
	var made *listing
	if err == nil {
		made = x.list(farmers, stuck, started)
	} else if x.life.Err() == nil {
		x.log.Error("console lists", "cause", err.Error())
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	now := x.services.Now()
	x.latest = made
	x.running = nil
	x.due = now.Add(min(restFactor*now.Sub(started), maxAge/2))
}

func (x *index) readAll(ctx context.Context) (farmers map[string]*matters.Farmer, stuck map[string][]string, err error) {
	farmers, err = matters.Survey(ctx, x.services.Store, "")
	if err != nil {
		return nil, nil, err
	}
	backlog, err := x.services.Writer.Backlog(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	stuck = map[string][]string{}
	for _, turn := range backlog {
		stuck[turn.Farmer] = append(stuck[turn.Farmer], turn.State)
	}
	return farmers, stuck, nil
}

func (x *index) reread(ctx context.Context, farmers map[string]*matters.Farmer, ids []string) error {
	for _, id := range ids {
		found, err := matters.Survey(ctx, x.services.Store, id)
		if err != nil {
			return err
		}
		delete(farmers, id)
		maps.Copy(farmers, found)
	}
	return nil
}

// update reads farmers again after a change. If it cannot, the next list waits for a scan.
func (x *index) update(ctx context.Context, ids ...string) {
	x.editing.Lock()
	defer x.editing.Unlock()
	x.mu.Lock()
	before := x.latest
	if x.running != nil {
		x.running.changed = append(x.running.changed, ids...)
	}
	x.mu.Unlock()
	if before == nil {
		return
	}
	var after *listing
	farmers := maps.Clone(before.byID)
	if x.reread(ctx, farmers, ids) == nil {
		after = x.list(farmers, before.stuckOf, before.At)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.latest = after
}
