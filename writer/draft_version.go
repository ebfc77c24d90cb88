package writer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// grow makes the version that a checked proposal asks for, and retires what it replaces.
func (d *Draft) grow(it *item, p schema.Proposal, evidence []schema.Evidence, before []*store.Entry) *refusal {
	limit := d.session.parts.Limits.Account
	if len(before) == 1 && len(p.Corrects) == 0 {
		before = []*store.Entry{memory.OpenPart(d.view.Current(), before[0])}
	}
	slices.SortStableFunc(before, func(a, b *store.Entry) int { return a.FirstSaid.Compare(b.FirstSaid) })
	next, story := join(before)
	if len(before) > 1 && d.author != byStaff {
		keepStaffFields(next, before)
	}
	next.ID = it.ID
	next.MatterID = cmp.Or(next.MatterID, store.MatterID(next.ID))
	added := d.statementOf(next, p.Account, evidence)
	story, refused := d.markCorrections(story, p, added, before)
	if refused != nil {
		return refused
	}
	if len(evidence) == 0 {
		next.Headline = cmp.Or(p.Headline, next.Headline)
		if d.author == byStaff && p.Headline != "" {
			next.Status = cmp.Or(p.Status, next.Status)
			next.StaffWroteAt = later(d.at, next.LastChanged())
		}
	} else {
		if memory.IsClosedPart(next) { // a closed part takes a correction, but does not say where the matter stands
			p.Headline = ""
			p.Status = ""
			p.ExpiresAt = ""
		}
		if d.hasLastWord(&next.Memory, added[0].Time) {
			account.PutRight(&next.Memory, p.Corrects, p.Account, d.session.parts.Limits)
		}
		d.absorb(&next.Memory, p, added, evidence[0].Time)
	}
	if next.Status == schema.StatusResolved {
		next.ExpiresAt = time.Time{}
	}
	whole := story.Joined(added)
	switch {
	case len(before) == 0 || utf8.RuneCountInString(whole.Text()) <= limit || memory.IsClosedPart(next):
		d.addVersion(next, whole, before)
	case len(before) > 1:
		return refuse(schema.CodeShape, "the joined account would pass %d characters; update one of the memories instead", limit).
			in("replaces", strings.Join(p.Replaces, ", "))
	default:
		d.continueAccount(next, story, added, before[0])
	}
	it.Result.Action = actionOf(len(before))
	it.Result.Ref = next.ID
	it.Result.Headline = next.Headline
	it.Result.Statement = p.Account
	for _, entry := range before {
		it.Result.Replaces = append(it.Result.Replaces, entry.ID)
		it.Result.Before = append(it.Result.Before, entry.Memory)
	}
	return nil
}

// join returns the start of a successor to before, and their accounts as one.
// The first gives its matter id, and what was said last wins.
func join(before []*store.Entry) (*store.Entry, account.Account) {
	next := &store.Entry{Memory: schema.Memory{Status: schema.StatusNone, Metadata: schema.Metadata{}}}
	var story account.Account
	var sides []schema.Side
	for i, entry := range before {
		told := entry.Memory
		told.Account = cmp.Or(told.Account, told.Headline) // an old entry may be a headline alone
		told.MatterID = cmp.Or(told.MatterID, store.MatterID(told.ID))
		story = story.Joined(account.Of(&told))
		if i == 0 {
			next.MatterID = told.MatterID
			next.PreviousVersion = entry.ID
		} else {
			next.MergedFrom = append(next.MergedFrom, entry.ID)
		}
		next.FirstSaid = earliest(next.FirstSaid, entry.FirstSaid)
		next.StaffSet = next.StaffSet.Joined(entry.StaffSet)
		sides = append(sides, entry.Sides...)
		next.Turns = append(next.Turns, entry.Turns...)
		next.Sessions = append(next.Sessions, entry.Sessions...)
		next.TimesRaised += max(entry.TimesRaised-len(entry.Sessions), 0) // sessions that another program counted but did not list
		next.Continues = cmp.Or(next.Continues, entry.Continues)
		next.ContinuedIn = cmp.Or(next.ContinuedIn, entry.ContinuedIn)
	}
	next.Sides = memory.JoinSides(sides)
	unknown := store.Fields{}
	for _, entry := range slices.SortedStableFunc(slices.Values(before), store.ByAge) {
		next.Headline = entry.Headline
		next.LastSaid = later(next.LastSaid, entry.LastSaid)
		next.StaffWroteAt = later(next.StaffWroteAt, entry.StaffWroteAt)
		if entry.Status != schema.StatusResolved { // a resolved matter's deadline has lapsed
			next.ExpiresAt = cmp.Or(entry.ExpiresAt, next.ExpiresAt)
		}
		isUnsettled := next.Status == schema.StatusOpen || next.Status == schema.StatusPending
		if entry.Status.Valid() && (entry.Status != schema.StatusNone || !isUnsettled) { // a plain fact settles nothing
			next.Status = entry.Status
		}
		addValues(next.Metadata, entry.Metadata)
		maps.Copy(unknown, store.UnknownFields(entry.Payload))
	}
	if len(unknown) > 0 {
		next.Payload, _ = json.Marshal(unknown) // each value was just read as JSON
	}
	return next, story
}

// statementOf dates what a proposal adds from its evidence. A merge without evidence adds nothing.
func (d *Draft) statementOf(version *store.Entry, prose string, evidence []schema.Evidence) account.Account {
	if len(evidence) == 0 {
		return nil
	}
	zone := d.session.parts.Zone
	first := evidence[0].Time
	last := evidence[len(evidence)-1].Time
	origin := schema.Statement{ID: store.StatementID(version.ID), MatterID: version.MatterID}
	if d.author == byStaff {
		origin.FromStaff = true
		return account.Account{{Text: account.StaffLabel(last, zone) + prose, Time: last, Origin: origin}}
	}
	origin.RunID = d.session.proposer.RunID
	origin.Model = d.session.proposer.Model
	origin.PromptHash = d.session.proposer.PromptHash
	return account.Account{{Text: account.Label(first, last, zone) + prose, Time: last, Evidence: evidence, Origin: origin}}
}

func (d *Draft) markCorrections(
	story account.Account,
	p schema.Proposal,
	added account.Account,
	before []*store.Entry,
) (account.Account, *refusal) {
	if len(before) == 0 || len(p.Corrects) == 0 {
		return story, nil
	}
	for _, words := range p.Corrects {
		if !slices.ContainsFunc(before, func(e *store.Entry) bool { return len(text.FindAll(e.Headline+"\n"+e.Account, words)) > 0 }) {
			return nil, refuse(
				schema.CodeQuote,
				"the words in corrects are not in the memory it replaces; copy them exactly from its account, or leave corrects out",
			).
				in("corrects", words)
		}
	}
	said := added[0].Time
	story, marks := story.Corrected(p.Corrects, said, account.Day(said, d.session.parts.Zone), p.Account)
	if marks > maxCorrections {
		return nil, refuse(schema.CodeShape, "the words in corrects are in %d places; give a longer phrase", marks).
			in("corrects", strings.Join(p.Corrects, "; "))
	}
	return story, nil
}

// hasLastWord reports whether what was said at that time decides where the matter stands. Staff cannot
// have read a turn of the day on which they write, since runs are nightly, so such a turn still decides.
func (d *Draft) hasLastWord(m *schema.Memory, said time.Time) bool {
	if said.Before(m.LastSaid) {
		return false
	}
	return !said.Before(m.StaffWroteAt) || d.isEarlierOnStaffDay(m, said)
}

func (d *Draft) isEarlierOnStaffDay(m *schema.Memory, said time.Time) bool {
	zone := d.session.parts.Zone
	return said.Before(m.StaffWroteAt) && account.Day(said, zone) == account.Day(m.StaffWroteAt, zone)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// absorb takes a proposal's fields into m. The newest evidence decides, whichever arrives last.
func (d *Draft) absorb(m *schema.Memory, p schema.Proposal, added account.Account, first time.Time) {
	said := added[0].Time
	if d.author != byStaff {
		p = withoutStaffFields(p, m.StaffSet, said)
	}
	expires, _ := deadline(p.ExpiresAt, d.session.parts.Zone) // checkShape has read it
	if d.hasLastWord(m, said) {
		m.Headline = cmp.Or(p.Headline, m.Headline)
		m.Status = cmp.Or(p.Status, m.Status)
		if p.ExpiresAt != "" {
			m.ExpiresAt = expires
		}
		setValues(m.Metadata, p.Metadata, len(m.MergedFrom) > 0)
	} else {
		m.ExpiresAt = cmp.Or(m.ExpiresAt, expires)
		fillValues(m.Metadata, p.Metadata)
	}
	if d.author == byStaff {
		m.StaffWroteAt = said
		m.StaffSet = m.StaffSet.Joined(editsOf(p, said))
		return
	}
	m.LastSaid = later(m.LastSaid, said)
	if m.FirstSaid.IsZero() || first.Before(m.FirstSaid) {
		m.FirstSaid = first
	}
	for _, quote := range added[0].Evidence {
		m.Turns = append(m.Turns, quote.Turn)
		m.Sessions = append(m.Sessions, quote.Session)
	}
}

// addVersion completes next with its account and layout, and lays it over the view in place of before.
func (d *Draft) addVersion(next *store.Entry, story account.Account, before []*store.Entry) {
	parts := d.session.parts
	next.Farmer = d.session.farmer
	next.RecordedAt = d.at
	next.RunID = d.session.options.RunID
	next.EmbedModel = parts.Embedder.Name()
	same := func(s string) string { return s }
	next.Turns = distinct(next.Turns, same)
	next.Sessions = distinct(next.Sessions, same)
	next.TimesRaised += len(next.Sessions)
	if slices.ContainsFunc(story, func(s account.Statement) bool { return !s.Origin.FromStaff }) {
		next.TimesRaised = max(next.TimesRaised, 1)
	}
	story.WriteInto(&next.Memory)
	account.LayOut(&next.Memory, parts.Limits, before)
	for i, entry := range before {
		link := journal.Relink{At: d.at, Successor: next.ID}
		if i > 0 {
			link.MergedInto = next.ID
		}
		d.put(journal.Relinked(entry, link))
	}
	d.put(next)
	d.made = append(d.made, next.ID)
}

// continueAccount closes a full account and starts a linked one with what was added. Both stay
// current, so the closed part's headline must stop saying where the matter stands.
func (d *Draft) continueAccount(next *store.Entry, story, added account.Account, full *store.Entry) {
	closed, _ := join([]*store.Entry{full})
	closed.ID = store.ClosedPartID(next.ID)
	closed.ContinuedIn = next.ID
	closed.Status = schema.StatusNone
	closed.ExpiresAt = time.Time{}
	closed.Headline = d.closedHeadline(full.LastChanged(), full.Headline)
	d.addVersion(closed, story, []*store.Entry{full})

	next.PreviousVersion = ""
	next.Continues = closed.ID
	d.addVersion(next, added, nil)
}

// closedHeadline is the headline of a part of an account that takes no more statements.
func (d *Draft) closedHeadline(until time.Time, headline string) string {
	parts := d.session.parts
	return text.Clip("Earlier part, to "+account.Day(until, parts.Zone)+": "+headline, parts.Limits.Headline)
}
