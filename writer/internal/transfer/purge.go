package transfer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// purging is a copy of one farmer, from a file or a store, on which later removals are carried out.
type purging struct {
	*Transfer
	farmer  string
	headers map[string]store.Header
	points  map[string]store.Point
	records map[store.Key]store.Record
	// changed holds the ids of the points and records that were rewritten.
	changed map[string]bool
	// err is the first failure to read or write a part.
	err error
}

// purge carries out on s the erasure, and the removals that s is too old to know of.
func (t *Transfer) purge(s snapshot, known past) (*purging, error) {
	p := &purging{
		Transfer: t,
		farmer:   known.farmer,
		headers:  maps.Clone(s.headers),
		points:   map[string]store.Point{},
		records:  map[store.Key]store.Record{},
		changed:  map[string]bool{},
	}
	for _, point := range s.points {
		p.points[point.ID] = point
	}
	for _, record := range s.records {
		p.records[record.Key] = record
	}
	p.dropSaidWhileOff(known.erasure)
	if !known.erasure.Until.IsZero() {
		p.erase(known.erasure)
	}
	var own past
	if err := own.take(slices.DeleteFunc(slices.Clone(s.records), isJournal)...); err != nil {
		return nil, err
	}
	for _, removal := range known.removals {
		if !own.removals.Has(removal) {
			p.remove(removal, own)
		}
	}
	p.prune(known.pruned)
	return p, p.err
}

func (p *purging) snapshot() (snapshot, error) {
	points := slices.SortedFunc(maps.Values(p.points), func(a, b store.Point) int { return strings.Compare(a.ID, b.ID) })
	isLast := func(r store.Record) int {
		if r.Kind == journal.KindFarmer {
			return 1
		}
		return 0
	}
	records := slices.SortedFunc(maps.Values(p.records), func(a, b store.Record) int {
		return cmp.Or(isLast(a)-isLast(b), strings.Compare(a.ID(), b.ID()))
	})
	return newSnapshot(points, records)
}

func (p *purging) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *purging) lineage() *memory.Lineage {
	var entries []*store.Entry
	for _, id := range slices.Sorted(maps.Keys(p.points)) {
		if !p.headers[id].IsMemory() {
			continue
		}
		version, err := store.DecodeMemory(p.points[id])
		p.fail(err)
		entries = append(entries, &store.Entry{Memory: version, Payload: p.points[id].Payload})
	}
	slices.SortStableFunc(entries, store.ByAge)
	return memory.NewLineage(entries)
}

// drop deletes a version with its chunks.
func (p *purging) drop(version string) {
	maps.DeleteFunc(p.points, func(id string, _ store.Point) bool { return id == version || p.headers[id].Episode == version })
}

func (p *purging) put(point store.Point, err error) {
	p.fail(err)
	p.points[point.ID] = point
	p.changed[point.ID] = true
	p.headers[point.ID], _ = store.DecodeHeader(point) // it was just encoded
}

func (p *purging) rewrite(next *store.Entry) {
	p.drop(next.ID)
	p.put(store.EncodeMemory(next.Memory, store.UnknownFields(next.Payload)))
	for _, chunk := range next.Chunks {
		p.put(store.EncodeChunk(&next.Memory, chunk))
	}
}

// amend edits a record, if there is one.
func amend[T any](p *purging, key store.Key, edit func(*T)) {
	record, found := p.records[key]
	if !found {
		return
	}
	value, err := store.Decode[T](record)
	p.fail(err)
	edit(&value)
	p.records[key], err = store.NewRecord(key, value)
	p.fail(err)
	p.changed[key.ID()] = true
}

// sparing says which quotes of a field of the standing record are left, and whether the field stays.
type sparing func(field, value string, evidence []schema.Evidence) ([]schema.Evidence, bool)

// clearProfile reports whether any field is left. The values that a revert would bring back are cleared too.
func (p *purging) clearProfile(spares sparing) (anyLeft bool) {
	amend(p, journal.FarmerKey(p.farmer), func(record *journal.FarmerRecord) {
		for field, earlier := range record.Replaced {
			record.Replaced[field] = earlier.Spared(func(value string, evidence []schema.Evidence) ([]schema.Evidence, bool) {
				return spares(field, value, evidence)
			})
		}
	})
	point, found := p.points[store.ProfileID(p.farmer)]
	if !found {
		return false
	}
	profile, err := store.DecodeProfile(point)
	p.fail(err)
	changed := false
	for field, value := range profile.Values {
		evidence, stays := spares(field, value, profile.Evidence[field])
		switch {
		case !stays:
			delete(profile.Values, field)
			delete(profile.Evidence, field)
		case !slices.Equal(evidence, profile.Evidence[field]):
			profile.Evidence[field] = evidence
		default:
			continue
		}
		changed = true
	}
	if changed {
		p.put(store.EncodeProfile(p.farmer, profile, point.Payload))
	}
	return len(profile.Values) > 0
}

// erase leaves only what is plainly later than the erasure, and an opt-out.
func (p *purging) erase(mark journal.ErasureMark) {
	later := false
	lineage := p.lineage()
	for _, entry := range lineage.Versions() {
		if mark.Erases(cmp.Or(entry.FirstSaid, entry.StaffWroteAt, entry.RecordedAt), journal.NamesOf(entry)...) {
			p.drop(entry.ID)
		} else {
			later = true
		}
	}
	profile, _ := store.DecodeProfile(p.points[store.ProfileID(p.farmer)]) // there may be none
	fieldsLeft := p.clearProfile(func(field, _ string, evidence []schema.Evidence) ([]schema.Evidence, bool) {
		if len(evidence) == 0 {
			return nil, !mark.Erases(profile.StaffSet[field], field)
		}
		covered := func(quote schema.Evidence) bool { return mark.Erases(quote.Time, quote.Turn) }
		return evidence, !slices.ContainsFunc(evidence, covered)
	})
	if !fieldsLeft {
		delete(p.points, store.ProfileID(p.farmer))
	}
	for key, record := range p.records {
		at := journal.TimeOf(record)
		switch {
		case at.IsZero():
		case mark.Erases(at, key.Name):
			delete(p.records, key)
		default:
			later = true
		}
	}
	delete(p.records, journal.Key(p.farmer))
	if later || fieldsLeft {
		return
	}
	clear(p.records)
	maps.DeleteFunc(p.points, func(id string, point store.Point) bool { return id != store.SettingsID(p.farmer) || !isOptOut(point) })
}

func isOptOut(flag store.Point) bool {
	settings, _ := store.Decode[struct {
		Enabled bool `json:"memory_enabled"`
	}](store.Record{Data: flag.Payload}) // one that is not plainly true is an opt-out
	return !settings.Enabled
}

// remove does again what a person did. The copy has dealt with the turns that it marks as forgotten itself.
func (p *purging) remove(removal journal.Removal, own past) {
	turns := slices.DeleteFunc(slices.Clone(removal.Turns), func(turn string) bool { return slices.Contains(own.forgotten, turn) })
	gone := p.removeWords(removal.Places)
	gone.Turns = append(gone.Turns, turns...)

	whole := slices.Concat(removal.Versions, p.removeStatements(removal, &gone))
	lineage := p.lineage()
	for _, entry := range lineage.Versions() {
		if stillHolds(entry, removal.Places, turns) {
			whole = append(whole, entry.ID)
		}
	}
	if gone.Words == "" { // no words could be cut
		whole = append(whole, acrossPruning(removal, own.pruned)...)
	}
	gone.Memories = slices.Clone(removal.Versions)
	for _, entry := range lineage.GoingWith(whole...) {
		p.drop(entry.ID)
		gone.Memories = append(gone.Memories, entry.ID)
		gone.Turns = append(gone.Turns, entry.Turns...)
		gone.Prose = append(gone.Prose, entry.Account)
		gone.Evidence = append(gone.Evidence, entry.Evidence...)
	}
	if len(turns)+len(removal.Spans)+len(removal.Places)+len(gone.Memories) > 0 {
		delete(p.records, journal.Key(p.farmer)) // the turns of a write that was cut short are read again
	}

	removals := journal.Removals{removal}
	for _, entry := range p.lineage().Versions() {
		if left := removals.BlankQuotes(entry.Evidence); !slices.Equal(left, entry.Evidence) {
			entry.Evidence = left
			p.rewrite(entry)
		}
	}
	p.clearProfile(func(field, value string, evidence []schema.Evidence) ([]schema.Evidence, bool) {
		left, stays := gone.Spares(field, value, evidence)
		return removals.BlankQuotes(left), stays
	})
	p.clearRecords(removal, gone)
}

// stillHolds reports whether a version has removed text that could not be cut from it, so that it must go whole.
func stillHolds(entry *store.Entry, places []account.Place, turns []string) bool {
	at := slices.IndexFunc(places, func(place account.Place) bool { return place.Version == entry.ID })
	if at >= 0 {
		return len(entry.Account) == places[at].Account && places[at].Account != places[at].Left
	}
	cited := entry.Turns
	if !entry.Foreign() {
		cited = nil
		for _, quote := range entry.Evidence {
			cited = append(cited, quote.Turn)
		}
	}
	return slices.ContainsFunc(cited, func(turn string) bool { return slices.Contains(turns, turn) })
}

// removeWords reads the removed words from a version that still has them, and takes them out of its family.
func (p *purging) removeWords(places []account.Place) account.Removed {
	lineage := p.lineage()
	for _, place := range places {
		holder := lineage.Find(place.Version)
		if holder == nil || place.WordsIn(holder) == "" {
			continue
		}
		family := lineage.Family(holder.ID)
		for _, other := range places { // on both sides of a split
			if entry := lineage.Find(other.Version); entry != nil && !slices.Contains(family, entry) {
				family = append(family, lineage.Family(entry.ID)...)
			}
		}
		redaction := account.NewRedaction(place.WordsIn(holder), family, p.Limits, p.Zone)
		for _, entry := range family {
			if next, changed := redaction.Apply(entry); changed {
				p.rewrite(next)
			}
		}
		return redaction.Gone
	}
	return account.Removed{}
}

func (p *purging) clearRecords(removal journal.Removal, gone account.Removed) {
	versions := p.lineage().Versions()
	isGone := func(id string) bool { return slices.Contains(gone.Memories, id) }
	for key, record := range p.records {
		switch key.Kind {
		case journal.KindTurn:
			mark, err := store.Decode[journal.TurnMark](record)
			p.fail(err)
			if slices.Contains(removal.Turns, key.Name) {
				amend(p, key, func(mark *journal.TurnMark) { *mark = journal.TurnMark{State: journal.TurnForgotten} })
			} else if slices.ContainsFunc(mark.Versions, isGone) || slices.Contains(gone.Turns, key.Name) {
				amend(p, key, func(mark *journal.TurnMark) {
					mark.Versions = slices.DeleteFunc(mark.Versions, isGone)
					*mark = mark.WithoutReasons()
				})
			}
		case journal.KindHeld:
			left, stays, err := p.ClearHeld(record, gone, removal, versions)
			p.fail(err)
			p.records[key] = left
			p.changed[key.ID()] = true
			if !stays {
				delete(p.records, key)
			}
		}
	}
	amend(p, journal.FarmerKey(p.farmer), func(record *journal.FarmerRecord) {
		record.Removed = record.Removed.Joined(journal.Removals{removal})
	})
}
