package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
)

var quotation = regexp.MustCompile(`"[^"]+"|“[^”]+”|«[^»]+»|(?:^|\s)['‘][^'’]+['’](?:\s|[.,]|$)`)

const sentenceEnds = ".!?।\n\"”»"

// withoutHearsay cuts the quoted words of other people, whose "my cow" is not the farmer's.
func withoutHearsay(said string) string {
	var kept strings.Builder
	end := 0
	places := quotation.FindAllStringIndex(said, -1)
	for i, at := range places {
		next := len(said)
		if i+1 < len(places) {
			next = places[i+1][0]
		}
		before := said[end:at[0]]
		quoted := said[at[0]:at[1]]
		if isHearsay(quoted, speakerOf(before, said[at[1]:next])) {
			before = withoutSpeaker(before)
			quoted = cutMark
		}
		kept.WriteString(before + quoted)
		end = at[1]
	}
	return kept.String() + said[end:]
}

// withoutSpeaker drops a closing "Ramesh told me", which says nothing alone.
func withoutSpeaker(before string) string {
	words := lexicon.Read(before).Words
	if len(words) == 0 {
		return before
	}
	last := words[len(words)-1].Clause
	clause := words[slices.IndexFunc(words, func(w lexicon.Word) bool { return w.Clause == last }):]
	if !slices.ContainsFunc(clause, func(w lexicon.Word) bool { return w.Concepts.Meets(speaks) }) {
		return before
	}
	return before[:clause[0].Start]
}

// speakerOf reads the words that say who is quoted: those before the quotation in its sentence, or else those after it.
func speakerOf(before, after string) lexicon.Reading {
	if stop := strings.LastIndexAny(before, sentenceEnds); stop >= 0 {
		before = before[stop:]
	}
	lead := lexicon.Read(before)
	if lead.Has(speaks) {
		return lead
	}
	if stop := strings.IndexAny(after, sentenceEnds); stop >= 0 {
		after = after[:stop]
	}
	return lexicon.Read(before + " " + after)
}

// isHearsay spares a vet's or a secretary's words about the farmer's affairs, and what the farmer said himself.
func isHearsay(quoted string, speaker lexicon.Reading) bool {
	if !speaker.Has(speaks) {
		return false
	}
	words := lexicon.Read(quoted)
	ofOwnAnimal := words.Has(mine) && words.Has(animal)
	toldByFarmer := speaker.At(0, mine) && !speaker.At(1, atLarge.Or(kin))
	return !toldByFarmer && (speaker.Has(atLarge) || ofOwnAnimal)
}
