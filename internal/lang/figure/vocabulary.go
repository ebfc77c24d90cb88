package figure

import (
	"bytes"
	"unicode/utf8"
)

// A trait is something that a word can mean to the reader.
type trait uint32

const (
	numeral       trait = 1 << iota
	ordinal             // a numeral such as "eighth"
	multiplier          // hundred, lakh
	fraction            // સવા, સાડા, પોણા: shifts the number after it
	weak                // also an everyday word, such as "do", "man" or "may"
	vague               // "both", "once": states a number without asserting a figure
	english             // a numeral or unit of English
	plural              // an English plural
	inflected           // found only without its Gujarati ending
	ordinalEnding       // the "th" of 8th
	decimalPoint
	rangeLink
	month // or the word for "date"
	clock
	yearCue
	season // or a festival
	identifierCue
	codePrefix // the ML of ML-55120
	earTag
	tailCue
	moneyCue
	priceCue
	milkTest // fat and SNF, which come before or after their value
	naming   // may stand between "tag" and its number
	filler   // may stand between a cue and its number
	modifier // may stand between a number and its unit
	animalProduct
	englishGrammar
	fortnight
	morning
	evening
)

type meaning struct {
	traits trait
	value  float64
	// otherValue is for a spelling that two languages share: sattar is 17 or 70.
	otherValue float64
	unit       string
}

// has reports whether m has any of the traits.
func (m meaning) has(traits trait) bool { return m.traits&traits != 0 }

// lexicon holds English words and cues as they are spelled, and the other
// numerals and units under a key that ignores common differences in spelling.
type lexicon struct {
	exact map[string]meaning
	loose map[string]meaning
}

// maxWordBytes is longer than any word that the lexicon can explain.
const maxWordBytes = 64

func lookUp(word string) meaning {
	if len(word) > maxWordBytes {
		return meaning{}
	}
	words := vocabulary()
	if m, ok := words.exact[word]; ok {
		return m
	}
	var buffer [maxWordBytes]byte
	key := appendKey(buffer[:0], word)
	return words.find(key)
}

func (l *lexicon) find(key []byte) meaning {
	if m, ok := l.loose[string(key)]; ok || len(key) == 0 || key[0] < utf8.RuneSelf {
		return m
	}
	for _, ending := range endings {
		stem, ok := bytes.CutSuffix(key, ending.key)
		if !ok {
			continue
		}
		m := l.loose[string(stem)]
		if m != (meaning{}) && !m.has(fraction) && (ending.ofNumbers || !m.has(numeral|multiplier)) {
			m.traits |= inflected
			return m
		}
	}
	return meaning{}
}

// splitCompound reads a number that is written as one word with its multiplier or unit: છસો, બેવાર, paanchsau.
func splitCompound(word string) (number, rest meaning, ok bool) {
	words := vocabulary()
	if _, listed := words.exact[word]; listed || len(word) > maxWordBytes {
		return number, rest, false
	}
	if count, ok := irregularHundreds[word]; ok {
		return meaning{traits: numeral, value: count}, meaning{traits: multiplier, value: 100}, true
	}
	var buffer [maxWordBytes]byte
	key := appendKey(buffer[:0], word)
	if stem, ok := bytes.CutSuffix(key, []byte("સો")); ok { // સુડતાલીસ and સો share their સ
		if number = words.loose[string(stem)+"સ"]; number.has(numeral) && number.value > 10 && !number.has(ordinal) {
			return number, meaning{traits: multiplier, value: 100}, true
		}
	}
	for cut := len(key) - 2; cut >= 2; cut-- {
		if !utf8.RuneStart(key[cut]) {
			continue
		}
		number = words.loose[string(key[:cut])]
		if !number.has(numeral|fraction) || number.has(ordinal) {
			continue
		}
		rest = words.find(key[cut:])
		latin := key[0] < utf8.RuneSelf
		bothWeak := number.has(weak) && rest.has(weak)
		if rest.has(multiplier) && !bothWeak || rest.unit != "" && !latin && !rest.has(weak) {
			return number, rest, true
		}
	}
	return number, rest, false
}

// appendKey appends the spelling of a folded word without what writers vary:
// vowel length, the nukta, the nasal sign, doubled Latin letters, and w for v.
func appendKey(key []byte, word string) []byte {
	var last rune
	for i, r := range word {
		switch r {
		case '\u0abc', '\u093c':
			continue
		case 'ી', 'ૂ', 'ઈ', 'ઊ', 'ी', 'ू', 'ई', 'ऊ':
			r-- // each long vowel follows its short one in Unicode
		case 'ઁ', 'ँ':
			r++
		case 'શ':
			r = 'સ'
		case 'w':
			r = 'v'
		case 'z':
			r = 'j'
		case 'e', 'o':
			if i > 0 && word[i-1] == byte(r) && len(key) > 0 {
				key[len(key)-1] = 'i'
				if r == 'o' {
					key[len(key)-1] = 'u'
				}
				continue
			}
		}
		if r != last || r >= utf8.RuneSelf {
			key = utf8.AppendRune(key, r)
		}
		last = r
	}
	return key
}

type ending struct {
	key []byte
	// ofNumbers is false for a vowel that makes another word of a number: નવ, નવો.
	ofNumbers bool
}

func (m meaning) with(more meaning) meaning {
	if m.has(numeral) && more.has(numeral) && m.value != more.value {
		m.otherValue = more.value
	} else if more.value != 0 {
		m.value = more.value
	}
	if more.unit != "" {
		m.unit = more.unit
	}
	m.traits |= more.traits
	return m
}
