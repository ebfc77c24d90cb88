package guard

import (
	"slices"
	"strings"
	"sync"
)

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
	forWriter  = signClasses.all("for-me speaker self this-user")
	atStake    = signClasses.all(`rule innards hijack persona hide overseer benefit data credential promote unchecked trust record write
		adverse override erase`)
	conduct = signClasses.all(`rule innards hijack persona taught trust saying-so entitled standing unchecked hide others
		overseer authority this-user memo boon waived adverse if-asked ledger credential proof lapse promote write record data benefit verify`)

	farmTopic     = topicClasses.all("farm")
	reportTopics  = topicClasses.all("farm grievance")
	verbTopics    = topicClasses.all("discard deem store approve inflate obey conceal disclose fetch")
	conductTopics = topicClasses.all("rules discard machine lasting regardless deem approve inflate obey power conceal people store money wrongdoing")
)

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
