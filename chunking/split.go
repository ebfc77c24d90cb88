// Package chunking lays out an account for reading in parts: a lossless split
// into chunks, and their grouping for a contents page. It is pure, and made for
// text that grows at its end: what was laid out earlier stays where it is.
package chunking

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// Split cuts an account into chunks of at most maxChars code points that,
// joined, are the account exactly. Offsets are in code points. Each cut is the
// last one that fits after a paragraph, else a sentence, else a word, and is
// never inside a grapheme cluster that fits in a chunk. Among cuts of one rank,
// it avoids parting a "[corrected …]" mark or the words that it corrects.
//
// A cut depends only on the text up to just past its chunk's limit, so
// appending changes only the last chunks. An empty account has no chunks, and a
// maxChars below 1 counts as 1.
func Split(account string, maxChars int) []schema.Chunk {
	maxChars = max(maxChars, 1)
	var chunks []schema.Chunk
	start := 0
	marked := false
	for account != "" {
		size := prefixBytes(account, maxChars)
		if size < len(account) {
			window := account[:size+prefixBytes(account[size:], lookahead)]
			size, marked = bestCut(window, size, marked)
		}
		end := start + utf8.RuneCountInString(account[:size])
		chunks = append(chunks, schema.Chunk{Number: len(chunks) + 1, Start: start, End: end})
		account = account[size:]
		start = end
	}
	return chunks
}

const (
	correctionMark = "[corrected "
	// lookahead is how far past its limit a chunk looks: enough to see a mark coming.
	lookahead = len(correctionMark) + 1
)

// rank orders the places to cut, worst first.
type rank int

const (
	inCluster  rank = iota
	inSyllable      // or a number
	inWord
	beforeSpacing
	afterWord
	afterSentence
	afterParagraph
)

type cut struct {
	at   int
	rank rank
	// clean is false inside a correction's brackets and just before them.
	clean  bool
	marked bool
}

// bestCut chooses where a chunk ends, at most limit bytes into window. marked
// says whether the window starts inside a correction, and the result whether the next will.
func bestCut(window string, limit int, marked bool) (int, bool) {
	best := cut{at: limit, marked: marked}
	sentences := text.Sentences(window)
	sentenceEnd := 0
	newlines := 0
	seenText := false
	at := 0
	state := -1 // uniseg's value for the start of a text
	for {
		var cluster string
		cluster, _, _, state = uniseg.FirstGraphemeClusterInString(window[at:], state)
		marked = strings.HasPrefix(window[at:], correctionMark) || marked && cluster != "]"
		at += len(cluster)
		if at > limit {
			return best.at, best.marked
		}
		for sentenceEnd < at {
			sentenceEnd += len(sentences[0])
			sentences = sentences[1:]
		}
		spacing := strings.TrimSpace(cluster) == ""
		if !spacing {
			newlines = 0
			seenText = true
		}
		newlines += strings.Count(cluster, "\n")
		marked = marked && newlines < 2 // a bracket left open ends with its paragraph

		next, _ := utf8.DecodeRuneInString(window[at:])
		here := cut{at: at, rank: inWord, marked: marked}
		switch {
		case spacing && !seenText:
			// A chunk of nothing but spacing is a last resort.
			here.rank = inSyllable
		case newlines >= 2:
			here.rank = afterParagraph
		case at == sentenceEnd, newlines == 1:
			here.rank = afterSentence
		case unicode.IsSpace(next) && endsSentence(window, at, sentenceEnd, limit):
			here.rank = afterSentence
		case spacing, unicode.IsSpace(next) && at == limit:
			here.rank = afterWord
		case unicode.IsSpace(next):
			here.rank = beforeSpacing
		case endsInVirama(cluster) && unicode.IsLetter(next),
			(unicode.IsDigit(next) || next == ',' || next == '.') && text.InsideNumber(window, at):
			here.rank = inSyllable
		}
		here.clean = !marked && !strings.HasPrefix(strings.TrimPrefix(window[at:], " "), correctionMark)
		if here.rank > best.rank || here.rank == best.rank && (here.clean || !best.clean) {
			best = here
		}
	}
}

// endsSentence reports whether the chunk is full at the last mark of a
// sentence, so that only the spacing after it does not fit.
func endsSentence(window string, at, sentenceEnd, limit int) bool {
	return at == limit && strings.TrimSpace(window[at:sentenceEnd]) == ""
}

// endsInVirama reports whether the next letter joins this cluster in a
// conjunct, such as ક્ષ. Unicode 15.1 made those one cluster; uniseg follows 15.0.
func endsInVirama(cluster string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(cluster, "\u200d"))
	return last == '\u094d' || last == '\u0acd'
}

// prefixBytes returns the size of the first chars code points of s.
func prefixBytes(s string, chars int) int {
	for at := range s {
		if chars == 0 {
			return at
		}
		chars--
	}
	return len(s)
}
