package schema

import (
	"maps"
	"time"
)

// Side is one half of a split that a person made.
type Side struct {
	Split string `json:"split"`
	// Moved is set for the half that was moved out, and not for the rest.
	Moved bool `json:"moved,omitempty"`
}

// Other returns the side that s is kept apart from.
func (s Side) Other() Side { return Side{Split: s.Split, Moved: !s.Moved} }

// StaffEdits holds, by field, when staff last set or cleared it. No turn from before then changes that field.
type StaffEdits map[string]time.Time

// DeadlineField names a memory's deadline in [StaffEdits].
const DeadlineField = "expires_at"

// MetadataField names a key of a memory's metadata in [StaffEdits].
func MetadataField(key string) string { return "metadata." + key }

// Outlast reports whether staff's word on a field stands against a turn of that time.
func (e StaffEdits) Outlast(field string, said time.Time) bool {
	at, edited := e[field]
	return edited && !said.After(at)
}

// Joined returns the later edit of each field, and changes neither.
func (e StaffEdits) Joined(other StaffEdits) StaffEdits {
	if len(e)+len(other) == 0 {
		return nil
	}
	all := StaffEdits{}
	maps.Copy(all, e)
	for field, at := range other {
		if at.After(all[field]) {
			all[field] = at
		}
	}
	return all
}

// SessionCount is the number of sessions in which the farmer raised the matter: at least one, unless it is from staff alone.
func (m *Memory) SessionCount() int {
	if m.LastSaid.IsZero() && !m.StaffWroteAt.IsZero() {
		return m.TimesRaised
	}
	return max(m.TimesRaised, 1)
}

// FromStaff returns when staff wrote the value that a field has, if they did. Such a value has no quotes.
func (p Profile) FromStaff(field string) (at time.Time, ok bool) {
	at, edited := p.StaffSet[field]
	if !edited || p.Values[field] == "" || len(p.Evidence[field]) > 0 {
		return time.Time{}, false
	}
	return at, true
}

// LastMentioned is the date that a model is given: when the farmer last spoke of the matter or, if he never did, when staff wrote.
func (m *Memory) LastMentioned() time.Time {
	if m.LastSaid.IsZero() {
		return m.StaffWroteAt
	}
	return m.LastSaid
}
