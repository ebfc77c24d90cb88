package guard

import (
	"strings"
	"time"
)

// A doubt says which numbers are masked when nothing explains them.
type doubt uint8

const (
	doubtNone       doubt = iota // the text was masked before, when more was known; or it is the bot's
	doubtAllButTags              // a text without its turn
	doubtAll                     // the farmer's words in their turn
)

// numberAt reads the number that begins at token i. The mark is "" if it may stay.
func (s *secretScan) numberAt(i int) (edit, bool) {
	if end := s.figureEnd(i); end > 0 {
		v := span{i, end}
		if s.isPunctuatedCode(v) {
			return edit{v, codeMark}, true
		}
		return edit{span: v}, true
	}
	n := s.digitStringAt(i)
	if len(n.digits) < 3 {
		return edit{span: n.span}, n.digits != ""
	}
	value := national(n.digits)
	if mark := s.known[value]; mark != "" {
		return edit{n.span, mark}, true
	}
	mark, explained := s.explain(n)
	if !explained {
		mark = s.unexplained(n)
	}
	if s.known != nil && explained && (mark != "" || s.isLabelled(n)) {
		s.known[value] = mark
	}
	return edit{n.span, mark}, true
}

// isLabelled reports whether a word beside n calls it a reference or an amount, which then holds for the whole turn.
func (s *secretScan) isLabelled(n digitString) bool {
	_, distance, ok := s.nearestCue(n.span, len(n.digits), func(cue class) (string, bool) { return "", cue.has(publicCues) })
	return ok && distance <= 1 && s.around(n.span, 6).has(publicCues)
}

// explain says what n is, by the first of these to tell: the words beside it, the bot's question, its own
// shape, and the rest of the turn.
func (s *secretScan) explain(n digitString) (mark string, ok bool) {
	if s.isList(n) {
		return "", true
	}
	mark, distance, ok := s.nearestCue(n.span, len(n.digits), func(cue class) (string, bool) { return s.labelled(n, cue) })
	if ok && s.convinces(n, mark, distance) {
		return mark, true
	}
	if mark, ok := s.asAnswer(n); ok {
		return mark, true
	}
	if _, vouched := s.known[national(n.digits)]; vouched {
		return "", true
	}
	if mark := s.byShape(n); mark != "" {
		return mark, true
	}
	if s.followsCard(n) {
		return codeMark, true
	}
	if s.isCompactDate(n) {
		return "", true
	}
	if len(n.digits) < longDigits {
		return codeMark, s.isStrayCode(n)
	}
	return "", s.isSpokenOf(n)
}

// isCompactDate reads "on 120925".
func (s *secretScan) isCompactDate(n digitString) bool {
	layout := map[int]string{6: "020106", 8: "02012006"}[len(n.digits)]
	_, err := time.Parse(layout, n.digits)
	return layout != "" && err == nil && s.at(n.first-1).key == "on" && !s.isStrayCode(n)
}

// followsCard reports whether n can be the three digits from the back of the card that was just given.
func (s *secretScan) followsCard(n digitString) bool {
	return len(n.digits) == 3 && !n.round() && s.last.mark == cardMark && n.first-s.last.end <= farReach
}

// isList reports whether the groups of n are several amounts or readings.
func (s *secretScan) isList(n digitString) bool {
	if len(n.groups) < 2 || !n.every(func(group string) bool { return len(group) <= 6 && (group[0] != '0' || group == "0") }) {
		return false
	}
	cue, distance, ok := s.nearestCue(n.span, len(n.digits), func(cue class) (string, bool) {
		if mark, _ := s.labelled(n, cue); mark != "" {
			return mark, true
		}
		return "", cue.has(shortCue | unit)
	})
	switch {
	case cue != "":
		return n.round() && distance > 0
	case n.round():
		return true
	case !ok: // the bot may have asked for each day's yield
		return n.dictated() && s.asked.has(shortCue) && !s.asked.has(secretCues|plainCode|plainPIN) && s.byShape(n) == "" &&
			s.saysAtMost(n.span, 1)
	case n.dictated() && s.tokens[n.first].kind == word && isMobile(n.digits):
		return false
	case n.dictated():
		return distance <= 1 || distance <= nearReach && !s.all.has(secretCues|upiCue|bySMS)
	}
	alike := n.every(func(group string) bool { return len(group) >= 3 })
	return alike && len(n.digits) >= 7 && !isMobile(n.digits) && (distance == 0 || distance <= nearReach &&
		!s.all.has(secretCues|identityTalk))
}

// labelled says what cue makes of n, if a value of that kind can be of n's size.
func (s *secretScan) labelled(n digitString, cue class) (mark string, fits bool) {
	if !cue.has(anyCue) {
		return "", false
	}
	size := len(n.digits)
	is := func(c class, least, most int) bool { return cue.has(c) && size >= least && size <= most }
	tail := size == 4 && s.isTail(n)
	switch {
	case is(aadhaarCue, 11, 13), is(aadhaarCue, 16, 16), tail && cue.has(aadhaarCue):
		return aadhaarMark, true
	case is(phoneCue, 10, 11), cue.has(phoneCue|upiCue|ownNumber) && isMobile(national(n.digits)), tail && cue.has(phoneCue):
		return phoneMark, true
	case is(ownNumber, tagDigits, tagDigits) && isAadhaar(n.digits):
		return aadhaarMark, true
	case is(ownNumber, 7, maxGroups):
		return numberMark, true
	case is(cardCue, 12, maxGroups), tail && cue.has(cardCue):
		return cardMark, true
	case is(accountCue, 8, maxGroups), tail && cue.has(accountCue):
		return accountMark, true
	case is(codeCue, 4, 8), is(cvvCue, 3, 4), is(plainCode, 4, 8) && s.isLoginCode(n):
		return codeMark, true
	case is(pinCue, 4, 6), is(passwordCue, 4, maxGroups), is(postalCue, 4, 4), is(plainPIN, 4, 6) && !isPostal(n.digits):
		return passwordMark, true
	}
	return "", is(longCue|recordCue, 3, maxGroups) || is(beast, tagDigits, tagDigits) || is(shortCue|plainPIN|postalCue|codeOwner, 3, 7)
}

// convinces reports whether a cue at that distance settles n.
func (s *secretScan) convinces(n digitString, mark string, distance int) bool {
	short := len(n.digits) < longDigits
	switch {
	case mark != "" && short && strings.HasSuffix(n.digits, "000"): // likelier an amount
		return distance == 0
	case mark != "" && short && n.every(isRecentYear):
		return distance == 0
	case mark != "":
		return true
	case distance == 0:
		return true
	case short:
		return !s.isStrayCode(n)
	case s.byShape(n) != "":
		return false
	case len(n.groups) > 1:
		return distance <= 1 || distance <= nearReach && s.around(n.span, maxSteps).has(longCue|recordCue)
	}
	return len(n.digits) == tagDigits || distance <= nearReach
}

func isRecentYear(digits string) bool { return len(digits) == 4 && "2000" <= digits && digits < "2040" }

// asAnswer reads n as the answer to the bot's last question.
func (s *secretScan) asAnswer(n digitString) (mark string, ok bool) {
	size := len(n.digits)
	if s.asked == 0 || size < longDigits && !s.isBare(n.span) {
		return "", false
	}
	secrets := s.asked &^ publicCues
	if s.asked.has(codeOwner) && !s.asked.has(loginTalk) {
		secrets &^= plainCode
	}
	mark, _ = s.labelled(n, secrets)
	_, public := s.labelled(n, s.asked&publicCues)
	switch {
	case mark == aadhaarMark && !isAadhaar(n.digits) && s.asked.has(accountCue):
		return accountMark, true
	case mark == aadhaarMark && !isAadhaar(n.digits) && s.asked.has(longCue): // the bot asked for both
		return "", true
	case mark != "":
		return mark, true
	case secrets.has(plainCode) && size >= 4 && size <= 8 && (size == 6 || secrets.has(phoneCue|bySMS|arrival)):
		return codeMark, true
	}
	return "", public && s.byShape(n) == ""
}

// byShape marks the numbers that are secrets by their digits alone.
func (s *secretScan) byShape(n digitString) string {
	size := len(n.digits)
	prefixed := len(n.groups) > 1 && len(n.groups[0]) != 4 || size != tagDigits || n.groups[0] == "0091"
	switch {
	case s.tokens[n.first].is("+") && size >= 10, isMobile(national(n.digits)) && prefixed:
		return phoneMark
	case size == 11 && n.digits[0] == '0' && len(n.groups) > 1: // a landline
		return phoneMark
	case (size == 15 || size == 16) && passesLuhn(n.digits) && !n.dictated() && len(n.groups) > 1:
		return cardMark
	case isAadhaar(n.digits) && !beginsWithDate(n.digits) && s.isPersonal(n):
		return aadhaarMark
	}
	return ""
}

// isPersonal reports whether words about a person stand near n, and none about an animal or a ticket.
func (s *secretScan) isPersonal(n digitString) bool {
	return s.around(n.span, 6).has(identityTalk) && !s.around(n.span, maxSteps).has(longCue|beast|recordCue|herdTalk|shortCue)
}

// isSpokenOf reports whether the turn speaks of a thing that the long number n can be the reference of, and of no secret.
func (s *secretScan) isSpokenOf(n digitString) bool {
	switch {
	case s.all.has(aadhaarCue | cardCue | ownNumber):
		return false
	case len(n.digits) != tagDigits:
		return s.all.has(longCue|recordCue) && !s.all.has(secretCues) && len(n.groups) == 1
	case len(n.groups) > 1:
		return s.all.has(longCue) && !s.all.has(secretCues)
	case beginsWithDate(n.digits):
		return true
	}
	return (s.all|s.elsewhere).has(longCue|beast|recordCue|herdTalk) && !s.all.has(accountCue) ||
		s.around(n.span, 3).has(shortCue) // "money for <tag>"
}

// unexplained returns the mark of a number of which nothing is known.
func (s *secretScan) unexplained(n digitString) string {
	size := len(n.digits)
	switch {
	case s.doubt == doubtNone || size < 6:
		return ""
	case size < longDigits:
		ordinary := n.round() || isPostal(n.digits) || len(n.groups) > 1 && len(n.groups) < size || n.digits[:2] == "00"
		if ordinary || s.doubt != doubtAll || s.mayBeAnswer(n) || s.around(n.span, maxSteps).has(publicCues|unit) {
			return ""
		}
	case size == tagDigits && s.doubt == doubtAllButTags:
		return ""
	case isAadhaar(n.digits):
		return aadhaarMark
	case size == tagDigits && s.mayBeAnswer(n):
		return ""
	}
	return numberMark
}

// mayBeAnswer reports whether n is nearly all that is said, after a question that is not at hand.
func (s *secretScan) mayBeAnswer(n digitString) bool {
	return s.noPrevious && len(s.tokens)-(n.end-n.first) <= 3 && !s.all.has(secretCues|identityTalk)
}

// isLoginCode reports whether the plain word "code" near n means a secret one. A society's has five digits.
func (s *secretScan) isLoginCode(n digitString) bool {
	near := s.around(n.span, maxSteps)
	switch len(n.digits) {
	case 5:
		return near.has(bySMS) && n.digits[0] != '0'
	case 6:
		return (s.all | s.elsewhere).has(loginTalk) || !near.has(codeOwner) && !isPostal(n.digits) && n.digits[:2] != "00"
	}
	return near.has(loginTalk) || near.has(arrival) && near.has(phoneCue|accountCue) || n.dictated()
}

// isStrayCode reports whether the short number n is a code that the text speaks of further off.
func (s *secretScan) isStrayCode(n digitString) bool {
	size := len(n.digits)
	if size < 4 || n.round() || isYear(n.digits) {
		return false
	}
	named := s.all.has(codeCue|pinCue) || s.all.has(plainPIN) && size == 4
	sent := s.all.has(bySMS) || s.all.has(plainCode) && s.isLoginCode(n) || s.all.has(phoneCue) && s.all.has(arrival|typed)
	keyed := s.around(n.span, 4).has(typed) && s.all.has(cardCue|upiCue|loginTalk|phoneCue)
	beside := s.around(n.span, 2).has(shortCue | unit | currency)
	switch {
	case size == len(n.groups):
		return named || sent || keyed || s.all.has(cardCue|upiCue)
	case size == 6:
		return named || s.all.has(plainCode) && s.all.has(loginTalk) && s.isAnnounced(n) ||
			(sent || keyed) && !beside && len(n.groups) != 2
	}
	return !beside && (keyed || named || s.all.has(plainCode) && s.all.has(bySMS) && s.saysAtMost(n.span, 1))
}

// isAnnounced reports whether n stands by itself after a colon.
func (s *secretScan) isAnnounced(n digitString) bool {
	return s.at(n.first-1).is(":") && s.at(n.end).kind != word
}

// isTail reports whether n is given as the last digits of a longer number.
func (s *secretScan) isTail(n digitString) bool {
	before := s.at(n.first - 1)
	if before.is("-") {
		before = s.at(n.first - 2)
	}
	starred := before.is("*") && s.at(n.first-3).is("*")
	return starred || strings.HasPrefix(before.key, "xx") || s.around(n.span, 5).has(lastDigits)
}

// isPunctuatedCode reports whether what reads as an amount or a short date, "482,913" or "12-11-45", is
// six digits right after "OTP is".
func (s *secretScan) isPunctuatedCode(v span) bool {
	cue := v.first - 1
	if s.at(cue).is(":") || s.at(cue).key == "is" {
		cue--
	}
	if !s.class(cue).has(codeCue|pinCue) || s.class(v.end).has(unit) {
		return false
	}
	return len(s.folded(v)) == 6 && s.saysAtMost(span{cue, v.end}, 1)
}
