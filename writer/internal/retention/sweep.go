// Package retention works out what the policy's rules take of one farmer. It only builds the change.
package retention

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Taken is what retention takes of one farmer.
type Taken struct {
	Farmer string `json:"farmer"`
	// Deleted are the matters that go whole.
	Deleted []Matter `json:"deleted"`
	// Versions and TurnMarks count what is pruned.
	Versions  int `json:"versions"`
	TurnMarks int `json:"turn_marks"`
	// Waiting counts the matters that are old enough to go, and stay until something held, pending or parked is settled.
	Waiting int `json:"waiting"`
}

// Matter names one that is deleted. Its headline is for the person who asks, and is never stored.
type Matter struct {
	Ref        string        `json:"ref"`
	Headline   string        `json:"headline,omitempty"`
	Status     schema.Status `json:"status"`
	LastRaised time.Time     `json:"last_raised"`
}

// IsEmpty reports whether nothing goes.
func (t Taken) IsEmpty() bool { return len(t.Deleted)+t.Versions+t.TurnMarks == 0 }

// Farmer is all that the rules look at.
type Farmer struct {
	ID      string
	Lineage *memory.Lineage
	Marks   map[string]journal.TurnMark
	Pruned  journal.Pruned
	// Held has the ids of the turns and versions that a held proposal names.
	Held map[string]bool
}

// Rules are a policy's, at one time.
type Rules struct {
	policy.Retention
	Now  time.Time
	Zone *time.Location
}

// sweep is one application of the rules to one farmer.
type sweep struct {
	Rules
	Farmer
	taken  Taken
	change journal.Change
	// gone, turns and runs are what this sweep adds to the farmer's [journal.Pruned].
	gone  journal.Pruned
	turns []string
	runs  []string
}

// Sweep returns what the rules take of the farmer, and the change that takes it.
func (r Rules) Sweep(farmer Farmer) (Taken, *journal.Change, error) {
	s := &sweep{Rules: r, Farmer: farmer}
	s.taken = Taken{Farmer: farmer.ID, Deleted: []Matter{}}
	s.gone.Versions = map[string]string{}
	s.deleteMatters()
	s.pruneVersions()
	dropped := s.pruneMarks()

	s.gone.Turns = journal.DigestsOf(s.turns)
	s.gone.Runs = journal.DigestsOf(s.runs)
	all := s.Pruned.Joined(s.gone)
	journal.AddRecord(&s.change, journal.PrunedKey(s.ID), all)
	for _, turn := range slices.Sorted(maps.Keys(s.Marks)) {
		mark, changed := all.Mended(turn, s.Marks[turn])
		if changed && !dropped[turn] {
			journal.AddRecord(&s.change, journal.TurnKey(s.ID, turn), mark)
		}
	}
	return s.taken, &s.change, s.unlink(all)
}

func (s *sweep) deleteMatters() {
	if len(s.DeleteAfter) == 0 {
		return
	}
	seen := map[string]bool{}
	for _, entry := range s.Lineage.Versions() {
		if seen[entry.ID] {
			continue
		}
		family := s.Lineage.Family(entry.ID)
		for _, version := range family {
			seen[version.ID] = true
		}
		due := s.dueIn(family)
		if len(due) == 0 {
			continue
		}
		withPast := s.Lineage.WithPast(entry.ID)
		if slices.ContainsFunc(withPast, s.isWaiting) {
			s.taken.Waiting += len(due)
			continue
		}
		s.taken.Deleted = append(s.taken.Deleted, due...)
		s.deleteFamily(family, withPast)
	}
}

// dueIn returns the family's matter if a rule takes it. A family with several goes only if all of them do.
func (s *sweep) dueIn(family []*store.Entry) []Matter {
	var raised time.Time
	for _, entry := range family {
		if at := policy.LastRaised(&entry.Memory); at.After(raised) {
			raised = at
		}
	}
	var due []Matter
	for _, entry := range family {
		if !entry.Current() && entry.DroppedBy() == "" {
			continue
		}
		if policy.AwaitsDeadline(&entry.Memory, s.Now, s.Zone) {
			return nil
		}
		if memory.IsClosedPart(entry) {
			continue
		}
		status := cmp.Or(entry.Status, schema.StatusNone)
		if !s.DeleteAfter[status].Passed(raised, s.Now) {
			return nil
		}
		due = append(due, Matter{Ref: entry.ID, Headline: entry.Headline, Status: status, LastRaised: raised})
	}
	return due
}

// isWaiting reports whether a person or a run has yet to settle something that touches the version.
func (s *sweep) isWaiting(entry *store.Entry) bool {
	wished := entry.HiddenBy != "" && entry.DroppedBy() == ""
	return wished || s.Held[entry.ID] || slices.ContainsFunc(entry.Turns, func(turn string) bool {
		state := s.Marks[turn].State
		return s.Held[turn] || state == journal.TurnPending || state == journal.TurnParked
	})
}

// deleteFamily takes the current versions last, so that the bot never meets a matter without one.
func (s *sweep) deleteFamily(family, withPast []*store.Entry) {
	for _, entry := range withPast { // the versions from before a split hold its words too
		if !slices.Contains(family, entry) && !s.gone.Took(entry.ID) {
			s.remove(entry, "", s.Now)
		}
	}
	for _, current := range []bool{false, true} {
		for _, entry := range family {
			if entry.Current() != current {
				continue
			}
			s.remove(entry, "", s.Now)
			for _, turn := range entry.Turns {
				s.closeTurn(turn)
			}
		}
	}
}

func (s *sweep) remove(entry *store.Entry, heir string, currentUntil time.Time) {
	s.change.Remove(entry)
	s.gone.Versions[entry.ID] = heir
	s.runs = append(s.runs, entry.RunID, entry.DroppedBy())
	if currentUntil.After(s.gone.Until) {
		s.gone.Until = currentUntil
	}
}

func (s *sweep) closeTurn(turn string) {
	s.turns = append(s.turns, turn)
	s.runs = append(s.runs, s.Marks[turn].RunID)
}

// pruneVersions takes versions from the start of a history only, so that what is left has no gap.
func (s *sweep) pruneVersions() {
	needed := maps.Clone(s.Held)
	for _, entry := range s.Lineage.Versions() { // the parts of an account find each other by these
		needed[entry.Continues] = true
		needed[entry.ContinuedIn] = true
	}
	stays := func(entry *store.Entry) bool { return !s.gone.Took(entry.ID) }
	for progress := true; progress; {
		progress = false
		for _, entry := range s.Lineage.Versions() {
			next := s.Lineage.Successor(entry.ID)
			if next == nil || entry.Current() || entry.HiddenBy != "" || needed[entry.ID] || !stays(entry) {
				continue
			}
			isOld := s.PruneAfter[policy.Versions].Passed(replacedAt(entry, next), s.Now)
			if !isOld || slices.ContainsFunc(s.Lineage.Predecessors(entry.ID), stays) {
				continue
			}
			s.pruneVersion(entry, next)
			progress = true
		}
	}
}

// replacedAt is when next took over. A merge or a new reading may add no later words, so it counts from when it was made.
func replacedAt(entry, next *store.Entry) time.Time {
	said := policy.LastRaised(&next.Memory)
	reworked := len(next.MergedFrom) > 0 || !said.After(policy.LastRaised(&entry.Memory))
	if reworked && next.RecordedAt.After(said) {
		return next.RecordedAt
	}
	return said
}

func (s *sweep) pruneVersion(entry, next *store.Entry) {
	s.remove(entry, next.ID, policy.LastRaised(&next.Memory))
	s.runs = append(s.runs, next.RunID) // undoing it would leave the matter with no version
	s.taken.Versions++
	for _, turn := range entry.Turns {
		if _, marked := s.Marks[turn]; !marked { // another program learned it, and this version may be the only proof
			s.closeTurn(turn)
		}
	}
}

// pruneMarks takes only the marks of turns that are done. One with cuts stays, since it keeps private words from a later reading.
func (s *sweep) pruneMarks() (dropped map[string]bool) {
	dropped = map[string]bool{}
	closed := journal.Pruned{Turns: journal.DigestsOf(s.turns)}
	for _, turn := range slices.Sorted(maps.Keys(s.Marks)) {
		mark, _ := closed.Mended(turn, s.Marks[turn])
		isOld := s.PruneAfter[policy.TurnMarks].Passed(mark.Time, s.Now)
		if !isOld || mark.State != journal.TurnDone || len(mark.Cuts) > 0 || s.Held[turn] {
			continue
		}
		s.closeTurn(turn)
		for _, id := range mark.Versions { // an earlier run may have read it too
			if version := s.Lineage.Find(id); version != nil {
				s.runs = append(s.runs, version.RunID)
			}
		}
		s.change.Drop = append(s.change.Drop, journal.TurnKey(s.ID, turn))
		s.taken.TurnMarks++
		dropped[turn] = true
	}
	return dropped
}

func (s *sweep) unlink(all journal.Pruned) error {
	for _, entry := range s.Lineage.Versions() {
		if s.gone.Took(entry.ID) {
			continue
		}
		patch, err := all.Unlinking(entry.Memory)
		if err != nil {
			return err
		}
		if patch != nil {
			s.change.Patches = append(s.change.Patches, *patch)
		}
	}
	return nil
}
