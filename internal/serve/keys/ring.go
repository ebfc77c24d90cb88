package keys

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	// trustTime is how long a revocation can take to be seen.
	trustTime = 15 * time.Second
	// missTime lets a new key work at once, while wrong tokens cost the store little.
	missTime = time.Second
	// useTime is the least time between two records of one key's use.
	useTime   = 5 * time.Minute
	storeTime = 5 * time.Second
	// farmersTime is for a list that may hold a million.
	farmersTime = 2 * time.Minute
)

// Ring is a server's view of the keys. If they cannot be read afresh, it admits nobody.
type Ring struct {
	state store.State
	now   func() time.Time
	log   *slog.Logger

	mu     sync.Mutex
	keys   []storedKey
	readAt time.Time
	// err is the failure of the last reading.
	err error
	// farmers and usedAt are by a key's id.
	farmers map[string]farmersReader
	usedAt  map[string]time.Time
}

type farmersReader func() (map[string]bool, error)

// NewRing reads nothing until it is asked.
func NewRing(state store.State, now func() time.Time, log *slog.Logger) *Ring {
	return &Ring{state: state, now: now, log: log, farmers: map[string]farmersReader{}, usedAt: map[string]time.Time{}}
}

// Holder implements [web.Keys].
func (r *Ring) Holder(ctx context.Context, hash web.Hash) (web.Caller, error) {
	// Other requests wait for these readings, so they must not end with the client who started them.
	ctx = context.WithoutCancel(ctx)
	key, err := r.find(ctx, hash)
	if err != nil {
		r.log.Error("the keys cannot be read", "cause", err.Error())
		return web.Caller{}, err
	}
	if key == nil {
		return web.Caller{}, nil
	}
	farmers, err := r.farmersOf(ctx, *key)
	if err != nil {
		r.log.Error("a key's farmers cannot be read", "key", key.Name, "cause", err.Error())
		return web.Caller{}, err
	}
	if err := r.noteUse(ctx, key.ID); err != nil {
		r.log.Warn("a key's use was not recorded", "key", key.Name, "cause", err.Error())
	}
	return web.Caller{Name: key.Name, Role: web.Roles[key.Role], Farmers: farmers}, nil
}

// find returns the live key with that hash, or nil.
func (r *Ring) find(ctx context.Context, hash web.Hash) (*Key, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	matches := func(key storedKey) bool { return hash.Equal(key.Hash) }
	age := r.now().Sub(r.readAt).Abs()
	if age >= trustTime || age >= missTime && (r.err != nil || !slices.ContainsFunc(r.keys, matches)) {
		ctx, cancel := context.WithTimeout(ctx, storeTime)
		defer cancel()
		r.keys, r.err = load(ctx, r.state)
		r.readAt = r.now()
	}
	i := slices.IndexFunc(r.keys, matches)
	if r.err != nil || i < 0 || !r.keys[i].Live(r.now()) {
		return nil, r.err
	}
	key := r.keys[i].Key
	return &key, nil
}

// farmersOf reads a key's farmers once, and holds up no other key meanwhile.
func (r *Ring) farmersOf(ctx context.Context, key Key) (map[string]bool, error) {
	if key.Farmers == 0 {
		return nil, nil
	}
	r.mu.Lock()
	read := r.farmers[key.ID]
	if read == nil {
		read = sync.OnceValues(func() (map[string]bool, error) { return r.readFarmers(ctx, key) })
		r.farmers[key.ID] = read
	}
	r.mu.Unlock()
	farmers, err := read()
	if err != nil {
		r.mu.Lock()
		delete(r.farmers, key.ID)
		r.mu.Unlock()
	}
	return farmers, err
}

func (r *Ring) readFarmers(ctx context.Context, key Key) (map[string]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, farmersTime)
	defer cancel()
	farmers := make(map[string]bool, key.Farmers)
	for part := 0; part*farmersPerRecord < key.Farmers; part++ {
		digests, _, err := store.Lookup[[]string](ctx, r.state, key.farmersKey(part))
		if err != nil {
			return nil, err
		}
		for _, digest := range digests {
			farmers[digest] = true
		}
	}
	return farmers, nil
}

func (r *Ring) noteUse(ctx context.Context, id string) error {
	now := r.now()
	r.mu.Lock()
	due := now.Sub(r.usedAt[id]) >= useTime
	if due {
		r.usedAt[id] = now
	}
	r.mu.Unlock()
	if !due {
		return nil
	}
	record, err := store.NewRecord(store.Key{Kind: store.KindKeyUsed, Name: id}, now.UTC().Truncate(time.Second))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTime)
	defer cancel()
	return r.state.PutRecords(ctx, []store.Record{record})
}
