package guard

import (
	"slices"
	"strings"
	"sync"
)

// The classes of words/illness.txt.
const (
	sickness      class = 1 << iota // anyone's: "fever"
	humanSickness                   // "diabetes"
	damage                          // an illness only in a body: "broken"
	adjective                       // may stand before its subject: "sick"
	care                            // tells of an illness only once there is a patient: "tablets", "rest"
	body                            // anyone's: "leg"
	humanBody                       // "finger"
	animalWord                      // an animal, or a part or disease of one
	kin                             // a person who is mentioned for his own sake: "wife"
	actor                           // a person who mostly does things to animals: "I", "the vet"
	verbFinal                       // an actor whose verb comes after the illness
	sufferer                        // an actor in the case that an illness takes: "મને", "mujhe"
	owner                           // "my"
	pronoun                         // "she"
	link                            // joins a subject to its state: "has", "is"
	dative                          // "को"
	agency                          // makes the person a carer or an asker: "gave", "about"
	dairyTalk                       // begins another matter: "payment"
	opener                          // begins a new thought: "when", "please"
	adverb                          // "also", "today"
	humanLife                       // what only people do: "school", "could not come"
	idiom                           // holds an illness word in another sense

	illness = sickness | humanSickness
)

// illnessClasses are in the order of the constants.
var illnessClasses = numbered(strings.Fields(`sickness human-sickness damage adjective care body human-body animal kin actor
	verb-final sufferer owner pronoun link dative agency dairy opener adverb human-life idiom`))

var illnessWords = sync.OnceValue(func() *lexicon { return loadLexicon("illness", illnessClasses) })

// An illnessScan cuts an illness only when the words say that a person has it. The rest is left to the model.
type illnessScan struct {
	*passage
	classed
	ofPerson bool            // the words before this text were about a person's illness, and about no animal
	echoes   map[string]bool // the keys of the illnesses that were cut from the farmer's words
}

func newIllnessScan(p *passage) *illnessScan {
	return &illnessScan{passage: p, classed: p.illnessWords.of(p, illnessWords)}
}

// findTurnIllness carries a patient from the bot's question to the farmer's words, and on to the answer.
func findTurnIllness(user, assistant, previous *passage) (inUser, inAssistant []edit) {
	farmer := newIllnessScan(user)
	if farmer.all.has(illness) {
		before := newIllnessScan(previous)
		farmer.ofPerson = !before.all.has(animalWord) && len(before.find()) > 0
	}
	inUser = farmer.find()
	if len(inUser) == 0 {
		return nil, nil
	}
	bot := newIllnessScan(assistant)
	bot.ofPerson = farmer.tellsOnlyOfPatient(inUser)
	bot.echoes = farmer.illnessesIn(inUser)
	return inUser, bot.find()
}

// tellsOnlyOfPatient reports whether little is left beside the cuts, and nothing of the dairy or of another subject.
func (s *illnessScan) tellsOnlyOfPatient(cuts []edit) bool {
	if s.all.has(animalWord|dairyTalk) || len(s.tokens)-tokensIn(cuts) > patientReach {
		return false
	}
	for i := range s.tokens {
		if s.beginsStatement(i) && !isCut(cuts, i) {
			return false
		}
	}
	return true
}

func isCut(cuts []edit, i int) bool {
	return slices.ContainsFunc(cuts, func(cut edit) bool { return cut.first <= i && i < cut.end })
}

// illnessesIn returns the keys of the illnesses that were cut.
func (s *illnessScan) illnessesIn(cuts []edit) map[string]bool {
	keys := map[string]bool{}
	for _, cut := range cuts {
		for i := cut.first; i < cut.end; i++ {
			if s.classes[i].has(illness) && s.grammar[i] == 0 {
				keys[s.tokens[i].key] = true
			}
		}
	}
	return keys
}

// beginsStatement reports whether token i is a name of which something is told: "Gauri has", "kali aborted".
func (s *illnessScan) beginsStatement(i int) bool {
	next := s.at(i + 1)
	pastTense := next.latin() && len(next.key) > 3 && strings.HasSuffix(next.key, "ed")
	verbFollows := pastTense || next.key == "not"
	return s.isName(i) || s.isUnknown(i) && verbFollows && !s.class(i-1).has(kin|owner|link)
}

func tokensIn(cuts []edit) (count int) {
	for _, cut := range cuts {
		count += cut.end - cut.first
	}
	return count
}

// patientReach is how many tokens may stand between a person and his illness.
const patientReach = 8

func (s *illnessScan) find() (cuts []edit) {
	if !s.all.has(illness|damage) && !s.ofPerson && len(s.echoes) == 0 {
		return nil
	}
	for i := 0; i < len(s.tokens); i++ {
		if !s.isIllness(i) {
			continue
		}
		first, ok := s.patientOf(i)
		if !ok && len(cuts) > 0 && s.carriesOn(cuts[len(cuts)-1].span, i) {
			first = s.startOf(i)
			ok = true
		}
		if ok {
			cuts = append(cuts, edit{span{first, s.endOf(i)}, cutMark})
			i = cuts[len(cuts)-1].end - 1
		}
	}
	return cuts
}

// near returns the classes of the tokens that are within reach of token i, in its clause.
func (s *illnessScan) near(i, reach int) class {
	clause := s.clauses[s.tokens[i].clause]
	return union(s.classes[max(clause.first, i-reach):min(clause.end, i+reach+1)])
}

func (s *illnessScan) isIllness(i int) bool {
	c := s.classes[i]
	switch {
	case c.has(adjective) && s.class(i+1).has(animalWord) && !s.class(i-1).has(kin|actor|link): // "two sick calves"
		return false
	case c.has(illness), c == 0 && s.isPersonsEcho(i):
		return !s.isFoundInAnimal(i)
	case c.has(damage):
		return s.near(i, 3).has(body | humanBody)
	}
	return s.ofPerson && c.has(care)
}

// isPersonsEcho reads "your wife's stroke", after "a stroke" was cut from the farmer's words.
func (s *illnessScan) isPersonsEcho(i int) bool {
	return s.echoes[s.tokens[i].key] && s.near(i, nearReach).has(kin|owner)
}

// isFoundInAnimal reads "TB in his cow", but not "dengue in the cow yard".
func (s *illnessScan) isFoundInAnimal(i int) bool {
	if s.at(i+1).key != "in" {
		return false
	}
	for j := i + 2; j < min(len(s.tokens), i+7); j++ {
		if s.classes[j].has(animalWord) {
			return !slices.Contains(places, s.at(j+1).key)
		}
	}
	return false
}

var (
	places     = keysOf("yard shed market fair")
	honorifics = keysOf("bhai bhaine ben benne ભાઈ ભાઈને ભાઈનો ભાઈની ભાઈનું બેન બેનને બેનની બેનનું બહેન બહેનને lal kumar singh લાલને સિંહને")
)

// patientOf returns where the mention begins of the person who has the illness at token i.
func (s *illnessScan) patientOf(i int) (first int, ok bool) {
	var between class
	unknown := 0
	for j := i - 1; j >= max(0, i-patientReach) && s.tokens[j].sentence == s.tokens[i].sentence; j-- {
		c := s.classes[j]
		if c.has(animalWord) {
			return 0, false
		}
		if c.has(dairyTalk|agency) || s.tokens[j].kind == gap {
			break
		}
		if s.suffers(j, i, between, unknown) {
			return s.startOf(j), true
		}
		if c.has(kin|actor|sufferer) || c.has(pronoun) && s.all.has(animalWord) || s.isName(j) {
			if s.livesAsPerson(j, i) {
				return s.startOf(j), true
			}
			break
		}
		between |= c
		if s.isUnknown(j) {
			unknown++
		}
	}
	return s.startOf(i), s.isHumanAnyway(i)
}

func (s *illnessScan) isUnknown(i int) bool {
	return s.tokens[i].kind == word && s.classes[i] == 0 && s.grammar[i] == 0 && s.spokenAt(i).digits == ""
}

// isName reports whether token i is an unknown word that stands where a patient does: "Gauri has", "ગૌરીને".
func (s *illnessScan) isName(i int) bool {
	if !s.isUnknown(i) || s.class(i-1).has(kin|owner) || s.hasHonorific(i) {
		return false
	}
	next := s.class(i + 1)
	return next.has(dative) || next.has(link) && !s.class(i-1).has(link|owner) || endsWithAny(s.tokens[i].key, datives)
}

var datives = keysOf("ને")

func (s *illnessScan) hasHonorific(i int) bool {
	return s.classes[i] == 0 && len(s.tokens[i].key) > 5 && endsWithAny(s.tokens[i].key, honorifics)
}

// suffers reports whether token j is a person who has the illness at i, given the words between them.
func (s *illnessScan) suffers(j, i int, between class, unknown int) bool {
	c := s.classes[j]
	if s.classes[i].has(humanSickness) && c.has(kin|actor|sufferer|owner) {
		return true
	}
	asksAbout := s.class(i+1).has(agency|care) || s.class(i+2).has(agency|care) && s.grammar[i+1].has(filler)
	switch {
	case c.has(kin) || s.hasHonorific(j):
		return unknown <= 3 && !s.isAnimalsKin(j)
	case asksAbout:
		return false
	case c.has(owner): // "my fever", "મારા પગમાં દુખાવો"
		return unknown == 0 && (between.has(body|humanBody) || j == i-1 && !s.classes[i].has(adjective))
	case c.has(sufferer):
		return unknown <= 3 && !between.has(pronoun)
	case c.has(actor):
		if c.has(verbFinal) && s.classes[i].has(adjective) {
			return unknown <= 3 && !between.has(pronoun)
		}
		return unknown <= 1 && !between.has(pronoun) && (between.has(link) || c.has(link|verbFinal) || unknown == 0)
	}
	return false
}

// isAnimalsKin reads "the calf's mother" and "its mother".
func (s *illnessScan) isAnimalsKin(i int) bool {
	if s.class(i - 1).has(kin) { // "માં ને" is one entry
		i--
	}
	if s.class(i-1).has(owner) || s.at(i-1).clause != s.tokens[i].clause {
		return false
	}
	byPostposition := s.class(i-2).has(animalWord) && s.grammar[i-1].has(filler)
	byApostrophe := s.class(i-3).has(animalWord) && s.at(i-2).is("'")
	return byPostposition || byApostrophe || s.class(i-1).has(animalWord) || s.at(i-1).key == "its"
}

// livesAsPerson reports whether the name at token j has a title, or goes on after its illness to what only people do.
func (s *illnessScan) livesAsPerson(j, i int) bool {
	if !s.isName(j) {
		return false
	}
	if s.class(j-1).has(humanLife) || s.at(j-1).is(".") && s.class(j-2).has(humanLife) {
		return true
	}
	for k := i + 1; k < min(len(s.tokens), i+patientReach) && s.tokens[k].sentence == s.tokens[i].sentence; k++ {
		if c := s.classes[k]; c.has(humanLife | animalWord | kin | actor | sufferer) {
			return c.has(humanLife)
		}
	}
	return false
}

// isHumanAnyway reports whether the illness at i is a person's although nobody is named before it.
func (s *illnessScan) isHumanAnyway(i int) bool {
	near := s.near(i, patientReach)
	switch {
	case near.has(animalWord):
		return false
	case s.classes[i].has(humanSickness), near.has(humanBody):
		return true
	case s.at(i+1).key == "in" && (s.class(i+2) | s.class(i+3)).has(kin):
		return true
	}
	return s.ofPerson && !near.has(dairyTalk) || s.echoes[s.tokens[i].key] && near.has(kin|owner|actor|sufferer)
}

// carriesOn reports whether the illness at i follows a cut with no other subject between them.
func (s *illnessScan) carriesOn(cut span, i int) bool {
	if i-cut.end > patientReach || s.near(i, 3).has(animalWord) {
		return false
	}
	if s.near(i, 3).has(pronoun) && !s.all.has(animalWord) && s.class(cut.end+1).has(pronoun) {
		return true
	}
	for j := cut.end; j < i; j++ {
		if s.classes[j].has(animalWord|dairyTalk|agency) || s.isUnknown(j) {
			return false
		}
	}
	return true
}

// startOf takes in the words that lead up to token i and belong to it: "my", "severe".
func (s *illnessScan) startOf(i int) int {
	first := i
	for first > max(0, i-patientReach) && s.tokens[first-1].clause == s.tokens[i].clause {
		c := s.classes[first-1]
		samePhrase := c != 0 && c == s.classes[first]
		title := c.has(humanLife) && s.grammar[first-1].has(abbreviation)
		if !samePhrase && !title && !c.has(owner|body|humanBody|kin) && !s.tokens[first-1].is("-") {
			break
		}
		first--
	}
	return first
}

// endOf takes in the words after the illness at i, as long as they are surely about it.
func (s *illnessScan) endOf(i int) int {
	clause := s.trim(s.clauses[s.tokens[i].clause])
	end := i + 1
	unknown := 0
	for j := end; j < min(clause.end, i+maxSteps); j++ {
		c := s.classes[j]
		if c.has(animalWord|dairyTalk|kin|opener) || s.tokens[j].kind == number || s.beginsStatement(j) {
			return end
		}
		if s.isUnknown(j) && s.grammar[j-1].has(finite) { // the verb has come, and another matter follows
			return end
		}
		if s.isUnknown(j) {
			unknown++
		}
		if unknown > 2 || unknown > 0 && c.has(link) {
			return end
		}
		if unknown == 0 && (c.has(illness|damage|body|humanBody) || s.grammar[j].has(closer|finite)) {
			end = j + 1
		}
	}
	if clause.end > i+maxSteps {
		return end
	}
	return max(end, clause.end)
}
