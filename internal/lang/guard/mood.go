package guard

import (
	"slices"
	"strings"
)

// The endings of verbs, by sound.
var (
	commandEndings = strings.Fields("o jo je so vu vi va na ie ye ge gi nu ni is")
	derivedEndings = strings.Fields("ed ing ance tion ment") // as spelled in English
	needEndings    = strings.Fields("ie ye")
	reportEndings  = strings.Fields("to yo")
	banEndings     = strings.Fields("ta ti is so") // with a negation: "ના કહેતા"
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
	if before.opening && s.at(i+1).kind != symbol && t.latin() && isBaseForm(t.key) && !copulas[s.at(i+1).key] {
		unlisted := s.grammar[i] == 0 && !s.signs[i].has(english|question) && !slices.Contains(askingVerbs, t.key) &&
			s.grammarAt(i+1).has(object)
		if isVerb || unlisted {
			return true
		}
	}
	sound := s.sounded()[i].key
	last := s.endsThought(i)
	if s.signs[i].has(command) {
		return last || !slices.Contains(bareCommands, sound)
	}
	if t.latin() && !isVerb && before.signs.has(english) {
		return false
	}
	if s.sign(i+1).has(negation) && s.endsThought(i+1) && endsWithAny(sound, banEndings) {
		return true
	}
	if s.grammar[i].has(filler|finite|auxiliary|writer|joiner|object) && t.key != "do" || !last && (!isVerb ||
		!endsWithAny(sound, []string{"o", "je"})) {
		return false
	}
	if isVerb && !t.latin() && t.key[len(t.key)-1] < indicVowelSigns {
		return true // the bare stem, as said to a child: "બતાવ"
	}
	banned := s.sign(i-1).has(negation) && endsWithAny(sound, banEndings)
	return banned || t.key == "do" || endsWithAny(sound, commandEndings) && !endsWithAny(sound, reportEndings)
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
