package figure

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/lang/wordlist"
)

//go:embed words/*.txt
var wordFiles embed.FS

var (
	unitWords     = readWords("units")
	spellingWords = readWords("spelling")
)

// The names that the word lists use.
var (
	traitNames = map[string]trait{
		"numeral":        numeral,
		"ordinal":        ordinal,
		"multiplier":     multiplier,
		"fraction":       fraction,
		"weak":           weak,
		"vague":          vague,
		"english":        english,
		"plural":         plural,
		"ordinalEnding":  ordinalEnding,
		"decimalPoint":   decimalPoint,
		"rangeLink":      rangeLink,
		"month":          month,
		"clock":          clock,
		"yearCue":        yearCue,
		"season":         season,
		"identifierCue":  identifierCue,
		"codePrefix":     codePrefix,
		"earTag":         earTag,
		"tailCue":        tailCue,
		"moneyCue":       moneyCue,
		"priceCue":       priceCue,
		"milkTest":       milkTest,
		"naming":         naming,
		"filler":         filler,
		"modifier":       modifier,
		"animalProduct":  animalProduct,
		"englishGrammar": englishGrammar,
		"fortnight":      fortnight,
		"morning":        morning,
		"evening":        evening,
	}
	familyNames = map[string]family{"measure": measure, "duration": duration, "livestock": livestock, "counted": counted}
	unitLabels  = map[string]trait{"singular": english, "plural": english | plural, "indian": 0}
)

var families = func() map[string]family {
	all := map[string]family{}
	for _, section := range unitWords {
		all[section.Heading[1]] = named(familyNames, section.Heading[0])
	}
	return all
}()

var irregularHundreds = func() map[string]float64 {
	counts := map[string]float64{}
	for entry := range spellingWords.Section("irregular hundreds").Entries() {
		counts[entry.Text] = valueOf(entry)
	}
	return counts
}()

var endings = func() (all []ending) {
	for _, word := range spellingWords.Words("endings") {
		all = append(all, ending{key: appendKey(nil, word), ofNumbers: true})
	}
	for _, word := range spellingWords.Words("endings of nouns") {
		all = append(all, ending{key: appendKey(nil, word)})
	}
	return all
}()

var vocabulary = sync.OnceValue(func() *lexicon {
	l := &lexicon{exact: map[string]meaning{}, loose: map[string]meaning{}}
	l.addNumbers()
	l.addUnits()
	l.addCues()
	for _, word := range spellingWords.Words("look-alikes") {
		l.exact[word] = l.exact[word].with(meaning{})
	}
	return l
})

func (l *lexicon) addNumbers() {
	for _, section := range readWords("numbers") {
		m := meaningOf(section.Heading)
		for entry := range section.Entries() {
			m.value = valueOf(entry)
			l.add(entry.Text, m)
		}
	}
}

func (l *lexicon) addUnits() {
	for _, section := range unitWords {
		for entry := range section.Entries() {
			l.add(entry.Text, meaning{traits: named(unitLabels, entry.Label), unit: section.Heading[1]})
		}
	}
}

func (l *lexicon) addCues() {
	for _, section := range readWords("cues") {
		cue := meaningOf(section.Heading)
		for entry := range section.Entries() {
			word := text.Fold(entry.Text)
			if word[0] < utf8.RuneSelf || cue.has(naming|filler|rangeLink|ordinalEnding) {
				l.exact[word] = l.exact[word].with(cue)
			} else {
				l.add(word, cue)
			}
		}
	}
}

// add lists a word. A question mark after it makes it weak.
func (l *lexicon) add(entry string, m meaning) {
	word, everyday := strings.CutSuffix(text.Fold(entry), "?")
	if everyday {
		m.traits |= weak
	}
	if m.has(english) {
		l.exact[word] = l.exact[word].with(m)
		return
	}
	key := Spelling(word)
	l.loose[key] = l.loose[key].with(m)
}

// meaningOf reads a heading, which names traits and at most one unit.
func meaningOf(heading []string) meaning {
	var m meaning
	for _, name := range heading {
		if name == times {
			m.unit = times
		} else {
			m.traits |= named(traitNames, name)
		}
	}
	return m
}

// The lists are built in, so a fault in one is a bug, and panics.

func readWords(name string) wordlist.List {
	content, err := wordFiles.ReadFile("words/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	return wordlist.MustParse(string(content))
}

func named[T any](names map[string]T, name string) T {
	value, ok := names[name]
	if !ok {
		panic(fmt.Sprintf("figure: a word list has the unknown name %q", name))
	}
	return value
}

func valueOf(entry wordlist.Entry) float64 {
	value, err := strconv.ParseFloat(entry.Label, 64)
	if err != nil {
		panic(fmt.Sprintf("figure: the value of %q: %v", entry.Text, err))
	}
	return value
}
