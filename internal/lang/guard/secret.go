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
	longCue      // a tag or ticket, or what has one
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
	tens       // with a digit's class: "forty"
	teens      // "fourteen"
	maybeDigit // a digit only among spoken digits: "chhe" is also "is"
	digitZero  // the nine other digits follow

	secretCues = aadhaarCue | accountCue | cardCue | phoneCue | codeCue | pinCue | cvvCue | passwordCue
	anyCue     = secretCues | panCue | ifscCue | upiCue | plainCode | plainPIN | postalCue | longCue | recordCue | shortCue
	digitWord  = digitZero * (1<<10 - 1)
)

var (
	secretWords = sync.OnceValue(func() *lexicon { return loadLexicon("secrets", secretClasses()) })
	cueSounds   = sync.OnceValue(func() *lexicon { return loadEntries("cues", secretClasses(), (*lexicon).addSounds) })
)

func secretClasses() map[string]class {
	classes := map[string]class{
		"aadhaar": aadhaarCue, "account": accountCue, "card": cardCue, "phone": phoneCue, "code": codeCue, "pin": pinCue,
		"cvv": cvvCue, "password": passwordCue, "pan": panCue, "ifsc": ifscCue, "upi": upiCue, "plain-code": plainCode,
		"plain-pin": plainPIN, "postal": postalCue, "long": longCue, "record": recordCue, "short": shortCue,
		"code-owner": codeOwner, "herd": herdTalk, "identity": identityTalk, "login": loginTalk, "last-digits": lastDigits, "unit": unit, "currency": currency,
		"provider": provider, "at": spokenAt, "dot": spokenDot, "not-password": notPassword, "asking": asking,
		"none": noCue, "double": double, "triple": triple, "tens": tens, "teens": teens, "maybe": maybeDigit, "arrival": arrival, "sms": bySMS,
	}
	for d := range 10 {
		classes[string(rune('0'+d))] = digitZero << d
	}
	return classes
}

// A secretScan finds the secrets of one passage.
type secretScan struct {
	*passage
	classed

	// What the rest of the turn tells. All are zero for a text that is read alone.
	inTurn    bool
	asked     class             // the cues of the bot's last question
	elsewhere class             // every class in the rest of the turn
	known     map[string]string // the marks of values that were found, and "" for vouched ones, by folded value
}

func newSecretScan(p *passage) *secretScan {
	fresh := p.secretWords.classes == nil
	s := &secretScan{passage: p, classed: p.secretWords.of(p, secretWords)}
	if !fresh {
		return s
	}
	if s.all.has(digitWord) || slices.ContainsFunc(p.tokens, func(t token) bool { return t.kind == number }) {
		s.hearCues()
	}
	for i, c := range s.classes {
		switch {
		case c.has(plainCode) && s.ownsCode(i):
			s.classes[i] = recordCue
		case c.has(maybeDigit) && (!s.class(i+1).has(digitWord) || !s.class(i-1).has(digitWord) && !s.class(i+2).has(digitWord)):
			s.classes[i] = 0
		}
	}
	s.all = union(s.classes)
	p.secretWords = s.classed
	return s
}

// hearCues classes the cues that are spelled as they sound: "otipi", "pasvard", "ઓટિપિ".
func (s *secretScan) hearCues() {
	heard, _ := cueSounds().classify(sounded(s.tokens))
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
func findTurnSecrets(user, assistant, previous *passage) (inUser, inAssistant []edit) {
	u, a, before := newSecretScan(user), newSecretScan(assistant), newSecretScan(previous)
	known := map[string]string{}
	u.asked, u.elsewhere, a.elsewhere = before.question(), before.all|a.all, u.all
	// The first reading learns the values that a cue explains; the second finds them wherever they recur.
	for _, s := range []*secretScan{before, u, a} {
		s.known = known
		for _, e := range s.find() {
			known[s.valueOf(e.span)] = e.mark
		}
	}
	u.inTurn, a.inTurn = true, true
	return u.find(), a.find()
}

// question returns the cues of the last sentences that ask for something, or else of the last with a cue.
func (s *secretScan) question() class {
	var asked, last, sentence class
	for i, t := range s.tokens {
		sentence |= s.classes[i]
		if t.is("?:") {
			sentence |= asking
		}
		if s.at(i+1).sentence == t.sentence {
			continue
		}
		if sentence.has(anyCue) {
			last = sentence
			if sentence.has(asking) {
				asked |= sentence
			}
		}
		sentence = 0
	}
	if asked == 0 {
		return last
	}
	return asked
}

func (s *secretScan) valueOf(v span) string {
	if g, ok := s.groupsAt(v.first); ok && g.longest().end >= v.end {
		for _, n := range g {
			if n.end == v.end {
				return national(n.digits)
			}
		}
	}
	return s.folded(v)
}

func (s *secretScan) find() []edit {
	if !s.all.has(passwordCue|digitWord|provider|ifscCue) && !s.asked.has(passwordCue) && len(s.known) == 0 &&
		!slices.ContainsFunc(s.tokens, func(t token) bool { return t.kind == number || t.is("@") }) {
		return nil
	}
	var found []edit
	for i := 0; i < len(s.tokens); i++ {
		if s.classes[i].has(passwordCue) {
			if v, ok := s.passwordNear(i); ok {
				found = append(found, edit{v, passwordMark})
			}
		}
		e, ok := s.addressAt(i)
		if !ok {
			e, ok = s.letteredAt(i)
		}
		if !ok {
			e, ok = s.letteredCodeAt(i)
		}
		if !ok {
			e, ok = s.numberAt(i)
		}
		if ok {
			i = e.end - 1
			if e.mark != "" {
				found = append(found, e)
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
		i, d := v.first-1, 0
		if step > 0 {
			i = v.end
		}
		for n := 0; n < maxSteps && i >= 0 && i < len(s.tokens); n, i = n+1, i+step {
			t, from := s.tokens[i], s.tokens[i-step]
			if t.sentence != from.sentence {
				if step > 0 && size < 9 {
					break
				}
				d += 2
			} else if t.clause != from.clause {
				d += 2 + step
			}
			if d >= distance || t.kind == gap || t.kind == number && len(t.key) > 5 && len(t.key) != size {
				break
			}
			if m, fits := read(s.classes[i]); fits && (step < 0 || !s.introducesValue(i)) {
				if m == accountMark && step > 0 && d > 0 && size == 12 {
					break // "the claim for <tag> has not reached my bank"
				}
				if t.sentence == s.tokens[v.first].sentence || m != "" && !s.introducesValue(i) {
					mark, distance, ok = m, d, true
				}
				break
			}
			if s.tells(i) && !s.classes[i].has(digitWord|lastDigits) || t.kind == number && len(t.key) > 3 {
				d++
			}
		}
	}
	return mark, distance, ok
}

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
	clause, telling := s.clauses[s.tokens[v.first].clause], 0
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

// national strips the country or trunk prefix from a mobile number.
func national(digits string) string {
	for _, prefix := range []string{"0", "91", "091", "0091"} {
		if rest, ok := strings.CutPrefix(digits, prefix); ok && isMobile(rest) {
			return rest
		}
	}
	return digits
}

func isMobile(digits string) bool { return len(digits) == 10 && digits[0] >= '6' && digits[0] <= '9' }
