package writer

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// sentenceDigest names a sentence too briefly to be guessed from, or is "" for one so short that anyone might say it.
// Its figures add one hex digit: that tells most other amounts apart, and fits one in 16 of all guesses.
func sentenceDigest(farmer, sentence string) string {
	var figures []string
	for _, claim := range figure.Claims(sentence) {
		sentence = strings.Replace(sentence, claim.Text, " ", 1)
		figures = append(figures, claim.Value)
	}
	var words []string
	for _, term := range text.Terms(sentence) {
		if strings.ContainsFunc(term, unicode.IsDigit) {
			figures = append(figures, term)
		} else {
			words = append(words, term)
		}
	}
	if len(words) < 2 || len(words)+len(figures) < 3 {
		return ""
	}
	wording := text.Digest(farmer, strings.Join(words, " "))[:5]
	return wording + text.Digest(wording, strings.Join(figures, " "))[:1]
}

// sentenceDigests names the farmer's quotes without keeping them.
func sentenceDigests(farmer string, evidence []schema.Evidence) []string {
	var digests []string
	for _, quote := range evidence {
		digest := sentenceDigest(farmer, quote.Quote)
		if digest != "" && !quote.ByAssistant {
			digests = append(digests, digest)
		}
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// digestsToLookFor returns every name under which a removal may know some text. Those of format 1 also name figures.
func digestsToLookFor(farmer, prose string, evidence []schema.Evidence) []string {
	var digests []string
	for _, quote := range evidence {
		if quote.ByAssistant {
			continue
		}
		digests = append(digests, text.Digest(farmer, strings.Join(text.Terms(quote.Quote), " ")))
		for _, sentence := range append(text.Sentences(quote.Quote), quote.Quote) {
			digests = append(digests, sentenceDigest(farmer, sentence))
		}
	}
	for _, sentence := range text.Sentences(prose) {
		digests = append(digests, sentenceDigest(farmer, sentence))
	}
	for _, claim := range figure.Claims(prose) {
		digests = append(digests, text.Digest(farmer, claim.Value))
	}
	return digests
}

// checkNotRemoved keeps what a person removed from coming back through a turn that was said before then.
func (d *Draft) checkNotRemoved(prose string, evidence []schema.Evidence) *refusal {
	lookFor := sync.OnceValue(func() []string {
		names := digestsToLookFor(d.session.farmer, prose, evidence)
		for _, former := range d.session.state.Record.Former {
			names = append(names, digestsToLookFor(former, prose, evidence)...)
		}
		return names
	})
	for _, removed := range d.session.removals() {
		if d.author == byStaff || len(evidence) == 0 || evidence[len(evidence)-1].Time.After(removed.At) {
			continue
		}
		for _, name := range lookFor() {
			if slices.Contains(removed.Digests, name) {
				return refuseForGood(schema.CodeRemoved, "it brings back, from an earlier turn, what a person had removed")
			}
		}
	}
	return nil
}
