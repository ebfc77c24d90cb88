package writer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/schema"
)

// decideProfile takes a change to the standing record through the same checks as a memory.
func (d *Draft) decideProfile(it *item) error {
	p, defined, current := *it.Profile, d.session.services.Settings.Profile, d.view.Profile()
	field, known := defined.Fields[p.Field]
	if !known {
		return fmt.Errorf("the standing record has no such field, so it was left out; the fields are %s",
			strings.Join(slices.Sorted(maps.Keys(defined.Fields)), ", "))
	}
	length := utf8.RuneCountInString(p.Value)
	room := defined.MaxTotalChars
	for name, value := range current.Values {
		if name != p.Field {
			room -= utf8.RuneCountInString(value)
		}
	}
	switch {
	case length == 0:
		return errors.New("its value is empty; only a person removes text")
	case length > field.MaxChars:
		return fmt.Errorf("its value has %d characters; shorten it to %d", length, field.MaxChars)
	case length > room:
		return fmt.Errorf("the standing record has room for %d more characters of its %d; shorten the value", max(room, 0), defined.MaxTotalChars)
	}
	g, err := d.ground(p.Evidence)
	if err != nil {
		return err
	}
	stored := append([]string{p.Value}, quotesOf(g.evidence)...)
	if err := d.checkPrivate(stored...); err != nil {
		return err
	}
	it.Result.Action, it.Result.Headline, it.Result.Evidence = schema.ActionProfile, p.Field+": "+p.Value, g.evidence
	if d.author != byApproval && (g.planted || anyPlanted(stored...)) {
		return errPlanted
	}
	if err := d.checkProfileFigures(it, g, current.Values[p.Field]); err != nil {
		return err
	}
	if err := d.checkNotRemoved(p.Value, g.evidence); err != nil {
		return err
	}
	newest := g.evidence[len(g.evidence)-1].Time
	if text.Fold(p.Value) == text.Fold(current.Values[p.Field]) {
		return finalf("the standing record says that already")
	}
	if slices.ContainsFunc(current.Evidence[p.Field], func(e schema.Evidence) bool { return e.Time.After(newest) }) {
		return finalf("the standing record has a newer value for that field")
	}

	next := cloneProfile(current)
	next.Values[p.Field], next.Evidence[p.Field] = p.Value, evidenceFor(p.Value, g.evidence, current.Values[p.Field], current.Evidence[p.Field])
	for i := range next.Evidence[p.Field] {
		next.Evidence[p.Field][i].End = length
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

func (d *Draft) checkProfileFigures(it *item, g grounds, old string) error {
	var findings figureFindings
	sources := sync.OnceValue(func() figureSources {
		return d.figureSources(g, []*store.Entry{{Memory: schema.Memory{Headline: old}}})
	})
	if err := findings.check(sources, it.Profile.Value); err != nil {
		return err
	}
	if len(findings.unattributed) > 0 {
		return errors.New("only the assistant gave one of its numbers; leave that out")
	}
	return d.askAboutUnread(it, findings.unread)
}

func cloneProfile(profile schema.Profile) schema.Profile {
	clone := schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
	maps.Copy(clone.Values, profile.Values)
	maps.Copy(clone.Evidence, profile.Evidence)
	return clone
}

// setProfile adds the write of a standing record to c.
func (s *Session) setProfile(c *change, profile schema.Profile) {
	point, err := store.EncodeProfile(s.farmer, profile, s.view.ProfilePayload())
	c.Profile = &point
	c.note(err)
}
