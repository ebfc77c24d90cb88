// Package keys keeps the named keys of the console and the API, among the store's bookkeeping.
//
// A key's record holds the hash of its token and never changes. Its farmers, its last use and its
// revocation are records of their own, so that no write of one can undo another.
package keys

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	// maxLive lets a name's new key be handed out before its old one is revoked.
	maxLive = 2
	// farmersPerRecord keeps a record under a megabyte.
	farmersPerRecord = 20_000
)

var validName = regexp.MustCompile(`^\pL[\pL\pM\pN._@-]{0,63}$`)

// Key is a named key, without its token.
type Key struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Role    string    `json:"role"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
	// Farmers counts those whom the key is limited to, and is 0 for a key to all.
	Farmers  int       `json:"farmers,omitempty"`
	LastUsed time.Time `json:"last_used,omitzero"`
	Revoked  time.Time `json:"revoked,omitzero"`
}

type storedKey struct {
	Key
	Hash web.Hash `json:"hash"`
	// Secret is shown to nobody, not even the key's holder. See [Secret].
	Secret string `json:"secret,omitempty"`
}

// State is "active", "expired" or "revoked".
func (k Key) State(now time.Time) string {
	switch {
	case !k.Revoked.IsZero():
		return "revoked"
	case !k.Expires.IsZero() && now.After(k.Expires):
		return "expired"
	}
	return "active"
}

// Live reports whether the key opens anything.
func (k Key) Live(now time.Time) bool { return k.State(now) == "active" }

func (k Key) label() string { return k.Name + " " + k.ID }

func (k Key) farmersKey(part int) store.Key {
	return store.Key{Kind: store.KindKeyFarmers, Name: fmt.Sprint(k.ID, "-", part)}
}

// Request describes a key to be made. With no Farmers it is for all.
type Request struct {
	Name    string
	Role    string
	Expires time.Time
	Farmers []string
}

// Check refuses a request that could give no usable key.
func (r Request) Check(now time.Time) error {
	switch {
	case !validName.MatchString(r.Name) || strings.HasPrefix(strings.ToUpper(r.Name), "MEMORY_"):
		return fault.Input("%q cannot name a key; start with a letter, but not MEMORY_, "+
			"and use up to 64 letters, digits and . _ @ -", r.Name)
	case web.Roles[r.Role] == 0:
		return fault.Input("%q is no role; choose read, staff or admin", r.Role)
	case !r.Expires.IsZero() && !r.Expires.After(now):
		return fault.Input("the key would have expired already; choose a later day")
	}
	return nil
}

// Add makes a key in a store that exists, and returns its token, which is kept nowhere.
func Add(ctx context.Context, state store.State, now time.Time, request Request) (Key, string, error) {
	if err := request.Check(now); err != nil {
		return Key{}, "", err
	}
	live, err := liveKeys(ctx, state, now, request.Name)
	if err != nil {
		return Key{}, "", err
	}
	if len(live) >= maxLive {
		return Key{}, "", fault.Input("%s has %d keys already; revoke one with keys revoke %[1]s --id ID", request.Name, len(live))
	}
	key := Key{
		ID:      strings.ToLower(rand.Text()[:8]),
		Name:    request.Name,
		Role:    request.Role,
		Created: now.UTC().Truncate(time.Millisecond),
		Expires: request.Expires.UTC(),
		Farmers: len(request.Farmers),
	}
	if err := putFarmers(ctx, state, key, request.Farmers); err != nil {
		return Key{}, "", err
	}
	token := "dreamer_" + rand.Text() + rand.Text()
	stored := storedKey{Key: key, Hash: web.HashOf(token), Secret: rand.Text()}
	record, err := store.NewRecord(store.Key{Kind: store.KindKey, Name: key.ID}, stored)
	if err != nil {
		return Key{}, "", err
	}
	return key, token, putAudited(ctx, state, now, "key add", key, record)
}

func putFarmers(ctx context.Context, state store.State, key Key, farmers []string) error {
	for part, ids := range slices.Collect(slices.Chunk(farmers, farmersPerRecord)) {
		digests := make([]string, len(ids))
		for i, id := range ids {
			digests[i] = text.Digest(id)
		}
		record, err := store.NewRecord(key.farmersKey(part), digests)
		if err != nil {
			return err
		}
		if err := state.PutRecords(ctx, []store.Record{record}); err != nil {
			return err
		}
	}
	return nil
}

func putAudited(ctx context.Context, state store.State, now time.Time, action string, key Key, record store.Record) error {
	entry, err := audit.Records(ctx, now, action, "", key.label())
	if err != nil {
		return err
	}
	return state.PutRecords(ctx, append(entry, record))
}

// Revoke ends all the live keys of a name or, given an id, that one. It returns them.
func Revoke(ctx context.Context, state store.State, now time.Time, name, id string) ([]Key, error) {
	live, err := liveKeys(ctx, state, now, name)
	if err != nil {
		return nil, err
	}
	live = slices.DeleteFunc(live, func(key Key) bool { return id != "" && !strings.EqualFold(key.ID, id) })
	if len(live) == 0 {
		return nil, fault.Input("there is no active key %q; see keys list", strings.TrimSpace(name+" "+id))
	}
	for i, key := range live {
		live[i].Revoked = now.UTC().Truncate(time.Millisecond)
		record, err := store.NewRecord(store.Key{Kind: store.KindKeyRevoked, Name: key.ID}, live[i].Revoked)
		if err != nil {
			return nil, err
		}
		if err := putAudited(ctx, state, now, "key revoke", key, record); err != nil {
			return nil, err
		}
	}
	return live, nil
}

func liveKeys(ctx context.Context, state store.State, now time.Time, name string) ([]Key, error) {
	all, err := List(ctx, state)
	return slices.DeleteFunc(all, func(key Key) bool { return !strings.EqualFold(key.Name, name) || !key.Live(now) }), err
}

// List returns every key, by name and then age.
func List(ctx context.Context, state store.State) ([]Key, error) {
	stored, err := load(ctx, state)
	if err != nil {
		return nil, err
	}
	used, err := timesOf(ctx, state, store.KindKeyUsed)
	if err != nil {
		return nil, err
	}
	var all []Key
	for _, key := range stored {
		key.LastUsed = used[key.ID]
		all = append(all, key.Key)
	}
	slices.SortFunc(all, func(a, b Key) int { return cmp.Or(cmp.Compare(a.Name, b.Name), a.Created.Compare(b.Created)) })
	return all, nil
}

// Secret returns a random text that stays the same for a store, or "" if it has no key.
// It is the first key's, whose record outlasts its revocation.
func Secret(ctx context.Context, state store.State) (string, error) {
	all, err := load(ctx, state)
	all = slices.DeleteFunc(all, func(key storedKey) bool { return key.Secret == "" })
	if err != nil || len(all) == 0 {
		return "", err
	}
	first := slices.MinFunc(all, func(a, b storedKey) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return first.Secret, nil
}

func load(ctx context.Context, state store.State) ([]storedKey, error) {
	revoked, err := timesOf(ctx, state, store.KindKeyRevoked)
	if err != nil {
		return nil, err
	}
	var all []storedKey
	err = state.ScanRecords(ctx, store.KindKey, "", func(record store.Record) error {
		key, err := store.Decode[storedKey](record)
		key.Revoked = revoked[key.ID]
		all = append(all, key)
		return err
	})
	return all, err
}

// timesOf reads the records that hold one time for a key, by the key's id.
func timesOf(ctx context.Context, state store.State, kind store.Kind) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	err := state.ScanRecords(ctx, kind, "", func(record store.Record) (err error) {
		times[record.Name], err = store.Decode[time.Time](record)
		return err
	})
	return times, err
}
