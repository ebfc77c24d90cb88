package writer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

const (
	notRetold   = "the new reading does not have it"
	onlyByAPlan = notRetold + "; only a plan that lists it drops it"
	toldInPart  = "the new reading has only part of it; only a plan that lists it rewords it"
)

// difference is one way in which a new reading differs from what is stored. It is what a plan shows.
type difference struct {
	Result schema.Result   `json:"result"`
	Before []schema.Memory `json:"before,omitempty"`
	After  *schema.Memory  `json:"after,omitempty"`
	// Field is set if it is to the standing record.
	Field string `json:"field,omitempty"`
	// Ties name what it shares with other differences, which can only be left out together.
	Ties []string `json:"ties,omitempty"`

	before []*store.Entry
	after  *store.Entry
	held   *heldRecord
}

func (d difference) result() schema.Result {
	result := d.Result
	result.Before = d.Before
	result.After = d.After
	return result
}

// comparison sets a finished reading against the stored memories.
type comparison struct {
	*Relearning
	at time.Time
	// mayDrop is set if a person will see the differences before they are written.
	mayDrop bool

	// made joins the versions of the reading, and newest holds the last of each of its memories.
	made       *memory.Lineage
	newest     []*store.Entry
	retellings []retelling
	successors map[*store.Entry]*store.Entry
	// repeated holds the turns of proposals that were refused as stored already. They were told, so nothing on them is dropped.
	repeated map[string]bool
	// storedAs gives, by the id of one of newest, the id that the memory has in the store afterwards.
	storedAs map[string]string
	matters  map[string]string

	differences []difference
}

func (r *Relearning) compare(at time.Time, mayDrop bool) []difference {
	c := &comparison{
		Relearning: r,
		at:         at,
		mayDrop:    mayDrop,
		successors: map[*store.Entry]*store.Entry{},
		repeated:   map[string]bool{},
		storedAs:   map[string]string{},
		matters:    map[string]string{},
	}
	c.gather()
	c.match()
	for _, entry := range c.newest {
		if entry.Current() {
			c.compareMemory(entry)
		}
	}
	// What is added is written first: it may hold words that a reworded memory no longer has.
	slices.SortStableFunc(c.differences, func(a, b difference) int { return cmp.Compare(min(len(a.before), 1), min(len(b.before), 1)) })
	for _, entry := range r.stored.state.View.Current() {
		if c.successors[entry] == nil {
			c.compareUntold(entry)
		}
	}
	c.compareFields()
	c.compareHeld()
	return c.differences
}

func (c *comparison) gather() {
	versions := map[string]*store.Entry{}
	for _, d := range c.drafts {
		maps.Copy(versions, d.touched)
		for _, it := range d.items {
			for _, at := range it.Turns {
				if it.Result.Code == schema.CodeRepeat && it.Result.Action != schema.ActionProfile {
					c.repeated[d.turns[at].ID] = true
				}
			}
		}
	}
	c.made = memory.NewLineage(slices.SortedFunc(maps.Values(versions), store.ByAge))
	for _, entry := range c.made.Versions() {
		if isNewest(entry) {
			c.newest = append(c.newest, entry)
		}
	}
}

// match finds the successor of each stored memory that has one.
func (c *comparison) match() {
	staying := map[string]bool{}
	var open []*saying
	for _, s := range c.old {
		if c.stays[s.entry.ID] == "" {
			open = append(open, s)
			continue
		}
		staying[s.Origin.ID] = true
	}
	var fresh []*saying
	for _, entry := range c.newest {
		fresh = append(fresh, slices.DeleteFunc(sayingsOf(entry), func(s *saying) bool { return staying[s.Origin.ID] })...)
		for _, version := range append(c.made.Earlier(entry.ID), entry) {
			if c.stays[version.ID] != "" {
				c.successors[c.stored.state.View.Find(version.ID)] = entry
			}
		}
	}
	c.retellings = retellings(open, fresh)
	for _, s := range open {
		c.successors[s.entry] = successorOf(s.entry, c.retellings)
	}
}

// predecessorsOf returns the stored memories that a new one succeeds. One that stays comes first, to give its matter id.
func (c *comparison) predecessorsOf(entry *store.Entry) []*store.Entry {
	var staying, open []*store.Entry
	for _, old := range c.stored.state.View.Current() {
		switch {
		case c.successors[old] != entry:
		case c.stays[old.ID] != "":
			staying = append(staying, old)
		default:
			open = append(open, old)
		}
	}
	return append(staying, open...)
}

// sourcesOf returns the ids of the stored memories that a new one tells any of again.
func (c *comparison) sourcesOf(entry *store.Entry) (ids []string) {
	for _, r := range c.retellings {
		if r.fresh.entry == entry && !slices.Contains(ids, r.old.entry.ID) {
			ids = append(ids, r.old.entry.ID)
		}
	}
	return ids
}

func (c *comparison) mayLose(s *saying) bool {
	return c.mayDrop && !slices.ContainsFunc(s.quotes, func(quote schema.Evidence) bool { return c.repeated[quote.Turn] })
}

// untold divides the statements of some memories that the new reading lacks into those that must be carried on, and the number that go.
func (c *comparison) untold(entries []*store.Entry) (carried []*saying, lost int) {
	for _, s := range c.old {
		switch {
		case !slices.Contains(entries, s.entry), c.stays[s.entry.ID] != "", isRetold(s, c.retellings):
		case c.mayLose(s):
			lost++
		default:
			carried = append(carried, s)
		}
	}
	return carried, lost
}

func (c *comparison) compareMemory(entry *store.Entry) {
	before := c.predecessorsOf(entry)
	if len(before) == 0 && c.isCarriedElsewhere(entry) {
		return
	}
	carried, lost := c.untold(before)
	next := c.versionOf(entry, before, carried)
	if len(before) == 1 && readsTheSame(&before[0].Memory, &next.Memory) {
		c.storedAs[entry.ID] = before[0].ID
		if len(carried) > 0 && !c.mayDrop {
			c.add(difference{Result: schema.Result{Action: schema.ActionKeep, Headline: next.Headline, Ref: before[0].ID, Reason: toldInPart}})
		}
		return
	}
	c.storedAs[entry.ID] = next.ID
	result := schema.Result{Action: schema.ActionCreate, Headline: next.Headline, Ref: next.ID, Statement: next.Account}
	result.Evidence = next.Evidence
	if len(before) > 0 {
		result.Action = schema.ActionReword
	}
	if lost > 0 {
		result.Reason = "it leaves out " + text.Count(lost, "statement") + " that the new reading does not have in full"
	}
	c.add(difference{Result: result, After: &next.Memory, Ties: append(c.sourcesOf(entry), next.MatterID), before: before, after: next})
}

// isCarriedElsewhere reports whether all that a new memory tells is in old statements that stay, being retold only in part.
func (c *comparison) isCarriedElsewhere(entry *store.Entry) bool {
	carried, _ := c.untold(c.stored.state.View.Current())
	return every(sayingsOf(entry), func(s *saying) bool { return s.isWithin(carried) })
}

// versionOf makes a memory of the new reading the successor of stored ones.
func (c *comparison) versionOf(entry *store.Entry, before []*store.Entry, carried []*saying) *store.Entry {
	links, _ := join(before)
	next := &store.Entry{Memory: entry.Memory, Payload: links.Payload}
	next.RecordedAt = c.at
	next.PreviousVersion = links.PreviousVersion
	next.MergedFrom = links.MergedFrom
	next.MatterID = cmp.Or(links.MatterID, c.matters[entry.MatterID], entry.MatterID)
	c.matters[entry.MatterID] = next.MatterID // for the later parts of its account
	next.OtherLinks = slices.Clone(entry.OtherLinks)
	for _, id := range c.sourcesOf(entry) {
		next.OtherLinks = append(next.OtherLinks, schema.Link{Kind: schema.LinkRelearnedFrom, To: id})
	}
	var story account.Account
	for _, s := range sayingsOf(entry) {
		if s.Origin.MatterID == entry.MatterID {
			s.Origin.MatterID = next.MatterID
		}
		if !s.isWithin(carried) {
			story = append(story, s.Statement)
		}
	}
	for _, s := range carried {
		story = story.Joined(account.Account{s.Statement})
		carry(&next.Memory, s, len(story) == len(carried))
	}
	story.WriteInto(&next.Memory)
	account.LayOut(&next.Memory, c.stored.parts.Limits, append(slices.Clone(before), entry))
	return next
}

// isWithin reports whether s rests on nothing but what the others do.
func (s *saying) isWithin(others []*saying) bool {
	return len(s.quotes) > 0 && every(s.quotes, func(quote schema.Evidence) bool {
		likest := s.likest(quote, others)
		return likest != nil
	})
}

// carry makes m answer for a statement of its predecessor. If that had the last word, the matter stands where it stood.
func carry(m *schema.Memory, s *saying, nothingIsNew bool) {
	old := s.entry
	said := s.Time
	first := s.quotes[0].Time
	sessions := old.Sessions
	if !old.Foreign() {
		sessions = nil
		for _, quote := range s.Evidence {
			sessions = append(sessions, quote.Session)
		}
	}
	if first.IsZero() {
		first = old.FirstSaid
		said = old.LastSaid
	}
	m.Metadata = maps.Clone(m.Metadata)
	if said.After(m.LastSaid) || nothingIsNew {
		m.Headline = old.Headline
		m.Status = old.Status
		m.ExpiresAt = old.ExpiresAt
		maps.Copy(m.Metadata, old.Metadata)
	}
	fillValues(m.Metadata, old.Metadata)
	m.LastSaid = later(m.LastSaid, said)
	if !first.IsZero() && first.Before(m.FirstSaid) {
		m.FirstSaid = first
	}
	same := func(s string) string { return s }
	m.Turns = distinct(slices.Concat(m.Turns, turnsOf(s.quotes), turnsOf(s.Evidence)), same)
	m.Sessions = distinct(slices.Concat(m.Sessions, sessions), same)
	m.TimesRaised = max(m.TimesRaised, len(m.Sessions))
}

func readsTheSame(a, b *schema.Memory) bool {
	return a.Headline == b.Headline && a.Account == b.Account && a.Status == b.Status && a.ExpiresAt.Equal(b.ExpiresAt) &&
		slices.Equal(account.MetadataLines(a.Metadata), account.MetadataLines(b.Metadata))
}

// compareUntold decides on a stored memory that has no successor in the new reading.
func (c *comparison) compareUntold(entry *store.Entry) {
	result := schema.Result{Action: schema.ActionKeep, Headline: entry.Headline, Ref: entry.ID, Reason: c.stays[entry.ID]}
	carried, _ := c.untold([]*store.Entry{entry})
	switch {
	case result.Reason != "":
	case !c.mayDrop:
		result.Reason = onlyByAPlan
	case len(carried) > 0:
		result.Reason = "the new reading told it as part of what is stored already"
	default:
		result.Action = schema.ActionDrop
		result.Reason = notRetold
		result.Statement = entry.Account
		result.Evidence = entry.Evidence
		c.add(difference{Result: result, before: []*store.Entry{entry}})
		return
	}
	c.add(difference{Result: result})
}

func (c *comparison) add(d difference) {
	d.Result.Farmer = c.stored.farmer
	d.Result.Outcome = cmp.Or(d.Result.Outcome, schema.Accepted)
	if d.Result.Action == schema.ActionKeep {
		d.Result.Outcome = schema.Unchanged
	}
	for _, entry := range d.before {
		d.Result.Replaces = append(d.Result.Replaces, entry.ID)
		d.Before = append(d.Before, entry.Memory)
		d.Ties = append(d.Ties, entry.ID)
	}
	c.differences = append(c.differences, d)
}
