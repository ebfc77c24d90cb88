package intake

import (
	"context"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// kindDue asks a later run to fetch a turn by its id. Whether it is still to be learned is for its mark to say.
const kindDue store.Kind = "due"

// dueTurn says in which scope a turn was read, if that is known.
type dueTurn struct {
	Scope string `json:"scope,omitempty"`
}

// MakeDue has the next run from Langfuse fetch these turns of a farmer, however far behind the watermark they are.
func MakeDue(ctx context.Context, state store.State, farmer string, turns []string) error {
	return putDue(ctx, state, dueKeys(farmer, turns), "")
}

// dueChanges collects the turns that become due, and those that are due no more.
type dueChanges struct {
	scope string
	added []store.Key
	done  []store.Key
}

func (c *dueChanges) settle(share *Share) {
	left := slices.Concat(share.Turns, share.Waiting)
	c.added = append(c.added, dueKeys(share.Farmer, without(left, share.WasDue))...)
	c.done = append(c.done, dueKeys(share.Farmer, without(share.WasDue, left))...)
}

func without(ids, unwanted []string) []string {
	isUnwanted := map[string]bool{}
	for _, id := range unwanted {
		isUnwanted[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return isUnwanted[id] })
}

func dueKeys(farmer string, turns []string) []store.Key {
	keys := make([]store.Key, len(turns))
	for i, turn := range turns {
		keys[i] = store.Key{Kind: kindDue, Farmer: farmer, Name: turn}
	}
	return keys
}

// readDue reads the due turns of some farmers or, if none is named, of all.
func (in *Intake) readDue(ctx context.Context, farmers []string, rules rollout) error {
	if len(farmers) == 0 {
		farmers = []string{""}
	}
	for _, farmer := range farmers {
		err := in.parts.Store.ScanRecords(ctx, kindDue, farmer, func(r store.Record) error {
			if !rules.allows(r.Farmer) {
				return nil
			}
			turn, err := store.Decode[dueTurn](r)
			in.due[r.Farmer] = append(in.due[r.Farmer], r.Name)
			in.dueScopes[r.Name] = turn.Scope
			return err
		})
		if err != nil {
			return fmt.Errorf("read the turns that are due: %w", err)
		}
	}
	return nil
}

// keepDue leaves alone the missing turns that other settings may yet find. The rest Langfuse has lost.
func (in *Intake) keepDue(missing map[string]bool) {
	own := in.langfuse.Scope()
	for farmer, ids := range in.due {
		in.due[farmer] = slices.DeleteFunc(ids, func(id string) bool {
			scope := in.dueScopes[id]
			isOwn := scope == own || (scope == "" && in.isFamiliar)
			return missing[id] && !isOwn
		})
	}
}

func putDue(ctx context.Context, state store.State, keys []store.Key, scope string) error {
	if len(keys) == 0 {
		return nil
	}
	records := make([]store.Record, len(keys))
	for i, key := range keys {
		record, err := store.NewRecord(key, dueTurn{Scope: scope})
		if err != nil {
			return err
		}
		records[i] = record
	}
	if err := state.PutRecords(ctx, records); err != nil {
		return fmt.Errorf("note the turns that are left: %w", err)
	}
	return nil
}
