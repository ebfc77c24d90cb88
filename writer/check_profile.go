package writer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// decideProfile takes a change to the standing record through the same checks as a memory.
func (d *Draft) decideProfile(it *item) *refusal {
	p := *it.Profile
	current := d.view.Profile()
	if refused := checkProfileBounds(p, d.session.parts.Profile, current); refused != nil {
		return refused
	}
	g, refused := d.ground(it)
	if refused != nil {
		return refused
	}
	value := fieldsNamed("value", p.Value)
	stored := slices.Concat(value, quoteFields(g.evidence))
	if refused := d.scan(it, stored); refused != nil {
		return refused
	}
	it.Result.Action = schema.ActionProfile
	it.Result.Headline = p.Field + ": " + p.Value
	whole := g.evidence
	g.evidence = withUsedNumbers(whole, p.Value)
	it.Result.Evidence = g.evidence
	if d.author != byApproval && (g.planted || d.anyPlanted(textsOf(stored)...)) {
		return holdAsOrder
	}
	old := &store.Entry{Memory: schema.Memory{Headline: current.Values[p.Field], LastSaid: newestTime(current.Evidence[p.Field])}}
	assistants, refused := d.checkClaims(it, value, d.sourcesOf(it, g, []*store.Entry{old}))
	if refused != nil {
		return refused
	}
	if len(assistants) > 0 {
		return refuse(schema.CodeFigure, "only the assistant gave a number in its value; leave that out").in("value", assistants[0])
	}
	if refused := d.checkNotRemoved(p.Value, slices.Concat(whole, g.evidence)); refused != nil {
		return refused
	}
	if text.Fold(p.Value) == text.Fold(old.Headline) {
		return refuseForGood(schema.CodeRepeat, "the standing record says that already")
	}
	if current.StaffSet.Outlast(p.Field, newestTime(g.evidence)) {
		return refuseForGood(schema.CodeRepeat, "staff have set or cleared that field since this was said")
	}
	if old.LastSaid.After(newestTime(g.evidence)) {
		return refuseForGood(schema.CodeRepeat, "the standing record has a newer value for that field")
	}

	next := cloneProfile(current)
	next.Values[p.Field] = p.Value
	next.Evidence[p.Field] = evidenceFor(p.Value, g.evidence, current.Values[p.Field], current.Evidence[p.Field])
	for i := range next.Evidence[p.Field] {
		next.Evidence[p.Field][i].End = utf8.RuneCountInString(p.Value)
	}
	if old := current.Values[p.Field]; old != "" {
		it.Result.Reason = fmt.Sprintf("replaces %q", old)
	}
	d.view.SetProfile(next)
	d.profileChanged = true
	return nil
}

// evidenceFor returns all that a new value rests on. While it keeps a word of the old value it keeps
// the old quotes too, so that forgetting any of those turns reaches it.
func evidenceFor(value string, cited []schema.Evidence, old string, earlier []schema.Evidence) []schema.Evidence {
	kept := text.Terms(value)
	_, whole := text.Find(value, old)
	if !whole && !slices.ContainsFunc(text.Terms(old), func(term string) bool { return slices.Contains(kept, term) }) {
		return slices.Clone(cited)
	}
	all := slices.Clone(earlier)
	for _, quote := range cited {
		if !slices.ContainsFunc(earlier, func(e schema.Evidence) bool { return e.Turn == quote.Turn && e.Quote == quote.Quote }) {
			all = append(all, quote)
		}
	}
	slices.SortStableFunc(all, func(a, b schema.Evidence) int { return a.Time.Compare(b.Time) })
	return all
}

func checkProfileBounds(p schema.ProfileProposal, defined schema.ProfileFields, current schema.Profile) *refusal {
	field, known := defined.Fields[p.Field]
	if !known {
		names := strings.Join(slices.Sorted(maps.Keys(defined.Fields)), ", ")
		return refuse(schema.CodeShape, "the standing record has no such field, so it was left out; the fields are %s", names).in(
			"field",
			p.Field,
		)
	}
	room := defined.MaxTotalChars
	for name, value := range current.Values {
		if name != p.Field {
			room -= utf8.RuneCountInString(value)
		}
	}
	length := utf8.RuneCountInString(p.Value)
	switch {
	case length == 0:
		return refuse(schema.CodeShape, "its value is empty; only a person removes text").in("value", "")
	case length > field.MaxChars:
		return refuse(schema.CodeShape, "its value has %d characters; shorten it to %d", length, field.MaxChars).in("value", p.Value)
	case length > room:
		return refuse(schema.CodeShape, "the standing record has room for %d more characters of its %d; shorten the value",
			max(room, 0), defined.MaxTotalChars).in("value", p.Value)
	}
	return nil
}

func newestTime(evidence []schema.Evidence) (newest time.Time) {
	for _, quote := range evidence {
		if quote.Time.After(newest) {
			newest = quote.Time
		}
	}
	return newest
}

func cloneProfile(profile schema.Profile) schema.Profile {
	clone := schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
	maps.Copy(clone.Values, profile.Values)
	maps.Copy(clone.Evidence, profile.Evidence)
	clone.StaffSet = maps.Clone(profile.StaffSet)
	return clone
}

// setProfile adds the write of a standing record to c.
func (s *Session) setProfile(c *journal.Change, profile schema.Profile) {
	c.SetProfile(s.farmer, profile, s.state.View.ProfilePayload())
}
