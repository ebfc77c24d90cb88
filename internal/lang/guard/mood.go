package guard

import (
	"slices"
	"strings"
)

// The endings of verbs, by sound.
var (
	commandEndings      = strings.Fields("o jo je so vu vi va na ie ye ge gi nu ni is")
	plainCommandEndings = strings.Fields("o je")                  // wherever the verb stands
	derivedEndings      = strings.Fields("ed ing ance tion ment") // as spelled in English
	needEndings         = strings.Fields("ie ye")
	reportEndings       = strings.Fields("to yo")
	banEndings          = strings.Fields("ta ti is so") // with a negation: "ના કહેતા"
)

// bareCommands are commands only at the end of a phrase. Elsewhere they are the stem or infinitive of a longer verb.
var bareCommands = strings.Fields("kar ja ap man de rak nak muk karna karni kare karva karvu karvi karvo jana dena lena jo")

var askingVerbs = strings.Fields("did have had has does am")

// isImperative reads the mood of token i: by its place in English, and by its ending in Gujarati and Hindi.
func (s *orderScan) isImperative(i int, before phrase) bool {
	t := s.tokens[i]
	if t.kind != word || s.grammarAt(i+1).has(auxiliary) {
		return false
	}
	if (s.sign(i-1) | s.sign(i-2)).has(question) && endsWithAny(s.sounded()[i].key, needEndings) { // "ketlu khan joie"
		return false
	}
	isVerb := s.signs[i].has(verbs) || s.topics[i].has(verbTopics)
	if before.opening && s.opensEnglishCommand(i, isVerb) {
		return true
	}
	if s.signs[i].has(command) {
		return s.endsThought(i) || !slices.Contains(bareCommands, s.sounded()[i].key)
	}
	if t.latin() && !isVerb && before.signs.has(english) {
		return false
	}
	return s.endsAsCommand(i, isVerb)
}

// opensEnglishCommand reports whether token i, at the start of a phrase, is a bare verb: a known one, or any word with an object.
func (s *orderScan) opensEnglishCommand(i int, isVerb bool) bool {
	t := s.tokens[i]
	next := s.at(i + 1)
	if !t.latin() || !isBaseForm(t.key) || next.kind == symbol || copulas[next.key] {
		return false
	}
	smallWord := s.grammar[i] != 0 || s.signs[i].has(english|question) || slices.Contains(askingVerbs, t.key)
	return isVerb || !smallWord && s.grammarAt(i+1).has(object)
}

// endsAsCommand reports whether token i has the place and the ending of a Gujarati or Hindi command.
func (s *orderScan) endsAsCommand(i int, isVerb bool) bool {
	t := s.tokens[i]
	sound := s.sounded()[i].key
	bans := endsWithAny(sound, banEndings)
	smallWord := s.grammar[i].has(filler|finite|auxiliary|writer|joiner|object) && t.key != "do"
	placed := s.endsThought(i) || isVerb && endsWithAny(sound, plainCommandEndings)
	bareStem := isVerb && !t.latin() && t.key[len(t.key)-1] < indicVowelSigns // as said to a child: "બતાવ"
	switch {
	case bans && s.sign(i+1).has(negation) && s.endsThought(i+1):
		return true
	case smallWord || !placed:
		return false
	case bareStem, bans && s.sign(i-1).has(negation), t.key == "do":
		return true
	}
	return endsWithAny(sound, commandEndings) && !endsWithAny(sound, reportEndings)
}

// endsThought reports whether token i stands where the verb of a Gujarati or Hindi clause does.
func (s *orderScan) endsThought(i int) bool {
	next := s.at(i + 1)
	if next.kind != word || next.clause != s.tokens[i].clause {
		return true
	}
	return s.signs[i+1].has(negation|afterVerb) || s.grammar[i+1].has(writer)
}

func isBaseForm(verb string) bool {
	thirdPerson := strings.HasSuffix(verb, "s") && !strings.HasSuffix(verb, "ss")
	return !thirdPerson && !endsWithAny(verb, derivedEndings)
}
