// Package recall finds what is stored: it is the one reader behind the agent's tools, the CLI, HTTP,
// MCP and the backtest. It ranks in process, over one farmer's memories, so that both stores and
// planned writes rank alike. It never writes.
//
// An [Engine] lives as long as the process, and a [Recall] for one request or batch. Whatever a
// farmer or a replying model will see must come from [Engine.ForReply].
//
// A bad argument is a fault.Input and an unknown reference is [store.ErrNotFound]. Any other error
// is an outage of the store or the embedder, which never passes for an empty result.
package recall

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// The reading budgets.
const (
	// SearchChunks and ReadChunks are the chunks that one search or read gives by default.
	SearchChunks = 3
	ReadChunks   = 3
	// ListEntries is the summaries on a page by default.
	ListEntries = 8
	// ContextChars bounds the automatic context.
	ContextChars = 4500
	// MaxQueryChars bounds a query: it may be a whole question.
	MaxQueryChars = schema.MaxUserChars
)

// Engine holds what reads share. It is safe for concurrent use, and its memory is bounded.
type Engine struct {
	embedder embed.Embedder
	// semantic is false for the built-in embedder, which knows spelling and not meaning.
	semantic bool
	limits   schema.Limits
	zone     *time.Location
	indexes  indexCache

	retention policy.Retention
}

// New returns an engine. It makes no call.
func New(e embed.Embedder, limits schema.Limits, zone *time.Location) *Engine {
	return &Engine{embedder: e, semantic: e.Name() != embed.Builtin().Name(), limits: limits, zone: zone}
}

// Options says how to load a farmer.
type Options struct {
	// Now is what ages, deadlines and "last month" are measured from. Zero means AsOf, or else the clock.
	Now time.Time
	// AsOf, unless zero, gives what was current then, by the time of the turns.
	AsOf time.Time
	// Known, unless nil, gives what the store held at that moment, by the time of writing. AsOf may narrow it.
	Known *memory.Moment
	// NoVectors makes loading cheaper for a caller that will not search, or only by [Keywords].
	NoVectors bool
}

// Recall reads one farmer's memories as they stood when it was made. It is safe for concurrent use.
type Recall struct {
	engine *Engine
	view   *memory.View
	// reader is nil for a Recall made by Over.
	reader store.Reader
	now    time.Time
	asOf   time.Time
	// off is set when the reply-use flag is off.
	off bool
	// operator is set when the reader may see what the farmer asked to have forgotten.
	operator bool
	// current is oldest first, with one version of each memory, each soundly laid out.
	current []*store.Entry
	// replaced holds, by the id of its successor, each version that was still current beside it.
	replaced map[string][]*store.Entry
	corpus   func() []*document

	mu       sync.Mutex
	versions *memory.Lineage
	// retiredVectors is set by the first search of an earlier date.
	retiredVectors atomic.Pointer[map[string][]float32]
}

// Over reads a view, planned writes included, for learning: the reply-use flag does not apply,
// and hidden memories stay hidden. Make another after the view changes.
func (e *Engine) Over(view *memory.View, now time.Time) *Recall {
	r := &Recall{engine: e, view: view, now: now}
	r.current, r.replaced = memory.NewLineage(view.Current()).Newest()
	for i, entry := range r.current {
		r.current[i] = e.laidOut(entry)
	}
	r.corpus = sync.OnceValue(r.documents)
	return r
}

// ForReply loads a farmer for a reply. If his reply-use flag is off, the Recall holds nothing and
// is not [Recall.Enabled]; if the flag cannot be read, there is only an error. Memories that he
// asked to have forgotten are out of its reach, in every version.
func (e *Engine) ForReply(ctx context.Context, reader store.Reader, farmer string, o Options) (*Recall, error) {
	enabled, err := store.ReplyUse(ctx, reader, farmer)
	if err != nil {
		return nil, err
	}
	if enabled {
		return e.load(ctx, reader, farmer, o, false)
	}
	r := e.Over(memory.Of(reader, farmer, nil, schema.Profile{}), o.now())
	r.off = true
	r.versions = memory.NewLineage(nil)
	return r, nil
}

// ForOperator loads a farmer whatever his reply-use flag says. Hidden memories can be read by reference.
func (e *Engine) ForOperator(ctx context.Context, reader store.Reader, farmer string, o Options) (*Recall, error) {
	return e.load(ctx, reader, farmer, o, true)
}

func (e *Engine) load(ctx context.Context, reader store.Reader, farmer string, o Options, operator bool) (*Recall, error) {
	if farmer == "" {
		return nil, fault.Input("the farmer id is empty; name a farmer")
	}
	held, err := store.Load(ctx, reader, store.Filter{Farmer: farmer, CurrentOnly: o.then().IsZero(), Vectors: !o.NoVectors})
	if err != nil {
		return nil, err
	}
	current := held.Entries
	profile := held.Profile
	var versions *memory.Lineage
	if !o.then().IsZero() {
		versions = memory.NewLineage(held.Entries)
		if !operator {
			versions = versions.WithoutHidden()
		}
		if o.Known == nil {
			versions, current = versions.AsOf(o.AsOf)
		} else {
			versions, current = versions.KnownAt(o.Known, o.AsOf)
			profile = o.Known.Profile
		}
	}
	if !o.AsOf.IsZero() {
		profile = profileAsOf(profile, o.AsOf)
	}
	r := e.Over(memory.Of(reader, farmer, current, profile), o.now())
	r.reader = reader
	r.asOf = o.then()
	r.operator = operator
	r.versions = versions
	return r, nil
}

func (o Options) now() time.Time {
	switch {
	case !o.Now.IsZero():
		return o.Now
	case !o.then().IsZero():
		return o.then()
	}
	return time.Now()
}

// then is the earlier time that is asked for, or zero.
func (o Options) then() time.Time {
	if o.AsOf.IsZero() && o.Known != nil {
		return o.Known.At
	}
	return o.AsOf
}

// Enabled is the bot's memory_enabled: false if [Engine.ForReply] found the reply-use flag off.
func (r *Recall) Enabled() bool { return !r.off }

// Current returns the current memories, oldest first. The caller must not change the slice.
func (r *Recall) Current() []*store.Entry { return r.current }

// Profile returns the whole standing record, with its evidence. Replies get [Recall.VisibleProfile].
func (r *Recall) Profile() schema.Profile { return r.view.Profile() }

// Zone returns the time zone in which dates are read and shown.
func (r *Recall) Zone() *time.Location { return r.engine.zone }

// find returns the current memory with that id, or nil.
func (r *Recall) find(id string) *store.Entry {
	for _, entry := range r.current {
		if entry.ID == id {
			return entry
		}
	}
	return nil
}

// orDefault checks a caller's limit, where zero asks for the default.
func orDefault(limit, fallback int) (int, error) {
	switch {
	case limit < 0:
		return 0, fault.Input("limit is %d; give 1 or more", limit)
	case limit == 0:
		return fallback, nil
	}
	return limit, nil
}
