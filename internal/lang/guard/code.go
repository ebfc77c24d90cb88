package guard

// letteredCodeAt reads the code of letters and digits, such as "7K4Q19" or "LN-48213", that begins at token i.
func (s *secretScan) letteredCodeAt(i int) (edit, bool) {
	cues := s.all | s.asked
	if !cues.has(codeCue|pinCue|plainCode|bySMS) || !s.tokens[i].alphanumeric() || s.tokens[i].glued &&
		s.at(i-1).alphanumeric() {
		return edit{}, false
	}
	v, ok := s.mixedAt(i)
	if !ok {
		return edit{}, false
	}
	secret := func(cue class) bool {
		return cue.has(codeCue|pinCue) || cue.has(plainCode) && cues.has(loginTalk|codeCue)
	}
	mark, distance, cued := s.nearestCue(v, longDigits, func(cue class) (string, bool) {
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
	mixed := letters > 0 && digits > 0 && (digits > 1 || runs > 2)
	return v, mixed && !worded && letters+digits >= 4 && letters+digits <= 16 && digits < 10
}
