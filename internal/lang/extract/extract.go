// Package extract proposes memories with no model: it keeps the farmer's own sentences,
// untranslated, by rules. It keeps what he reports, plans or complains of, and what became of it;
// it skips what he only asks or supposes. Of the assistant's words it keeps a ticket and nothing else.
//
// It is pure, and its proposals cross the same checks as a model's. docs/reference/checks.md has its limits.
package extract

import (
	"regexp"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/schema"
)

// Propose returns the proposals for the masked turn batch[at], which they cite as at+1. current
// holds the farmer's current memories, with what the earlier turns of the batch made; no entry may
// change in place. standing holds the values of his standing record.
func Propose(batch []schema.Turn, at int, current []*schema.Memory, standing map[string]string, limits schema.Limits) schema.Proposals {
	var proposals schema.Proposals
	turn := batch[at]
	candidates := candidatesFor(turn, current)
	var whole utterance
	sentences := sentencesOf(turn.User)
	for i, s := range sentences {
		cite := []schema.Citation{{Turn: at + 1, Quote: s.text}}
		if guard.AsksToForget(s.text) {
			if rest, ok := s.movesOn(sentences[i+1:]); ok {
				if s.At(s.Hits(dismiss)[0].Last+1, pointer) {
					whole = utterance{} // "forget that" still takes back what this turn has told
				}
				if rest != nil {
					whole.add(rest)
				}
				continue
			}
			meant, justTold := whole.meantBy(s, candidates)
			proposals.Forget = withForgotten(proposals.Forget, meant, cite)
			candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return slices.Contains(meant, c.Memory) })
			if justTold {
				whole = utterance{}
			}
			continue
		}
		wishes := s.wishes()
		for _, wish := range wishes {
			wish.Evidence = cite
			proposals.Profile = withWish(proposals.Profile, wish, standing)
		}
		if len(wishes) == 0 || s.tells(topic) {
			whole.add(s)
		}
	}
	reports := whole.reports(candidates)
	if len(reports) == 0 && len(proposals.Forget)+len(proposals.Profile) == 0 {
		reports = whole.asAnswer(batch, at, candidates)
	}
	if booking, ok := ticketIn(turn, candidates); ok && len(proposals.Forget) == 0 {
		reports = whole.book(reports, booking, candidates)
	}
	for _, r := range reports {
		if p, ok := r.proposal(batch, at, limits); ok {
			proposals.Memories = append(proposals.Memories, p)
		}
	}
	return proposals
}

func withForgotten(all []schema.ForgetProposal, meant []*schema.Memory, cite []schema.Citation) []schema.ForgetProposal {
	for _, memory := range meant {
		if !slices.ContainsFunc(all, func(f schema.ForgetProposal) bool { return f.Memory == memory.ID }) {
			all = append(all, schema.ForgetProposal{Memory: memory.ID, Evidence: cite})
		}
	}
	return all
}

// masked finds what the guard put in the place of a secret.
var masked = regexp.MustCompile(`\[[a-z]+\]`)
