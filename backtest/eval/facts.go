package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// wholeMemory is a current memory with all the parts of its account, if that was continued.
type wholeMemory struct {
	headline string
	status   schema.Status
	turns    []string
	// texts leaves out the quotes, which the bot never reads.
	texts []string
}

func wholeMemories(memory *recall.Recall) []*wholeMemory {
	var all []*wholeMemory
	byLatest := map[*store.Entry]*wholeMemory{}
	for _, part := range memory.Current() {
		latest := memory.LatestPart(part)
		whole := byLatest[latest]
		if whole == nil {
			whole = &wholeMemory{headline: latest.Headline, status: recall.RowOf(latest).Status}
			byLatest[latest] = whole
			all = append(all, whole)
		}
		whole.turns = append(whole.turns, part.Turns...)
		whole.texts = append(whole.texts, part.Headline, part.Account)
		if !part.ExpiresAt.IsZero() {
			whole.texts = append(whole.texts, part.ExpiresAt.In(memory.Zone()).Format(time.DateOnly))
		}
		for key := range part.Metadata {
			whole.texts = append(whole.texts, part.Metadata.Texts(key)...)
		}
	}
	return all
}

func (r *Report) scoreFacts(labels farmerLabels, memories []*wholeMemory, profile schema.Profile) {
	var standing []string
	for field, value := range profile.Values {
		standing = append(standing, field+": "+value)
	}
	names := []string{"the standing record"}
	candidates := []wording{wordingOf(standing...)}
	for _, memory := range memories {
		names = append(names, "“"+memory.headline+"”")
		candidates = append(candidates, wordingOf(memory.texts...))
	}
	for _, fact := range labels.facts {
		lacking := fact
		detail := "has no part in any current memory"
		for i, candidate := range candidates {
			lacks := candidate.lacks(fact)
			if len(lacks) < len(lacking) {
				lacking = lacks
				detail = fmt.Sprintf("lacks %s in the nearest place, %s", strings.Join(lacks, "; "), names[i])
			}
		}
		if len(lacking) == 0 {
			r.FactsWhole++
		} else {
			r.miss(labels, missFact, strings.Join(fact, "; "), detail)
		}
	}
}

func profileQuotes(memory *recall.Recall) []schema.Evidence {
	return slices.Concat(slices.Collect(maps.Values(memory.Profile().Evidence))...)
}

// scoreKeep looks for single strings anywhere in the current memories, quotes included.
func (r *Report) scoreKeep(labels farmerLabels, memory *recall.Recall) {
	texts := slices.Collect(maps.Values(memory.Profile().Values))
	quotes := profileQuotes(memory)
	for _, entry := range memory.Current() {
		texts = append(texts, entry.Summary(), entry.Account)
		quotes = append(quotes, entry.Evidence...)
		for key := range entry.Metadata {
			texts = append(texts, entry.Metadata.Texts(key)...)
		}
	}
	for _, quote := range quotes {
		texts = append(texts, quote.Quote)
	}
	for _, fact := range labels.keep {
		if holdsLabel(texts, fact) {
			r.FactsKept++
		} else {
			r.miss(labels, missKeep, fact, "is in no current memory")
		}
	}
}
