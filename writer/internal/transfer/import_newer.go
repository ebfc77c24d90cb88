package transfer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// keepNewer leaves out of an import whatever would undo a later write, a person's decision or an opt-out.
func (p *purging) keepNewer(ctx context.Context, known past) error {
	stored, err := p.Journal.Store.Get(ctx, slices.Collect(maps.Keys(p.points)), false)
	if err != nil {
		return err
	}
	own := map[string]store.Point{}
	for _, point := range stored {
		header, _ := store.DecodeHeader(point) // one that cannot be read is replaced
		if header.Farmer != p.farmer && header.Farmer != "" {
			return fault.Input("id %s is another farmer's in the store; give that line a new id, or none", point.ID)
		}
		own[point.ID] = point
	}
	if flag, found := own[store.SettingsID(p.farmer)]; found && isOptOut(flag) {
		delete(p.points, flag.ID)
	}
	decided := len(known.decisions)+len(known.removals)+len(known.pruned.Versions) > 0
	if profile, found := own[store.ProfileID(p.farmer)]; found {
		p.keepNewerFields(profile, decided)
	}
	p.keepNewerVersions(own, known, decided)
	return p.keepStoredRecords(ctx, known)
}

func (p *purging) keepNewerVersions(own map[string]store.Point, known past, decided bool) {
	for _, entry := range p.lineage().Versions() {
		if _, isStored := own[entry.ID]; !isStored && known.reverted(entry.RunID, entry.RecordedAt) {
			p.drop(entry.ID)
		}
	}
	lineage := p.lineage()
	for _, entry := range lineage.Versions() {
		point, isStored := own[entry.ID]
		stored, err := store.DecodeMemory(point)
		if !isStored || err != nil {
			continue
		}
		sameText := stored.Account == entry.Account && slices.Equal(stored.Chunks, entry.Chunks)
		replacedSince := sameText && !entry.Current() && lineage.Successor(entry.ID) != nil
		if stored.Current() && (!decided || replacedSince) {
			continue
		}
		// An import that was cut short may have stored a version without its chunks.
		completes := sameText && stored.Current() == entry.Current()
		maps.DeleteFunc(p.points, func(id string, _ store.Point) bool {
			_, isStored := own[id]
			return id == entry.ID || (p.headers[id].Episode == entry.ID && (isStored || !completes))
		})
	}
}

// keepNewerFields takes each field of the standing record from whichever side has the later quote.
// Once a person has decided anything, the stored one stays whole: a field that it lacks may have been emptied.
func (p *purging) keepNewerFields(point store.Point, decided bool) {
	given, isGiven := p.points[point.ID]
	stored, err := store.DecodeProfile(point)
	if !isGiven || err != nil {
		return
	}
	delete(p.points, point.ID)
	offered, err := store.DecodeProfile(given)
	p.fail(err)
	if decided {
		return
	}
	merged := schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
	maps.Copy(merged.Values, stored.Values)
	maps.Copy(merged.Evidence, stored.Evidence)
	for field, value := range offered.Values {
		if lastSaid(offered.Evidence[field]).Before(lastSaid(stored.Evidence[field])) {
			continue
		}
		merged.Values[field] = value
		merged.Evidence[field] = offered.Evidence[field]
	}
	merged.StaffSet = stored.StaffSet.Joined(offered.StaffSet)
	for field := range offered.StaffSet {
		if len(offered.Evidence[field]) > 0 || !offered.StaffSet.Outlast(field, lastSaid(stored.Evidence[field])) {
			continue
		}
		delete(merged.Values, field)
		delete(merged.Evidence, field)
		if value := offered.Values[field]; value != "" {
			merged.Values[field] = value
		}
	}
	if !maps.Equal(merged.Values, stored.Values) || len(offered.StaffSet) > 0 {
		p.put(store.EncodeProfile(p.farmer, merged, point.Payload))
	}
}

func lastSaid(evidence []schema.Evidence) (last time.Time) {
	for _, quote := range evidence {
		if quote.Time.After(last) {
			last = quote.Time
		}
	}
	return last
}

// keepStoredRecords leaves out the bookkeeping that the store has its own of, or has moved on from.
func (p *purging) keepStoredRecords(ctx context.Context, known past) error {
	var given past
	if record, found := p.records[journal.FarmerKey(p.farmer)]; found {
		p.fail(given.take(record))
	}
	if known.revision != "" && known.revision != given.revision {
		maps.DeleteFunc(p.records, func(key store.Key, record store.Record) bool {
			held, _ := store.Decode[struct{ Since time.Time }](record) // other kinds have none
			return isJournal(record) || (key.Kind == journal.KindHeld && known.decidedSince(held.Since))
		})
	}
	stored, err := p.Journal.Store.Records(ctx, slices.Collect(maps.Keys(p.records)))
	if err != nil {
		return err
	}
	for _, record := range stored {
		if record.Kind != journal.KindPruned { // the two were joined
			delete(p.records, record.Key)
		}
	}
	return p.err
}
