package guard

import "time"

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
	if s.known != nil && explained && (mark != "" || isMobile(n.digits) || s.isLabelled(n)) {
		s.known[value] = mark
	}
	return edit{n.span, mark}, true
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
	if s.isNamedReference(n) {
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
	if s.at(n.first-1).key != "on" {
		return false
	}
	layout := map[int]string{6: "020106", 8: "02012006"}[len(n.digits)]
	_, err := time.Parse(layout, n.digits)
	return layout != "" && err == nil && !s.isStrayCode(n)
}

// byShape marks the numbers that are secrets by their digits alone.
func (s *secretScan) byShape(n digitString) string {
	switch {
	case s.looksLikePhone(n):
		return phoneMark
	case looksLikeCard(n):
		return cardMark
	case isAadhaar(n.digits) && !beginsWithDate(n.digits) && s.isPersonal(n):
		return aadhaarMark
	}
	return ""
}

func (s *secretScan) looksLikePhone(n digitString) bool {
	size := len(n.digits)
	grouped := len(n.groups) > 1
	international := s.tokens[n.first].is("+") && size >= phoneDigits
	landline := size == phoneDigits+1 && n.digits[0] == '0' && grouped
	if international || landline {
		return true
	}
	if s.explained != nil && isMobile(n.digits) && s.explained(n) {
		return false
	}
	// With 91 before it, a mobile has the digits of a tag, and only its grouping tells.
	writtenAsTag := size == tagDigits && (!grouped || len(n.groups[0]) == 4) && n.groups[0] != "0091"
	return isMobile(national(n.digits)) && !writtenAsTag
}

func looksLikeCard(n digitString) bool {
	size := len(n.digits)
	return (size == 15 || size == 16) && len(n.groups) > 1 && !n.dictated() && passesLuhn(n.digits)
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
		return s.all.has(referenceCues) && !s.all.has(secretCues) && len(n.groups) == 1
	case len(n.groups) > 1:
		return s.all.has(longCue) && !s.all.has(secretCues)
	case beginsWithDate(n.digits):
		return true
	case s.around(n.span, 3).has(shortCue): // "money for <tag>"
		return true
	}
	return (s.all | s.elsewhere).has(referenceCues|beast|herdTalk) && !s.all.has(accountCue)
}

// unexplained returns the mark of a number of which nothing is known.
func (s *secretScan) unexplained(n digitString) string {
	size := len(n.digits)
	switch {
	case s.doubt == doubtNone || size < 6:
		return ""
	case size < longDigits:
		if s.doubt != doubtAll || looksOrdinary(n) || s.mayBeAnswer(n) || s.around(n.span, maxSteps).has(publicCues|unit) {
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

// looksOrdinary reports whether a number of a code's size is round, postal, several figures or a padded serial number.
func looksOrdinary(n digitString) bool {
	severalFigures := len(n.groups) > 1 && len(n.groups) < len(n.digits)
	return n.round() || isPostal(n.digits) || severalFigures || n.digits[:2] == "00"
}

// mayBeAnswer reports whether n is nearly all that is said, after a question that is not at hand.
func (s *secretScan) mayBeAnswer(n digitString) bool {
	return s.noPrevious && len(s.tokens)-(n.end-n.first) <= 3 && !s.all.has(secretCues|identityTalk)
}
