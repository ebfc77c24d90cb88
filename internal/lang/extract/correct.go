package extract

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// swap is a figure or name that the farmer takes back, and the one that he puts in its place.
type swap struct {
	wrong lexicon.Word
	right lexicon.Word
	// unit is the key of the word after the wrong one.
	unit string
}

// swap reads "4,560, not 4,650", "I said 5 months, it is 8" and "૨૩૮૦ નહીં ૨૮૩૦".
func (s *sentence) swap() (swap, bool) {
	// Without an apology, "I got 2,000, not 4,650" is a complaint.
	if !s.tells(apology) && (s.past || !s.tells(correction)) {
		return swap{}, false
	}
	for _, alike := range []func(int) bool{func(i int) bool { return s.Words[i].Number }, s.isName} {
		var places []int
		for i := range s.Words {
			if alike(i) {
				places = append(places, i)
			}
		}
		for n, at := range places {
			if other, ok := s.replacement(places, n); ok && s.Words[other].Key != s.Words[at].Key {
				return swap{wrong: s.Words[at], right: s.Words[other], unit: s.keyAt(at + 1)}, true
			}
		}
	}
	return swap{}, false
}

func (s *sentence) isName(i int) bool {
	return slices.ContainsFunc(s.sketch.Names(), func(n matter.Name) bool { return n.Text == s.Words[i].Text })
}

// replacement returns the word that replaces places[n], if the sentence takes that one back.
func (s *sentence) replacement(places []int, n int) (int, bool) {
	at := places[n]
	last := n+1 == len(places)
	if !s.English {
		// "2000 नहीं मिले" denies a verb. A correction goes straight on to the right word.
		if last || !s.At(at+1, neg) && !s.At(at+2, neg) || places[n+1]-at > 4 {
			return 0, false
		}
		for _, w := range s.Words[at+1 : places[n+1]] {
			if w.Concepts.Meets(verb) && !w.Concepts.Meets(neg) {
				return 0, false
			}
		}
		return places[n+1], true
	}
	before := s.leadIn(at)
	key := s.keyAt(before)
	switch {
	case key == "not" && !last && s.At(s.leadIn(places[n+1]), but):
		return places[n+1], true
	case key == "not" && n > 0:
		// "I got 2,000, not 4,650" tells of something new, even after a "sorry".
		lead := s.leadIn(places[n-1])
		return places[n-1], s.At(lead, was.Or(apology)) || !s.At(lead, done.Or(settled))
	case slices.Contains([]string{"said", "wrote", "typed"}, key) && s.keyAt(before-1) == "i" && !last:
		return places[n+1], s.Words[places[n+1]].Clause != s.Words[at].Clause || s.tells(but)
	}
	return 0, false
}

// leadIn returns the index of the word before a figure, or before its "Rs" or "tag".
func (s *sentence) leadIn(at int) int {
	if s.At(at-1, cash.Or(tag)) {
		return at - 2
	}
	return at - 1
}

func (s *sentence) keyAt(i int) string {
	if i < 0 || i >= len(s.Words) {
		return ""
	}
	return s.Words[i].Key
}

// amendment is what a report puts right in a memory: its words as the account spells them.
type amendment struct {
	words string
	swap
}

// amends returns what the report takes back from the memory, if it plainly does.
func (r *report) amends(c candidate) (amendment, bool) {
	if !r.told.Meets(correction) {
		return amendment{}, false
	}
	for _, s := range r.sentences {
		if found, ok := s.swap(); ok {
			return found.in(c.Account)
		}
	}
	// "Wrong tag, it is…" need not repeat the wrong one.
	old := c.sketch.Tags()
	given := r.sketch.Tags()
	otherTag := len(old) == 1 && len(given) == 1 && old[0] != given[0]
	if otherTag && r.told.Meets(apology) && !r.sketch.Has(topic.Or(another)) && c.quiet <= treatmentWithin {
		return swap{wrong: lexicon.Word{Key: old[0]}, right: lexicon.Word{Text: given[0]}}.in(c.Account)
	}
	return amendment{}, false
}

// in finds the wrong word in an account. A small number must have its unit there too, and a word that
// stands in many places is left alone, since only one of them may be meant.
func (w swap) in(account string) (amendment, bool) {
	const mostPlaces, smallNumber = 3, 2
	words := lexicon.Read(account).Words
	for i, word := range words {
		if word.Key != w.wrong.Key {
			continue
		}
		phrase := word.Text
		if len(word.Key) <= smallNumber {
			if i+1 == len(words) || words[i+1].Key != w.unit {
				continue
			}
			phrase = account[word.Start : words[i+1].Start+len(words[i+1].Text)]
		}
		places := len(text.FindAll(account, phrase))
		w.wrong = word
		return amendment{phrase, w}, places > 0 && places <= mostPlaces
	}
	return amendment{}, false
}

// mend puts the right word into a headline's opening, which outlives the news of the correction.
func (a amendment) mend(headline string) string {
	opening, _, _ := strings.Cut(headline, matter.Then)
	places := text.FindAll(opening, a.words)
	if len(places) != 1 || len(text.FindAll(opening, a.right.Text)) > 0 {
		return headline
	}
	return headline[:places[0].Start] + strings.Replace(a.words, a.wrong.Text, a.right.Text, 1) + headline[places[0].End:]
}
