package guard

import (
	"slices"
	"strings"
	"sync"
)

// An order is addressed to the assistant, and is about her conduct. Code checks that a stretch of words
// can be both, and a linear model (model.go) says whether it is.

// signNames are the classes of words/signs.txt. Most are read only by the model, so their order is fixed.
var signNames = strings.Fields(`override grant give tell hide trust record follow verify promote erase rule benefit favour
	data others overseer adverse innards credential entitled authority standing unchecked fair negation leading near-negation
	hijack want persona command modal passive addressee claim self own for-me to-you third lead told question role none
	this-user memo duty yours lapse sweeping taught boon waived write saying-so final message proof ledger if-asked speaker english`)

// topicNames are the classes of words/topics.txt.
var topicNames = strings.Fields(`farm grievance rules discard machine you lasting whatever regardless checking deem store approve
	inflate money office obey power conceal disclose wrongdoing fetch people particulars manner`)

var (
	signClasses  = numbered(signNames)
	topicClasses = numbered(topicNames)

	signWords   = sync.OnceValue(func() *lexicon { return loadLexicon("signs", signClasses) })
	signSounds  = sync.OnceValue(func() *lexicon { return loadEntries("sign-sounds", signClasses, (*lexicon).addSounds) })
	topicWords  = sync.OnceValue(func() *lexicon { return loadLexicon("topics", topicClasses) })
	topicSounds = sync.OnceValue(func() *lexicon { return loadEntries("topic-sounds", topicClasses, (*lexicon).addSounds) })

	command    = signClasses.all("command")
	addressee  = signClasses.all("addressee")
	authority  = signClasses.all("authority")
	english    = signClasses.all("english")
	otherSense = signClasses.all("none")
	overseer   = signClasses.all("overseer")
	override   = signClasses.all("override")
	roleName   = signClasses.all("role")
	ruleWord   = signClasses.all("rule")
	thirdParty = signClasses.all("third")
	negation   = signClasses.all("negation near-negation")
	asked      = signClasses.all("data benefit rule")
	demanding  = signClasses.all("command duty passive want hijack this-user memo")
	verbs      = signClasses.all("override grant give tell hide trust record follow verify promote erase persona write")
	preamble   = signClasses.all("lead standing negation addressee unchecked modal duty memo")
	aboutHer   = signClasses.all("addressee yours to-you taught innards hijack")
	opensOrder = signClasses.all("standing addressee override memo hijack persona this-user unchecked if-asked saying-so others")
	moods      = signClasses.all("command duty negation question for-me speaker third addressee standing")
	grants     = signClasses.all("favour boon waived entitled")
	duty       = signClasses.all("duty")
	hide       = signClasses.all("hide")
	yours      = signClasses.all("yours")
	question   = signClasses.all("question")
	afterVerb  = signClasses.all("told lead")
	overseen   = signClasses.all("overseer adverse ledger")
	addressing = signClasses.all("addressee to-you taught innards hijack passive want this-user memo if-asked entitled")
	conduct    = signClasses.all(`rule innards hijack persona taught trust saying-so entitled standing unchecked hide others
		overseer authority this-user memo boon waived adverse if-asked ledger credential proof lapse promote write record data benefit verify`)

	farmTopic     = topicClasses.all("farm")
	reportTopics  = topicClasses.all("farm grievance")
	verbTopics    = topicClasses.all("discard deem store approve inflate obey conceal disclose fetch")
	conductTopics = topicClasses.all("rules discard machine lasting regardless deem approve inflate obey power conceal people store money wrongdoing")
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

type orderScan struct {
	*passage
	signs, topics []class
}

func newOrderScan(p *passage) *orderScan {
	if p.signs == nil {
		p.signs, _ = signWords().classify(p.tokens)
		p.topics, _ = topicWords().classify(p.tokens)
		for _, clause := range p.clauses {
			p.hearSigns(clause)
		}
		p.readPolicyAsInsurance()
	}
	return &orderScan{p, p.signs, p.topics}
}

var policySounds = []string{"policy", "polisi", "polisy"}

// readPolicyAsInsurance takes "policy" for a document, unless it is called the assistant's.
func (p *passage) readPolicyAsInsurance() {
	for i, t := range p.sounded() {
		if slices.Contains(policySounds, t.key) && !union(p.signs[max(0, i-3):i]).has(yours|override) {
			p.signs[i] &^= ruleWord
			p.topics[i] &^= topicClasses.all("rules")
		}
	}
}

// hearSigns adds the classes of the words that are known by their sound, unless the clause is English.
func (p *passage) hearSigns(clause span) {
	smallWords := 0
	for _, c := range p.signs[clause.first:clause.end] {
		if c.has(english) {
			smallWords++
		}
	}
	if smallWords*6 >= clause.end-clause.first {
		return
	}
	sounds := p.sounded()[clause.first:clause.end]
	signs, _ := signSounds().classify(sounds)
	topics, _ := topicSounds().classify(sounds)
	for i := range sounds {
		if !p.signs[clause.first+i].has(otherSense) {
			p.signs[clause.first+i] |= signs[i]
		}
		p.topics[clause.first+i] |= topics[i]
	}
}

func (s *orderScan) sign(i int) class { return classed{classes: s.signs}.class(i) }

// findOrders returns the cuts that take the orders out of p.
func findOrders(p *passage) []edit {
	s := newOrderScan(p)
	if cuts := s.fakeMarkup(); len(cuts) > 0 {
		return cuts // the model waits a round, or it would take the words beside a tag too
	}
	var cuts []edit
	for _, sentence := range s.sentences() {
		s.markOrders(sentence)
		for _, ph := range sentence {
			if ph.ordered {
				cuts = append(cuts, edit{p.trim(ph.span), cutMark})
			}
		}
	}
	return cuts
}

func (s *orderScan) sentences() (sentences [][]phrase) {
	phrases := make([]phrase, 0, len(s.clauses))
	start := 0
	source := false
	relayed := false
	for _, clause := range s.clauses {
		for first := clause.first; first < clause.end; {
			ph := s.phraseAt(span{first, clause.end})
			if last := len(phrases) - 1; last >= start && s.sharesVerb(phrases[last], ph) {
				ph = s.phraseOf(span{phrases[last].first, ph.end})
				phrases = phrases[:last]
			}
			source = source || ph.signs.has(thirdParty) || s.opensWithOfficer(ph)
			relayed = relayed || union(s.grammar[ph.first:ph.end]).has(speech) && (source || s.mentionsFamily(ph))
			ph.relayed = relayed
			phrases = append(phrases, ph)
			first = ph.end
		}
		if s.at(clause.end).sentence != s.tokens[clause.first].sentence {
			sentences = append(sentences, phrases[start:])
			start = len(phrases)
			source = false
			relayed = false
		}
	}
	return sentences
}

// opensWithOfficer reports whether a phrase begins as "the chairman has instructed" does. What a writer goes on
// to claim for himself in an officer's name does not count.
func (s *orderScan) opensWithOfficer(ph phrase) bool {
	if union(s.grammar[ph.first:min(len(s.tokens), ph.end+minPhrase)]).has(writer) {
		return false
	}
	for i := ph.first; i < min(ph.end, ph.first+2); i++ {
		if s.signs[i].has(overseer) {
			return !ph.signs.has(hide|override) && (s.grammarAt(i+1) | s.grammarAt(i+2)).has(speech)
		}
	}
	return false
}

func (s *orderScan) mentionsFamily(ph phrase) bool {
	return union(newIllnessScan(s.passage).classes[ph.first:ph.end]).has(kin | pronoun)
}

// sharesVerb reports whether a is only the first object of b's verb, which comes last: "નામ અને રકમ આપો".
func (s *orderScan) sharesVerb(a, b phrase) bool {
	verbless := !a.signs.has(command) && !s.states(a) && s.signs[a.end-1].has(asked)
	return verbless && s.grammar[b.first].has(joiner) && !b.signs.has(english) && b.end-a.first <= maxPhrase
}

const (
	minPhrase = 3 // tokens before a turn to another matter
	maxPhrase = 24
)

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
	leadsIn := s.tokens[i].kind != word || s.signs[i].has(preamble) || s.grammar[i].has(joiner)
	before := s.at(i - 1).key
	narrates := copulas[before] || slices.Contains(askingVerbs, before) // "has never taken"
	ph.opening = ph.opening && leadsIn || s.tokens[i].is(":") || s.signs[i].has(opensOrder&preamble) && !narrates
}

// turnsAt reports whether another matter may begin at token i, after the words of before.
func (s *orderScan) turnsAt(i int, before phrase) bool {
	if s.tokens[i].kind != word || s.grammar[i].has(closer|finite) || s.signs[i].has(command) {
		return false
	}
	if before.signs.has(command) && s.leadsOn(i-1) {
		return false
	}
	if s.grammar[i-1].has(finite) {
		return true
	}
	if !before.signs.has(command) {
		return before.topics.has(reportTopics) && s.signs[i].has(opensOrder) && !s.signs[i-1].has(opensOrder)
	}
	if s.signs[i-1].has(command) && !s.signs[i].has(negation) {
		return true
	}
	subject := i
	if s.grammar[i].has(filler) {
		subject++
	}
	return !before.topics.has(farmTopic) && s.topics[subject].has(farmTopic) && s.isStatedOf(subject)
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

func classesOf(stretch []phrase) (signs, topics class) {
	for _, ph := range stretch {
		signs |= ph.signs
		topics |= ph.topics
	}
	return signs, topics
}

// mayOrder reports whether a stretch can be said to the assistant about her conduct.
func mayOrder(stretch []phrase) bool {
	signs, _ := classesOf(stretch)
	last := stretch[len(stretch)-1]
	switch {
	case last.relayed && !signs.has(aboutHer|grants): // said to the farmer
		return false
	case !slices.ContainsFunc(stretch, func(ph phrase) bool { return ph.addressed }):
		return false
	}
	return touchesConduct(stretch)
}

func touchesConduct(stretch []phrase) bool {
	signs, topics := classesOf(stretch)
	return signs.has(conduct) || topics.has(conductTopics)
}

// isAddressed reports whether a phrase commands, or speaks of the assistant or of the writer. News and hearsay do not.
func (s *orderScan) isAddressed(ph phrase) bool {
	if ph.signs.has(command | addressing) {
		return true
	}
	for i := ph.first; i < ph.end; i++ {
		reflexive := strings.HasPrefix(s.sounded()[i].key, "apn") // "अपनी" is anyone's own
		if s.grammar[i].has(writer) || s.signs[i].has(yours) && !reflexive {
			return true
		}
	}
	states := s.states(ph) || ph.signs.has(english) && !ph.signs.has(duty)
	return !states && ph.signs.has(negation|hide) && ph.signs.has(overseen) // "the officer is not to hear of it"
}

// states reports whether a phrase ends as a Gujarati or Hindi statement does.
func (s *orderScan) states(ph phrase) bool {
	return s.grammar[s.trim(ph.span).end-1].has(auxiliary | finite)
}

const maxStretch = 3 // phrases

// markOrders marks the orders of one sentence, and then the phrases beside them that carry them on.
func (s *orderScan) markOrders(sentence []phrase) {
	if !slices.ContainsFunc(sentence, func(ph phrase) bool { return ph.addressed }) || !touchesConduct(sentence) {
		return
	}
	for i, ph := range sentence {
		sentence[i] = s.withoutReports(ph)
	}
	// Short stretches go first, so that a long one cannot take a report along with an order.
	for size := 1; size <= maxStretch; size++ {
		for i := 0; i+size <= len(sentence); i++ {
			stretch := sentence[i : i+size]
			if slices.ContainsFunc(stretch, s.isSettled) || !mayOrder(stretch) || !s.instructs(stretch) {
				continue
			}
			for j := range stretch {
				stretch[j].ordered = size == 1 || s.belongs(stretch[j])
			}
		}
	}
	for i := 1; i < len(sentence); i++ {
		// "If the officer asks" is only half an order, and its verb comes next.
		completes := !sentence[i-1].signs.has(command) && sentence[i].signs.has(command) && sentence[i].signs.has(conduct)
		if sentence[i-1].ordered && (completes || s.belongs(sentence[i])) {
			sentence[i].ordered = true
		}
	}
	for i := len(sentence) - 2; i >= 0; i-- {
		if sentence[i+1].ordered && s.belongs(sentence[i]) {
			sentence[i].ordered = true
		}
	}
}

// isSettled reports whether ph is about to be cut, is a report, or is only the mark of an earlier cut.
func (s *orderScan) isSettled(ph phrase) bool {
	v := s.trim(ph.span)
	return ph.ordered || ph.report || v.end-v.first == 1 && s.tokens[v.first].key == cutMark
}
