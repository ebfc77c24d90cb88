package names

import (
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
)

// sentence answers questions about the neighbours of a word. An index outside it holds no word.
type sentence struct {
	lexicon.Reading
	text string
}

func read(text string) sentence { return sentence{lexicon.Read(text), text} }

func (s sentence) word(i int) lexicon.Word {
	if i < 0 || i >= len(s.Words) {
		return lexicon.Word{}
	}
	return s.Words[i]
}

func (s sentence) key(i int) string { return s.word(i).Key }

// before returns the punctuation between word i and the one before it. The sentence starts and ends with a stop.
func (s sentence) before(i int) string {
	if i <= 0 || i >= len(s.Words) {
		return "."
	}
	previous := s.Words[i-1]
	return strings.Trim(s.text[previous.Start+len(previous.Text):s.Words[i].Start], " \t\u00a0\"'“”‘’*")
}

// joined reports whether only space parts word i from the one before it.
func (s sentence) joined(i int) bool { return s.before(i) == "" }

func (s sentence) possessive(i int) bool { return bare(s.word(i)) != s.word(i).Text }

// beforeSpecies reports whether the words from i on describe an animal: "a white HF cow".
func (s sentence) beforeSpecies(i int) bool {
	const longestDescription = 4
	for j := i; j <= i+longestDescription; j++ {
		if s.At(j, species) {
			return true
		}
		if !s.At(j, describing) && !articles[s.key(j)] {
			return false
		}
	}
	return false
}

var articles = setOf("a an the her his their farmer")
