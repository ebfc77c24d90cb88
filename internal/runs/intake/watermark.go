package intake

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/store"
)

const kindWatermark store.Kind = "watermark"

// watermark is how far one scope of Langfuse has been read. It outlives an erasure, so it names farmers by [nameOf].
type watermark struct {
	// Project and Scope are those of the reader. Format 1 has neither.
	Project string    `json:"project,omitempty"`
	Scope   string    `json:"scope,omitempty"`
	Through time.Time `json:"through"`
	// LateFrom is from when traces may still appear, and Seen the edition of those that are known since then.
	LateFrom time.Time `json:"late_from,omitzero"`
	Seen     string    `json:"seen,omitempty"`
	Volume   volume    `json:"volume,omitempty"`
	// Everyone is set if there was no allowlist. Otherwise Allowed, which is sorted, is who it has been read for.
	Everyone bool     `json:"everyone,omitempty"`
	Allowed  []string `json:"allowed,omitempty"`
	// Resume is the first farmer that a run which was cut short did not reach.
	Resume string `json:"resume,omitempty"`
}

func nameOf(farmer string) string { return store.DeriveID("amul-memory-rollout:" + farmer)[:13] }

func (w watermark) key() store.Key { return store.Key{Kind: kindWatermark, Name: w.Scope} }

// hostKey is where format 1 kept one watermark for a whole server. The first scope to be read takes it over.
func hostKey(settings *config.Settings) store.Key {
	return store.Key{Kind: kindWatermark, Name: store.DeriveID(strings.TrimRight(settings.Source.BaseURL, "/"))}
}

func readWatermarks(ctx context.Context, state store.State) (map[store.Key]watermark, error) {
	marks := map[store.Key]watermark{}
	err := state.ScanRecords(ctx, kindWatermark, "", func(r store.Record) error {
		mark, err := store.Decode[watermark](r)
		marks[r.Key] = mark
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the watermark: %w", err)
	}
	return marks, nil
}

// placeWatermark decides where a scheduled run starts, and where it will end, given the query of a first run.
func (in *Intake) placeWatermark(ctx context.Context, first source.Query, rules rollout) error {
	marks, err := readWatermarks(ctx, in.parts.Store)
	if err != nil {
		return err
	}
	now := first.Until
	next := watermark{
		Project:  in.langfuse.Project(),
		Scope:    in.langfuse.Scope(),
		Through:  now,
		Everyone: rules.allowed == nil,
	}
	for farmer := range rules.allowed {
		next.Allowed = append(next.Allowed, nameOf(farmer))
	}
	slices.Sort(next.Allowed)

	start, isStored := marks[next.key()]
	delete(marks, next.key())
	in.others = slices.Collect(maps.Values(marks))
	in.isFamiliar = isStored
	inherited, canInherit := marks[hostKey(in.parts.Settings)]
	switch {
	case isStored:
	case canInherit && !inherited.Through.After(now):
		start = inherited
		start.Project = next.Project
		start.Scope = next.Scope
		start.LateFrom = inherited.Through.Add(-maxLateness)
	default:
		// Should a first run be cut short, the next must start where it did, not 30 days before itself.
		start = next
		start.LateFrom = in.firstStart(first.From)
		start.Through = start.LateFrom.Add(in.parts.Settings.Schedule.Overlap)
	}
	// A clock that was ahead has read nothing of the future. What it passed over lies after LateFrom, and is found as late.
	in.wasAhead = isStored && start.Through.After(now)
	if in.wasAhead {
		start.Through = now
	}
	next.Seen = rand.Text()
	next.Volume = start.Volume.recent(now)
	in.start = &start
	in.next = &next
	return nil
}

// firstStart is the usual start of a new scope, unless all reading stopped before that: a pause must leave no gap.
func (in *Intake) firstStart(usual time.Time) time.Time {
	var latest time.Time
	for _, other := range in.others {
		latest = later(latest, other.LateFrom)
	}
	if !latest.IsZero() && latest.Before(usual) {
		return latest
	}
	return usual
}

// move is what a scheduled run does to the watermark.
type move struct {
	// start stands in for the stored watermark if there is none.
	start watermark
	next  watermark
	// unreached, unless empty, is the first farmer that the run did not begin. The watermark then stays, and names him.
	unreached string
}

// commit ends every run from Langfuse, in one process or many. A turn that is left must be due before
// the watermark passes it. Hence: add the due turns, move the watermark, drop those that are done.
func commit(ctx context.Context, parts *Parts, changes dueChanges, move *move) error {
	if err := putDue(ctx, parts.Store, changes.added, changes.scope); err != nil {
		return err
	}
	if move != nil {
		if err := move.apply(ctx, parts); err != nil {
			return fmt.Errorf("move the watermark: %w", err)
		}
	}
	return parts.Store.DeleteRecords(ctx, changes.done)
}

func (m *move) apply(ctx context.Context, parts *Parts) error {
	mark, found, err := store.Lookup[watermark](ctx, parts.Store, m.next.key())
	if err != nil {
		return err
	}
	if !found {
		mark = m.start
	}
	isOvertaken := mark.Through.After(m.next.Through) && !mark.Through.After(parts.Now())
	switch {
	case isOvertaken:
		return nil
	case m.unreached != "":
		mark.Resume = nameOf(m.unreached)
	default:
		mark = m.next
	}
	if err := put(ctx, parts.Store, mark.key(), mark); err != nil {
		return err
	}
	if !found {
		return parts.Store.DeleteRecords(ctx, []store.Key{hostKey(parts.Settings)})
	}
	if m.unreached != "" { // a work list may be waiting with its own edition
		return nil
	}
	return dropOtherSeen(ctx, parts.Store, mark)
}

func put[T any](ctx context.Context, state store.State, key store.Key, value T) error {
	record, err := store.NewRecord(key, value)
	if err != nil {
		return err
	}
	return state.PutRecords(ctx, []store.Record{record})
}
