package writer

import (
	"slices"
	"strconv"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Check first cuts what the proposer named as private. Then it puts proposals through the checks in code, and returns
// the rejections that are worth mending. A bad proposal does not sink its neighbours, and an exact repeat is ignored.
// It also returns a question on each new memory that resembles a stored one; that proposal stands.
func (d *Draft) Check(proposals schema.Proposals) []Refusal {
	return d.check(proposals, false)
}

// Mend is [Draft.Check] for a proposer's answer to refusals, which may be empty.
// Wording that still seems private is then held for a person.
func (d *Draft) Mend(proposals schema.Proposals) {
	if d.usable() != nil {
		return
	}
	d.check(proposals, true)
	d.holdOnlyPlantedSentences()
	d.holdUnmended()
}

func (d *Draft) check(proposals schema.Proposals, mended bool) []Refusal {
	if d.usable() != nil {
		return nil
	}
	d.change = nil // it must be finished again
	d.rounds++
	items := itemsOf(proposals)
	refusals := d.cutNamed(proposals.Private)
	for n, it := range items {
		it.Result.Mended = mended
		d.tidy(it)
		d.cutItem(it)
		var planted []string
		if mended || !d.judging() || d.citesAnOrder(it) { // otherwise its proposer is first asked for other words
			planted = d.splitOffPlanted(it)
		}
		if !d.admit(it) {
			continue
		}
		if n >= maxProposals {
			it.Turns = nil // so that every turn stays listed
			d.reject(
				it,
				refuse(schema.CodeShape, "a batch may have at most %d proposals; this one and the %d after it were not read",
					maxProposals, len(items)-n-1),
			)
			break
		}
		for _, sentence := range atMostAFew(planted) {
			d.holdSentence(sentence, it.Memory.Evidence)
		}
		refused := d.decide(it)
		switch {
		case refused != nil && !refused.final:
			refusals = append(refusals, refused.to(it))
		case it.inEffect() && mended:
			d.withdrawAnswered(it)
			d.withdrawReworded(it)
		case it.Result.Code == schema.CodeOrder && !mended:
			refusals = append(refusals, d.askToReword(it)...)
		case it.inEffect() && it.resembles != "":
			refusals = append(refusals, sameMatterQuestion(it))
		}
	}
	return refusals
}

func itemsOf(proposals schema.Proposals) []*item {
	var items []*item
	for i, p := range proposals.Memories {
		items = append(items, &item{name: "memories " + strconv.Itoa(i+1), Memory: &p})
	}
	for i, p := range proposals.Profile {
		items = append(items, &item{name: "profile " + strconv.Itoa(i+1), Profile: &p})
	}
	for i, p := range proposals.Forget {
		items = append(items, &item{name: "forget " + strconv.Itoa(i+1), Forget: &p})
	}
	return items
}

// identify derives an item's id and turns from its proposal.
func (d *Draft) identify(it *item) {
	it.ID = store.DeriveID("amul-memory-version:" + text.Digest(d.session.farmer, d.seed, it.content()))
	it.Turns = nil
	for _, citation := range it.citations() {
		if at := citation.Turn - 1; at >= 0 && at < len(d.turns) && !slices.Contains(it.Turns, at) {
			it.Turns = append(it.Turns, at)
		}
	}
}

// admit adds a new item to the draft, or reports false for one that it has already.
func (d *Draft) admit(it *item) bool {
	d.identify(it)
	if slices.ContainsFunc(d.items, func(other *item) bool { return other.ID == it.ID }) {
		return false
	}
	it.Round = d.rounds
	d.items = append(d.items, it)
	return true
}

// decide runs the checks in code on an item and, if it passes, lays it over the view. It returns why it was rejected.
func (d *Draft) decide(it *item) *refusal {
	it.Result = schema.Result{Farmer: d.session.farmer, Outcome: schema.Accepted, Mended: it.Result.Mended}
	it.Context = nil
	it.question = ""
	it.resembles = ""
	it.scanHit = false

	var refused *refusal
	switch {
	case it.gutted != nil:
		refused = it.gutted
	case it.Memory != nil:
		refused = d.decideMemory(it)
	case it.Profile != nil:
		refused = d.decideProfile(it)
	case it.Forget != nil:
		refused = d.decideForget(it)
	default:
		refused = refuse(schema.CodeShape, "it proposes nothing")
	}
	if refused == holdAsOrder {
		it.Result.Outcome = schema.Held
		it.Result.Code = refused.code
		it.Result.Reason = refused.reason
		it.Result.Ref = it.ID
		return nil
	}
	if refused != nil {
		d.reject(it, refused)
	}
	return refused
}

// ask leaves to the judge what code cannot settle. With no judge, the answer is no, unless a person has approved it.
func (d *Draft) ask(it *item, question string, otherwise *refusal) *refusal {
	it.askJudge(question)
	if it.Judged || d.judging() || d.author == byApproval {
		return nil
	}
	return otherwise
}

func (d *Draft) judging() bool {
	return d.session.parts.Model != nil && !d.session.options.NoModel && d.author == byProposer
}

// reject describes an item only in words that are safe to show, whatever it failed on.
func (d *Draft) reject(it *item, refused *refusal) {
	const shownChars = 600
	result := schema.Result{
		Farmer:  d.session.farmer,
		Action:  it.Result.Action,
		Outcome: schema.Rejected,
		Code:    refused.code,
		Reason:  refused.reason,
		Mended:  it.Result.Mended,
	}
	switch {
	case it.Memory != nil:
		result.Action = actionOf(len(it.Memory.Replaces))
		result.Headline = d.safeToShow(it.Memory.Headline, shownChars)
		result.Statement = d.safeToShow(it.Memory.Account, shownChars)
	case it.Profile != nil:
		result.Action = schema.ActionProfile
		result.Headline = d.safeToShow(it.Profile.Field+": "+it.Profile.Value, shownChars)
	case it.Forget != nil:
		result.Action = schema.ActionUpdate
		result.Headline = "Forget a memory"
	}
	for _, citation := range it.citations()[:min(len(it.citations()), maxCitations)] {
		quote := schema.Evidence{Quote: d.safeToShow(citation.Quote, shownChars)}
		if at := citation.Turn - 1; at >= 0 && at < len(d.turns) {
			quote.Turn = d.turns[at].ID
			quote.Session = d.turns[at].Session
			quote.Time = d.turns[at].Time
		}
		result.Evidence = append(result.Evidence, quote)
	}
	it.Result = result
}

func actionOf(replaced int) schema.Action {
	switch replaced {
	case 0:
		return schema.ActionCreate
	case 1:
		return schema.ActionUpdate
	}
	return schema.ActionMerge
}
