package guard

// Which short numbers are one-time codes and PINs, though no cue stands beside them.

// isLoginCode reports whether the plain word "code" near n means a secret one. A society's has five digits.
func (s *secretScan) isLoginCode(n digitString) bool {
	near := s.around(n.span, maxSteps)
	switch len(n.digits) {
	case 5:
		return near.has(bySMS) && n.digits[0] != '0'
	case 6:
		public := near.has(codeOwner) || isPostal(n.digits) || n.digits[:2] == "00"
		return (s.all | s.elsewhere).has(loginTalk) || !public
	}
	cameToPhone := near.has(arrival) && near.has(phoneCue|accountCue)
	return near.has(loginTalk) || cameToPhone || n.dictated()
}

// isStrayCode reports whether the short number n is a code that the text speaks of further off.
func (s *secretScan) isStrayCode(n digitString) bool {
	size := len(n.digits)
	if size < 4 || n.round() || isYear(n.digits) {
		return false
	}
	named := s.all.has(codeCue|pinCue) || s.all.has(plainPIN) && size == 4
	keyed := s.around(n.span, 4).has(typed) && s.all.has(cardCue|upiCue|loginTalk|phoneCue)
	amount := s.around(n.span, 2).has(shortCue | unit | currency)
	someCode := s.all.has(plainCode)
	switch {
	case size == len(n.groups):
		return named || keyed || s.wasSent(n) || s.all.has(cardCue|upiCue)
	case size == 6:
		announced := someCode && s.all.has(loginTalk) && s.isAnnounced(n)
		mayBeCode := !amount && len(n.groups) != 2
		return named || announced || mayBeCode && (keyed || s.wasSent(n))
	}
	texted := someCode && s.all.has(bySMS) && s.saysAtMost(n.span, 1)
	return !amount && (keyed || named || texted)
}

// wasSent reports whether the text speaks of something that came to a phone.
func (s *secretScan) wasSent(n digitString) bool {
	cameToPhone := s.all.has(phoneCue) && s.all.has(arrival|typed)
	return s.all.has(bySMS) || cameToPhone || s.all.has(plainCode) && s.isLoginCode(n)
}

// answersWithCode reports whether the bare number n is a code, after a question with those cues.
func answersWithCode(n digitString, asked class) bool {
	size := len(n.digits)
	switch {
	case size < 4 || size > 8:
		return false
	case asked.has(plainCode):
		return size == 6 || asked.has(phoneCue|bySMS|arrival)
	}
	return size == len(n.groups) && asked.has(cardCue|upiCue) // nobody spells out an amount
}

// followsCard reports whether n can be the three digits from the back of the card that was just given.
func (s *secretScan) followsCard(n digitString) bool {
	return len(n.digits) == 3 && !n.round() && s.last.mark == cardMark && n.first-s.last.end <= farReach
}

// isAnnounced reports whether n stands by itself after a colon.
func (s *secretScan) isAnnounced(n digitString) bool {
	return s.at(n.first-1).is(":") && s.at(n.end).kind != word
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
