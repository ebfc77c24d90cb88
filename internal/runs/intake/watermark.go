package intake

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/store"
)

const kindWatermark store.Kind = "watermark"

// watermark is how far one Langfuse has been read. It outlives an erasure, so it names farmers by [nameOf].
type watermark struct {
	Through time.Time `json:"through"`
	// Everyone is set if there was no allowlist. Otherwise Allowed, which is sorted, is who it has been read for.
	Everyone bool     `json:"everyone,omitempty"`
	Allowed  []string `json:"allowed,omitempty"`
	// Resume is the first farmer that a run which was cut short did not reach.
	Resume string `json:"resume,omitempty"`
}

func nameOf(farmer string) string { return store.DeriveID("amul-memory-rollout:" + farmer)[:13] }

func watermarkKey(settings *config.Settings) store.Key {
	return store.Key{Kind: kindWatermark, Name: store.DeriveID(strings.TrimRight(settings.Source.BaseURL, "/"))}
}

// readWatermark returns the stored watermark, or the fallback if there is none.
func readWatermark(ctx context.Context, parts *Parts, fallback watermark) (watermark, error) {
	stored, found, err := store.Lookup[watermark](ctx, parts.Store, watermarkKey(parts.Settings))
	if err != nil {
		return watermark{}, fmt.Errorf("read the watermark: %w", err)
	}
	if !found {
		return fallback, nil
	}
	return stored, nil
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
	if err := putDue(ctx, parts.Store, changes.added); err != nil {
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
	mark, err := readWatermark(ctx, parts, m.start)
	if err != nil {
		return err
	}
	switch {
	case mark.Through.After(m.next.Through): // a later run has overtaken this one
		return nil
	case m.unreached != "":
		mark.Resume = nameOf(m.unreached)
	default:
		mark = m.next
	}
	return put(ctx, parts.Store, watermarkKey(parts.Settings), mark)
}

func put[T any](ctx context.Context, state store.State, key store.Key, value T) error {
	record, err := store.NewRecord(key, value)
	if err != nil {
		return err
	}
	return state.PutRecords(ctx, []store.Record{record})
}
