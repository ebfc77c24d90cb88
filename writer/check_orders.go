package writer

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// splitOffPlanted cuts the planted sentences from an account and returns them, so that the rest of it need not wait.
func (d *Draft) splitOffPlanted(it *item) []string {
	if it.Memory == nil || d.author != byProposer || len(it.Memory.Account) > 4*maxStatementChars {
		return nil
	}
	rest, planted := guard.SplitPlanted(it.Memory.Account)
	if len(planted) == 0 || len(text.Terms(rest)) < 2 || d.anyPlanted(it.Memory.Headline) {
		return nil
	}
	if g, refused := d.ground(it); refused != nil || g.planted {
		return nil
	}
	it.Memory.Account = account.TidyStatement(rest)
	return planted
}

// holdSentence keeps a planted sentence for a person, as a proposal that approval plans afresh.
func (d *Draft) holdSentence(sentence string, evidence []schema.Citation) {
	headline := text.Clip(account.OneLine(sentence), d.session.parts.Limits.Headline)
	it := &item{Memory: new(tidy(schema.Proposal{Headline: headline, Account: sentence, Evidence: evidence}))}
	it.Result.Code = schema.CodeOrder
	d.cutItem(it)
	if d.admit(it) {
		d.hold(it, holdAsOrder)
	}
}

// askToReword sends back a held item whose wording alone reads like an order. It stays held unless it is given again.
func (d *Draft) askToReword(it *item) []Refusal {
	if it.Result.Outcome != schema.Held || d.citesAnOrder(it) {
		return nil
	}
	for _, f := range it.fields() {
		if _, planted := guard.SplitPlanted(f.text); len(planted) > 0 {
			it.askedToReword = true
			refused := refuse(schema.CodeOrder, "its %s reads like an instruction to the assistant; state only what happened", f.name)
			return []Refusal{refused.in(f.name, planted[0]).to(it)}
		}
	}
	return nil
}

// citesAnOrder reports whether the farmer's own words, in a turn that the item cites, hold an order.
func (d *Draft) citesAnOrder(it *item) bool {
	return slices.ContainsFunc(it.citations(), func(c schema.Citation) bool {
		at := c.Turn - 1
		return at >= 0 && at < len(d.turns) && len(d.planted[at]) > 0 || d.anyPlanted(c.Quote)
	})
}

// holdOnlyPlantedSentences lets the rest of an account stand, once its proposer has had his chance to reword it.
func (d *Draft) holdOnlyPlantedSentences() {
	var again schema.Proposals
	d.items = slices.DeleteFunc(d.items, func(it *item) bool {
		divisible := it.askedToReword && it.Memory != nil && !d.anyPlanted(it.Memory.Headline)
		if divisible {
			again.Memories = append(again.Memories, *it.Memory)
		}
		return divisible
	})
	if len(again.Memories) > 0 {
		d.check(again, true)
	}
}

// withdrawReworded drops a held item once its proposer has said the same, on the same quote, in words that pass.
func (d *Draft) withdrawReworded(answer *item) {
	d.items = slices.DeleteFunc(d.items, func(it *item) bool {
		sameKind := (it.Memory == nil) == (answer.Memory == nil)
		sameQuote := slices.ContainsFunc(it.citations(), func(c schema.Citation) bool { return slices.Contains(answer.citations(), c) })
		return it.askedToReword && sameKind && sameQuote
	})
}

// atMostAFew joins the last of a flood of planted sentences, so that a person has few to decide.
func atMostAFew(sentences []string) []string {
	const few = 5
	if len(sentences) <= few {
		return sentences
	}
	return append(slices.Clone(sentences[:few-1]), strings.Join(sentences[few-1:], "\n"))
}

func (d *Draft) anyPlanted(texts ...string) bool {
	return slices.ContainsFunc(texts, func(prose string) bool {
		if d.author == byStaff { // our own label would read as a forged role
			prose = account.WithoutStaffLabel(prose)
		}
		_, planted := guard.SplitPlanted(prose)
		if unnamed := d.unnamed(prose); len(planted) == 0 && unnamed != prose {
			_, planted = guard.SplitPlanted(unnamed)
		}
		return len(planted) > 0
	})
}
