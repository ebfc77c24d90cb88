package journal

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// KindPruned holds a farmer's [Pruned].
const KindPruned store.Kind = "pruned"

// PrunedKey names a [Pruned].
func PrunedKey(farmer string) store.Key { return store.Key{Kind: KindPruned, Farmer: farmer} }

// Pruned is what retention has taken of a farmer. It holds no text, and only grows.
type Pruned struct {
	// Turns are never read again. They are named one by one, because a date would also cover a turn that was never learned.
	Turns Digests `json:"turns,omitempty"`
	// Runs have lost something that a revert would need.
	Runs Digests `json:"runs,omitempty"`
	// Versions gives, for each that went, the one that replaced it, or "" if its whole matter was deleted.
	Versions map[string]string `json:"versions,omitempty"`
	// Until is the latest time, by the turns, at which one of Versions was current.
	Until time.Time `json:"until,omitzero"`
}

// Digests is a sorted set of ids, in a small part of the room that their records took.
type Digests []string

func shortDigest(id string) string { return text.Digest(id)[:16] }

// DigestsOf returns the set of the ids that are not empty.
func DigestsOf(ids []string) Digests {
	var set Digests
	for _, id := range ids {
		if id != "" {
			set = append(set, shortDigest(id))
		}
	}
	return set.joined(nil)
}

// Has reports whether id is in the set.
func (d Digests) Has(id string) bool {
	if len(d) == 0 {
		return false
	}
	_, found := slices.BinarySearch(d, shortDigest(id))
	return found
}

func (d Digests) joined(more Digests) Digests {
	return sortedSet(slices.Concat(d, more))
}

// Joined returns all that either has taken.
func (p Pruned) Joined(more Pruned) Pruned {
	all := Pruned{Turns: p.Turns.joined(more.Turns), Runs: p.Runs.joined(more.Runs), Versions: map[string]string{}}
	maps.Copy(all.Versions, more.Versions)
	maps.Copy(all.Versions, p.Versions)
	all.Until = later(p.Until, more.Until)
	return all
}

// Took reports whether retention has removed that version.
func (p Pruned) Took(version string) bool {
	_, took := p.Versions[version]
	return took
}

// Heir returns the first version from that one on that retention has left, or "" if the matter was deleted.
func (p Pruned) Heir(version string) string {
	for range len(p.Versions) + 1 {
		if !p.Took(version) {
			return version
		}
		version = p.Versions[version]
	}
	return ""
}

// Before returns, sorted, the pruned versions that led to any of the given ones.
func (p Pruned) Before(versions []string) []string {
	var earlier []string
	for id := range p.Versions {
		if slices.Contains(versions, p.Heir(id)) {
			earlier = append(earlier, id)
		}
	}
	slices.Sort(earlier)
	return earlier
}

// Mended returns a turn's mark as retention leaves it: naming only versions that stay, and done if the turn is closed.
func (p Pruned) Mended(turn string, mark TurnMark) (next TurnMark, changed bool) {
	if mark.State == TurnForgotten {
		return mark, false
	}
	next = mark
	if slices.ContainsFunc(mark.Versions, p.Took) {
		next.Versions = nil
		for _, id := range mark.Versions {
			heir := p.Heir(id)
			if heir != "" && !slices.Contains(next.Versions, heir) {
				next.Versions = append(next.Versions, heir)
			}
		}
	}
	if p.Turns.Has(turn) && mark.State != TurnDone {
		next.State = TurnDone
		next.Reason = ""
		next.Blocks = 0
	}
	return next, next.State != mark.State || !slices.Equal(next.Versions, mark.Versions)
}

// Patch sets fields of a stored version. Its text and vectors stay, so it needs no embedder.
type Patch struct {
	ID     string       `json:"id"`
	Fields store.Fields `json:"fields"`
}

func (p Patch) apply(ctx context.Context, points store.Mutator) error {
	fields, err := json.Marshal(p.Fields)
	if err != nil {
		return err
	}
	return points.Patch(ctx, []string{p.ID}, fields)
}

// Unlinking returns the patch that takes from m its links to versions that went, or nil if it has none.
// It stores m's ids too, since those of format 1 are derived from the earlier versions.
func (p Pruned) Unlinking(m schema.Memory) (*Patch, error) {
	had := len(m.Links())
	if p.Took(m.PreviousVersion) {
		m.PreviousVersion = ""
	}
	m.MergedFrom = slices.DeleteFunc(slices.Clone(m.MergedFrom), p.Took)
	m.OtherLinks = slices.DeleteFunc(slices.Clone(m.OtherLinks), func(link schema.Link) bool { return p.Took(link.To) })
	if len(m.Links()) == had {
		return nil, nil
	}
	point, err := store.EncodeMemory(m, nil)
	if err != nil {
		return nil, err
	}
	var encoded store.Fields
	if err := json.Unmarshal(point.Payload, &encoded); err != nil {
		return nil, err
	}
	// A field that is not encoded becomes null.
	patch := &Patch{ID: m.ID, Fields: store.Fields{}}
	for _, name := range []string{"previous_version", "merged_from", "links"} {
		patch.Fields[name] = encoded[name]
	}
	for _, name := range []string{"matter_id", "statements"} {
		if encoded[name] != nil {
			patch.Fields[name] = encoded[name]
		}
	}
	return patch, nil
}

// Retain commits what retention takes of the farmer. It leaves no record of a decision, which would undo the saving.
func (f *Farmer) Retain(ctx context.Context, c *Change) error {
	f.journal.addAudit(ctx, c, "retain", f.ID, "")
	if len(c.DeleteMemories) == 0 {
		return f.Write(ctx, c)
	}
	return f.Commit(ctx, text.Digest(f.ID, f.Record.Revision, "retain"), c)
}

// RetainStore drops bookkeeping that is no farmer's, and clears all that retention took from the store's files.
func (j *Journal) RetainStore(ctx context.Context, drop []store.Key) (err error) {
	lease, err := j.Lock(ctx, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lease.Release()) }()
	c := &Change{Drop: drop, Scrub: true}
	if len(drop) > 0 {
		j.addAudit(ctx, c, "retain", "", "")
	}
	return lease.Commit(ctx, c)
}
