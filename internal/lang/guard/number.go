package guard

import (
	"math/bits"
	"slices"
	"strings"
	"time"
)

const (
	maxDigits   = 19 // a card's
	wholeDigits = 9  // a group this long is a value by itself
)

// A numeral is one or more groups of digits, typed or spoken, read as one value.
type numeral struct {
	span
	digits string
	groups int
	small  int // groups of one or two digits
}

// numerals are the ways to read the groups that begin at one token: one group, two groups, and so on.
type numerals []numeral

func (g numerals) longest() numeral { return g[len(g)-1] }

// digitsAt reads one group.
func (s *secretScan) digitsAt(i int) (digits string, end int) {
	switch c := s.class(i); {
	case c.has(double|triple) && (s.class(i+1).has(digitWord) || s.at(i+1).kind == number && len(s.at(i+1).key) == 1):
		digits, end = s.digitsAt(i + 1)
		if c.has(triple) {
			return strings.Repeat(digits, 3), end
		}
		return digits + digits, end
	case c.has(digitWord):
		return s.spokenDigits(i)
	}
	for end = i; len(digits) <= maxDigits && (end == i || s.at(end).glued); end++ {
		switch t := s.at(end); {
		case t.kind == number:
			digits += t.key
		case t.kind == word && len(t.key) <= 3 && strings.Count(t.key, indicPa) == len(t.key):
			digits += strings.Repeat("5", len(t.key))
		default:
			return digits, end
		}
	}
	return digits, end
}

// spokenDigits reads "four", "fourteen", "forty" or "forty-four".
func (s *secretScan) spokenDigits(i int) (digits string, end int) {
	digit := func(c class) string {
		d := bits.TrailingZeros64(uint64(c & digitWord / digitZero))
		return "0123456789"[d : d+1]
	}
	c, ones := s.classes[i], i+1
	if s.at(ones).is("-") {
		ones++
	}
	switch next := s.class(ones); {
	case c.has(teens):
		return "1" + digit(c), i + 1
	case c.has(tens) && next.has(digitWord) && !next.has(tens|teens|digitZero):
		return digit(c) + digit(next), ones + 1
	case c.has(tens):
		return digit(c) + "0", i + 1
	}
	return digit(c), i + 1
}

func (s *secretScan) groupsAt(first int) (numerals, bool) {
	var all numerals
	n := numeral{span: span{first, first}}
	i, separator := first, ""
	if s.at(i).is("+") {
		i++
	}
	for {
		digits, end := s.digitsAt(i)
		if digits == "" || len(n.digits)+len(digits) > maxDigits || n.groups > 0 && (s.figureEnd(i) > 0 || len(digits) >= wholeDigits && n.digits != "91" && n.digits != "0") {
			return all, len(all) > 0
		}
		n.digits, n.end, n.groups = n.digits+digits, end, n.groups+1
		if len(digits) <= 2 {
			n.small++
		}
		if all = append(all, n); len(digits) >= wholeDigits {
			return all, true
		}
		// Commas and line breaks part single digits and fours; between other groups they make a list.
		loose := len(digits) == 1 || len(digits) == 4 && len(s.at(end+1).key) == 4
		next := ""
		for i = end; i < min(end+2, len(s.tokens)) && (s.at(i).is("-()/_") || s.at(i).is(".") && s.at(i+1).glued || loose && s.at(i).is(",\n")); i++ {
			next += s.tokens[i].key
		}
		// Past a country and area code, a typed value keeps to one separator.
		if next != separator && s.tokens[end-1].kind == number && (n.groups >= 3 || n.groups > 1 && strings.ContainsAny(next, ",\n")) {
			return all, true
		}
		separator = next
	}
}

// isDate reports whether a date such as 2026-03-03 or 3/3/26 begins at token i.
func (p *passage) isDate(i int) bool {
	a, month, c := p.at(i), p.at(i+2), p.at(i+4)
	if a.kind != number || month.kind != number || c.kind != number || !p.at(i+1).is("-/.") || p.at(i+3).key != p.at(i+1).key {
		return false
	}
	if p.at(i+5).key == p.at(i+1).key && p.at(i+6).kind == number && p.at(i+6).glued {
		return false
	}
	upTo := func(t token, most string) bool { return len(t.key) == 1 || len(t.key) == 2 && t.key <= most }
	return upTo(month, "12") && (isYear(a.key) && upTo(c, "31") || upTo(a, "31") && (isYear(c.key) || len(c.key) == 2))
}

// figureEnd returns the end of the date, time, decimal, grouped amount or quantity that begins at token i, or 0.
func (s *secretScan) figureEnd(i int) int {
	t, mid, next := s.at(i), s.at(i+1), s.at(i+2)
	joined := mid.glued && next.glued && next.kind == number
	switch {
	case t.kind != number || len(t.key) > 8:
		return 0
	case s.isDate(i):
		return i + 5
	case joined && s.at(i-1).key == mid.key && t.glued && s.at(i-2).kind == number && mid.is("."): // the end of "4.8.2.9"
		return 0
	case joined && mid.is(".:") && len(next.key) <= 2 && (s.at(i+3).key != mid.key || s.at(i+4).kind != number):
		return i + 3
	case joined && mid.is(",") && len(t.key) <= 3 && len(next.key) >= 2 && len(next.key) <= 3:
		end := i + 3
		for s.at(end).is(",") && s.at(end+1).glued && s.at(end+1).kind == number && len(s.at(end+1).key) <= 3 {
			end += 2
		}
		return end
	case s.class(i+1).has(unit) && (!s.class(i+1).has(currency) || !s.isAmount(i+2)) || mid.is("/") && next.is("-"):
		return i + 1
	case s.class(i-1).has(currency) && s.at(i-2).kind != number || s.at(i-1).is(".") && s.class(i-2).has(currency) && s.grammar[i-2].has(abbreviation):
		return i + 1
	}
	return 0
}

func (s *secretScan) isAmount(i int) bool {
	return s.at(i).kind == number || s.at(i).is(".") && s.at(i+1).kind == number
}

// numberAt reads the number that begins at token i. The mark is "" if it is public.
func (s *secretScan) numberAt(i int) (edit, bool) {
	if t := s.tokens[i]; t.kind != number && !s.classes[i].has(digitWord|double|triple) && !t.is("+") && t.key != indicPa {
		return edit{}, false
	}
	if end := s.figureEnd(i); end > 0 {
		if v := (span{i, end}); s.isPunctuatedCode(v) {
			return edit{v, codeMark}, true
		}
		return edit{span: span{i, end}}, true
	}
	readings, ok := s.groupsAt(i)
	if !ok {
		return edit{}, false
	}
	if len(readings.longest().digits) < 3 {
		return edit{span: readings.longest().span}, true
	}
	for _, n := range slices.Backward(readings) {
		if mark := s.known[national(n.digits)]; mark != "" && s.inTurn {
			return edit{n.span, mark}, true
		}
	}
	best, bestDistance := numeral{}, farReach+1
	var bestMark string
	for _, n := range slices.Backward(readings) {
		if len(n.digits) < 3 || n.end < readings.longest().end && n.small == n.groups && len(n.digits) < 10 {
			continue // too short, or only the start of a list
		}
		mark, distance, ok := s.nearestCue(n.span, len(n.digits), func(cue class) (string, bool) { return s.readNumber(n, cue) })
		if ok && distance < bestDistance && s.convinces(mark, distance, n, readings.longest()) {
			best, bestDistance, bestMark = n, distance, mark
		}
	}
	if best.digits != "" {
		if _, seen := s.known[national(best.digits)]; s.known != nil && !seen && bestMark == "" {
			s.known[national(best.digits)] = ""
		}
		return edit{best.span, bestMark}, true
	}
	for _, n := range slices.Backward(readings) {
		if mark, ok := s.readAnswer(n); ok {
			return edit{n.span, mark}, true
		}
		if len(n.digits) < wholeDigits && n.small == n.groups && n.end < readings.longest().end {
			continue // only the start of a list
		}
		if mark := s.readUnexplained(n); mark != "" {
			return edit{n.span, mark}, true
		}
	}
	if run := readings.longest(); run.small == run.groups {
		return edit{span: run.span}, true // a list of small figures
	}
	return edit{span: readings[0].span}, true
}

// convinces reports whether a cue at that distance settles n, which is the start or the whole of a run of groups.
func (s *secretScan) convinces(mark string, distance int, n, run numeral) bool {
	size := len(n.digits)
	switch {
	case mark == "" && n.groups > 1:
		return size >= 11 && size <= 13 && (distance == 0 || !s.looksLikePhone(n))
	case mark == "": // a mobile number stays private unless it is plainly labelled as something else
		return distance == 0 || n.end == run.end && !s.looksLikePhone(n)
	case size < wholeDigits && strings.HasSuffix(n.digits, "000"): // likelier an amount
		return distance == 0
	case n.small >= 3 && n.groups < size: // likelier a list
		return distance < 2 || size >= 10 && distance <= nearReach
	case n.small >= 3: // digit by digit
		return distance <= nearReach
	}
	return true
}

// readNumber says what cue makes of n, if a value of that kind can be n's size.
func (s *secretScan) readNumber(n numeral, cue class) (mark string, fits bool) {
	if !cue.has(anyCue) {
		return "", false
	}
	size := len(n.digits)
	within := func(c class, least, most int) bool { return cue.has(c) && size >= least && size <= most }
	tail := size == 4 && s.isTail(n)
	switch {
	case within(aadhaarCue, 11, 13), within(aadhaarCue, 16, 16), tail && cue.has(aadhaarCue):
		return aadhaarMark, true
	case within(phoneCue, 10, 11), cue.has(phoneCue|upiCue) && isMobile(national(n.digits)), tail && cue.has(phoneCue):
		return phoneMark, true
	case within(cardCue, 12, maxDigits), tail && cue.has(cardCue):
		return cardMark, true
	case within(accountCue, 8, 18), tail && cue.has(accountCue):
		return accountMark, true
	case within(codeCue, 4, 8), within(cvvCue, 3, 4):
		return codeMark, true
	case within(plainCode, 4, 8) && s.isLoginCode(n):
		return codeMark, true
	case within(pinCue, 4, 6), within(passwordCue, 4, maxDigits), within(plainPIN|postalCue, 4, 4), within(plainPIN, 5, 5),
		within(plainPIN, 6, 6) && !isPostal(n.digits):
		return passwordMark, true
	}
	return "", within(longCue, 11, 15) || within(longCue|shortCue|plainPIN|postalCue, 3, 7) || within(recordCue, 3, maxDigits)
}

// isTail reports whether n is given as the last digits of a longer number.
func (s *secretScan) isTail(n numeral) bool {
	before := s.at(n.first - 1)
	if before.is("-") {
		before = s.at(n.first - 2)
	}
	return before.is("*") && s.at(n.first-3).is("*") || strings.HasPrefix(before.key, "xx") || s.around(n.span, 5).has(lastDigits)
}

// readAnswer reads n as the answer to the bot's last question.
func (s *secretScan) readAnswer(n numeral) (mark string, ok bool) {
	if s.asked == 0 || len(n.digits) < 3 || len(n.digits) < 9 && !s.isBare(n.span) {
		return "", false
	}
	cues := s.asked &^ (longCue | recordCue | shortCue)
	if s.asked.has(codeOwner) && !s.asked.has(loginTalk) {
		cues &^= plainCode
	}
	mark, _ = s.readNumber(n, cues)
	_, public := s.readNumber(n, s.asked&(longCue|recordCue))
	switch {
	case mark == aadhaarMark && !isAadhaar(n.digits) && s.asked.has(accountCue):
		return accountMark, true
	case mark == aadhaarMark && public && !isAadhaar(n.digits): // the bot asked for both
		return "", true
	case mark == "" && cues.has(plainCode) && (len(n.digits) == 6 || len(n.digits) >= 4 && len(n.digits) <= 8 && cues.has(phoneCue|bySMS|arrival)):
		return codeMark, true
	case mark == "" && s.looksLikePhone(n):
		return phoneMark, true
	}
	return mark, mark != "" || public && n.groups == 1 || public && len(n.digits) == 12
}

// readUnexplained judges by its shape a number that no cue explains.
func (s *secretScan) readUnexplained(n numeral) string {
	size := len(n.digits)
	inFours := n.groups > 1 && len(s.at(n.first).key) == 4 && n.small == 0
	_, vouched := s.known[national(n.digits)]
	switch {
	case s.looksLikePhone(n):
		return phoneMark
	case size >= 15 && size <= 16 && (n.groups == 1 || inFours) && passesLuhn(n.digits) && !s.isListOfAmounts(n):
		return cardMark
	case !vouched && s.isStrayCode(n):
		return codeMark
	case vouched:
		return ""
	case isAadhaar(n.digits) && (n.groups == 1 || inFours) && !beginsWithDate(n.digits) && !s.around(n.span, maxSteps).has(longCue|shortCue|herdTalk):
		// Alone, a text cannot know that its turn vouched for the number, so it needs the card's own grouping
		// within a sentence, or a person beside it. A bare answer to "which tag?" has neither.
		if s.inTurn && !(s.all|s.elsewhere&^s.asked).has(longCue) || inFours && !s.isBare(n.span) || s.around(n.span, 6).has(identityTalk) {
			return aadhaarMark
		}
	case s.inTurn && n.groups == 1 && size == 12 && isMobile(national(n.digits)):
		return phoneMark
	case s.inTurn && n.groups == 1 && (size == 11 || size >= 14):
		return accountMark
	}
	return ""
}

// looksLikePhone reports whether n is a mobile number, or a landline with its area code, grouped as one.
func (s *secretScan) looksLikePhone(n numeral) bool {
	size, first := len(n.digits), s.at(n.first)
	switch {
	case first.is("+"):
		return size >= 10 && size <= 13
	case s.class(n.first).has(digitWord | double | triple):
		return isMobile(national(n.digits))
	case size == 10 && n.small == n.groups: // dictated in ones or twos
		return isMobile(n.digits) && s.at(n.end).kind != number && !s.at(n.first+1).is(",") && !s.around(n.span, maxSteps).has(shortCue|unit)
	case size == 10:
		return isMobile(n.digits) && n.groups <= 3 && n.small <= 1 && (n.groups == 1 || !s.isListOfAmounts(n))
	case size == 11 && n.digits[0] == '0':
		return n.groups <= 3 && (n.groups > 1 || isMobile(n.digits[1:]))
	}
	return (first.key == "91" || first.key == "0091") && n.groups <= 4 && isMobile(national(n.digits))
}

// isListOfAmounts reports whether the groups of n are all round, or stand right beside a word for an amount.
func (s *secretScan) isListOfAmounts(n numeral) bool {
	round := n.groups > 1
	for _, t := range s.tokens[n.first:n.end] {
		round = round && (t.kind != number || strings.HasSuffix(t.key, "00"))
	}
	_, distance, ok := s.nearestCue(n.span, len(n.digits), func(cue class) (string, bool) { return "", cue.has(shortCue | unit) })
	return round || n.groups > 1 && ok && distance == 0
}

// isAadhaar reports whether digits could be an Aadhaar number. So could one in ten tags and tickets.
func isAadhaar(digits string) bool {
	return len(digits) == 12 && digits[0] >= '2' && passesVerhoeff(digits)
}

// beginsWithDate reports whether twelve digits read as a ticket's DDMMYYYY, as about one Aadhaar number in 20,000 does.
func beginsWithDate(digits string) bool {
	day, err := time.Parse("02012006", digits[:8])
	return err == nil && day.Year() >= 2020 && day.Year() < 2050
}

// passesVerhoeff multiplies the permuted digits in the dihedral group of order ten.
func passesVerhoeff(digits string) bool {
	permutation := [10]int{1, 5, 7, 6, 2, 8, 3, 0, 9, 4}
	product := 0
	for place := range len(digits) {
		d := int(digits[len(digits)-1-place] - '0')
		for range place % 8 {
			d = permutation[d]
		}
		turn := product + d
		if product >= 5 {
			turn = product - d + 10
		}
		product = turn%5 + 5*((product/5+d/5)%2)
	}
	return product == 0
}

func passesLuhn(digits string) bool {
	sum := 0
	for place := range len(digits) {
		d := int(digits[len(digits)-1-place]-'0') << (place % 2)
		sum += d/10 + d%10
	}
	return sum%10 == 0
}
