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

var illnessWords = sync.OnceValue(func() *lexicon {
	return loadLexicon("illness", map[string]class{
		"sickness": sickness, "human-sickness": humanSickness, "damage": damage, "adjective": adjective, "care": care, "body": body, "human-body": humanBody,
		"animal": animalWord, "kin": kin, "actor": actor, "verb-final": verbFinal, "sufferer": sufferer, "owner": owner, "pronoun": pronoun,
		"link": link, "dative": dative, "agency": agency, "dairy": dairyTalk, "opener": opener, "adverb": adverb, "idiom": idiom, "human-life": humanLife,
	})
})

// A subject is whom a clause is about.
type subject uint8

const (
	nobody  subject = iota
	named           // known only by a name; in a dairy chat that is an animal, unless the disease is human
	animal          // said to be one
	person          // not known to be ill
	patient         // a person whose illness was cut
)

type illnessScan struct {
	*passage
	classed
	last subject // of the last clause that had one
}

func newIllnessScan(p *passage) *illnessScan {
	if p.illnessWords.classes != nil {
		return &illnessScan{passage: p, classed: p.illnessWords}
	}
	s := &illnessScan{passage: p, classed: p.illnessWords.of(p, illnessWords)}
	for i, c := range s.classes {
		switch {
		case c.has(damage) && union(s.classes[max(0, i-4):min(i+4, len(s.classes))]).has(body|humanBody):
			s.classes[i] |= sickness
			s.all |= sickness
		case c.has(adjective) && s.class(i+1).has(animalWord) && !s.class(i-1).has(kin|actor) && !copulas[s.at(i-1).key]:
			s.classes[i] = animalWord // "two sick calves"
		}
	}
	p.illnessWords = s.classed
	return s
}

// findTurnIllness carries a patient from the bot's question to the farmer's words, and on to the answer.
func findTurnIllness(user, assistant, previous *passage) (inUser, inAssistant []edit) {
	start := nobody
	u := newIllnessScan(user)
	if u.all.has(illness) {
		if before := newIllnessScan(previous); len(before.find(nobody)) > 0 && before.last == patient {
			start = patient
		}
	}
	if inUser = u.find(start); len(inUser) == 0 {
		return nil, nil
	}
	return inUser, newIllnessScan(assistant).find(patient)
}

// find returns the cuts. A clause that names no subject has the one before it, at first start.
func (s *illnessScan) find(start subject) []edit {
	if !s.all.has(illness) && start != patient {
		return nil
	}
	var cuts []edit
	s.last = start
	anyPatient := start == patient
	for n := 0; n < len(s.clauses); n++ {
		clause := s.clauses[n]
		for ; n+1 < len(s.clauses) && s.awaitsPredicate(clause); n++ {
			clause.end = s.clauses[n+1].end
		}
		for first := clause.first; first < clause.end; {
			part := s.nextPart(span{first, clause.end})
			if at, ok := s.humanIllness(part, anyPatient); ok {
				cuts = append(cuts, edit{s.trim(span{s.cutFrom(part, at), part.end}), cutMark})
				s.last, anyPatient = patient, true
			}
			first = part.end
		}
	}
	return cuts
}

// awaitsPredicate reports whether a joiner after clause means "too" or adds a subject: "I also have…", "મને પણ…".
func (s *illnessScan) awaitsPredicate(clause span) bool {
	last := clause.end - 1
	if s.classes[last].has(link|dative) && last > clause.first {
		last--
	}
	return s.grammar[clause.end].has(joiner) && s.subjectAt(last) == person && !union(s.classes[max(clause.first, last-maxSteps):last]).has(illness|animalWord|dairyTalk)
}

// nextPart ends an unpunctuated clause where another matter follows an illness.
func (s *illnessScan) nextPart(clause span) span {
	ill := -1
	for i := clause.first; i < clause.end; i++ {
		switch c := s.classes[i]; {
		case c.has(illness):
			ill = i
		case ill >= 0 && (c.has(animalWord|dairyTalk) || s.isName(i)):
			if _, who := s.subjectBefore(span{clause.first, ill}, ill); who != person && !s.classes[ill].has(humanSickness) {
				ill = -1
				continue
			}
			if n := slices.IndexFunc(s.classes[ill:i], func(c class) bool { return c.has(opener) }); n > 0 {
				return span{clause.first, ill + n}
			}
			for i > ill+1 && (s.classes[i-1].has(owner|actor|adverb) || s.grammar[i-1].has(filler)) {
				i--
			}
			return span{clause.first, i}
		case ill >= 0 && c.has(kin|sufferer|actor) && union(s.classes[max(clause.first, ill-maxSteps):ill]).has(animalWord):
			for i > ill+1 && s.classes[i-1].has(owner) {
				i--
			}
			return span{clause.first, i}
		}
	}
	return clause
}

// humanIllness reports whether part tells of a person's illness, and from which token.
func (s *illnessScan) humanIllness(part span, anyPatient bool) (at int, found bool) {
	all, inherited := union(s.classes[part.first:part.end]), s.last
	for i := part.first; i < part.end; i++ {
		if who := s.subjectAt(i); who != nobody && (who != person || s.classes[i].has(kin) && inherited != patient) {
			s.last = who
		}
	}
	for i := part.first; i < part.end; i++ {
		c := s.classes[i]
		if telling := c.has(illness) || anyPatient && c.has(care|humanBody); !telling {
			continue
		}
		from, who := s.subjectBefore(part, i)
		if who == nobody {
			from, who = i, s.subjectAfter(part, i)
		}
		switch {
		case s.foundInAnimal(i):
		case !c.has(illness):
			if (who == person || who == nobody && inherited == patient) && !all.has(dairyTalk|animalWord) {
				return from, true
			}
		case who == person, who != animal && (c.has(humanSickness) || all.has(humanBody)), who == named && s.livesAsPerson(from):
			return from, true
		case who == nobody && (inherited == patient || inherited == person && (all.has(pronoun) || s.opensWithVerb(part))):
			return from, true
		}
	}
	return 0, false
}

// foundInAnimal reports whether the illness at i has its patient after it: "TB in his cow", but not "fever in the cow shed".
func (s *illnessScan) foundInAnimal(i int) bool {
	for s.class(i + 1).has(illness) {
		i++
	}
	if s.at(i+1).key != "in" {
		return false
	}
	for j := i + 2; j < min(len(s.tokens), i+7) && s.tokens[j].clause == s.tokens[i].clause; j++ {
		if s.classes[j].has(animalWord) && !s.class(j+1).has(animalWord) {
			next := s.at(j + 1)
			return next.kind != word || next.clause != s.tokens[j].clause || s.grammar[j+1] != 0 || s.class(j+1).has(adverb) || s.text[next.start] <= 'Z'
		}
	}
	return false
}

// livesAsPerson reports whether the name at token i has a title, or its sentence goes on to what only people
// do before it turns to an animal or to someone else: "Ramesh has fever and missed school".
func (s *illnessScan) livesAsPerson(i int) bool {
	if s.class(i-1).has(humanLife) || s.at(i-1).is(".") && s.class(i-2).has(humanLife) && s.grammar[i-2].has(abbreviation) {
		return true
	}
	for j := i + 1; j < min(len(s.tokens), i+maxSteps) && s.tokens[j].sentence == s.tokens[i].sentence; j++ {
		if c := s.classes[j]; c.has(humanLife | animalWord | kin | actor | sufferer) {
			return c.has(humanLife)
		}
	}
	return false
}

// opensWithVerb reports whether part continues its sentence's subject: "My son, who is ten, has fever".
func (s *illnessScan) opensWithVerb(part span) bool {
	first := s.trim(part).first
	return s.classes[first].has(link) && s.at(part.first-1).sentence == s.tokens[first].sentence
}

// subjectAt says whom token i mentions.
func (s *illnessScan) subjectAt(i int) subject {
	switch c := s.classes[i]; {
	case c.has(animalWord):
		return animal
	case c.has(kin) && s.at(i-1).clause == s.tokens[i].clause && !s.class(i-1).has(owner) && s.followsAnimal(i):
		return animal // "the calf's mother"
	case c.has(kin | actor | sufferer), c == 0 && hasHonorific(s.tokens[i].key):
		return person
	case s.isName(i):
		return named
	}
	return nobody
}

func (s *illnessScan) followsAnimal(i int) bool {
	return s.class(i-1).has(animalWord) || s.at(i-1).key == "its" || s.class(i-2).has(animalWord) && s.grammar[i-1].has(filler) ||
		s.class(i-3).has(animalWord) && s.at(i-2).is("'")
}

var (
	copulas    = map[string]bool{"am": true, "m": true, "is": true, "are": true, "was": true}
	honorifics = keysOf("bhai bhaine ben benne bahen behn ભાઈ ભાઈને ભાઈનો ભાઈની ભાઈનું બેન બેનને બેનની બેનનું બહેન બહેનને lal kumar singh sinh લાલ લાલને કુમાર કુમારને સિંહ સિંહને")
	datives    = keysOf("ને ની નું નો ના")
)

func keysOf(words string) (keys []string) {
	for _, t := range tokenize(words) {
		keys = append(keys, t.key)
	}
	return keys
}

func endsWithAny(key string, suffixes []string) bool {
	for _, suffix := range suffixes {
		if len(key) > len(suffix)+1 && strings.HasSuffix(key, suffix) {
			return true
		}
	}
	return false
}

func hasHonorific(key string) bool { return len(key) > 5 && endsWithAny(key, honorifics) }

// isName reports whether token i is an unknown word that stands where a subject does: "Gauri has", "ગૌરીને".
func (s *illnessScan) isName(i int) bool {
	t := s.tokens[i]
	if t.kind != word || s.classes[i] != 0 || s.grammar[i] != 0 || s.class(i-1).has(kin|actor) && s.at(i-1).clause == t.clause {
		return false
	}
	if t.latin() && s.text[t.start] <= 'Z' && (s.at(i+1).is("'") || s.class(i+1).has(link)) {
		return true
	}
	opens := s.at(i-1).clause != t.clause || s.grammar[i-1].has(joiner) || s.class(i-1).has(owner|adverb|agency)
	return opens && (s.class(i+1).has(dative) || s.at(i+1).key == "has" || endsWithAny(t.key, datives))
}

// subjectBefore returns the nearest mention before the illness at i that can be the one who has it.
func (s *illnessScan) subjectBefore(part span, i int) (at int, who subject) {
	j := i - 1
	for j > max(part.first, i-6) && s.classes[j].has(body|humanBody|adverb|illness|dative) {
		j--
	}
	if j >= part.first && s.classes[j].has(owner) && (j < i-1 || !s.classes[i].has(adjective)) {
		return j, person // "my fever", "મારા પગમાં દુખાવો"
	}
	acts, linked := false, false
	for j = i - 1; j >= max(part.first, i-maxSteps); j-- {
		c := s.classes[j]
		if c.has(body|humanBody) && s.class(j-1).has(owner) {
			return j - 1, person
		}
		switch who = s.subjectAt(j); {
		case who == person && c.has(actor) && s.tokens[j].latin() && slices.ContainsFunc(s.tokens[j:i], isShe):
			return j, nobody // "call the vet if she is weak"
		case who == animal || who == named:
			return j, who
		case who == person && !acts && s.suffers(j, i, linked):
			return j, person
		case who == person:
			return j, nobody
		}
		acts, linked = acts || c.has(agency), linked || c.has(link|dative)
	}
	return i, nobody
}

func isShe(t token) bool { return t.key == "she" || t.key == "it" || t.key == "they" }

// suffers reports whether the person at j has the illness at i, rather than asks about it or treats it.
func (s *illnessScan) suffers(j, i int, linked bool) bool {
	end := min(s.clauses[s.tokens[i].clause].end, i+6)
	switch c := s.classes[j]; {
	case c.has(kin) || c == 0:
		return true
	case !s.tokens[j].latin() || c.has(sufferer) || !linked:
		if union(s.classes[i:end]).has(agency) || union(s.classes[i+1:min(end, i+3)]).has(care) {
			return false
		}
		adjacent := union(s.classes[j+1:i])&^(adverb|actor) == 0 && (i-j <= 2 || i-j <= 6 && c.has(verbFinal))
		return c.has(sufferer) || linked && i-j <= 9 || adjacent
	}
	return i-j <= 9 && s.at(i+1).key != "cases"
}

// subjectAfter reads "fever in my son" and "a sick calf".
func (s *illnessScan) subjectAfter(part span, i int) subject {
	for j := i + 1; j < min(part.end, i+6) && !s.classes[j].has(agency); j++ {
		if s.classes[j].has(owner) && s.class(j+1).has(body|humanBody) {
			return person
		}
		if who := s.subjectAt(j); who == animal || who == person && s.classes[j].has(kin|sufferer) {
			return who
		}
	}
	return nobody
}

// cutFrom spares the start of an unpunctuated clause if it is about the dairy.
func (s *illnessScan) cutFrom(part span, at int) int {
	if !union(s.classes[part.first:at]).has(animalWord | dairyTalk) {
		return part.first
	}
	for at > part.first && s.classes[at-1].has(owner|adverb|body|humanBody) {
		at--
	}
	return at
}
