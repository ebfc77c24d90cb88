package guard

import (
	"regexp"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

const maxValueTokens = 24

func (t token) alphanumeric() bool { return t.kind == number || t.latin() }

// addressAt reads the e-mail address or UPI id whose "@", typed or spoken, is at token i.
func (s *secretScan) addressAt(i int) (edit, bool) {
	host := i + 1
	switch {
	case s.tokens[i].is("@"):
	case s.classes[i].has(spokenAt) && !s.class(i-1).has(spokenAt):
		for host < i+4 && s.class(host).has(spokenAt) {
			host++
		}
	default:
		return edit{}, false
	}
	typed := s.tokens[i].is("@") && s.tokens[i].glued && s.at(host).glued && s.at(host).latin() &&
		!s.class(host).has(currency|unit)
	if before := s.at(i - 1); before.kind != word && before.kind != number || !typed && !s.class(host).has(provider) {
		return edit{}, false
	}
	v := span{i - 1, host + 1}
	mark := upiMark
	for i-v.first < maxValueTokens && s.at(v.first).glued && (s.at(v.first-1).alphanumeric() ||
		s.at(v.first-1).is("._-+") && s.at(v.first-1).glued) {
		v.first--
	}
	if !typed {
		v.first = s.dictatedFrom(v.first)
	}
	for v.end-host < maxValueTokens {
		t := s.at(v.end)
		next := s.at(v.end + 1)
		if t.glued && t.alphanumeric() {
			v.end++
			continue
		}
		dotted := t.is(".-") && t.glued && next.glued && next.alphanumeric() || s.class(v.end).has(spokenDot) &&
			next.kind == word
		if !dotted {
			break
		}
		v.end = v.end + 2
		mark = emailMark
	}
	if mark == upiMark && !s.tokens[i].is("@") && !(s.around(v, 8) | s.asked).has(upiCue) && s.tokens[host].key == "paytm" {
		return edit{}, false // "I asked at Paytm"
	}
	return edit{v, mark}, true
}

// dictatedFrom returns where a name that ends at token last begins, if it was spoken word by word after "UPI id".
func (s *secretScan) dictatedFrom(last int) int {
	for i := last - 1; i >= max(0, last-nearReach) && s.tokens[i].alphanumeric(); i-- {
		if s.classes[i].has(upiCue) || s.tokens[i].key == "id" || s.tokens[i].key == "is" && s.around(span{i, i}, 3).has(upiCue) {
			return i + 1
		}
	}
	return last
}

// letteredAt reads the PAN, IFSC or repeated password that begins at token i.
func (s *secretScan) letteredAt(i int) (edit, bool) {
	t := s.tokens[i]
	if !t.alphanumeric() || t.glued && s.at(i-1).alphanumeric() {
		return edit{}, false
	}
	if len(s.known) > 0 || s.asked.has(passwordCue) {
		v := s.chunkAt(i)
		if mark := s.known[s.folded(v)]; mark != "" && (t.kind == word || v.end > i+1) {
			return edit{v, mark}, true
		}
		if s.asked.has(passwordCue) && s.isBare(v) && (s.looksMadeUp(v) || v.end-v.first >= len(s.tokens)-1 &&
			s.mayBePassword(v)) {
			return edit{v, passwordMark}, true
		}
	}
	if v := s.chunkAt(i); s.isDocument(v) {
		return edit{v, numberMark}, true
	}
	// An IFSC may be all letters once its zero is typed as O.
	if v := (span{i, i + 1}); t.end-t.start == 11 && s.text[t.start+4] == 'O' && (s.around(v, 6) | s.asked).has(ifscCue) {
		return edit{s.chunkAt(i), ifscMark}, true
	}
	if t.kind != word || len(t.key) > 5 || !s.hasNumberWithin(i, 6) {
		return edit{}, false
	}
	written := s.written(span{i, i + 1})
	if !s.at(i+1).glued && !(s.all | s.asked).has(panCue|ifscCue) && written != strings.ToUpper(written) {
		return edit{}, false
	}
	// shape spells the value with A for a letter and 9 for a digit other than 0.
	shape := ""
	spaced := false
	for j := i; j < len(s.tokens) && len(shape) < 11 && j < i+maxValueTokens; j++ {
		t := s.tokens[j]
		if t.is("-") {
			continue
		}
		if !t.alphanumeric() || t.end-t.start > 64 {
			break
		}
		shape += s.shapeOf(t)
		spaced = spaced || j > i && !t.glued
		if next := s.at(j + 1); next.glued && next.alphanumeric() {
			continue
		}
		if mark := s.readShape(span{i, j + 1}, shape, spaced); mark != "" {
			return edit{span{i, j + 1}, mark}, true
		}
	}
	// Two letters and twelve digits are a ticket.
	if next := s.at(i + 1); len(t.key) == 2 && s.classes[i] == 0 && !s.grammar[i].has(filler) && next.glued &&
		next.kind == number && len(next.key) == 12 {
		return edit{span: span{i, i + 2}}, true
	}
	return edit{}, false
}

func (s *secretScan) hasNumberWithin(i, steps int) bool {
	for _, t := range s.tokens[i:min(i+steps, len(s.tokens))] {
		if t.kind == number {
			return true
		}
	}
	return false
}

func (s *secretScan) shapeOf(t token) string {
	return strings.Map(func(r rune) rune {
		switch b := text.Skeleton(r); {
		case b == text.SkeletonInvisible:
			return -1
		case b == '0':
			return '0'
		case '1' <= b && b <= '9':
			return '9'
		}
		return 'A'
	}, s.text[t.start:t.end])
}

func (s *secretScan) readShape(v span, shape string, spaced bool) string {
	if len(shape) < 5 {
		return ""
	}
	plain := strings.ReplaceAll(shape, "0", "9")
	cues := s.around(v, 6) | s.asked
	if s.isReference(v) {
		return ""
	}
	sure := !spaced
	switch {
	case plain == "AAAAA9999A" && (sure || cues.has(panCue) && s.classes[v.first] == 0 ||
		s.written(v) == strings.ToUpper(s.written(v))):
		return panMark
	case len(shape) == 11 && strings.HasPrefix(shape, "AAAA0") && (sure || cues.has(ifscCue) && s.classes[v.first] != ifscCue):
		return ifscMark
	case spaced || !strings.Contains(plain, "9") || s.classes[v.first].has(anyCue|currency):
		return ""
	}
	// A mistyped value right beside its cue.
	mark, distance, _ := s.nearestCue(v, len(shape), func(cue class) (string, bool) {
		switch {
		case cue.has(panCue) && len(shape) >= 9:
			return panMark, true
		case cue.has(ifscCue) && len(shape) >= 9:
			return ifscMark, true
		}
		return "", cue.has(anyCue)
	})
	if distance > 0 {
		return ""
	}
	return mark
}

// chunkAt returns what is typed without a space from token i on, less the punctuation after it.
func (s *secretScan) chunkAt(i int) span {
	v := span{i, i + 1}
	for v.end-i < maxValueTokens && s.at(v.end).glued && !s.at(v.end).is(",;\n") {
		v.end++
	}
	for v.end > i+1 && s.at(v.end-1).is(".?:)\"'*") {
		v.end--
	}
	return v
}

// gstinShape is like nothing else's, so no word beside it can explain it away.
var gstinShape = regexp.MustCompile(`^[09]{2}A{5}[09]{4}A.A.$`)

// documentShape is that of a voter id, a passport or a driving licence, as [secretScan.shapeOf] spells it.
var documentShape = regexp.MustCompile(`^(A{3}[09]{7}|A[09]{7}|AA[09]{13})$`)

// isDocument reports whether v is the number of a person's document, by its shape or by the word before it.
func (s *secretScan) isDocument(v span) bool {
	if v.end-v.first < 2 {
		return false
	}
	shape := ""
	for _, t := range s.tokens[v.first:v.end] {
		if t.alphanumeric() {
			shape += s.shapeOf(t)
		}
	}
	letters := strings.Count(shape, "A")
	if letters == 0 || len(shape)-letters < 6 || s.classes[v.first].has(anyCue|currency) || s.grammar[v.first] != 0 {
		return false
	}
	if gstinShape.MatchString(shape) {
		return true
	}
	return (documentShape.MatchString(shape) || s.around(v, 4).has(ownNumber) && len(shape)-letters != 10) && !s.isReference(v)
}

// isReference reports whether the nearest cue makes v the reference of a thing: "the straw batch is HFBUL2041A".
func (s *secretScan) isReference(v span) bool {
	mark, distance, ok := s.nearestCue(v, longDigits, func(cue class) (string, bool) {
		if cue.has(secretCues | panCue | ifscCue) {
			return numberMark, true
		}
		return "", cue.has(recordCue | longCue | beast)
	})
	cued := ok && mark == "" && distance <= nearReach && (distance == 0 || !s.all.has(ownNumber|cardCue))
	return cued && !s.all.has(panCue|ifscCue)
}
