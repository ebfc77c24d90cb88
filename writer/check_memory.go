package writer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// decideMemory takes a proposal to create, update or merge through the checks in code, cheapest first.
func (d *Draft) decideMemory(it *item) *refusal {
	p := *it.Memory
	parts := d.session.parts
	before, refused := d.resolve("replaces", p.Replaces)
	if refused != nil {
		return refused
	}
	if len(before) > 1 {
		before, refused = d.mergeable(before)
		if refused != nil {
			return refused
		}
	}
	for _, entry := range before { // a model that retypes the story has still told only the rest
		p.Account = account.Of(&entry.Memory).NotRetyped(p.Account)
	}
	if refused := checkShape(p, parts.Limits, parts.Zone); refused != nil {
		return refused
	}

	var g grounds
	if len(d.turns) == 0 && len(before) < 2 {
		return refuseForGood(schema.CodeQuote, "with no turns to cite, it can only merge two or more memories")
	}
	if len(d.turns) > 0 {
		g, refused = d.ground(it)
		if refused != nil {
			return refused
		}
		p.Account = cmp.Or(p.Account, account.TidyStatement(p.Headline), "The farmer spoke of these as one matter.")
	}
	prose := proseFields(p)
	if it.Memory.Account == "" {
		prose[0].name = "headline" // the proposer wrote these words there
	}
	stored := slices.Concat(prose, quoteFields(g.evidence))
	if refused := d.scan(it, slices.Concat(stored, fieldsNamed("corrects", p.Corrects...))); refused != nil {
		return refused
	}
	it.Result.Action = actionOf(len(before))
	it.Result.Headline = p.Headline
	it.Result.Statement = p.Account
	told := textsOf(prose)
	for _, entry := range before {
		told = append(told, proseOf(entry)...)
	}
	whole := g.evidence
	g.evidence = withUsedNumbers(whole, told...)
	it.Result.Evidence = g.evidence
	if d.author != byApproval && (g.planted || d.anyPlanted(textsOf(stored)...)) {
		return holdAsOrder
	}
	assistants, refused := d.checkClaims(it, prose, d.sourcesOf(it, g, before))
	if refused != nil {
		return refused
	}
	if refused := d.checkNotCorrected(p, g, before); refused != nil {
		return refused
	}
	if refused := d.checkNotRemoved(strings.Join(textsOf(prose), "\n"), slices.Concat(whole, g.evidence)); refused != nil {
		return refused
	}
	if refused := d.checkApart(whole, before); refused != nil {
		return refused
	}
	if refused := d.checkRepeat(it, p, g, before); refused != nil {
		return refused
	}
	if refused := d.checkNotStaying(p, g.evidence); refused != nil {
		return refused
	}
	if refused := d.checkNotNoted(p, g.evidence); refused != nil {
		return refused
	}
	p.Account = attributed(p.Account, assistants)
	return d.grow(it, p, g.evidence, before)
}
