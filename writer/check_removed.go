package writer

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// removalDigests names the quotes and larger figures of some text without keeping them.
func removalDigests(farmer, prose string, evidence []schema.Evidence) []string {
	var digests []string
	for _, quote := range evidence {
		if terms := text.Terms(quote.Quote); len(terms) > 2 && !quote.ByAssistant {
			digests = append(digests, text.Digest(farmer, strings.Join(terms, " ")))
		}
	}
	for _, claim := range figure.Claims(prose) {
		if len(claim.Value) > 3 {
			digests = append(digests, text.Digest(farmer, claim.Value))
		}
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// checkNotRemoved keeps what a person removed from coming back through a turn that was said before then.
func (d *Draft) checkNotRemoved(prose string, evidence []schema.Evidence) *refusal {
	for _, removed := range d.session.state.Record.Removed {
		if d.author == byStaff || len(evidence) == 0 || evidence[len(evidence)-1].Time.After(removed.At) {
			continue
		}
		for _, name := range removalDigests(d.session.farmer, prose, evidence) {
			if slices.Contains(removed.Digests, name) {
				return refuseForGood(schema.CodeRemoved, "it brings back, from an earlier turn, what a person had removed")
			}
		}
	}
	return nil
}
