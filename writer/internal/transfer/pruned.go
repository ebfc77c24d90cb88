package transfer

import (
	"context"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// prune does again what retention did, so that an older copy brings back no version and makes no turn new.
func (p *purging) prune(known journal.Pruned) {
	if len(known.Turns)+len(known.Versions) == 0 {
		return
	}
	amend(p, journal.PrunedKey(p.farmer), func(own *journal.Pruned) { *own = known.Joined(*own) })
	for _, entry := range p.lineage().Versions() {
		if known.Took(entry.ID) {
			p.drop(entry.ID)
			continue
		}
		patch, err := known.Unlinking(entry.Memory)
		p.fail(err)
		if patch == nil {
			continue
		}
		fields := map[string]any{}
		for name, value := range patch.Fields {
			fields[name] = value
		}
		payload, err := rawjson.Amend(entry.Payload, fields, nil)
		p.put(store.Point{ID: entry.ID, Payload: payload}, err)
	}
	for key, record := range p.records {
		if key.Kind != journal.KindTurn {
			continue
		}
		mark, err := store.Decode[journal.TurnMark](record)
		p.fail(err)
		if mended, changed := known.Mended(key.Name, mark); changed {
			amend(p, key, func(mark *journal.TurnMark) { *mark = mended })
		}
	}
}

// pruneStored takes out of the store what retention took of a file's copy, or an old version would stay current beside its heir.
func (t *Transfer) pruneStored(ctx context.Context, lease *journal.Lease, farmer string, given snapshot) (versions int, err error) {
	at := slices.IndexFunc(given.records, func(r store.Record) bool { return r.Key == journal.PrunedKey(farmer) })
	if at < 0 || farmer == "" {
		return 0, nil
	}
	pruned, err := store.Decode[journal.Pruned](given.records[at])
	if err != nil {
		return 0, err
	}
	left, err := t.Journal.Store.Get(ctx, slices.Collect(maps.Keys(pruned.Versions)), false)
	if err != nil || len(left) == 0 {
		return 0, err
	}
	return t.purgeStored(ctx, lease, past{farmer: farmer, pruned: pruned}, nil)
}

// acrossPruning returns the versions that stand in a copy for those of a removal, where retention has cut the links
// between them: earlier ones if the copy is from before a pruning, and later ones if it was pruned itself.
func acrossPruning(removal journal.Removal, own journal.Pruned) []string {
	named := slices.Concat(removal.Versions, removal.Pruned)
	for _, place := range removal.Places {
		named = append(named, place.Version)
	}
	versions := slices.Clone(removal.Pruned)
	for _, id := range named {
		if heir := own.Heir(id); heir != id && heir != "" {
			versions = append(versions, heir)
		}
	}
	return versions
}
