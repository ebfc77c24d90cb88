// Package names finds the names of animals in what a model wrote, and looks for them in what a
// farmer wrote, in any of the three scripts. Where it cannot tell whether a word is a name, it is
// not one. It does no I/O, and its time grows with the length of the text.
package names

import (
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
)

// Known holds the words of some texts by their sound. The zero value holds none.
type Known struct{ sounds map[string]bool }

var (
	// caseEndings are written onto a name, and are hardly ever the end of one.
	caseEndings = strings.Fields("ને નું નુ નો એ થી માં માંથી ने को से ne nu no ko thi")
	// otherEndings are written onto a name too, but Chandni and Jamna end so by themselves.
	otherEndings = strings.Fields("ની ના નાં મા ે ય બેન બા ડી ગાય का की के जी ni na nun ma e s ka ki ke ji ben gay")
)

// spoken respells what English writes otherwise than farmers say it: Jamuna is Jamna, and Rosy is Rozy.
var spoken = strings.NewReplacer("amun", "amn", "osy", "ozy", "osie", "ozy", "isy", "izy")

// In collects the words of the texts.
func In(texts ...string) Known {
	k := Known{sounds: map[string]bool{}}
	seen := map[string]bool{}
	for _, t := range texts {
		for _, w := range lexicon.Split(t) {
			if w.Number || seen[w.Text] {
				continue
			}
			seen[w.Text] = true
			word := spelled(w)
			k.sounds[lexicon.NameKey(word)] = true
			for _, stem := range append(stems(word, caseEndings), stems(word, otherEndings)...) {
				k.sounds[lexicon.NameKey(stem)] = true
			}
		}
	}
	return k
}

// Has reports whether the texts hold every word of the name, in any script, spelling or case.
func (k Known) Has(name string) bool {
	found := false
	for _, w := range lexicon.Split(name) {
		if w.Number {
			continue
		}
		if !k.hasWord(spelled(w)) {
			return false
		}
		found = true
	}
	return found
}

func (k Known) hasWord(word string) bool {
	for _, form := range append(stems(word, caseEndings), word, spoken.Replace(word)) {
		if k.sounds[lexicon.NameKey(form)] {
			return true
		}
	}
	return false
}

// spelled returns a word with all its letters, less an English possessive.
func spelled(w lexicon.Word) string {
	if w.Latin() {
		return w.Key
	}
	return w.Text
}

// shortestStem, in letters, keeps Rani from being read as "ra" with an ending.
const shortestStem = 3

// stems returns the word less each of the endings that it has.
func stems(word string, endings []string) []string {
	var all []string
	for _, ending := range endings {
		stem, ok := strings.CutSuffix(word, ending)
		if ok && utf8.RuneCountInString(stem) >= shortestStem {
			all = append(all, stem)
		}
	}
	return all
}
