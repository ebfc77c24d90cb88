package guard

import "strings"

// What the words beside a number, and the bot's question, say that it is.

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
	case cue.has(errand) && isMobile(n.digits): // "book a visit <mobile>"
		return "", false
	}
	return "", is(referenceCues, 3, maxGroups) || is(beast, tagDigits, tagDigits) || is(shortCue|plainPIN|postalCue|codeOwner, 3, 7)
}

// convinces reports whether a cue at that distance settles n.
func (s *secretScan) convinces(n digitString, mark string, distance int) bool {
	short := len(n.digits) < longDigits
	likelierPublic := short && (strings.HasSuffix(n.digits, "000") || n.every(isRecentYear))
	switch {
	case distance == 0:
		return true
	case mark != "":
		return !likelierPublic
	case short:
		return !s.isStrayCode(n)
	case s.byShape(n) != "":
		return false
	case len(n.groups) > 1:
		return distance == 1 || distance <= nearReach && s.around(n.span, maxSteps).has(referenceCues)
	}
	return len(n.digits) == tagDigits || distance <= nearReach
}

// isNamedReference reports whether n's clause gives it as the number of a thing: "the policy number on the paper is".
func (s *secretScan) isNamedReference(n digitString) bool {
	stated := copulas[s.at(n.first-1).key] || s.at(n.first-1).key == "as"
	if !stated || !isMobile(n.digits) || s.all.has(secretTalk|identityTalk) {
		return false
	}
	clause := s.clauses[s.tokens[n.first].clause]
	for i := n.first - 1; i >= max(clause.first, n.first-farReach) && s.tokens[i].kind != number; i-- {
		if s.saysNumber(i) {
			return s.namesReference(i) || s.classes[i].has(referenceCues)
		}
	}
	return false
}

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
	falseAadhaar := mark == aadhaarMark && !isAadhaar(n.digits)
	switch {
	case falseAadhaar && s.asked.has(accountCue):
		return accountMark, true
	case falseAadhaar && s.asked.has(longCue): // the bot asked for both
		return "", true
	case mark != "":
		return mark, true
	case answersWithCode(n, secrets):
		return codeMark, true
	case s.wanted.figures && !s.asked.has(referenceCues) && isAadhaar(n.digits): // "how many cows" asks for no tag
		return "", false
	case s.wanted.reference && isMobile(n.digits):
		return "", s.onlyAnswers(n)
	}
	return "", public && s.byShape(n) == ""
}

// onlyAnswers reports whether the turn opens with n and hardly a word, and has none that could make it a person's.
func (s *secretScan) onlyAnswers(n digitString) bool {
	if n.first > maxSteps || s.tokens[n.first].is("+") || s.all.has(secretTalk|identityTalk) {
		return false
	}
	telling := 0
	for i := range s.clauses[s.tokens[n.end-1].clause].end {
		if n.first <= i && i < n.end {
			continue
		}
		if s.classes[i].has(anyCue | herdTalk) { // "no ticket, <mobile>"
			return false
		}
		if s.tells(i) || s.tokens[i].kind == number {
			telling++
		}
	}
	return telling <= 1
}

// isLabelled reports whether a word beside n calls it a reference or an amount, which then holds for the whole turn.
func (s *secretScan) isLabelled(n digitString) bool {
	_, distance, ok := s.nearestCue(n.span, len(n.digits), func(cue class) (string, bool) { return "", cue.has(publicCues) })
	return ok && distance <= 1 && s.around(n.span, 6).has(publicCues)
}

func isRecentYear(digits string) bool { return len(digits) == 4 && "2000" <= digits && digits < "2040" }

// isTail reports whether n is given as the last digits of a longer number.
func (s *secretScan) isTail(n digitString) bool {
	before := s.at(n.first - 1)
	if before.is("-") {
		before = s.at(n.first - 2)
	}
	starred := before.is("*") && s.at(n.first-3).is("*")
	return starred || strings.HasPrefix(before.key, "xx") || s.around(n.span, 5).has(lastDigits)
}
