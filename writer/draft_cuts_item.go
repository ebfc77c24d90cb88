package writer

import (
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

var restsOnPrivate = refuseForGood(schema.CodePrivate, "it rests only on words that the model named as private")

// cutItem makes an item's proposal from the one that was given, less the named words. An order stays in an item
// that will wait for a person.
func (d *Draft) cutItem(it *item) {
	if it.given == nil {
		it.given = &item{Memory: it.Memory, Profile: it.Profile, Forget: it.Forget}
	}
	if len(d.cuts.phrases) == 0 {
		return
	}
	it.Memory = it.given.Memory
	it.Profile = it.given.Profile
	it.Forget = it.given.Forget
	it.gutted = nil
	d.tidy(it) // its own copy
	given := it.citations()
	citations, restsOnOrder := d.cutCitations(given)
	if len(given) > 0 && len(citations) == 0 {
		it.gutted = restsOnPrivate
		citations = []schema.Citation{{Turn: given[0].Turn, Quote: cutMark}}
	}
	it.setCitations(citations)
	waits := restsOnOrder || it.Result.Code == schema.CodeOrder
	matters := func(named phrase) bool {
		cited := slices.ContainsFunc(given, func(c schema.Citation) bool { return c.Turn == named.at+1 })
		return (cited || named.travels()) && (named.kind != schema.PrivateOrder || !waits)
	}
	cut := func(prose string) string { return d.cuts.without(prose, matters) }
	switch {
	case it.Memory != nil:
		d.cutMemory(it, cut)
	case it.Profile != nil:
		d.cutProfile(it, cut)
	}
	d.tidy(it)
}

func (d *Draft) cutMemory(it *item, cut func(string) string) {
	p := it.Memory
	whole := *p
	reword(p, cut)
	if p.Headline+p.Account != whole.Headline+whole.Account && len(text.Terms(p.Headline+" "+p.Account)) == 0 {
		it.gutted = restsOnPrivate
	}
	if p.Headline == whole.Headline {
		return
	}
	// What a stored headline says is not this batch's to cut.
	for _, ref := range p.Replaces {
		stored := d.view.Follow(ref)
		if stored != nil && (cut(stored.Headline) != stored.Headline || len(text.Terms(p.Headline)) < 2) {
			if p.Account == "" {
				p.Account = p.Headline
			}
			p.Headline = ""
			return
		}
	}
}

// cutProfile keeps a value with a hole in it from replacing a whole one.
func (d *Draft) cutProfile(it *item, cut func(string) string) {
	value := cut(it.Profile.Value)
	stored := d.session.state.View.Profile().Values[it.Profile.Field]
	if value != it.Profile.Value && it.gutted == nil && (stored != "" || len(text.Terms(value)) == 0) {
		it.gutted = refuse(schema.CodePrivate, "its value holds words that were named as private; leave them out").in("value", "")
	}
	it.Profile.Value = value
}

// reword changes a proposal's own words. A metadata key that would change is dropped, so that a stored value stays.
func reword(p *schema.Proposal, change func(string) string) {
	p.Headline = change(p.Headline)
	p.Account = change(p.Account)
	p.Metadata = maps.Clone(p.Metadata)
	for key, value := range p.Metadata {
		line := strings.Join(account.MetadataLines(schema.Metadata{key: value}), "\n")
		if change(line) != line {
			delete(p.Metadata, key)
		}
	}
	if len(p.Replaces) == 0 { // otherwise they are words of the stored account
		p.Corrects = nil
	}
}

// cutCitations leaves each quote the words that were not cut, and drops one that has none. A quote from within an order stays.
func (d *Draft) cutCitations(given []schema.Citation) (kept []schema.Citation, restsOnOrder bool) {
	for _, citation := range given {
		quote, inOrder := d.cutQuote(citation.Turn-1, citation.Quote)
		if hasWords(quote) {
			kept = append(kept, schema.Citation{Turn: citation.Turn, Quote: quote})
			restsOnOrder = restsOnOrder || inOrder
		}
	}
	return kept, restsOnOrder
}

func (d *Draft) cutQuote(at int, words string) (quote string, inOrder bool) {
	for _, assistant := range []bool{false, true} {
		said := sideOf(d.cuts.shown[at], assistant)
		span, found := findQuoted(said, words)
		if !found {
			continue
		}
		var within []text.Span
		for _, cut := range d.cuts.spansIn(at, assistant) {
			if overlap(cut, span) {
				within = append(within, text.Span{Start: max(cut.Start, span.Start) - span.Start, End: min(cut.End, span.End) - span.Start})
			}
		}
		if len(within) == 0 {
			return words, false
		}
		quote = trimQuote(withoutSpans(said[span.Start:span.End], within))
		isOrder := func(p cutPlace) bool {
			return p.at == at && !p.assistant && p.kind == schema.PrivateOrder && overlap(p.Span, span)
		}
		if hasWords(quote) || assistant || !slices.ContainsFunc(d.cuts.places, isOrder) {
			return quote, false
		}
		return trimQuote(d.cuts.withoutPrivate(said[span.Start:span.End])), true
	}
	return d.cuts.withoutPrivate(words), false
}

func overlap(a, b text.Span) bool { return a.Start < b.End && b.Start < a.End }

// recutItems decides again what was proposed before the latest words were named.
func (d *Draft) recutItems() {
	renamed := map[string]string{} // an id derives from the words, and a later item may name it
	for _, it := range d.items {
		was := it.Result
		if it.given.Memory != nil {
			for i, ref := range it.given.Memory.Replaces {
				if id, changed := renamed[ref]; changed {
					it.given.Memory.Replaces[i] = id
				}
			}
		}
		d.cutItem(it)
		id := it.ID
		d.identify(it)
		renamed[id] = it.ID
		switch {
		case it.inEffect():
			_ = d.decide(it) // the result says why
		case was.Outcome == schema.Rejected:
			d.reject(it, refuse(was.Code, "%s", d.cuts.withoutPrivate(was.Reason)))
		case was.Code == schema.CodePrivate:
			d.holdPrivate(it, was.Reason)
		default:
			d.hold(it, holdAsOrder)
		}
	}
}

// trimQuote takes marks of cuts, and punctuation, off both ends.
func trimQuote(quote string) string {
	return strings.TrimFunc(quote, func(r rune) bool { return strings.ContainsRune(quoteEdges+cutMark, r) })
}
