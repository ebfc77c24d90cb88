package text

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
)

// maxStemmedBytes is longer than any real word. What is longer is its own term.
const maxStemmedBytes = 96

type stemmedWord struct{ word, term string }

// Stemming costs many times what the rest of Terms does, and words repeat, so
// recent answers stay in a table of fixed size. A collision overwrites.
var (
	recentStems [1 << 14]atomic.Pointer[stemmedWord]
	stemSeed    = maphash.MakeSeed()
)

// termOf returns the search term of a folded word, or "" for a stop word.
func termOf(word string) string {
	if len(word) > maxStemmedBytes {
		return word
	}
	slot := &recentStems[maphash.String(stemSeed, word)%uint64(len(recentStems))]
	if known := slot.Load(); known != nil && known.word == word {
		return known.term
	}
	word = strings.Clone(word) // or the table would keep the whole text alive
	term := stem(word)
	slot.Store(&stemmedWord{word, term})
	return term
}

func stem(word string) string {
	if stopWords[word] || strings.HasSuffix(word, "n't") {
		return ""
	}
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case isGujarati(first):
		return stripEndings(looseSpelling.Replace(word), gujaratiEndings)
	case isDevanagari(first):
		return stripEndings(looseSpelling.Replace(word), hindiEndings)
	}
	if base, ok := irregularForms[word]; ok {
		word = base
	}
	return english.Stem(word, true)
}

// looseSpelling removes the differences that writers do not keep to: long and
// short i and u, the nukta, and the two nasal marks.
var looseSpelling = strings.NewReplacer(
	"ી", "િ", "ૂ", "ુ", "ઈ", "ઇ", "ઊ", "ઉ", "ઁ", "ં", "\u0abc", "",
	"ी", "ि", "ू", "ु", "ई", "इ", "ऊ", "उ", "ँ", "ं", "\u093c", "",
)

var (
	stopWords       = wordList.Set("stop words", Fold)
	gujaratiEndings = endingLayers("gujarati cases", "gujarati plurals", "gujarati inflections", "gujarati stem ends")
	hindiEndings    = endingLayers("hindi endings")
)

func endingLayers(headings ...string) [][]string {
	layers := make([][]string, len(headings))
	for i, heading := range headings {
		for _, ending := range wordList.Words(heading) {
			layers[i] = append(layers[i], looseSpelling.Replace(ending))
		}
	}
	return layers
}

// stripEndings takes at most one ending of each layer, and leaves two letters or more.
func stripEndings(word string, layers [][]string) string {
	for _, endings := range layers {
		for _, ending := range endings {
			if rest, ok := strings.CutSuffix(word, ending); ok && letterCount(rest) >= 2 {
				word = rest
				break
			}
		}
	}
	return word
}

func letterCount(word string) int {
	count := 0
	for _, r := range word {
		if !isMark(r) {
			count++
		}
	}
	return count
}

// irregularForms are the common English forms that no suffix rule reaches.
var irregularForms = func() map[string]string {
	forms := map[string]string{}
	for form := range wordList.Section("irregular forms").Entries() {
		forms[form.Text] = form.Label
	}
	return forms
}()
