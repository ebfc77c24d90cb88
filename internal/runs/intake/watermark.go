package intake

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	kindWatermark store.Kind = "watermark"
	// kindDue asks a later run to fetch a turn by its id. Whether it is still to be learned is for its mark to say.
	kindDue store.Kind = "due"
)

func dueKey(farmer, turn string) store.Key {
	return store.Key{Kind: kindDue, Farmer: farmer, Name: turn}
}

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

func watermarkKey(services *Parts) store.Key {
	return store.Key{Kind: kindWatermark, Name: store.DeriveID(strings.TrimRight(services.Settings.Source.BaseURL, "/"))}
}

func (in *Intake) fromLangfuse(ctx context.Context, request Request, rules rollout, now time.Time) (_ reading, err error) {
	if in.langfuse, err = source.OpenLangfuse(in.services.Settings); err != nil {
		return nil, err
	}
	query := request.Query(now, source.DefaultDays)
	if request.Until.IsZero() {
		query.Until, in.quietSince = now, now.Add(-in.services.Settings.Schedule.Quiet)
	}
	if len(query.Farmers) == 0 && len(rules.allowed) > 0 {
		query.Farmers = slices.Sorted(maps.Keys(rules.allowed))
	}
	queries, again := []source.Query{query}, request.Again
	if request.Days == 0 && request.Until.IsZero() {
		if len(request.Farmers) == 0 {
			if queries, err = in.sinceWatermark(ctx, query, rules); err != nil {
				return nil, err
			}
		}
		if err := in.readDue(ctx, request.Farmers, rules); err != nil {
			return nil, err
		}
		again = slices.AppendSeq(slices.Clone(again), maps.Keys(in.due))
	}

	unseen := map[string]bool{}
	for _, id := range again {
		unseen[id] = true
	}
	var readings []reading
	for _, query := range queries {
		if query.From.Before(rules.earliest) {
			query.From = rules.earliest
		}
		readings = append(readings, func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
			return in.langfuse.Read(ctx, query, func(turn schema.Turn) error {
				delete(unseen, turn.ID)
				return yield(turn)
			})
		})
	}
	return inTurn(append(readings, func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		return in.langfuse.ByID(ctx, slices.Sorted(maps.Keys(unseen)), yield)
	})...), nil
}

// sinceWatermark narrows the query of a first run to what is new, and adds one for the farmers who are newly allowed.
func (in *Intake) sinceWatermark(ctx context.Context, first source.Query, rules rollout) ([]source.Query, error) {
	overlap := in.services.Settings.Schedule.Overlap
	in.next = &watermark{Through: first.Until, Everyone: rules.allowed == nil}
	for farmer := range rules.allowed {
		in.next.Allowed = append(in.next.Allowed, nameOf(farmer))
	}
	slices.Sort(in.next.Allowed)

	stored, found, err := store.Lookup[watermark](ctx, in.services.Store, watermarkKey(in.services))
	if err != nil {
		return nil, fmt.Errorf("read the watermark: %w", err)
	}
	if in.stored = &stored; !found {
		// Should this run be cut short, the next must start where it did, not 30 days before itself.
		stored = watermark{Through: first.From.Add(overlap), Everyone: in.next.Everyone, Allowed: in.next.Allowed}
	}
	recent, earlier := first, first
	recent.From = stored.Through.Add(-overlap)
	earlier.Until, earlier.Farmers = recent.From, slices.DeleteFunc(slices.Clone(first.Farmers), func(farmer string) bool {
		_, known := slices.BinarySearch(stored.Allowed, nameOf(farmer))
		return known
	})
	if stored.Everyone || !earlier.From.Before(earlier.Until) || (rules.allowed != nil && len(earlier.Farmers) == 0) {
		return []source.Query{recent}, nil
	}
	return []source.Query{recent, earlier}, nil
}

func (in *Intake) readDue(ctx context.Context, farmers []string, rules rollout) error {
	if len(farmers) == 0 {
		farmers = []string{""}
	}
	for _, farmer := range farmers {
		err := in.services.Store.ScanRecords(ctx, kindDue, farmer, func(r store.Record) error {
			if rules.allows(r.Farmer) {
				in.due[r.Name] = r.Key
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("read the turns that are due: %w", err)
		}
	}
	return nil
}

// Commit notes the turns that were left, and then moves the watermark if the run was scheduled and
// reached every farmer. A run that found nothing new seldom writes, and never creates the store.
func (in *Intake) Commit(ctx context.Context, foundNew bool) error {
	if in.langfuse == nil {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	var added, done []store.Key
	for id, key := range in.left {
		if _, noted := in.due[id]; !noted && (in.next != nil || foundNew) {
			added = append(added, key)
		}
	}
	farmers := in.turns.Farmers()
	for id, key := range in.due {
		_, stillLeft := in.left[id]
		if _, hasTurns := slices.BinarySearch(farmers, key.Farmer); !stillLeft && (in.settled[key.Farmer] || !hasTurns) {
			done = append(done, key)
		}
	}
	mark := in.moved(foundNew)
	if mark == nil && len(added)+len(done) == 0 {
		return nil
	}
	db := in.services.Store
	if described, err := db.Describe(ctx); err != nil || !described.Exists {
		return err
	}
	if err := in.services.Fit.Prepare(ctx); err != nil {
		return err
	}
	if err := putDue(ctx, db, added); err != nil {
		return err
	}
	if mark != nil {
		if err := put(ctx, db, watermarkKey(in.services), mark); err != nil {
			return fmt.Errorf("move the watermark: %w", err)
		}
	}
	return db.DeleteRecords(ctx, done)
}

// moved returns the watermark to store, or nil to leave it.
func (in *Intake) moved(foundNew bool) *watermark {
	if in.next == nil {
		return nil
	}
	farmers := in.Farmers()
	if i := slices.IndexFunc(farmers, func(farmer string) bool { return !in.settled[farmer] }); i >= 0 {
		held := *in.stored
		held.Resume = nameOf(farmers[i])
		return &held
	}
	unchanged := in.stored.Everyone == in.next.Everyone && slices.Equal(in.stored.Allowed, in.next.Allowed) && in.stored.Resume == ""
	if unchanged && !foundNew && in.next.Through.Sub(in.stored.Through) < time.Hour {
		return nil
	}
	return in.next
}

// MakeDue has the next run from Langfuse fetch these turns of a farmer, however far behind the watermark they are.
func MakeDue(ctx context.Context, state store.State, farmer string, turns []string) error {
	return putDue(ctx, state, dueKeys(farmer, turns))
}

func dueKeys(farmer string, turns []string) []store.Key {
	keys := make([]store.Key, len(turns))
	for i, turn := range turns {
		keys[i] = dueKey(farmer, turn)
	}
	return keys
}

func put[T any](ctx context.Context, state store.State, key store.Key, value T) error {
	record, err := store.NewRecord(key, value)
	if err != nil {
		return err
	}
	return state.PutRecords(ctx, []store.Record{record})
}

func putDue(ctx context.Context, state store.State, keys []store.Key) error {
	if len(keys) == 0 {
		return nil
	}
	records := make([]store.Record, len(keys))
	for i, key := range keys {
		records[i] = store.Record{Key: key, Data: []byte("{}")}
	}
	if err := state.PutRecords(ctx, records); err != nil {
		return fmt.Errorf("note the turns that are left: %w", err)
	}
	return nil
}
