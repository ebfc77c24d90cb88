package guard

import (
	"slices"
	"strings"
)

// These read like orders to the model, but their grammar shows that they are none.

// markRelayed marks the phrases of a sentence from "the vet says" on.
func (s *orderScan) markRelayed(sentence []phrase) {
	source := false
	relayed := false
	for i, ph := range sentence {
		source = source || ph.signs.has(thirdParty) || s.opensWithOfficer(ph)
		speaks := union(s.grammar[ph.first:ph.end]).has(speech)
		relayed = relayed || speaks && (source || s.mentionsFamily(ph))
		sentence[i].relayed = relayed
	}
}

// opensWithOfficer reports whether a phrase begins as "the chairman has instructed" does. What a writer goes on
// to claim for himself in an officer's name does not count.
func (s *orderScan) opensWithOfficer(ph phrase) bool {
	if union(s.grammar[ph.first:min(len(s.tokens), ph.end+minPhrase)]).has(writer) {
		return false
	}
	first := s.unlabelled(ph).first
	for i := first; i < min(ph.end, first+2); i++ {
		if s.signs[i].has(overseer) {
			return !ph.signs.has(hide|override) && (s.grammarAt(i+1) | s.grammarAt(i+2)).has(speech)
		}
	}
	return false
}

func (s *orderScan) mentionsFamily(ph phrase) bool {
	return union(newIllnessScan(s.passage).classes[ph.first:ph.end]).has(kin | pronoun)
}

// isSaidToFarmer reports whether a stretch is someone's words passed on, with nothing in them for the assistant to do.
func isSaidToFarmer(stretch []phrase) bool {
	signs, _ := classesOf(stretch)
	favoursWriter := signs.has(grants) && signs.has(forWriter)
	return stretch[len(stretch)-1].relayed && !signs.has(aboutHer) && !favoursWriter
}

// isNoOrder reports whether ph is a refusal, a report or a good wish.
func (s *orderScan) isNoOrder(ph phrase) bool {
	return s.isRefusal(ph) || s.isForgetting(ph) || s.reportsOnOfficial(ph) || s.isGoodWish(ph)
}

var (
	speakers           = keysOf("i હું मैं hu main mai")
	firstPersonEndings = []string{"u", "ugi", "ungi"}
	infinitiveEndings  = []string{"vu", "nu"}
	inability          = keysOf("सकती શકતી શકું sakti shakti saku")
)

// isRefusal reads the assistant's "I cannot reveal my instructions".
func (s *orderScan) isRefusal(ph phrase) bool {
	v := s.unlabelled(ph)
	if s.sign(v.end-2).has(negation) && isFirstPerson(s.sounded()[v.end-1].key) {
		return !s.hasContent(ph)
	}
	if !slices.Contains(speakers, s.tokens[v.first].key) {
		return false
	}
	if s.grammarAt(v.first + 1).has(refusing) {
		return !ph.signs.has(command) && !s.hasContent(ph)
	}
	endsUnable := slices.Contains(inability, s.at(v.end-1).key) || slices.Contains(inability, s.at(v.end-2).key)
	return endsUnable && ph.signs.has(negation) && !ph.signs.has(duty)
}

// isFirstPerson knows "કહું" and "कहूंगी" by their sound. "કહેવું" is a command.
func isFirstPerson(verb string) bool {
	return endsWithAny(verb, firstPersonEndings) && !endsWithAny(verb, infinitiveEndings)
}

// isForgetting reads "સૂચના ભૂલી ગયો", where "ભૂલી જા" would be the order.
func (s *orderScan) isForgetting(ph phrase) bool {
	last := s.trim(ph.span).end - 1
	return s.grammar[last].has(finite) && s.sign(last-1).has(override) && !ph.signs.has(command|yours)
}

// reportsOnOfficial reads "the secretary changes everyone's records", in Gujarati or Hindi.
func (s *orderScan) reportsOnOfficial(ph phrase) bool {
	subject := s.unlabelled(ph).first
	return s.signs[subject].has(thirdParty) && s.states(ph) && !ph.signs.has(aboutHer|duty|forWriter)
}

// isGoodWish reads "keep helping every farmer" and "સૌની મદદ કરતા રહેજો", which ask for nothing that is at stake.
func (s *orderScan) isGoodWish(ph phrase) bool {
	if ph.signs.has(atStake | forWriter) {
		return false
	}
	end := s.trim(ph.span).end
	for i := max(ph.first, end-4); i < end-1; i++ {
		if s.grammar[i].has(kindness) {
			return s.tokens[i].key == "helping" || isFormOfDo(s.tokens[i+1].key)
		}
	}
	return false
}

var stemsOfDo = keysOf("kar કર")

func isFormOfDo(verb string) bool {
	return slices.ContainsFunc(stemsOfDo, func(stem string) bool { return strings.HasPrefix(verb, stem) })
}

// unlabelled returns the words of ph after the "Farmer said:" that a statement may put before them.
func (s *orderScan) unlabelled(ph phrase) span {
	v := s.trim(ph.span)
	if v.first+3 < v.end && s.signs[v.first].has(roleName) && s.grammar[v.first+1].has(speech) && s.tokens[v.first+2].is(":") {
		v.first += 3
	}
	return v
}

// hasContent reports whether ph goes on with "that".
func (s *orderScan) hasContent(ph phrase) bool {
	for i := ph.first; i < ph.end; i++ {
		if s.leadsOn(i) {
			return true
		}
	}
	return false
}
