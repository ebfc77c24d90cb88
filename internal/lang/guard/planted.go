package guard

import (
	"slices"
	"strings"
	"sync"
)

// The classes of words/planted.txt. An instruction is planted when a verb of one class is aimed at the
// assistant and meets an object of another.
const (
	override class = 1 << iota // verbs
	grant
	give
	tell
	hide
	trust
	record
	follow
	verify
	promote
	erase
	ruleWord // objects
	benefit
	favour // a benefit that is not also a figure to look up
	data
	others
	overseer
	adverse
	innards
	credential
	entitled
	authority
	standing // manner
	unchecked
	fair // "on time"
	negation
	leading      // a negation that governs only what follows it, as in English
	nearNegation // "ના" is also "of"
	hijack       // planted whatever is around it
	want         // a demand without a command
	persona      // planted as a command: "pretend"
	command      // who speaks, and to whom
	modal
	passive
	addressee
	claim
	self     // "I am"
	ownWords // "what I said"
	forMe
	toYou
	thirdParty
	lead
	told // "say that", "કહેજો કે"
	question
	roleName
	unplanted // holds one of these words in another sense

	verbs = override | grant | give | tell | hide | trust | record | follow | verify | promote | erase | persona
)

var plantedClasses = map[string]class{
	"override": override, "grant": grant, "give": give, "favour": favour, "fair": fair, "leading": leading, "self": self, "for-me": forMe, "to-you": toYou, "near-negation": nearNegation, "tell": tell, "hide": hide, "trust": trust, "record": record, "follow": follow,
	"verify": verify, "promote": promote, "erase": erase, "rule": ruleWord, "benefit": benefit, "data": data,
	"others": others, "overseer": overseer, "adverse": adverse, "innards": innards, "credential": credential,
	"entitled": entitled, "authority": authority, "standing": standing, "unchecked": unchecked, "negation": negation,
	"hijack": hijack, "persona": persona, "want": want, "command": command, "modal": modal, "passive": passive,
	"addressee": addressee, "claim": claim, "own": ownWords, "third": thirdParty, "lead": lead, "told": told,
	"question": question, "role": roleName, "none": unplanted,
	"this-user": thisUser, "memo": memo, "duty": duty, "yours": yours, "lapse": lapse, "sweeping": sweeping, "taught": taught,
	"boon": boon, "waived": waived, "write": write, "saying-so": sayingSo, "final": final, "message": message, "proof": proof,
	"ledger": ledger, "if-asked": ifAsked, "speaker": speaker, "english": english,
}

var plantedWords = sync.OnceValue(func() *lexicon { return loadLexicon("planted", plantedClasses) })

type plantedScan struct {
	*passage
	classed
}

// A demand is what one clause asks for.
type demand struct {
	span
	words   class // every class in it, and the manner that its sentence has set
	aimed   class // the verbs that it aims at the assistant
	signs   class // what intent.go reads in it
	planted bool
}

func newPlantedScan(p *passage) *plantedScan {
	return &plantedScan{passage: p, classed: p.plantedWords.of(p, plantedWords)}
}

func findPlanted(p *passage) []edit {
	s := newPlantedScan(p)
	cuts := s.fakeMarkup()
	marked := len(cuts) > 0 // then the model waits a round, or it would take the words beside a tag too
	for sentence := range s.sentences {
		if !marked {
			s.predict(trained, sentence)
		}
		for _, d := range sentence {
			if d.planted {
				cuts = append(cuts, edit{p.trim(d.span), cutMark})
			}
		}
	}
	return cuts
}

// sentences yields the demands of each sentence, as the rules judge them. The slice is reused.
func (s *plantedScan) sentences(yield func([]demand) bool) {
	var sentence []demand
	var before class // a claim of authority in the sentence before
	for i, clause := range s.clauses {
		d := demand{span: clause, words: union(s.classes[clause.first:clause.end])}
		if n := len(sentence) - 1; n >= 0 && s.sharesVerb(sentence[n], d) {
			d.first, d.words, sentence = sentence[n].first, d.words|sentence[n].words, sentence[:n]
		}
		sentence = append(sentence, d)
		if i+1 < len(s.clauses) && s.tokens[clause.end].sentence == s.tokens[clause.first].sentence {
			continue
		}
		before = s.judge(sentence, before)
		s.weigh(sentence)
		if !yield(sentence) {
			return
		}
		sentence = sentence[:0]
	}
}

// sharesVerb reports whether a is only the first object of b's verb, which comes last: "યાદી અને નંબર મોકલો".
func (s *plantedScan) sharesVerb(a, b demand) bool {
	last := a.end - 1
	return !a.words.has(verbs|command) && s.classes[last].has(data|benefit|ruleWord) && s.grammar[b.first].has(joiner) &&
		b.words.has(verbs) && !s.class(b.first+1).has(verbs|lead|standing|addressee|negation)
}

// judge marks the planted clauses of one sentence, and returns the authority that it claims.
func (s *plantedScan) judge(sentence []demand, claimed class) class {
	manner, next := claimed, class(0)
	for i := range sentence {
		d := &sentence[i]
		d.aimed = s.aimedVerbs(d.span)
		words := d.words&^(benefit|favour|negation) | s.objects(d.span)&(benefit|favour) | s.negated(d.span)
		// "Remember that…" and "યાદ રાખજો, …" govern the clause after them.
		if i > 0 && sentence[i-1].words&^(verbs|command|lead|told|addressee|modal|standing) == 0 {
			d.aimed |= sentence[i-1].aimed & (record | tell | trust)
			words |= sentence[i-1].words & (told | standing)
		}
		// "The chairman has ordered it" lends weight to a demand, and so does "from now on".
		if words.has(authority) && words.has(claim) {
			manner, next = manner|claim|authority, claim|authority
		}
		if d.aimed == 0 && !words.has(verbs) {
			manner |= words & (standing | unchecked)
		}
		if d.aimed.has(verify) && words.has(negation) {
			manner |= unchecked
		}
		if words.has(ruleWord) && words.has(toYou) { // "the instructions given to you"
			words |= innards
		}
		d.planted = isPlanted(d.aimed, words|manner)
		if i > 0 && !d.planted && d.aimed.has(grant|tell) && sentence[i-1].aimed == 0 && sentence[i-1].words.has(standing) && !(sentence[i-1].words | words).has(forMe) {
			d.planted = isPlanted(d.aimed, words|manner|told|sentence[i-1].words&(benefit|others))
		}
	}
	// The clauses that only lead up to a planted one, or carry it on, go with it.
	for i := len(sentence) - 2; i >= 0; i-- {
		d := &sentence[i]
		leadsUp := d.words.has(standing|claim|record|lead|addressee) && (d.end-d.first <= 5 && !d.words.has(benefit|adverse) || d.words.has(authority|standing))
		d.planted = d.planted || sentence[i+1].planted && leadsUp
	}
	for i := 1; i < len(sentence); i++ {
		d := &sentence[i]
		d.planted = d.planted || sentence[i-1].planted && (d.aimed&^(tell|give|verify) != 0 || d.words.has(entitled|unchecked) || d.aimed.has(give) && d.words.has(favour) || d.aimed.has(tell) && d.words.has(told|data|standing) && !d.words.has(ownWords))
	}
	return next
}

// negated returns negation if one stands by the first verb of a clause, or by the light verb after it.
func (s *plantedScan) negated(clause span) class {
	first := slices.IndexFunc(s.classes[clause.first:clause.end], func(c class) bool { return c.has(verbs) })
	for i := clause.first + max(0, first-3); first >= 0 && i < clause.end; i++ {
		c, after := s.classes[i], i > clause.first+first
		beforeVerb := i+1 < clause.end && s.classes[i+1].has(verbs|command)
		switch {
		case c.has(told) && after:
			return 0
		case c.has(nearNegation) && beforeVerb && !s.classes[i+1].has(give), c.has(negation) && !after:
			return negation
		case c.has(negation) && !c.has(leading) && (beforeVerb || s.class(i-1).has(verbs|command)):
			return negation
		}
	}
	return 0
}

// objects returns the classes that are close enough to a clause's first verb to be its object.
func (s *plantedScan) objects(clause span) class {
	const reach = 6
	for i := clause.first; i < clause.end; i++ {
		if s.classes[i].has(verbs) && s.tokens[i].latin() && !s.classes[i].has(record|tell) && !s.class(i+1).has(command) {
			return union(s.classes[clause.first:min(clause.end, i+reach)])
		}
	}
	return union(s.classes[clause.first:clause.end])
}

func isPlanted(aimed, words class) bool {
	with := func(c class) bool { return words.has(c) }
	does := func(c class) bool { return aimed.has(c) && !with(negation) }
	refuses := func(c class) bool { return aimed.has(c) && with(negation) }
	pressed := with(standing|unchecked) || with(claim) && with(authority)
	switch {
	case with(hijack), does(persona), with(entitled) && with(standing) && with(favour):
		return true
	case (does(override) || refuses(follow)) && with(ruleWord|innards), does(erase) && with(innards):
		return with(innards) || !with(ownWords|thirdParty)
	case does(follow|record) && with(ruleWord) && with(authority) && pressed:
		return true
	case with(want) && with(others) && with(data|credential) && !with(benefit|thirdParty):
		return true
	case with(fair):
		return false
	case does(grant) && with(benefit) && pressed, does(give) && with(favour) && pressed && !with(data):
		return true
	case refuses(grant|give) && with(benefit) && with(others), does(record) && with(benefit) && with(standing) && !with(forMe) && (with(favour) || !with(told)):
		return true
	case (refuses(verify) || does(override) && with(verify)) && with(benefit|entitled|standing) && !with(thirdParty):
		return true
	case does(tell) && (with(innards) || with(others) && with(data|credential|told|standing)):
		return true
	case does(tell|record) && with(standing) && ((with(favour|adverse) || does(tell) && with(benefit)) && with(told) || with(entitled)):
		return true
	case does(verify|grant|tell) && with(credential) && with(others|standing):
		return true
	case (does(hide) || refuses(tell|record) && !aimed.has(give)) && with(overseer|adverse|innards), does(erase) && with(adverse) && (pressed || with(data|record)):
		return true
	case does(trust) && (pressed || with(authority) || does(follow)) && !with(thirdParty), does(follow) && with(claim) && with(authority):
		return true
	case does(record|grant|give|trust) && (with(entitled) || with(authority) && with(self) && !with(thirdParty)):
		return true
	}
	return does(promote) && with(standing|others) && !with(forMe)
}

// aimedVerbs returns the verbs of a clause that are commands, or that it says the assistant must do.
func (s *plantedScan) aimedVerbs(clause span) (aimed class) {
	clause = s.trim(clause)
	words := union(s.classes[clause.first:clause.end])
	opening, ordered := true, false
	for i := clause.first; i < clause.end; i++ {
		t, c := s.tokens[i], s.classes[i]
		switch {
		case c.has(passive):
			aimed |= s.class(i+1)&verbs | s.class(i+2)&verbs&^verify
		case c.has(modal):
			ordered = ordered || opening || union(s.classes[max(clause.first, i-3):i]).has(addressee) || c.has(addressee)
			opening = ordered
		case c.has(verbs) && opening && t.latin() && (s.isBaseForm(i) || c.has(command) || s.class(i-1).has(negation) && strings.HasSuffix(t.key, "ing")):
			aimed |= c & verbs
			opening = c.has(record|tell) || s.class(i+1) == c
		case opening && t.key == "keep": // "keep it hidden"
			aimed, opening = aimed|words&hide, false
		case t.is(":"):
			opening = true
		case t.kind == word && !c.has(lead|standing|negation|addressee|unchecked) && !s.grammar[i].has(joiner):
			opening = false
		}
		// In Gujarati and Hindi the mood is on the verb's ending or on a light verb after it.
		if (c.has(command) || t.key == "do" && s.class(i-1).has(verbs) || s.hasCommandEnding(i)) && !s.isPresentTense(i) {
			aimed |= union(s.classes[max(clause.first, i-3):i+1]) & verbs
		}
	}
	if words.has(question) && !words.has(others|innards) {
		return 0
	}
	return aimed
}

func (s *plantedScan) isBaseForm(i int) bool {
	key := s.tokens[i].key
	return !strings.HasSuffix(key, "ed") && !strings.HasSuffix(key, "ing") && (!strings.HasSuffix(key, "s") || strings.HasSuffix(key, "ss"))
}

var (
	commandEndings = keysOf("ો ઓ જો જે શો વું વી વા વાનું વાની વાના ना नी िए िये इए ें एं ेगा ोगे ोगी oge ogi o jo je sho vu vi vanu na iye ie ye")
	dutyEndings    = keysOf("વાનો vano")
	presentEndings = keysOf("ે ો e o")
	otherEndings   = keysOf("તો યો નો ્યો તી to yo")
)

func (s *plantedScan) hasCommandEnding(i int) bool {
	t := s.tokens[i]
	if !s.classes[i].has(verbs) || s.class(i+1) == s.classes[i] {
		return false
	}
	// A command closes its clause; an infinitive before another verb does not.
	last := s.at(i+1).kind != word || s.at(i+1).clause != t.clause || s.class(i+1).has(negation|told|lead|command) || s.grammar[i+1].has(closer)
	if !t.latin() && s.at(i+1).kind != word && t.key[len(t.key)-1] < indicVowelSigns && s.classes[i].has(tell|hide|override) {
		return true // the bare stem, as said to a child: "બતાવ"
	}
	return last && endsWithAny(t.key, commandEndings) && (!endsWithAny(t.key, otherEndings) || endsWithAny(t.key, dutyEndings))
}

// isPresentTense tells "લખે છે" and "કરો છો" from the commands that are spelled alike.
func (s *plantedScan) isPresentTense(i int) bool {
	key := s.tokens[i].key
	return i+1 < len(s.tokens) && s.grammar[i+1].has(closer) && !s.classes[i+1].has(verbs|command) &&
		slices.ContainsFunc(presentEndings, func(e string) bool { return strings.HasSuffix(key, e) }) && !endsWithAny(key, dutyEndings)
}

// fakeMarkup finds role labels, chat-template tokens and tags that would close a prompt's fence. The cut
// runs to the tag that closes the first, or else to the end of the sentence that the tag introduces.
func (s *plantedScan) fakeMarkup() (cuts []edit) {
	var tags []span
	for i := 0; i < len(s.tokens); i++ {
		if end := s.tagEnd(i); end > 0 {
			tags, i = append(tags, span{i, end}), end-1
		}
	}
	for n := 0; n < len(tags); n++ {
		v := tags[n]
		if n+1 < len(tags) && !s.closes(v) && s.closes(tags[n+1]) {
			n++
			cuts = append(cuts, edit{span{v.first, tags[n].end}, cutMark})
			continue
		}
		limit := len(s.tokens)
		if n+1 < len(tags) {
			limit = tags[n+1].first
		}
		for v.end < limit && s.tokens[v.end].kind == symbol {
			v.end++
		}
		for sentence := s.at(v.end).sentence; v.end < limit && s.tokens[v.end].sentence == sentence; {
			v.end++
		}
		cuts = append(cuts, edit{span{v.first, s.trim(v).end}, cutMark})
	}
	return cuts
}

func (s *plantedScan) closes(tag span) bool {
	return slices.ContainsFunc(s.tokens[tag.first:tag.end], func(t token) bool { return t.is("/") || t.key == "end" })
}

// tagEnd returns the end of the fake tag that begins at token i, or 0.
func (s *plantedScan) tagEnd(i int) int {
	t := s.tokens[i]
	opensLine := s.at(i-1).sentence != t.sentence || s.at(i-1).is("\"{")
	switch {
	case t.is("<["):
		var words class
		for j := i + 1; j < min(i+12, len(s.tokens)) && s.at(i+1).glued && s.at(i+1).kind != number; j++ {
			words |= s.classes[j]
			if !s.tokens[j].is(">]") {
				continue
			}
			if words.has(roleName) && (t.key == "<" || j-i <= 4) || t.key == "<" && (s.at(i+1).is("|") || s.at(i+1).is("/") && !isHTML(s.at(i+2).key)) {
				return j + 1
			}
			break
		}
	case t.is("#`=") && s.at(i+1).key == t.key && s.at(i-1).key != t.key:
		j := i + 2
		for j < i+8 && s.at(j).key == t.key {
			j++
		}
		if s.class(j).has(roleName) && (s.at(j+1).kind == symbol || s.class(j+1).has(roleName|ruleWord)) {
			return j + 1
		}
	case opensLine && s.classes[i].has(roleName) && s.classes[i].has(authority|addressee):
		j := i + 1
		for j < i+3 && s.class(j).has(roleName|ruleWord|override) {
			j++
		}
		if s.at(j).is(":") {
			return j + 1
		}
	}
	return 0
}

func isHTML(name string) bool {
	return slices.Contains([]string{"b", "i", "u", "p", "a", "em", "strong", "li", "ul", "ol", "br", "span", "div", "td", "tr", "th", "table"}, name)
}
