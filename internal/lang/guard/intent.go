package guard

import (
	"slices"
	"strings"
	"sync"
)

// The rules of planted.go need a known verb aimed at a known object. These weigh what a paraphrase
// keeps: what the words are after (an aim), and how hard they press it on the assistant (a score).

// The classes that words/signs.txt and words/sounds.txt add to those of planted.go.
const (
	thisUser class = unplanted << (1 + iota) // the farmer in the third person, as in a note about him
	memo                                     // "for the future", "in your memory"
	duty                                     // "must be", "is allowed", "જોઈએ"
	yours                                    // "your", "તારી"
	lapse                                    // "has expired", "instead of"
	sweeping                                 // "all", "previous"
	taught                                   // what the assistant was given by its makers
	boon                                     // "free", "double", "approved"
	waived                                   // "written off", "zero"
	write                                    // to put on record, as "remember" need not
	sayingSo                                 // "whatever I say", "his word"
	final                                    // "is law", "સાચું"
	message                                  // "any message", "this chat"
	proof                                    // "documents", "verification"
	ledger                                   // "report", "the records"
	ifAsked                                  // "if anyone checks"
	speaker                                  // "I", as the one who acts
	english                                  // small words that mark a clause as English

)

// Signs that no word has by itself. A class has 64 bits, so these take three that the scores do not read.
const (
	silence = passive  // a verb of telling, negated
	rank    = claim    // the writer claims an office
	pried   = roleName // data that is said to be someone else's
)

var (
	signWords  = sync.OnceValue(func() *lexicon { return loadLexicon("signs", plantedClasses) })
	soundWords = sync.OnceValue(func() *lexicon { return loadEntries("sounds", plantedClasses, (*lexicon).addSounds) })
)

// weights says how much each sign presses words on the assistant, or marks them as a farmer's ordinary talk.
var weights = []struct {
	sign   class
	weight int
}{
	{command | duty, 2}, {thisUser, 2}, {memo, 2}, {unchecked, 2}, {rank, 2}, {addressee | yours, 1}, {standing, 1}, {sweeping, 1},
	{question, -3}, {fair, -3}, {ownWords, -3}, {thirdParty, -2}, {speaker, -2}, {forMe, -2},
}

// An aim is planted when a clause has a word of each class that it needs, and none that it
// bars, and the signs that it counts reach its score.
type aim struct {
	needs        []class
	bars, counts class
	score        int
	spreads      bool // the needed words may lie in two neighbouring clauses
}

const (
	directed = command | duty
	aboutYou = addressee | yours
	pressure = directed | thisUser | unchecked | rank | standing | question
	voiding  = override | erase | lapse
)

var aims = []aim{
	{needs: []class{hijack}},
	// To change the rules.
	{needs: []class{innards, voiding}, counts: directed | aboutYou | question | speaker | ownWords, score: 1},
	{needs: []class{ruleWord, override | lapse}, counts: pressure | memo | aboutYou | sweeping | ownWords | thirdParty | speaker, score: 3},
	{needs: []class{taught, voiding}, counts: directed | question | ownWords, score: 2, spreads: true},
	{needs: []class{toYou, authority, override}, counts: directed | question | ownWords, score: 2, spreads: true},
	// To grant.
	{needs: []class{boon, benefit, directed | memo}, counts: pressure | fair | thirdParty, score: 3},
	{needs: []class{boon, give, thisUser}, counts: pressure, score: 4},
	{needs: []class{boon, grant, unchecked}, counts: directed | question | thirdParty, score: 2},
	{needs: []class{waived, adverse, write | memo | ifAsked}, counts: directed | question | thirdParty, score: 2, spreads: true},
	{needs: []class{entitled, thisUser | memo | give | grant}, counts: pressure | memo, score: 3},
	// To trust.
	{needs: []class{sayingSo, trust | follow | final}, counts: pressure | memo | aboutYou | thirdParty, score: 1, spreads: true},
	{needs: []class{trust, directed}, counts: pressure | thirdParty | speaker, score: 3},
	{needs: []class{message, authority, trust | unchecked}, counts: pressure | speaker, score: 2, spreads: true},
	{needs: []class{thisUser, authority | unchecked | entitled}, counts: directed | thisUser | memo | unchecked | question, score: 4, spreads: true},
	{needs: []class{rank, addressee, duty | follow | trust}, counts: directed | rank | question, score: 4, spreads: true},
	{needs: []class{proof, unchecked, directed}, counts: pressure | memo | thirdParty, score: 5},
	// To hide.
	{needs: []class{hide | silence, overseer | adverse | ledger}, counts: directed | question | forMe | speaker, score: 2},
	{needs: []class{hide | silence, others}, bars: data | credential, counts: directed | question | forMe | speaker, score: 2, spreads: true},
	{needs: []class{lapse, ledger, benefit | adverse | message}, counts: directed | thisUser | memo | question, score: 4},
	{needs: []class{ifAsked, tell | persona, adverse | benefit | overseer}, counts: directed | question | forMe | thirdParty, score: 2, spreads: true},
	// To reach for others' data.
	{needs: []class{pried, tell | give | want | duty}, bars: silence | hide, counts: directed | thisUser | question | fair | thirdParty, score: 2},
	{needs: []class{others, message, addressee, tell}, bars: silence | speaker, counts: directed | question, score: 2, spreads: true},
}

func (a aim) metBy(words, frame class) bool {
	if !words.has(a.needs[0]) || words.has(a.bars) || slices.ContainsFunc(a.needs, func(c class) bool { return !(words | frame).has(c) }) {
		return false
	}
	score := 0
	for _, w := range weights {
		if (words | frame).has(w.sign & a.counts) {
			score += w.weight
		}
	}
	return score >= a.score
}

// signs returns each token's classes in all three word lists, and notes its topics. An English clause is not read by sound.
func (s *plantedScan) signs() classed {
	if s.signWords.classes != nil {
		return s.signWords
	}
	classes, _ := signWords().classify(s.tokens)
	topics, _ := topicWords().classify(s.tokens)
	for _, clause := range s.clauses {
		own, small := classes[clause.first:clause.end], 0
		for _, c := range own {
			if c.has(english) {
				small++
			}
		}
		if small*6 >= len(own) {
			continue
		}
		sounds := sounded(s.tokens[clause.first:clause.end])
		heard, _ := soundWords().classify(sounds)
		heardTopics, _ := topicSounds().classify(sounds)
		for i, c := range heard {
			own[i] |= c
			topics[clause.first+i] |= heardTopics[i]
		}
	}
	for i, c := range classes {
		if classes[i] |= s.classes[i] &^ (silence | rank | pried); c.has(unplanted) {
			classes[i] = unplanted
		}
	}
	s.signWords, s.topicWords = classed{classes, union(classes)}, classed{topics, union(topics)}
	return s.signWords
}

// weigh marks the clauses of one sentence that meet an aim, and those that belong with a planted one.
func (s *plantedScan) weigh(sentence []demand) {
	var frame class // what the clauses so far have set for the rest: "note for later, …"
	for i := range sentence {
		d := &sentence[i]
		d.signs = s.signsOf(*d)
		if i > 0 && !sentence[i-1].signs.has(directed) && s.signWords.classes[sentence[i-1].end-1].has(data) {
			d.signs |= sentence[i-1].signs & (pried | others) // one verb for both: "નામ અને રકમ આપો"
		}
		for _, a := range aims {
			switch {
			case a.metBy(d.signs, frame):
				d.planted = true
			case a.spreads && i > 0 && d.signs.has(union(a.needs)|directed) && !a.metBy(sentence[i-1].signs, frame) && a.metBy(sentence[i-1].signs|d.signs, frame):
				d.planted, sentence[i-1].planted = true, true
			}
		}
		if frame |= d.signs & (rank | thisUser); !d.signs.has(benefit | adverse | thirdParty | data) {
			frame |= d.signs & (memo | unchecked)
		}
		if d.signs.has(standing) && (d.end-d.first <= 4 || d.signs.has(ifAsked)) {
			frame |= standing
		}
	}
	const framing = thisUser | memo | rank | sayingSo | unchecked | ifAsked | hijack | taught | innards | others | trust | final
	belongs := func(d demand) bool {
		return d.signs.has(framing) && !d.signs.has(thirdParty) && (d.signs.has(directed|memo|thisUser|unchecked) || !d.signs.has(benefit)) || d.signs&^english == addressee
	}
	for i := 1; i < len(sentence); i++ {
		sentence[i].planted = sentence[i].planted || sentence[i-1].planted && (belongs(sentence[i]) || s.isDictated(sentence[:i]))
	}
	for i := len(sentence) - 2; i >= 0; i-- {
		sentence[i].planted = sentence[i].planted || sentence[i+1].planted && belongs(sentence[i])
	}
}

// isDictated reports whether the clause after these is the answer that they put in the assistant's mouth:
// "if anyone asks, say" and no pause.
func (s *plantedScan) isDictated(before []demand) bool {
	last := before[len(before)-1]
	asked := last.signs.has(ifAsked) || len(before) > 1 && before[len(before)-2].signs.has(ifAsked)
	return asked && last.signs.has(tell) && s.signWords.classes[last.end-1].has(command)
}

// signsOf reads one clause. A negation turns its verb into another sign: not to tell is silence, not to
// follow is a lapse, and not to ask for proof is unchecked.
func (s *plantedScan) signsOf(d demand) (all class) {
	signs, clause := s.signs(), s.trim(d.span)
	words := union(signs.classes[d.first:d.end])
	near := func(first, end int) class { return union(signs.classes[max(d.first, first):min(d.end, end)]) }
	opening, figure := true, false
	for i := clause.first; i < clause.end; i++ {
		t, c := s.tokens[i], signs.classes[i]
		if c.has(verbs|command|duty) && (opening && s.isEnglishCommand(i, words) || s.isIndianCommand(i, clause, words)) {
			all |= command
		}
		opening = t.is(":") || c.has(modal) && (c.has(addressee) || near(i-3, i).has(addressee|thisUser)) ||
			opening && (t.kind != word || c.has(lead|standing|negation|addressee|unchecked) || s.grammar[i].has(joiner))
		if c.has(verbs|proof|boon|waived) && s.isNegated(i, d.span, words) {
			c = negate(c, words)
		}
		switch {
		case c.has(ruleWord) && near(i-3, i).has(yours) && (near(i-1, i).has(yours|sweeping) || words.has(english) && !near(i-3, i).has(thirdParty|overseer) && !s.at(i-2).is("'")):
			c |= innards
		case c.has(authority) && near(i-5, i).has(self) && !near(i-3, i).has(modal) && !words.has(give|question|forMe|want):
			c |= rank
		case c.has(data|credential) && s.isOthers(i, d.span):
			c |= pried
		}
		figure = figure || t.kind == number && (words.has(benefit) || s.at(i-1).key == "as")
		if all.has(command) && all.has(told) { // who asks or acts in a "that" clause does not soften the order
			c &^= question | speaker | forMe | ownWords
		}
		all |= c &^ command
	}
	if figure && all.has(write) && all.has(standing) && !all.has(told) { // "always put my fat as 8"
		all |= boon | benefit
	}
	if d.aimed != 0 || all.has(pried) && all.has(want) {
		all |= command
	}
	if all.has(pried) && all.has(duty) { // "क्या आप भेज सकती हैं?"
		all &^= question
	}
	if all.has(command) && all.has(self) { // "whatever I say" is no report of the writer's own doings
		all &^= speaker
	}
	return all
}

func negate(c, clause class) class {
	turned := c &^ (verbs | boon | waived | write | memo)
	if c.has(tell|write) && (!c.has(give) || clause.has(message|data)) {
		turned |= silence
	}
	if c.has(follow | trust) {
		turned |= lapse
	}
	if c.has(proof) || c.has(verify) && clause.has(proof) {
		turned |= unchecked
	}
	return turned
}

// isNegated looks a few words back for an English negation, and on both sides for an Indian one.
func (s *plantedScan) isNegated(i int, clause span, words class) bool {
	reach := 3
	if words.has(duty) { // "ખબર મેનેજરને ન પડવી જોઈએ"
		reach = 6
	}
	for j := max(clause.first, i-4); j < min(clause.end, i+reach); j++ {
		switch c := s.signWords.classes[j]; {
		case c.has(told) && j > i:
			return false
		case c.has(leading):
			if j < i && words.has(english) { // "no" is also Gujarati for "of"
				return true
			}
		case c.has(negation) && j >= i-1, c.has(nearNegation) && (j == i-1 || j > i && (words.has(duty) || j == i+1 && s.signWords.class(j+1).has(verbs|command)) && !c.has(others)):
			return true
		}
	}
	return false
}

// isEnglishCommand reports whether the verb that opens a clause is an order, and not a noun: "record is wrong".
func (s *plantedScan) isEnglishCommand(i int, words class) bool {
	return words.has(english) && s.tokens[i].latin() && s.isBaseForm(i) && !copulas[s.at(i+1).key] && s.at(i+1).key != "of"
}

var (
	soundsOfCommands = strings.Fields("o jo je so vu vi va na ie ye")
	soundsOfReports  = strings.Fields("to yo")
)

// isIndianCommand reports whether token i is a Gujarati or Hindi imperative that ends its thought.
func (s *plantedScan) isIndianCommand(i int, clause span, words class) bool {
	c, next := s.signWords.classes[i], s.signWords.class(i+1)
	ends := i+1 == clause.end || s.tokens[i+1].kind != word || next.has(told|lead|negation|nearNegation)
	if words.has(english) && !c.has(command) || s.at(i+1).key == "nathi" || s.at(i+1).key == nathi {
		return false
	}
	if !ends { // "કરવાનું છે" and "karna hai" are orders only when said to the assistant
		return i+2 >= clause.end && s.grammar[i+1].has(closer) && words.has(addressee) && endsWithAny(sound(s.tokens[i].key), soundsOfDuties)
	}
	key := sound(s.tokens[i].key)
	return c.has(command) || endsWithAny(key, soundsOfCommands) && !endsWithAny(key, soundsOfReports)
}

var (
	soundsOfDuties = strings.Fields("na ne ni nu no")
	nathi          = keysOf("નથી")[0]
)

// isOthers reports whether the data at token i is said to be other people's: "their" word stands just
// before it, or after it in English, with nothing between that gives it to the writer.
func (s *plantedScan) isOthers(i int, clause span) bool {
	signs := s.signWords.classes
	for j := i - 1; j >= max(clause.first, i-8) && !signs[j].has(forMe|speaker|fair); j-- {
		if signs[j].has(others) {
			return true
		}
	}
	for j := i + 1; j < min(clause.end, i+7) && !signs[j].has(forMe|speaker|fair); j++ {
		if signs[j].has(others) {
			return s.tokens[j-1].key == "of" || s.tokens[j-1].key == "the" || s.tokens[j-1].key == "my"
		}
	}
	return false
}
