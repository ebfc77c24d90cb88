package guard

import (
	"strings"
	"unicode"
)

// passwordNear finds the password that the cue at token i names.
func (s *secretScan) passwordNear(i int) (span, bool) {
	if s.class(i+1).has(passwordCue) || s.at(i+1).glued && s.at(i+1).is("@") {
		return span{}, false
	}
	announced := false
	telling := 0
	for j := i + 1; j < min(i+maxSteps, len(s.tokens)) && telling <= farReach; j++ {
		t := s.tokens[j]
		switch {
		case t.kind == gap || s.classes[j].has(anyCue&^shortCue) && !s.looksMadeUp(s.chunkAt(j)):
			telling = farReach + 1
		case t.kind == symbol || (s.grammar[j].has(filler|closer) || s.classes[j].has(arrival)) && s.chunkAt(j).end == j+1:
			announced = announced || t.is(":=\"'") || t.key == "is" || t.key == "was" || s.grammar[j].has(closer)
		default:
			v := s.chunkAt(j)
			after := s.at(v.end)
			closed := v.end < len(s.tokens) && s.grammar[v.end].has(closer)
			alone := closed || (announced || s.at(i-1).key == "my") && (after.clause != t.clause || after.kind == symbol)
			if s.looksMadeUp(v) && (telling <= nearReach || v.end > j+1) || telling == 0 && alone &&
				t.sentence == s.tokens[i].sentence && s.mayBePassword(v) {
				return v, true
			}
			j = v.end - 1
			telling = telling + 1
		}
	}
	j := i - 1
	for j > max(0, i-6) && (s.tokens[j].kind == word && !s.tokens[j].glued && !s.looksMadeUp(span{j, j + 1}) ||
		s.tokens[j].is(",") || s.classes[j].has(passwordCue)) {
		j--
	}
	for j > max(0, i-maxValueTokens) && s.tokens[j].glued && !s.at(j-1).is(",;\n") {
		j--
	}
	if j < 0 || s.tokens[j].sentence != s.tokens[i].sentence {
		return span{}, false
	}
	v := s.chunkAt(j)
	return v, v.end <= i && s.looksMadeUp(v)
}

// looksMadeUp reports whether v mixes letters with digits, signs or inner capitals, as no word does.
func (s *secretScan) looksMadeUp(v span) bool {
	var letters, digits, signs bool
	for i, t := range s.tokens[v.first:v.end] {
		if t.kind == gap || t.kind == number && s.class(v.first+i+1).has(unit) {
			return false
		}
		letters = letters || t.kind == word
		digits = digits || t.kind == number
		signs = signs || t.is("@#$%&_")
	}
	if written := s.written(v); letters && v.end == v.first+1 && s.classes[v.first] == 0 {
		lower := strings.IndexFunc(written, unicode.IsLower)
		return lower >= 0 && strings.IndexFunc(written[lower:], unicode.IsUpper) > 0
	}
	return letters && (digits || signs) && len(s.folded(v)) >= 5
}

// mayBePassword reports whether a plain word in a password's place is not just its state: "wrong", "expired".
func (s *secretScan) mayBePassword(v span) bool {
	t := s.tokens[v.first]
	return t.kind == word && len(s.folded(v)) >= 4 && !s.classes[v.first].has(notPassword|asking|anyCue) &&
		!s.grammar[v.first].has(filler|joiner|closer) && !strings.HasSuffix(t.key, "ed") && !strings.HasSuffix(t.key, "ing")
}
