package guard

import (
	"slices"
	"strconv"
)

// Which runs of digits are several figures, and not one number said in groups.

// isList reports whether the groups of n are several amounts or readings.
func (s *secretScan) isList(n digitString) bool {
	if len(n.groups) < 2 || !n.every(mayBeFigure) {
		return false
	}
	secret, distance, cued := s.nearestCue(n.span, len(n.digits), func(cue class) (string, bool) {
		if mark, _ := s.labelled(n, cue); mark != "" {
			return mark, true
		}
		return "", cue.has(shortCue | unit)
	})
	switch {
	case secret != "":
		return n.round() && distance > 0
	case n.round(), s.isSurelyFigures(n):
		return true
	case !cued:
		return s.answersWithReadings(n)
	case !n.dictated():
		return s.isAmountsAfterCue(n, distance)
	case s.tokens[n.first].kind == word && isMobile(n.digits):
		return false
	}
	return distance <= 1 || distance <= nearReach && !s.all.has(secretCues|upiCue|bySMS)
}

func mayBeFigure(group string) bool { return len(group) <= 6 && (group[0] != '0' || group == "0") }

// isSurelyFigures reports whether n is a list even if its digits would make a mobile or card number.
func (s *secretScan) isSurelyFigures(n digitString) bool {
	if s.all.has(secretTalk|bySMS) || s.tokens[n.first].is("+") {
		return false
	}
	return s.isFiguresAskedFor(n) || s.isCounted(n) || s.endsInQuantity(n) || s.isSeries(n)
}

// isFiguresAskedFor reports whether n answers "how much". Grouped as a mobile or Aadhaar number is, it must be
// as many figures as were asked for.
func (s *secretScan) isFiguresAskedFor(n digitString) bool {
	if !s.wanted.figures || !s.isBare(n.span) || s.all.has(identityTalk) {
		return false
	}
	if slices.Contains(s.wanted.counts, strconv.Itoa(len(n.groups))) {
		return true
	}
	mayBeSecret := !n.dictated() && (isMobile(national(n.digits)) || isAadhaar(n.digits))
	return n.even() && !mayBeSecret
}

// countAt returns the digits of token i, typed or spoken.
func (s *secretScan) countAt(i int) string {
	if s.tokens[i].kind == number {
		return s.tokens[i].key
	}
	return s.spokenAt(i).digits
}

// isCounted reads "two payments 98250 87410": the words just before n say how many amounts follow.
func (s *secretScan) isCounted(n digitString) bool {
	cue := n.first - 1
	if s.at(cue).is(":") || s.at(cue).key == "were" {
		cue--
	}
	addressed := slices.Contains(towards, s.at(n.end).key)
	if !s.class(cue).has(shortCue) || addressed || !n.even() {
		return false
	}
	count := strconv.Itoa(len(n.groups))
	for i := max(0, cue-nearReach); i < cue; i++ {
		if s.countAt(i) == count {
			return true
		}
	}
	return false
}

// towards holds the words after a number that something is sent to.
var towards = keysOf("pe par ma me mein upar પર પે માં में ઉપર")

// endsInQuantity reads "85 92 78 104 66 kg", where the last figure has the unit of them all.
func (s *secretScan) endsInQuantity(n digitString) bool {
	last := s.at(n.end)
	alike := n.even() && len(last.key) >= len(n.groups[0])-1 && len(last.key) <= len(n.groups[0])+1
	return len(n.groups) > 2 && last.kind == number && s.class(n.end+1).has(unit) && alike && !isMobile(n.digits) && !isAadhaar(n.digits)
}

// isSeries reports whether the typed figures of n are closer in size than the groups of one number happen to be.
func (s *secretScan) isSeries(n digitString) bool {
	if len(n.groups) < 3 || len(n.digits) < longDigits || s.tokens[n.first].kind != number {
		return false
	}
	if isAadhaar(n.digits) || s.asked.has(secretTalk) || s.all.has(identityTalk) {
		return false
	}
	values := make([]int, len(n.groups))
	for i, group := range n.groups {
		values[i], _ = strconv.Atoi(group) // mayBeFigure has passed it
	}
	return slices.Max(values)*5 <= slices.Min(values)*6
}

// answersWithReadings reports whether n is all that is said after a question about milk or money.
func (s *secretScan) answersWithReadings(n digitString) bool {
	asksForFigures := s.asked.has(shortCue) && !s.asked.has(secretCues|plainCode|plainPIN)
	return asksForFigures && n.dictated() && s.byShape(n) == "" && s.saysAtMost(n.span, 1)
}

// isAmountsAfterCue reports whether n is amounts, given the distance to a word such as "payment".
func (s *secretScan) isAmountsAfterCue(n digitString, distance int) bool {
	amounts := n.every(func(group string) bool { return len(group) >= 3 })
	if !amounts || len(n.digits) < 7 || isMobile(n.digits) {
		return false
	}
	return distance == 0 || distance <= nearReach && !s.all.has(secretCues|identityTalk)
}
