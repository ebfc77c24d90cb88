package writer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/figure"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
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

// ground is the first half of check 2: each quote is in the turn it cites, and one is the farmer's own.
func (d *Draft) ground(citations []schema.Citation) (grounds, error) {
	var g grounds
	if len(citations) == 0 || len(citations) > maxCitations {
		return g, fmt.Errorf("it needs evidence: 1 to %d exact quotes, each with its turn number", maxCitations)
	}
	own := false
	for _, citation := range citations {
		if citation.Turn < 1 || citation.Turn > len(d.turns) {
			return g, fmt.Errorf("it cites a turn that is not there; the turns are numbered 1 to %d", len(d.turns))
		}
		at := citation.Turn - 1
		turn := d.turns[at]
		quote := schema.Evidence{Turn: turn.ID, Session: turn.Session, Time: turn.Time.UTC()}
		if quote.Quote = quoted(turn.User, citation.Quote); quote.Quote == "" && len(d.planted[at]) > 0 {
			quote.Quote = quoted(d.withPlanted(at), citation.Quote)
			g.planted = g.planted || quote.Quote != ""
		}
		if quote.Quote == "" {
			quote.Quote, quote.ByAssistant = quoted(turn.Assistant, citation.Quote), true
		}
		if quote.Quote == "" {
			return g, fmt.Errorf("its quote is not in turn %d; copy the exact words, untranslated, or drop it", citation.Turn)
		}
		own = own || (!quote.ByAssistant && !text.IsSmallTalk(quote.Quote))
		if !slices.Contains(g.evidence, quote) {
			g.evidence = append(g.evidence, quote)
		}
		if !slices.Contains(g.turns, at) {
			g.turns = append(g.turns, at)
		}
	}
	if !own {
		return g, errors.New("no quote is something the farmer said, beyond a greeting; the assistant's words alone make no memory")
	}
	slices.SortStableFunc(g.evidence, func(a, b schema.Evidence) int { return a.Time.Compare(b.Time) })
	slices.Sort(g.turns)
	return g, nil
}

// quoted returns quote as said spells it, or "".
func quoted(said, quote string) string {
	if len(quote) > 4*len(said)+100 {
		return ""
	}
	span, found := text.Find(said, quote)
	if !found { // models put a quote in marks, or end it as a sentence
		span, found = text.Find(said, strings.Trim(quote, " \"'“”‘’«».,;!?…।"))
	}
	if !found {
		return ""
	}
	return said[span.Start:span.End]
}

// figureSources holds the values that a proposal may state, by who gave them.
// Of the predecessor's, relayed are those in sentences that pass on advice or a look-up.
type figureSources struct{ farmer, assistant, stored, relayed figure.Set }

func (d *Draft) figureSources(g grounds, before []*store.Entry) figureSources {
	var asked, answered, stored []string
	for _, at := range g.turns {
		asked, answered = append(asked, d.turns[at].User), append(answered, d.turns[at].Assistant)
	}
	for _, entry := range before {
		stored = append(append(stored, entry.Headline), metadataLines(entry.Metadata)...)
		for _, part := range accountOf(&entry.Memory) {
			body, _ := part.body()
			stored = append(stored, body)
		}
	}
	var own, relayed []string
	for _, prose := range stored {
		for _, sentence := range text.Sentences(prose) {
			if creditsAssistant(sentence) || isHearsay(sentence) {
				relayed = append(relayed, sentence)
			} else {
				own = append(own, sentence)
			}
		}
	}
	return figureSources{figure.Mentioned(asked...), figure.Mentioned(answered...), figure.Mentioned(own...), figure.Mentioned(relayed...)}
}

// figureFindings is what code could not settle about a proposal's figures.
type figureFindings struct {
	// unread are figures that the farmer may have spoken in words. The judge decides.
	unread []string
	// unattributed are identifiers and hearsay figures that only the assistant gave, where the text does not say so.
	unattributed []string
	// relayed are figures that the predecessor only passes on, and the text states plainly. The judge is told.
	relayed []string
}

// check is the second half of check 2: every figure of prose is in the cited turns or the predecessor.
func (f *figureFindings) check(sources func() figureSources, prose string) error {
	for _, sentence := range text.Sentences(prose) {
		for _, claim := range figure.Claims(sentence) {
			switch from := sources(); {
			case from.farmer.Has(claim), from.stored.Has(claim):
			case from.relayed.Has(claim):
				if claim.Kind != figure.Identifier && !creditsAssistant(sentence) {
					f.relayed = append(f.relayed, claim.Text)
				}
			case from.assistant.Has(claim) && creditsAssistant(sentence):
			case from.assistant.Has(claim) && (claim.Kind == figure.Identifier || isHearsay(sentence)):
				f.unattributed = append(f.unattributed, claim.Text)
			case from.farmer.HasUnreadWords():
				f.unread = append(f.unread, claim.Text)
			case from.assistant.Has(claim):
				return fmt.Errorf("only the assistant gave the figure %s; say so in each sentence or headline that has it, or leave it out", shown(claim))
			default:
				return fmt.Errorf("the figure %s is not in the turns it cites or the memory it replaces; copy figures exactly, and compute none", shown(claim))
			}
		}
	}
	return nil
}

// shown names a figure in a reason. An identifier that no turn holds may be a secret, so only its end shows.
func shown(claim figure.Figure) string {
	if runes := []rune(claim.Text); claim.Kind == figure.Identifier {
		return "ending in " + string(runes[max(len(runes)-2, 0):])
	}
	return `"` + claim.Text + `"`
}

// attributed returns the statement, with a sentence that says which of its figures came from the assistant.
func (f *figureFindings) attributed(statement string) string {
	if len(f.unattributed) == 0 {
		return statement
	}
	return statement + " (The assistant gave " + strings.Join(distinct(f.unattributed, strings.TrimSpace), " and ") + ".)"
}
