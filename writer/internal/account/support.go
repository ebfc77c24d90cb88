package account

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/names"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// A quote is in the farmer's language and an account in English, and nothing records which quote is behind
// which sentence. So they are paired by the terms, figures and names that they share, and what is in doubt goes.

var clauseEnd = regexp.MustCompile(`[,;] | (?:and|but|ane|aur|અને|પણ|और|लेकिन) `)

// speaksOf reports whether a quote has a term, figure or name of prose that the other prose lacks.
func speaksOf(quote, prose, other string) bool {
	only := termsOnlyIn([]string{prose}, other)
	if slices.ContainsFunc(text.Terms(quote), func(term string) bool { return only[term] }) {
		return true
	}
	mentioned := figure.Mentioned(quote)
	for _, claim := range figure.Claims(prose) {
		if mentioned.Has(claim) && !figure.Mentioned(other).Has(claim) {
			return true
		}
	}
	sounds := names.In(quote)
	return slices.ContainsFunc(capitalised(prose), func(name string) bool {
		return sounds.Has(name) && !names.In(other).Has(name)
	})
}

func capitalised(prose string) []string {
	words := strings.FieldsFunc(prose, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.DeleteFunc(words, func(word string) bool {
		return len(word) < 4 || !unicode.IsUpper(rune(word[0])) || len(text.Terms(word)) == 0
	})
}

// sentencesOf cuts quotes into their sentences.
func sentencesOf(quotes []schema.Evidence) []schema.Evidence {
	var pieces []schema.Evidence
	for _, quote := range quotes {
		for _, sentence := range text.Sentences(quote.Quote) {
			piece := quote
			piece.Quote = strings.TrimSpace(sentence)
			if piece.Quote != "" {
				pieces = append(pieces, piece)
			}
		}
	}
	return pieces
}

// Apportion divides quotes into the parts that speak only of the prose that stays, and the rest.
func Apportion(quotes []schema.Evidence, gone, stays string) (kept, taken []schema.Evidence) {
	for _, piece := range sentencesOf(quotes) {
		parts := []string{piece.Quote}
		if speaksOf(piece.Quote, gone, stays) && speaksOf(piece.Quote, stays, gone) {
			parts = clauseEnd.Split(piece.Quote, -1)
		}
		for _, part := range parts {
			piece.Quote = part
			if speaksOf(part, stays, gone) && !speaksOf(part, gone, stays) {
				kept = append(kept, piece)
			} else {
				taken = append(taken, piece)
			}
		}
	}
	return kept, taken
}

// quotedSentences marks the sentences that rest on the quotes which hold the words.
func quotedSentences(sentences []string, quotes []schema.Evidence, holdsWords func(string) bool) []bool {
	pieces := sentencesOf(quotes)
	var named, others string
	for _, piece := range pieces {
		if holdsWords(piece.Quote) {
			named += piece.Quote + "\n"
		} else {
			others += piece.Quote + "\n"
		}
	}
	rests := make([]bool, len(sentences))
	if named == "" {
		return rests
	}
	for i, sentence := range sentences {
		rest := strings.Join(slices.Delete(slices.Clone(sentences), i, i+1), " ")
		switch {
		case speaksOf(others, sentence, rest):
			rests[i] = speaksOf(named, sentence, rest+" "+others)
		case speaksOf(named, sentence, rest):
			rests[i] = true
		case len(pieces) == len(sentences):
			rests[i] = holdsWords(pieces[i].Quote)
		default:
			rests[i] = !speaksOf(named, rest, sentence)
		}
	}
	return rests
}

// divideQuotes returns the quotes of a statement that stay, and those that go with the sentences marked as cut.
func divideQuotes(quotes []schema.Evidence, sentences []string, cut []bool) (kept, taken []schema.Evidence) {
	var gone, stays string
	for i, sentence := range sentences {
		if cut[i] {
			gone += sentence + " "
		} else {
			stays += sentence + " "
		}
	}
	if gone == "" {
		return quotes, nil
	}
	// Quotes that match the sentences one for one are paired by their order, if a cut one bears that out.
	pieces := sentencesOf(quotes)
	inOrder := len(pieces) == len(sentences)
	for i := 0; inOrder && i < len(pieces); i++ {
		inOrder = speaksOf(pieces[i].Quote, gone, stays) == cut[i] && (!cut[i] || !speaksOf(pieces[i].Quote, stays, gone))
	}
	if !inOrder {
		return Apportion(quotes, gone, stays)
	}
	for i, piece := range pieces {
		if cut[i] {
			taken = append(taken, piece)
		} else {
			kept = append(kept, piece)
		}
	}
	return kept, taken
}
