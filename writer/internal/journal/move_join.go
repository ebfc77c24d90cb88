package journal

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// follows reports whether a kind of record moves with its farmer. A run's work list and a copy's marks stay where they are.
func follows(kind store.Kind) bool {
	return kind != KindJournal && kind != KindCopied && !strings.HasPrefix(string(kind), "work_")
}

// joinRecord returns what stands where both numbers have a record. Of a turn's marks, the one that lets it be read least wins.
func joinRecord(moved, there store.Record) (store.Record, error) {
	rank := func(record store.Record) int {
		mark, _ := store.Decode[TurnMark](record) // a damaged one ranks last
		return slices.Index([]TurnState{TurnPending, TurnParked, TurnRejected, TurnDone, TurnForgotten}, mark.State)
	}
	if moved.Kind == KindTurn && rank(moved) > rank(there) {
		return moved, nil
	}
	if moved.Kind != KindPruned {
		return there, nil
	}
	his, err := store.Decode[Pruned](moved)
	if err != nil {
		return there, err
	}
	theirs, err := store.Decode[Pruned](there)
	if err != nil {
		return there, err
	}
	return store.NewRecord(there.Key, theirs.Joined(his))
}

// RenumberPoint returns a point as another number holds it. All else stays, fields that we do not know included.
func RenumberPoint(point store.Point, from, to string) (_ store.Point, err error) {
	switch point.ID {
	case store.ProfileID(from):
		point.ID = store.ProfileID(to)
	case store.SettingsID(from):
		point.ID = store.SettingsID(to)
	}
	point.Payload, err = rawjson.Amend(point.Payload, map[string]any{"farmer_id": to}, nil)
	return point, err
}

// RenumberRecord returns a record as another number holds it.
func RenumberRecord(record store.Record, to string) (_ store.Record, err error) {
	from := record.Farmer
	record.Farmer = to
	switch record.Kind {
	case KindHeld:
		return renumberHeld(record, from)
	case KindFarmer:
		farmer, err := store.Decode[FarmerRecord](record)
		if err != nil {
			return record, err
		}
		farmer.Former = sortedSet(append(farmer.Former, from))
		return store.NewRecord(record.Key, farmer)
	}
	return record, nil
}

// renumberHeld edits the text, whose form is the writer's. Inside a JSON string the quotes are escaped, so only fields match.
func renumberHeld(record store.Record, from string) (store.Record, error) {
	field := func(farmer string) string {
		value, _ := json.Marshal(farmer) // a string cannot fail
		return `"farmer":` + string(value)
	}
	data, err := rawjson.Canonical(record.Data)
	record.Data = json.RawMessage(strings.ReplaceAll(string(data), field(from), field(record.Farmer)))
	return record, err
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (m *moving) joinRecords() FarmerRecord {
	old := m.old.record
	joined := m.next.record
	joined.Revision = m.revision()
	joined.Inherited = joined.Inherited || old.Inherited
	joined.Removed = joined.Removed.Joined(old.Removed).Joined(m.old.ledger)
	joined.Former = sortedSet(slices.Concat(joined.Former, old.Former, []string{m.From}))
	joined.Decided = sortedSet(slices.Concat(joined.Decided, old.Decided))
	joined.Replaced = map[string]ReplacedValue{}
	maps.Copy(joined.Replaced, m.next.record.Replaced)
	profile, _ := m.joinProfiles()
	for field, value := range m.old.Profile.Values {
		if earlier, found := old.Replaced[field]; found && profile.Values[field] == value {
			joined.Replaced[field] = earlier
		}
	}
	return joined
}

// joinProfiles takes each field from the number where it was said last. Left are the old number's that lose, or find no room.
func (m *moving) joinProfiles() (joined schema.Profile, left []string) {
	old := m.old.Profile
	joined = schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
	maps.Copy(joined.Values, m.next.Profile.Values)
	maps.Copy(joined.Evidence, m.next.Profile.Evidence)
	joined.StaffSet = m.next.Profile.StaffSet.Joined(old.StaffSet)
	for field, at := range old.StaffSet {
		if _, isSet := old.Values[field]; !isSet && at.After(m.next.setAt(field)) { // staff cleared it
			delete(joined.Values, field)
			delete(joined.Evidence, field)
		}
	}
	latestFirst := func(a, b string) int { return cmp.Or(m.old.setAt(b).Compare(m.old.setAt(a)), cmp.Compare(a, b)) }
	for _, field := range slices.SortedFunc(maps.Keys(old.Values), latestFirst) {
		there, isSet := joined.Values[field]
		size := charsIn(joined) - utf8.RuneCountInString(there) + utf8.RuneCountInString(old.Values[field])
		isContested := isSet || !m.next.setAt(field).IsZero()
		fits := size <= m.ProfileChars || len(m.next.Profile.Values) == 0
		switch {
		case there == old.Values[field]:
		case !fits, isContested && !m.old.setAt(field).After(m.next.setAt(field)):
			left = append(left, field)
		default:
			joined.Values[field] = old.Values[field]
			delete(joined.Evidence, field)
			if evidence, found := old.Evidence[field]; found {
				joined.Evidence[field] = evidence
			}
		}
	}
	slices.Sort(left)
	return joined, left
}

// setAt returns when a field of the standing record was last spoken of, or set or cleared by staff.
func (s *side) setAt(field string) time.Time {
	last := s.Profile.StaffSet[field]
	for _, quote := range s.Profile.Evidence[field] {
		last = later(last, quote.Time)
	}
	return last
}

func charsIn(profile schema.Profile) (chars int) {
	for _, value := range profile.Values {
		chars += utf8.RuneCountInString(value)
	}
	return chars
}
