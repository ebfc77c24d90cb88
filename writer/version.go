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
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// grow makes the version that a checked proposal asks for, and retires what it replaces.
func (d *Draft) grow(it *item, p schema.Proposal, evidence []schema.Evidence, before []*store.Entry) *refusal {
	limit := d.session.parts.Settings.Limits.Account
	if len(before) == 1 && len(p.Corrects) == 0 {
		before = []*store.Entry{d.lastPart(before[0])}
	}
	slices.SortStableFunc(before, func(a, b *store.Entry) int { return a.FirstSaid.Compare(b.FirstSaid) })
	next, story := join(before)
	added := d.statementOf(p.Account, evidence)
	story, refused := d.markCorrections(story, p, added, before)
	if refused != nil {
		return refused
	}
	if len(evidence) == 0 {
		next.Headline = cmp.Or(p.Headline, next.Headline)
	} else {
		if next.ContinuedIn != "" { // a closed part takes a correction, but does not say where the matter stands
			p.Headline, p.Status, p.ExpiresAt = "", "", ""
		}
		if !added[0].time.Before(next.LastSaid) {
			putRight(&next.Memory, p.Corrects, p.Account, d.session.parts.Settings.Limits)
		}
		d.absorb(&next.Memory, p, added, evidence[0].Time)
	}
	if next.Status == schema.StatusResolved {
		next.ExpiresAt = time.Time{}
	}
	next.ID = it.ID
	whole := story.joined(added)
	switch {
	case len(before) == 0 || utf8.RuneCountInString(whole.text()) <= limit || next.ContinuedIn != "":
		d.addVersion(next, whole, before)
	case len(before) > 1:
		return refuse(schema.CodeShape, "the joined account would pass %d characters; update one of the memories instead", limit).
			in("replaces", strings.Join(p.Replaces, ", "))
	default:
		d.continueAccount(next, story, added, before[0])
	}
	it.Result.Action, it.Result.Ref, it.Result.Headline, it.Result.Statement = actionOf(len(before)), next.ID, next.Headline, p.Account
	for _, entry := range before {
		it.Result.Replaces, it.Result.Before = append(it.Result.Replaces, entry.ID), append(it.Result.Before, entry.Memory)
	}
	return nil
}

// join returns the start of a successor to before, and their accounts as one. What they said last wins.
func join(before []*store.Entry) (*store.Entry, account) {
	next := &store.Entry{Memory: schema.Memory{Status: schema.StatusNone, Metadata: schema.Metadata{}}}
	var story account
	for i, entry := range before {
		told := entry.Memory
		told.Account = cmp.Or(told.Account, told.Headline) // an old entry may be a headline alone
		if story = story.joined(accountOf(&told)); i == 0 {
			next.PreviousVersion, next.FirstSaid = entry.ID, entry.FirstSaid
		} else {
			next.MergedFrom = append(next.MergedFrom, entry.ID)
		}
		next.Turns, next.Sessions = append(next.Turns, entry.Turns...), append(next.Sessions, entry.Sessions...)
		next.TimesRaised += max(entry.TimesRaised-len(entry.Sessions), 0) // sessions that another program counted but did not list
		next.Continues, next.ContinuedIn = cmp.Or(next.Continues, entry.Continues), cmp.Or(next.ContinuedIn, entry.ContinuedIn)
	}
	unknown := store.Fields{}
	for _, entry := range slices.SortedStableFunc(slices.Values(before), store.ByAge) {
		next.Headline = entry.Headline
		next.LastSaid = entry.LastSaid
		if entry.Status != schema.StatusResolved { // a resolved matter's deadline has lapsed
			next.ExpiresAt = cmp.Or(entry.ExpiresAt, next.ExpiresAt)
		}
		if entry.Status.Valid() {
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
func (d *Draft) statementOf(prose string, evidence []schema.Evidence) account {
	if len(evidence) == 0 {
		return nil
	}
	zone := d.session.parts.Settings.Zone
	first, last := evidence[0].Time, evidence[len(evidence)-1].Time
	if d.author == byStaff {
		return account{{text: day(last, zone) + " (from staff): " + prose, time: last}}
	}
	return account{{label(first, last, zone) + prose, last, evidence}}
}

func (d *Draft) markCorrections(story account, p schema.Proposal, added account, before []*store.Entry) (account, *refusal) {
	if len(before) == 0 || len(p.Corrects) == 0 {
		return story, nil
	}
	for _, words := range p.Corrects {
		if !slices.ContainsFunc(before, func(e *store.Entry) bool { return len(text.FindAll(e.Headline+"\n"+e.Account, words)) > 0 }) {
			return nil, refuse(schema.CodeQuote,
				"the words in corrects are not in the memory it replaces; copy them exactly from its account, or leave corrects out").
				in("corrects", words)
		}
	}
	said := added[0].time
	story, marks := story.corrected(p.Corrects, said, day(said, d.session.parts.Settings.Zone), p.Account)
	if marks > maxCorrections {
		return nil, refuse(schema.CodeShape, "the words in corrects are in %d places; give a longer phrase", marks).
			in("corrects", strings.Join(p.Corrects, "; "))
	}
	return story, nil
}

// absorb takes a proposal's fields into m. The newest evidence decides, whichever arrives last.
func (d *Draft) absorb(m *schema.Memory, p schema.Proposal, added account, first time.Time) {
	expires, _ := deadline(p.ExpiresAt, d.session.parts.Settings.Zone) // checkShape has read it
	said := added[0].time
	if said.Before(m.LastSaid) {
		m.ExpiresAt = cmp.Or(m.ExpiresAt, expires)
		fillValues(m.Metadata, p.Metadata)
	} else {
		m.Headline = cmp.Or(p.Headline, m.Headline)
		m.Status = cmp.Or(p.Status, m.Status)
		m.LastSaid = said
		if p.ExpiresAt != "" {
			m.ExpiresAt = expires
		}
		setValues(m.Metadata, p.Metadata, len(m.MergedFrom) > 0)
	}
	if m.FirstSaid.IsZero() || first.Before(m.FirstSaid) {
		m.FirstSaid = first
	}
	for _, quote := range added[0].evidence {
		m.Turns, m.Sessions = append(m.Turns, quote.Turn), append(m.Sessions, quote.Session)
	}
}

// addVersion completes next with its account and layout, and lays it over the view in place of before.
func (d *Draft) addVersion(next *store.Entry, story account, before []*store.Entry) {
	parts := d.session.parts
	next.Farmer, next.RecordedAt, next.RunID, next.EmbedModel = d.session.farmer, d.at, d.session.options.RunID, parts.Embedder.Name()
	same := func(s string) string { return s }
	next.Turns, next.Sessions = distinct(next.Turns, same), distinct(next.Sessions, same)
	next.TimesRaised = max(next.TimesRaised+len(next.Sessions), 1)
	story.writeInto(&next.Memory)
	layOut(&next.Memory, parts.Settings.Limits, before)
	for i, entry := range before {
		link := relink{At: d.at, Successor: next.ID}
		if i > 0 {
			link.MergedInto = next.ID
		}
		d.put(relinked(entry, link))
	}
	d.put(next)
	d.made = append(d.made, next.ID)
}

// continueAccount closes a full account and starts a linked one with what was added. Both stay
// current, so the closed part's headline must stop saying where the matter stands.
func (d *Draft) continueAccount(next *store.Entry, story, added account, full *store.Entry) {
	settings := d.session.parts.Settings
	closed, _ := join([]*store.Entry{full})
	closed.ID, closed.ContinuedIn, closed.Status = closedID(next.ID), next.ID, schema.StatusNone
	closed.ExpiresAt = time.Time{}
	closed.Headline = text.Clip(strings.Join([]string{"Earlier part, to", day(full.LastSaid, settings.Zone) + ":", full.Headline}, " "), settings.Limits.Headline)
	d.addVersion(closed, story, []*store.Entry{full})

	next.PreviousVersion, next.Continues = "", closed.ID
	d.addVersion(next, added, nil)
}

// lastPart returns the open end of an account that has been continued.
func (d *Draft) lastPart(entry *store.Entry) *store.Entry {
	parts := partsOf(d.view.Current(), entry)
	if i := slices.IndexFunc(parts, func(e *store.Entry) bool { return e.ContinuedIn == "" }); i >= 0 && entry.ContinuedIn != "" {
		return parts[i]
	}
	return entry
}

// mergeable returns the open ends of the accounts to be merged. A version can continue one account only.
func (d *Draft) mergeable(entries []*store.Entry) ([]*store.Entry, *refusal) {
	var ends []*store.Entry
	continued := ""
	for _, entry := range entries {
		if entry = d.lastPart(entry); slices.Contains(ends, entry) {
			continue
		}
		if continued = cmp.Or(continued, entry.Continues); entry.Continues != "" && entry.Continues != continued {
			return nil, refuse(schema.CodeShape, "both accounts are too long for one memory; update one of them instead").in("replaces", entry.ID)
		}
		ends = append(ends, entry)
	}
	return ends, nil
}

// closedID is the id of the version that closes an account when the given continuation starts.
func closedID(continuation string) string {
	return store.DeriveID("amul-memory-closed:" + continuation)
}

// partsOf returns entry and the current memories that are other parts of its account. A link names
// the version of its time and is carried on unchanged, so the two ends of one still give each other.
func partsOf(current []*store.Entry, entry *store.Entry) []*store.Entry {
	follows := func(later, earlier *store.Entry) bool {
		return later.Continues != "" && earlier.ContinuedIn != "" && later.Continues == closedID(earlier.ContinuedIn)
	}
	parts := []*store.Entry{entry}
	for i := 0; i < len(parts); i++ {
		for _, other := range current {
			if (follows(other, parts[i]) || follows(parts[i], other)) && !slices.Contains(parts, other) {
				parts = append(parts, other)
			}
		}
	}
	return parts
}
