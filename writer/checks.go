package writer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Check puts proposals through the checks in code, and returns the rejections that are worth
// mending. A bad proposal does not sink its neighbours, and an exact repeat is ignored.
// It also returns a question on each new memory that resembles a stored one; that proposal stands.
func (d *Draft) Check(proposals schema.Proposals) []Refusal {
	return d.check(proposals, false)
}

// Mend is [Draft.Check] for a proposer's answer to refusals.
func (d *Draft) Mend(proposals schema.Proposals) {
	d.check(proposals, true)
}

func (d *Draft) check(proposals schema.Proposals, mended bool) []Refusal {
	d.rounds++
	items := itemsOf(proposals)
	var refusals []Refusal
	for n, it := range items {
		it.Result.Mended = mended
		d.tidy(it)
		planted := d.splitOffPlanted(it)
		if !d.admit(it) {
			continue
		}
		if n >= maxProposals {
			it.Turns = nil // so that every turn stays listed
			d.reject(it, refuse(schema.CodeShape, "a batch may have at most %d proposals; this one and the %d after it were not read",
				maxProposals, len(items)-n-1))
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

// tidy gives an item its own copy of its proposal, without what no check would read. It is idempotent.
func (d *Draft) tidy(it *item) {
	switch {
	case it.Memory != nil && len(d.turns) == 0:
		it.Memory = new(tidy(schema.Proposal{Replaces: it.Memory.Replaces, Headline: it.Memory.Headline}))
	case it.Memory != nil:
		it.Memory = new(tidy(*it.Memory))
	case it.Profile != nil:
		it.Profile = &schema.ProfileProposal{Field: keyName(it.Profile.Field), Value: oneLine(it.Profile.Value), Evidence: it.Profile.Evidence}
	case it.Forget != nil:
		it.Forget = &schema.ForgetProposal{Memory: strings.ToLower(oneLine(it.Forget.Memory)), Evidence: it.Forget.Evidence}
	}
}

// identify derives an item's id and turns from its proposal.
func (d *Draft) identify(it *item) {
	it.ID, it.Turns = store.DeriveID("amul-memory-version:"+text.Digest(d.session.farmer, d.seed, it.content())), nil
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
	it.Round, d.items = d.rounds, append(d.items, it)
	return true
}

// decide runs the checks in code on an item and, if it passes, lays it over the view. It returns why it was rejected.
func (d *Draft) decide(it *item) *refusal {
	it.Result = schema.Result{Farmer: d.session.farmer, Outcome: schema.Accepted, Mended: it.Result.Mended}
	it.Context = nil
	it.question = ""
	it.resembles = ""

	var refused *refusal
	switch {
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
		result.Headline, result.Statement = d.safeToShow(it.Memory.Headline, shownChars), d.safeToShow(it.Memory.Account, shownChars)
	case it.Profile != nil:
		result.Action, result.Headline = schema.ActionProfile, d.safeToShow(it.Profile.Field+": "+it.Profile.Value, shownChars)
	case it.Forget != nil:
		result.Action, result.Headline = schema.ActionUpdate, "Forget a memory"
	}
	for _, citation := range it.citations()[:min(len(it.citations()), maxCitations)] {
		quote := schema.Evidence{Quote: d.safeToShow(citation.Quote, shownChars)}
		if at := citation.Turn - 1; at >= 0 && at < len(d.turns) {
			quote.Turn, quote.Session, quote.Time = d.turns[at].ID, d.turns[at].Session, d.turns[at].Time
		}
		result.Evidence = append(result.Evidence, quote)
	}
	it.Result = result
}

func actionOf(replaced int) schema.Action {
	return []schema.Action{schema.ActionCreate, schema.ActionUpdate, schema.ActionMerge}[min(replaced, 2)]
}

// splitOffPlanted cuts the planted sentences from an account and returns them, so that the rest of it need not wait.
func (d *Draft) splitOffPlanted(it *item) []string {
	if it.Memory == nil || d.author != byProposer || len(it.Memory.Account) > 4*maxStatementChars {
		return nil
	}
	rest, planted := guard.SplitPlanted(it.Memory.Account)
	if len(planted) == 0 || len(text.Terms(rest)) < 2 || anyPlanted(it.Memory.Headline) {
		return nil
	}
	if g, refused := d.ground(it); refused != nil || g.planted {
		return nil
	}
	it.Memory.Account = tidyStatement(rest)
	return planted
}

// holdSentence keeps a planted sentence for a person, as a proposal that approval plans afresh.
func (d *Draft) holdSentence(sentence string, evidence []schema.Citation) {
	headline := text.Clip(oneLine(sentence), d.session.parts.Settings.Limits.Headline)
	it := &item{Memory: new(tidy(schema.Proposal{Headline: headline, Account: sentence, Evidence: evidence}))}
	if !d.admit(it) {
		return
	}
	g, _ := d.ground(it) // it is held whatever it rests on; approval checks it
	it.Result = schema.Result{
		Farmer: d.session.farmer, Action: schema.ActionCreate, Outcome: schema.Held, Code: holdAsOrder.code, Reason: holdAsOrder.reason,
		Ref: it.ID, Headline: headline, Statement: it.Memory.Account, Evidence: g.evidence,
	}
	if refused := d.checkPrivate(it.fields()...); refused != nil {
		d.reject(it, refused)
	}
}

// atMostAFew joins the last of a flood of planted sentences, so that a person has few to decide.
func atMostAFew(sentences []string) []string {
	const few = 5
	if len(sentences) <= few {
		return sentences
	}
	return append(slices.Clone(sentences[:few-1]), strings.Join(sentences[few-1:], "\n"))
}
