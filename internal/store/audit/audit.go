// Package audit keeps the trail of who changed or downloaded what.
//
// The actor and his reason travel in the context. An entry holds no memory text, and names its
// farmer only by a digest, so it outlives his erasure. Entries are never changed.
package audit

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
)

// Kind is the kind of an entry's record.
const Kind store.Kind = "audit"

const maxReasonChars = 500

// Entry is one thing that somebody did.
type Entry struct {
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	// Farmer is stored as [text.Digest] of his id. It is empty for what concerns no one farmer.
	Farmer string `json:"farmer"`
	Ref    string `json:"ref"`
	Reason string `json:"reason"`
}

type actor struct{ name, reason string }

type actorKey struct{}

// As returns a context whose changes are recorded under that name and reason.
func As(ctx context.Context, name, reason string) (context.Context, error) {
	if utf8.RuneCountInString(reason) > maxReasonChars {
		return ctx, fault.Input("nothing was done, because the reason is over %d characters; shorten it", maxReasonChars)
	}
	reason = strings.Join(strings.Fields(strings.ToValidUTF8(reason, "\ufffd")), " ")
	return context.WithValue(ctx, actorKey{}, actor{name: name, reason: reason}), nil
}

// OrAs is [As] for a context that names no actor yet. An empty name leaves it so.
func OrAs(ctx context.Context, name string) context.Context {
	if name == "" || ctx.Value(actorKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, actorKey{}, actor{name: name})
}

// SystemUser names the operating system's user. It falls back on the number, since a container's user may have no name.
func SystemUser() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}

// Records returns the record of an action, for a change to carry. With no actor in ctx there is none.
func Records(ctx context.Context, at time.Time, action, farmer, ref string) ([]store.Record, error) {
	who, named := ctx.Value(actorKey{}).(actor)
	if !named {
		return nil, nil
	}
	entry := Entry{At: at.UTC().Truncate(time.Millisecond), Actor: who.name, Action: action, Ref: ref}
	key := store.Key{Kind: Kind, Name: rand.Text()}
	reason := who.reason
	if farmer != "" {
		entry.Farmer = text.Digest(farmer)
		key.Name = store.GroupedName(entry.Farmer, key.Name)
		reason = strings.ReplaceAll(guard.MaskOwnPhone(reason, farmer), farmer, "[farmer]")
	}
	entry.Reason = guard.Mask(reason)
	record, err := store.NewRecord(key, entry)
	return []store.Record{record}, err
}

// Write records an action that is no journalled change. An interrupt does not stop it.
func Write(ctx context.Context, state store.State, at time.Time, action, farmer, ref string) error {
	records, err := Records(ctx, at, action, farmer, ref)
	if err != nil || len(records) == 0 {
		return err
	}
	if err := state.PutRecords(context.WithoutCancel(ctx), records); err != nil {
		return fmt.Errorf("record %s in the audit trail: %w", action, err)
	}
	return nil
}

// Filter selects entries. The zero value selects all.
type Filter struct {
	// Farmer is his id. What was done under a number that he has moved from is his too.
	Farmer string
	Actor  string
	Since  time.Time
}

// List returns the entries that match, oldest first.
func List(ctx context.Context, state store.State, filter Filter) ([]Entry, error) {
	var entries []Entry
	err := scan(ctx, state, filter.Farmer, func(entry Entry) {
		switch {
		case filter.Actor != "" && !strings.EqualFold(entry.Actor, filter.Actor):
		case entry.At.Before(filter.Since):
		default:
			entries = append(entries, entry)
		}
	})
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Action, b.Action), cmp.Compare(a.Farmer, b.Farmer))
	})
	return entries, err
}

func scan(ctx context.Context, state store.State, farmer string, visit func(Entry)) error {
	if farmer == "" {
		return state.ScanRecords(ctx, Kind, "", decoding(visit))
	}
	moved, err := moves.Load(ctx, state)
	if err != nil {
		return err
	}
	numbers := map[string]bool{farmer: true}
	for _, move := range moved.Of(farmer) {
		numbers[move.From] = true
	}
	for number := range numbers {
		err := store.ScanGroup(ctx, state, Kind, text.Digest(number), decoding(func(entry Entry) {
			// Times are cut to milliseconds. The move itself has an entry under each number, and one is enough.
			if number == farmer || moved.Owner(number, entry.At.Add(time.Millisecond)) == farmer {
				entry.Farmer = text.Digest(farmer)
				visit(entry)
			}
		}))
		if err != nil {
			return err
		}
	}
	return nil
}

func decoding(visit func(Entry)) func(store.Record) error {
	return func(record store.Record) error {
		entry, err := store.Decode[Entry](record)
		if err == nil {
			visit(entry)
		}
		return err
	}
}

// Known returns, by digest, the ids of those farmers of the entries whom the store still holds.
// If the entries are of one farmer, naming him spares a scan of the others.
func Known(ctx context.Context, db store.Store, entries []Entry, only string) (map[string]string, error) {
	wanted := map[string]bool{}
	for _, entry := range entries {
		if entry.Farmer != "" {
			wanted[entry.Farmer] = true
		}
	}
	known := map[string]string{}
	if len(wanted) == 0 {
		return known, nil
	}
	note := func(farmer string) {
		if digest := text.Digest(farmer); wanted[digest] {
			known[digest] = farmer
		}
	}
	err := db.Scan(ctx, store.Filter{Farmer: only, NotTypes: []string{store.TypeChunk}, CurrentOnly: true}, func(p store.Point) error {
		header, _ := store.DecodeHeader(p) // a point that cannot be read names nobody
		note(header.Farmer)
		return nil
	})
	if err != nil || len(known) == len(wanted) {
		return known, err
	}
	// A farmer whose last memory was forgotten has only bookkeeping.
	return known, db.ScanRecords(ctx, "", only, func(record store.Record) error {
		note(record.Farmer)
		return nil
	})
}
