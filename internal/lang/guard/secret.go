package guard

import (
	"slices"
	"strings"
	"sync"
)

// The classes of words/secrets.txt. A cue says what a value near it is.
const (
	aadhaarCue class = 1 << iota
	accountCue
	cardCue
	phoneCue
	codeCue
	pinCue
	cvvCue
	passwordCue
	panCue
	ifscCue
	upiCue
	plainCode    // "code": secret only in talk of a loan or a login
	plainPIN     // "PIN": postal if it has six digits and begins as Gujarat's do
	postalCue    // "PIN code": postal if it has six digits
	longCue      // a tag or ticket
	recordCue    // a receipt or reference, of any length
	shortCue     // an amount or a year
	codeOwner    // "society", "farmer": makes the "code" after it a public one
	herdTalk     // "vet", "calved": the talk that tags and tickets come up in
	identityTalk // "his", "KYC": makes a number beside it a person's
	loginTalk    // "loan", "SMS"
	lastDigits   // "ending in"
	unit         // follows a quantity
	currency     // precedes an amount
	provider     // an e-mail or UPI host
	spokenAt     // "at the rate"
	spokenDot    // "dot"
	notPassword  // "wrong", "reset"
	asking       // "please send"
	noCue        // holds a cue's word in another sense
	arrival      // "came", "મળ્યો": says nothing of a value but that it was sent
	bySMS        // "message"
	double
	triple
	pause     // said between groups of digits: "dash"
	beast     // explains only a number of a tag's size
	ownNumber // "my number", "passport"
	typed     // "pressed", "read out"
	errand    // "visit": has a ticket, but is also what a phone number is left for
	howMuch   // asks for figures

	secretCues = aadhaarCue | accountCue | cardCue | phoneCue | codeCue | pinCue | cvvCue | passwordCue | ownNumber
	publicCues = longCue | recordCue | shortCue | beast | postalCue | codeOwner
	anyCue     = secretCues | publicCues | panCue | ifscCue | upiCue | plainCode | plainPIN

	referenceCues = longCue | recordCue
	secretTalk    = secretCues | upiCue | plainCode | plainPIN
)

var (
	secretWords = sync.OnceValue(func() *lexicon { return loadLexicon("secrets", secretClasses) })
	cueSounds   = sync.OnceValue(func() *lexicon { return loadEntries("cues", secretClasses, (*lexicon).addSounds) })
)

// secretClasses are in the order of the constants.
var secretClasses = numbered(strings.Fields(`aadhaar account card phone code pin cvv password pan ifsc upi plain-code plain-pin
	postal long record short code-owner herd identity login last-digits unit currency provider at dot not-password asking none
	arrival sms double triple pause beast own-number typed errand how-much`))

// A secretScan finds the secrets of one passage.
type secretScan struct {
	*passage
	classed
	hasDigits bool
	// last is the latest mask that the scan has found.
	last edit

	// What the rest of the turn tells. All are zero for a text that is read alone.
	doubt      doubt
	noPrevious bool
	asked      class             // the cues of the bot's last question
	wanted     wanted            // what that question plainly asks for
	explained  vouch             // may be nil
	elsewhere  class             // every class in the rest of the turn
	known      map[string]string // the marks of values that were found, and "" for vouched ones, by folded value
}

// A vouch reports whether a number that looks like a mobile's was explained when more was known.
type vouch func(digitString) bool

func newSecretScan(p *passage) *secretScan {
	fresh := p.secretWords.classes == nil
	s := &secretScan{passage: p, classed: p.secretWords.of(p, secretWords), hasDigits: p.hearDigits()}
	if !fresh {
		return s
	}
	if s.hasDigits {
		s.hearCues()
	}
	for i, c := range s.classes {
		if c.has(plainCode) && s.ownsCode(i) {
			s.classes[i] = recordCue
		}
	}
	s.all = union(s.classes)
	p.secretWords = s.classed
	return s
}

// hearCues classes the cues that are spelled as they sound: "otipi", "pasvard", "ઓટિપિ".
func (s *secretScan) hearCues() {
	heard, _ := cueSounds().classify(s.sounded())
	for i, c := range heard {
		if c != 0 && (s.classes[i] == 0 || c.has(codeCue|pinCue)) {
			s.classes[i] = c
		}
	}
}

// tells reports whether token i is a word that sets a value apart from its cue.
func (s *secretScan) tells(i int) bool {
	return s.tokens[i].kind == word && !s.grammar[i].has(filler|joiner|closer) && !s.classes[i].has(arrival)
}

func (s *secretScan) ownsCode(i int) bool {
	return s.class(i-1).has(codeOwner|recordCue) ||
		s.class(i-2).has(codeOwner) && s.grammar[i-1].has(filler) && s.at(i-1).kind == word ||
		s.class(i-3).has(codeOwner) && s.at(i-2).is("'")
}

// findTurnSecrets reads each side of a turn in the light of the other and of the answer before.
func findTurnSecrets(user, assistant, previous *passage) (inUser, inAssistant []edit, explained vouch) {
	farmer := newSecretScan(user)
	bot := newSecretScan(assistant)
	if !farmer.hasDigits && !bot.hasDigits && len(previous.tokens) == 0 {
		return farmer.find(), bot.find(), nil
	}
	before := newSecretScan(previous)
	if farmer.hasDigits && !before.hasDigits { // the question has the cue, and the answer the number
		before.hearCues()
		before.all = union(before.classes)
	}
	farmer.asked = before.question()
	farmer.wanted = before.wants()
	farmer.elsewhere = before.all | bot.all
	farmer.noPrevious = len(previous.tokens) == 0

	// The first reading learns the values that something explains; the second finds them wherever they recur.
	known := map[string]string{}
	for _, s := range []*secretScan{before, farmer, bot} {
		s.known = known
		s.learn(s.find())
	}
	farmer.doubt = doubtAll
	inUser = farmer.find()
	farmer.learn(inUser)
	return inUser, bot.find(), func(n digitString) bool {
		mark, met := known[national(n.digits)]
		return met && mark == ""
	}
}

func (s *secretScan) learn(masks []edit) {
	for _, e := range masks {
		s.known[s.folded(e.span)] = e.mark
		if n := s.digitStringAt(e.first); n.end == e.end {
			s.known[national(n.digits)] = e.mark
		}
	}
}

func (s *secretScan) find() []edit {
	lettered := s.all.has(passwordCue|provider|ifscCue) || s.asked.has(passwordCue) || len(s.known) > 0
	if !s.hasDigits && !lettered && !slices.ContainsFunc(s.tokens, func(t token) bool { return t.is("@") }) {
		return nil
	}
	var found []edit
	s.last = edit{}
	for i := 0; i < len(s.tokens); i++ {
		if s.classes[i].has(passwordCue) {
			if v, ok := s.passwordNear(i); ok {
				found = append(found, edit{v, passwordMark})
			}
		}
		e, ok := s.addressAt(i)
		if !ok {
			e, ok = s.spelledAt(i)
		}
		if !ok {
			e, ok = s.letteredAt(i)
		}
		if !ok {
			e, ok = s.letteredCodeAt(i)
		}
		if !ok && s.hasDigits {
			e, ok = s.numberAt(i)
		}
		if ok {
			i = e.end - 1
			if e.mark != "" {
				found = append(found, e)
				s.last = e
			}
		}
	}
	return found
}

// How many telling words may stand between a value and its cue.
const (
	nearReach = 3 // for a value short enough to be an amount
	farReach  = 8
	maxSteps  = 24 // tokens, telling or not
)

// A reading is what a cue makes of a value: a mark, or "" for a public value.
type reading func(cue class) (mark string, fits bool)

// nearestCue gives v the reading of the nearest cue that fits it, and that cue's distance. Fillers add no
// distance, and the edge of a clause adds some. A cue does not reach past another value of a different size.
func (s *secretScan) nearestCue(v span, size int, read reading) (mark string, distance int, ok bool) {
	if !s.all.has(anyCue | unit) {
		return "", 0, false
	}
	reach := farReach
	if size < 9 {
		reach = nearReach
	}
	distance = reach + 1
	for _, step := range []int{-1, 1} {
		i := v.first - 1
		d := 0
		if step > 0 {
			i = v.end
		}
		for n := 0; n < maxSteps && i >= 0 && i < len(s.tokens); n, i = n+1, i+step {
			t := s.tokens[i]
			from := s.tokens[i-step]
			if t.sentence != from.sentence {
				if step > 0 && size < 9 {
					break
				}
				d += 2
			} else if t.clause != from.clause {
				d += 2 + step
			}
			spent := size < longDigits && d > 0 && i == s.last.end-1 // a cue beyond has had its value
			if d >= distance || spent || isOtherValue(t, size) {
				break
			}
			m, fits := read(s.classes[i])
			if fits && (step < 0 || !s.looksAhead(i)) {
				if m == accountMark && step > 0 && d > 0 && size == 12 {
					break // "the claim for <tag> has not reached my bank"
				}
				heading := step < 0 && s.at(i+1).is(":") && i+3 == v.first // "Tag:" on the line above
				if heading || t.sentence == s.tokens[v.first].sentence || m != "" && !s.introducesValue(i) {
					mark = m
					distance = d
					ok = true
				}
				break
			}
			if s.tells(i) && !s.classes[i].has(lastDigits) || t.kind == number && len(t.key) > 3 {
				d++
			}
		}
	}
	return mark, distance, ok
}

func isOtherValue(t token, size int) bool {
	return t.kind == gap || t.kind == number && len(t.key) > 5 && len(t.key) != size
}

// looksAhead reports whether the cue at i speaks of what follows it.
func (s *secretScan) looksAhead(i int) bool { return s.introducesValue(i) || s.at(i+1).is(":") }

// introducesValue reports whether the cue at i is followed by a value of its own.
func (s *secretScan) introducesValue(i int) bool {
	for j := i + 1; j < min(i+7, len(s.tokens)) && s.tokens[j].clause == s.tokens[i].clause; j++ {
		switch t := s.tokens[j]; {
		case t.kind == gap || t.kind == number && len(t.key) > 2:
			return true
		case t.kind == word && s.classes[j] != s.classes[i] && !s.grammar[j].has(filler):
			return false
		}
	}
	return false
}

// isBare reports whether v's clause says little else, so that it may answer the bot's question.
func (s *secretScan) isBare(v span) bool { return s.saysAtMost(v, nearReach) }

// saysAtMost reports whether v's clause has no more than that many telling words besides.
func (s *secretScan) saysAtMost(v span, words int) bool {
	clause := s.clauses[s.tokens[v.first].clause]
	telling := 0
	if clause.end-clause.first > v.end-v.first+maxSteps {
		return false
	}
	for i := clause.first; i < clause.end; i++ {
		if (i < v.first || i >= v.end) && s.tells(i) {
			telling++
		}
	}
	return telling <= words
}

// around returns the classes near v in its sentence.
func (s *secretScan) around(v span, steps int) (all class) {
	for i := max(0, v.first-steps); i < min(len(s.tokens), v.end+steps); i++ {
		if s.tokens[i].sentence == s.tokens[v.first].sentence {
			all |= s.classes[i]
		}
	}
	return all
}
