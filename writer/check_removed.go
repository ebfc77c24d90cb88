package writer

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// wordsOfASentence is how many terms, figures aside, a quote needs before it is too long to guess from its digest.
const wordsOfASentence = 3

// sentenceDigests names the farmer's longer quotes without keeping them.
func sentenceDigests(farmer string, evidence []schema.Evidence) []string {
	var digests []string
	for _, quote := range evidence {
		words := quote.Quote
		for _, claim := range figure.Claims(quote.Quote) {
			words = strings.Replace(words, claim.Text, " ", 1)
		}
		if len(text.Terms(words)) >= wordsOfASentence && !quote.ByAssistant {
			digests = append(digests, text.Digest(farmer, strings.Join(text.Terms(quote.Quote), " ")))
		}
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// digestsToLookFor returns every name under which a removal may know some text. Those of format 1 also name figures.
func digestsToLookFor(farmer, prose string, evidence []schema.Evidence) []string {
	var digests []string
	for _, quote := range evidence {
		if !quote.ByAssistant {
			digests = append(digests, text.Digest(farmer, strings.Join(text.Terms(quote.Quote), " ")))
		}
	}
	for _, claim := range figure.Claims(prose) {
		digests = append(digests, text.Digest(farmer, claim.Value))
	}
	return digests
}

// checkNotRemoved keeps what a person removed from coming back through a turn that was said before then.
func (d *Draft) checkNotRemoved(prose string, evidence []schema.Evidence) *refusal {
	for _, removed := range d.session.removals() {
		if d.author == byStaff || len(evidence) == 0 || evidence[len(evidence)-1].Time.After(removed.At) {
			continue
		}
		for _, name := range digestsToLookFor(d.session.farmer, prose, evidence) {
			if slices.Contains(removed.Digests, name) {
				return refuseForGood(schema.CodeRemoved, "it brings back, from an earlier turn, what a person had removed")
			}
		}
	}
	return nil
}
