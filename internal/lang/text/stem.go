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
	switch first, _ := utf8.DecodeRuneInString(word); {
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

// Endings come in layers, the outermost first, and within a layer the longest
// first: ગાય-ો-માં-થી.
var (
	gujaratiEndings = endingLayers(
		`માંથી માંનું માંના માંની માંનો માં નું નાં થી નો ની ના ને નુ મા`,
		`ઓ એ`,
		`્યું ્યાં ્યો ્યા ્યુ ેલું ેલો ેલી ેલા વું તું શે ું ાં ો ી ા ે ુ`,
		// યોજના has just lost a ના that is its own, so યોજનાનો must lose it too.
		`ીન ાન ન`,
	)
	hindiEndings = endingLayers(
		`ियाँ ियों ाएँ ाओं ाइयाँ ाइयों ेंगे ेगा ेगी ाई ों ें ीं ा ी े ो`,
	)
)

func endingLayers(lists ...string) [][]string {
	layers := make([][]string, len(lists))
	for i, list := range lists {
		layers[i] = strings.Fields(looseSpelling.Replace(list))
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
	for group := range strings.SplitSeq(`buy bought, sell sold, pay paid, feed fed, breed bred, bleed bled,
		eat ate eaten, drink drank drunk, give gave given, take took taken, go went gone goes, come came,
		get got gotten, make made, say said, tell told, send sent, spend spent, lend lent, lose lost,
		fall fell fallen, rise risen, grow grew grown, sow sown, swell swollen, bite bitten, break broke broken,
		bring brought, build built, catch caught, choose chose chosen, drive drove driven, draw drew drawn,
		feel felt, find found, fly flew flown, forget forgot forgotten, hear heard, hold held, keep kept,
		know knew known, meet met, ride rode ridden, run ran, see saw seen, sing sang sung, sleep slept,
		speak spoke spoken, stand stood, steal stole stolen, swim swam, teach taught, think thought,
		begin began begun, become became, wear wore worn, win won, write wrote written,
		calf calves, hoof hooves, foot feet, tooth teeth, ox oxen, louse lice, child children,
		man men, woman women, wife wives, litre liter liters`, ",") {
		words := strings.Fields(group)
		for _, form := range words[1:] {
			forms[form] = words[0]
		}
	}
	return forms
}()
