// Package blank finds removed words again in a turn, without keeping them.
//
// The store holds no turn, and a quote is cut from the masked one, so an offset would move with the masking
// rules. An [Anchor] is instead a count of words and a short checksum of them, and is looked for in the raw turn.
// Figures count as one and the same word, so that none can be guessed from it.
package blank

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// blankMark is the guard's mark for a cut, which the prompts explain.
	blankMark = "[…]"
	anyFigure = "#"
	// sumLength is enough to tell the places of one turn apart, and too little to tell what was said.
	sumLength = 5
	// distinctWords is the shortest run that is not met by chance in a quote of something else, as "Rs 300" is.
	distinctWords = 3
)

var maskMark = regexp.MustCompile(`\[(?:…|[a-z]+)\]`)

// Anchor names a run of words in one turn.
type Anchor struct {
	Words       int    `json:"words"`
	Sum         string `json:"sum"`
	ByAssistant bool   `json:"by_assistant,omitempty"`
}

// Spans is what a person removed of one turn.
type Spans struct {
	Turn string   `json:"turn"`
	Gone []Anchor `json:"gone"`
	// Kept are the words that other matters quote. They stay, though they share a sentence with what is gone.
	Kept []Anchor `json:"kept,omitempty"`
}

type word struct {
	text string
	span text.Span
}

func wordsOf(s string) []word {
	var words []word
	for _, w := range figure.Words(s) {
		switch {
		case len(w.Values) > 0 || strings.ContainsFunc(w.Text, unicode.IsDigit):
			words = append(words, word{anyFigure, w.Span})
		case strings.ContainsFunc(w.Text, unicode.IsLetter):
			words = append(words, word{w.Text, w.Span})
		}
	}
	return words
}

func sumOf(turn string, words []word) string {
	parts := []string{turn}
	for _, w := range words {
		parts = append(parts, w.text)
	}
	return text.Digest(parts...)[:sumLength]
}

// Anchors names the words of some quotes, but for what was masked in them.
func Anchors(quotes []schema.Evidence) []Anchor {
	var anchors []Anchor
	for _, quote := range quotes {
		for _, piece := range maskMark.Split(quote.Quote, -1) {
			words := wordsOf(piece)
			anchor := Anchor{Words: len(words), Sum: sumOf(quote.Turn, words), ByAssistant: quote.ByAssistant}
			if len(words) > 0 && !slices.Contains(anchors, anchor) {
				anchors = append(anchors, anchor)
			}
		}
	}
	return anchors
}

// side is the farmer's words in a turn, or the assistant's.
type side struct {
	turn        string
	said        string
	byAssistant bool
	words       []word
}

func sidesOf(turn schema.Turn) (user, assistant side) {
	return side{turn.ID, turn.User, false, wordsOf(turn.User)}, side{turn.ID, turn.Assistant, true, wordsOf(turn.Assistant)}
}

func (s side) find(anchor Anchor) []text.Span {
	if anchor.ByAssistant != s.byAssistant || anchor.Words < 1 {
		return nil
	}
	var found []text.Span
	for first := 0; anchor.Words <= len(s.words)-first; first++ {
		run := s.words[first : first+anchor.Words]
		if sumOf(s.turn, run) == anchor.Sum {
			found = append(found, text.Span{Start: run[0].span.Start, End: run[len(run)-1].span.End})
		}
	}
	return found
}

// AreIn reports whether the turn still holds any of the removed words.
func (s Spans) AreIn(turn schema.Turn) bool {
	user, assistant := sidesOf(turn)
	return slices.ContainsFunc(s.Gone, func(a Anchor) bool { return len(user.find(a))+len(assistant.find(a)) > 0 })
}

// Blank returns the turn without the sentences that hold removed words. An answer may repeat them in
// other words, so it keeps only the sentences that plainly speak of what is left.
// A side in which the words cannot be found has changed at its source, and goes whole.
func (s Spans) Blank(turn schema.Turn) schema.Turn {
	user, assistant := sidesOf(turn)
	left, gone := s.blank(user, func(string) bool { return false })
	leftTerms := text.Terms(left)
	goneTerms := slices.DeleteFunc(text.Terms(gone), func(term string) bool { return slices.Contains(leftTerms, term) })
	turn.User = left
	turn.Assistant, _ = s.blank(assistant, func(sentence string) bool {
		return sharesAny(sentence, goneTerms) || !sharesAny(sentence, leftTerms)
	})
	return turn
}

func sharesAny(sentence string, terms []string) bool {
	return slices.ContainsFunc(text.Terms(sentence), func(term string) bool { return slices.Contains(terms, term) })
}

func (s Spans) blank(in side, isSuspect func(sentence string) bool) (left, gone string) {
	var removed []text.Span
	for _, anchor := range s.Gone {
		found := in.find(anchor)
		if len(found) == 0 && anchor.ByAssistant == in.byAssistant {
			return blankMark, in.said
		}
		removed = append(removed, found...)
	}
	hidden := make([]bool, len(in.said))
	start := 0
	for _, sentence := range text.Sentences(in.said) {
		whole := text.Span{Start: start, End: start + len(strings.TrimRight(sentence, " \n"))}
		overlaps := func(span text.Span) bool { return span.Start < whole.End && span.End > whole.Start }
		fill(hidden, whole, slices.ContainsFunc(removed, overlaps) || isSuspect(sentence))
		start += len(sentence)
	}
	for _, anchor := range s.Kept {
		found := in.find(anchor)
		if len(found) != 1 { // the other place may be the removed one
			continue
		}
		kept := found[0]
		holds := func(span text.Span) bool { return span.Start >= kept.Start && span.End <= kept.End }
		if !slices.ContainsFunc(removed, holds) {
			fill(hidden, kept, false)
		}
	}
	return split(in.said, hidden)
}

func fill(hidden []bool, span text.Span, value bool) {
	for at := span.Start; at < span.End; at++ {
		hidden[at] = value
	}
}

func split(said string, hidden []bool) (left, gone string) {
	var shown, taken []byte
	for at := range len(said) {
		if !hidden[at] {
			shown = append(shown, said[at])
			continue
		}
		if at == 0 || !hidden[at-1] {
			shown = append(shown, blankMark...)
			taken = append(taken, ' ')
		}
		taken = append(taken, said[at])
	}
	return string(shown), string(taken)
}

// InQuote returns another matter's quote of the turn without the removed words, or "" if nothing else is left of it.
func (s Spans) InQuote(quote schema.Evidence) string {
	in := side{quote.Turn, quote.Quote, quote.ByAssistant, wordsOf(quote.Quote)}
	s.Gone = slices.DeleteFunc(slices.Clone(s.Gone), func(a Anchor) bool {
		return a.Words < distinctWords || len(in.find(a)) == 0
	})
	if len(s.Gone) == 0 {
		return quote.Quote
	}
	left, _ := s.blank(in, func(string) bool { return false })
	if len(wordsOf(left)) == 0 {
		return ""
	}
	return left
}
