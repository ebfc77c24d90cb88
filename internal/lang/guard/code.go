package guard

import "strings"

// A one-time or approval code is short, so its shape says little. These rules find the ones whose cue
// is weak ("code", "message") or far off.

// isLoginCode reports whether the plain word "code" near n means a secret one. A society's has five digits.
func (s *secretScan) isLoginCode(n numeral) bool {
	near := s.around(n.span, maxSteps)
	switch len(n.digits) {
	case 5:
		return near.has(bySMS) && n.digits[0] != '0'
	case 6:
		return (s.all | s.elsewhere).has(loginTalk) ||
			!near.has(codeOwner) && !isPostal(n.digits) && !strings.HasPrefix(n.digits, "00")
	}
	return near.has(loginTalk) || near.has(arrival) && near.has(phoneCue|accountCue) || n.groups >= 4
}

// isPostal reports whether six digits begin as Gujarat's PIN codes do.
func isPostal(digits string) bool { return digits >= "36" && digits < "40" }

// isStrayCode reports whether n, which no cue beside it explains, is a code that the text speaks of elsewhere.
func (s *secretScan) isStrayCode(n numeral) bool {
	size := len(n.digits)
	if size < 4 || size > 8 || strings.HasSuffix(n.digits, "00") && size < 6 || strings.HasSuffix(n.digits, "000") {
		return false
	}
	near := s.around(n.span, maxSteps)
	named := s.all.has(codeCue | pinCue)
	money := near.has(shortCue | unit | currency)
	switch {
	case size == 6 && n.groups == 1 && (named || near.has(plainCode) && s.isLoginCode(n)):
		return true
	case money || n.groups > 1 && s.at(n.first+1).is(",") && n.groups < size:
		return false
	case size == 6 || n.groups == size: // "482913 came on my phone"
		return named || near.has(plainCode) && s.isLoginCode(n) || near.has(bySMS) || near.has(phoneCue) && near.has(arrival)
	}
	return (named || s.all.has(plainCode) && s.all.has(bySMS)) && s.saysAtMost(n.span, 1) && !isYear(n.digits)
}

func isYear(digits string) bool { return len(digits) == 4 && digits >= "1900" && digits < "2100" }

// isPunctuatedCode reports whether what reads as an amount or a short date, "482,913" or "12-11-45", is
// six digits right after "OTP is".
func (s *secretScan) isPunctuatedCode(v span) bool {
	cue := v.first - 1
	if s.at(cue).is(":") || s.at(cue).key == "is" {
		cue--
	}
	return s.class(cue).has(codeCue|pinCue) && len(s.folded(v)) == 6 && s.saysAtMost(span{cue, v.end}, 1) &&
		!s.class(v.end).has(unit)
}

// letteredCodeAt reads the code of letters and digits, such as "7K4Q19" or "LN-48213", that begins at token i.
func (s *secretScan) letteredCodeAt(i int) (edit, bool) {
	cues := s.all | s.asked
	if !cues.has(codeCue|pinCue|plainCode|bySMS) || !s.tokens[i].alphanumeric() || s.tokens[i].glued && s.at(i-1).alphanumeric() {
		return edit{}, false
	}
	v, ok := s.mixedAt(i)
	if !ok {
		return edit{}, false
	}
	secret := func(cue class) bool {
		return cue.has(codeCue|pinCue) || cue.has(plainCode) && cues.has(loginTalk|codeCue)
	}
	mark, distance, cued := s.nearestCue(v, wholeDigits, func(cue class) (string, bool) {
		if secret(cue) {
			return codeMark, true
		}
		return "", cue.has(longCue | recordCue | ifscCue | panCue | passwordCue)
	})
	answers := secret(s.asked) && (!s.asked.has(codeOwner) || s.asked.has(loginTalk|codeCue)) && s.isBare(v)
	return edit{v, codeMark}, mark != "" && (distance == 0 || len(s.folded(v)) > 4) || !cued && answers
}

// mixedAt returns the letters, digits and hyphens from token i on, if they could be a code and are no
// quantity ("500ml") or cue typed onto its value ("otp4829").
func (s *secretScan) mixedAt(i int) (span, bool) {
	v := span{i, i + 1}
	for v.end-i < maxValueTokens && s.at(v.end).glued && (s.at(v.end).alphanumeric() ||
		s.at(v.end).is("-/") && s.at(v.end+1).glued && s.at(v.end+1).alphanumeric()) {
		v.end++
	}
	var letters, digits, runs int
	for _, t := range s.tokens[v.first:v.end] {
		switch t.kind {
		case word:
			letters = letters + len(t.key)
			runs = runs + 1
		case number:
			digits = digits + len(t.key)
			runs = runs + 1
		}
	}
	last := s.tokens[v.end-1]
	worded := runs == 2 && (s.classes[i].has(anyCue&^cardCue|currency|bySMS) || s.classes[v.end-1].has(unit|anyCue) ||
		s.grammar[i].has(filler) || last.kind == word && digits < 3)
	return v, letters > 0 && digits > 0 && (digits > 1 ||
		runs > 2) && letters+digits >= 4 && letters+digits <= 16 && digits < 10 && !worded
}
