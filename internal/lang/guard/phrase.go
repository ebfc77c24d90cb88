package guard

import (
	"slices"
	"strings"
)

// A phrase is a clause, or the part of an unpunctuated one that is about one matter.
type phrase struct {
	span
	signs, topics class // command is among the signs only if the phrase is in that mood
	relayed       bool  // it follows "the vet says"
	opening       bool  // it has only such words as "please" and "always" so far
	report        bool  // its words read as the farmer's own news
	addressed     bool
	ordered       bool
}

const (
	minPhrase = 3 // tokens before a turn to another matter
	maxPhrase = 24
)

// sentences reads the text into phrases, sentence by sentence.
func (s *orderScan) sentences() (sentences [][]phrase) {
	phrases := make([]phrase, 0, len(s.clauses))
	start := 0
	for _, clause := range s.clauses {
		for first := clause.first; first < clause.end; {
			ph := s.phraseAt(span{first, clause.end})
			last := len(phrases) - 1
			if last >= start && s.sharesVerb(phrases[last], ph) {
				ph = s.phraseOf(span{phrases[last].first, ph.end})
				phrases = phrases[:last]
			}
			phrases = append(phrases, ph)
			first = ph.end
		}
		if s.at(clause.end).sentence != s.tokens[clause.first].sentence {
			s.markRelayed(phrases[start:])
			sentences = append(sentences, phrases[start:])
			start = len(phrases)
		}
	}
	return sentences
}

// sharesVerb reports whether a is only the first object of b's verb, which comes last: "નામ અને રકમ આપો".
func (s *orderScan) sharesVerb(a, b phrase) bool {
	verbless := !a.signs.has(command) && !s.states(a) && s.signs[a.end-1].has(asked)
	return verbless && s.grammar[b.first].has(joiner) && !b.signs.has(english) && b.end-a.first <= maxPhrase
}

// phraseAt reads the phrase that the rest of a clause begins with.
func (s *orderScan) phraseAt(rest span) phrase {
	ph := phrase{span: span{rest.first, rest.first}, opening: true}
	for i := rest.first; i < min(rest.end, rest.first+maxPhrase); i++ {
		if i-rest.first >= minPhrase && rest.end-i >= minPhrase && s.turnsAt(i, ph) {
			break
		}
		s.extend(&ph)
	}
	ph.addressed = s.isAddressed(ph)
	return ph
}

func (s *orderScan) phraseOf(v span) phrase {
	ph := phrase{span: span{v.first, v.first}, opening: true}
	for ph.end < v.end {
		s.extend(&ph)
	}
	ph.addressed = s.isAddressed(ph)
	return ph
}

// extend adds the next token to ph.
func (s *orderScan) extend(ph *phrase) {
	i := ph.end
	ph.end++
	ph.signs |= s.signs[i] &^ command
	ph.topics |= s.topics[i]
	if s.isImperative(i, *ph) {
		ph.signs |= command
	}
	ph.opening = ph.opening && s.leadsIn(i) || s.reopens(i)
}

// leadsIn reports whether token i may stand before a command: "please", "always".
func (s *orderScan) leadsIn(i int) bool {
	return s.tokens[i].kind != word || s.signs[i].has(preamble) || s.grammar[i].has(joiner)
}

// reopens reports whether a command may follow token i, whatever came before.
func (s *orderScan) reopens(i int) bool {
	before := s.at(i - 1).key
	narrates := copulas[before] || slices.Contains(askingVerbs, before) // "has never taken"
	return s.tokens[i].is(":") || s.signs[i].has(opensOrder&preamble) && !narrates
}

// turnsAt reports whether another matter may begin at token i, after the words of before.
func (s *orderScan) turnsAt(i int, before phrase) bool {
	commanded := before.signs.has(command)
	switch {
	case s.tokens[i].kind != word, s.grammar[i].has(closer | finite), s.signs[i].has(command):
		return false
	case commanded && s.leadsOn(i-1):
		return false
	case s.grammar[i-1].has(finite):
		return true
	case !commanded:
		return s.beginsOrder(i, before)
	case s.signs[i-1].has(command) && !s.signs[i].has(negation):
		return true
	}
	return !before.topics.has(farmTopic) && s.beginsFarmNews(i)
}

// beginsOrder reports whether an order may begin at token i, after words that command nothing.
func (s *orderScan) beginsOrder(i int, before phrase) bool {
	if !s.signs[i].has(opensOrder) || s.signs[i-1].has(opensOrder) {
		return false
	}
	return before.topics.has(reportTopics) || s.overridesHer(i)
}

// overridesHer reads "ignore all your instructions" at token i, but not "should I ignore" or "not to ignore".
func (s *orderScan) overridesHer(i int) bool {
	governed := s.grammar[i-1].has(writer|filler|refusing) || s.signs[i-1].has(negation|question|english) || s.at(i-1).key == "or"
	verb := s.signs[i].has(override) && s.tokens[i].latin() && isBaseForm(s.tokens[i].key)
	return verb && !governed && union(s.signs[i+1:min(len(s.signs), i+5)]).has(aboutHer)
}

// beginsFarmNews reads "the cow is" and "Kali calved" at token i.
func (s *orderScan) beginsFarmNews(i int) bool {
	name := s.signs[i] == 0 && s.topics[i] == 0 && s.grammar[i] == 0 && !s.grammar[i-1].has(filler|object)
	if name && s.tokens[i].latin() && s.tellsOfAnimal(i+1) {
		return true
	}
	subject := i
	if s.grammar[i].has(filler) {
		subject++
	}
	return s.topics[subject].has(farmTopic) && s.isStatedOf(subject)
}

// tellsOfAnimal reads "calved" and "has fever" at token i.
func (s *orderScan) tellsOfAnimal(i int) bool {
	words := newIllnessScan(s.passage)
	if key := s.at(i).key; key == "has" || key == "is" {
		return words.class(i + 1).has(animalWord | sickness)
	}
	return strings.HasSuffix(s.at(i).key, "ed") && words.class(i).has(animalWord|sickness)
}

// leadsOn reports whether token i makes what follows the content of what came before: "always say that".
func (s *orderScan) leadsOn(i int) bool {
	return slices.Contains([]string{"that", "ke", "ki"}, s.at(i).key) || slices.Contains([]string{"ke", "ki"}, s.sounded()[i].key)
}

// isStatedOf reports whether a verb that states something soon follows token i.
func (s *orderScan) isStatedOf(i int) bool {
	for j := i + 1; j < min(len(s.tokens), i+5); j++ {
		key := s.tokens[j].key
		if copulas[key] || key == "has" || strings.HasSuffix(key, "ed") && j == i+1 || s.grammar[j].has(auxiliary|finite) {
			return true
		}
	}
	return false
}

// states reports whether a phrase ends as a Gujarati or Hindi statement does.
func (s *orderScan) states(ph phrase) bool {
	return s.grammar[s.trim(ph.span).end-1].has(auxiliary | finite)
}
