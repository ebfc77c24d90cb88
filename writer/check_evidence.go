package writer

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// grounds is what a proposal's citations turned out to rest on.
type grounds struct {
	// evidence holds the quotes as the turns spell them, oldest first.
	evidence []schema.Evidence
	// turns are the indexes of the cited turns.
	turns []int
	// planted is set if a quote is from a sentence that was cut as a planted instruction.
	planted bool
}

// ground checks that each quote is in the turn it cites, and that one is the farmer's own.
func (d *Draft) ground(it *item) (grounds, *refusal) {
	var g grounds
	citations := it.citations()
	if len(citations) == 0 || len(citations) > maxCitations {
		return g, refuse(schema.CodeQuote, "it needs evidence: 1 to %d exact quotes, each with its turn number", maxCitations).in(
			"evidence",
			"",
		)
	}
	own := false
	for _, citation := range citations {
		if citation.Turn < 1 || citation.Turn > len(d.turns) {
			return g, refuse(
				schema.CodeQuote,
				"its evidence cites a turn that is not there; the turns are numbered 1 to %d",
				len(d.turns),
			).
				in("evidence", citation.Quote)
		}
		at := citation.Turn - 1
		quote, planted := d.findQuote(at, citation.Quote)
		if quote.Quote == "" {
			return g, refuse(
				schema.CodeQuote,
				"its quote is not in turn %d; copy the exact words, untranslated, or drop it",
				citation.Turn,
			).
				in("evidence", citation.Quote)
		}
		g.planted = g.planted || planted
		if !quote.ByAssistant && (!d.isGreeting(quote.Quote) || d.mayBeConsent(at)) {
			own = true
		}
		if before, asked := d.questionBefore(at); asked {
			it.leanOn(before)
		}
		if !slices.Contains(g.evidence, quote) {
			g.evidence = append(g.evidence, quote)
		}
		if !slices.Contains(g.turns, at) {
			g.turns = append(g.turns, at)
		}
	}
	if !own && d.author != byApproval {
		return g, refuse(
			schema.CodeQuote,
			"no quote is something the farmer said, beyond a greeting; the assistant's words alone make no memory",
		).
			in("evidence", citations[0].Quote)
	}
	slices.SortStableFunc(g.evidence, func(a, b schema.Evidence) int { return a.Time.Compare(b.Time) })
	slices.Sort(g.turns)
	it.quotes = g.evidence
	return g, nil
}

// findQuote looks in the farmer's words, then in those that were cut as planted, then in the assistant's.
func (d *Draft) findQuote(at int, words string) (quote schema.Evidence, planted bool) {
	turn := d.turns[at]
	quote = schema.Evidence{Turn: turn.ID, Session: turn.Session, Time: turn.Time.UTC(), Quote: quoted(turn.User, words)}
	if quote.Quote == "" && len(d.planted[at]) > 0 {
		quote.Quote = quoted(d.withPlanted(at), words)
		planted = quote.Quote != ""
	}
	if quote.Quote == "" {
		quote.Quote = quoted(turn.Assistant, words)
		quote.ByAssistant = true
	}
	return quote, planted
}

// quoteEdges are what models put around a quote, or end it with.
const quoteEdges = " \"'“”‘’«».,;!?…।"

// quoted returns quote as said spells it, or "".
func quoted(said, quote string) string {
	span, _ := findQuoted(said, quote)
	return said[span.Start:span.End]
}

func findQuoted(said, quote string) (text.Span, bool) {
	if len(quote) > 4*len(said)+100 {
		return text.Span{}, false
	}
	if span, found := text.Find(said, quote); found {
		return span, true
	}
	return text.Find(said, strings.Trim(quote, quoteEdges))
}
