package figure

import "sync"

// impliedValues reports what is said with no number: "a cow", "અઠવાડિયાથી", "morning and evening".
func (p *passage) impliedValues(add func(value, unit string)) {
	readings := p.readings
	for i := range p.tokens {
		for len(readings) > 0 && readings[0].end <= i {
			readings = readings[1:]
		}
		t := p.at(i)
		switch {
		case len(readings) > 0 && readings[0].first <= i && !readings[0].doubtful: // "che athvadiya" may be "is, a week"
		case t.has(numeral) && t.has(weak) && p.at(i+1).unit != "" && !p.at(i+1).has(plural):
			add(format(t.value), p.at(i+1).unit) // "doctor e be injection apya", among English loanwords
		case t.has(fortnight):
			add("15", "day")
			add("2", "week")
		case t.has(morning):
			if p.at(i+1).has(evening) || p.at(i+2).has(evening) {
				add("2", times)
			}
		case t.unit == "" || t.has(plural):
		case p.andAHalf(i + 1):
			add("1.5", t.unit)
		case !isMeasure(t.unit) || p.is(i-1, "a", "an", "per", "પ્રતિ", "प्रति") || p.is(i+1, "દીઠ"):
			add("1", t.unit)
		}
	}
}

// hasUnreadNumber looks for an unknown word that stands where a number would
// and is spelled almost like one. Number words from 11 to 99 are irregular in
// Gujarati and Hindi, and no list has every spelling.
func (p *passage) hasUnreadNumber() bool {
	for i := range p.tokens {
		t := p.at(i)
		next := p.at(i + 1)
		beforeUnit := next.has(multiplier) && !next.has(weak) || next.unit != "" && !next.has(weak|milkTest)
		if beforeUnit && t.resemblesNumber() {
			return true
		}
	}
	return false
}

func (t *token) resemblesNumber() bool {
	if t.class != word || t.meaning != (meaning{}) || len(t.text) > maxWordBytes {
		return false
	}
	letters := []rune(string(appendKey(nil, t.text)))
	// Short words are one slip away from too many ordinary ones.
	shortest := 5
	slips := 1
	if t.isLatin() {
		shortest = 7
	} else if len(letters) >= 8 {
		slips = 2
	}
	if len(letters) < shortest {
		return false
	}
	for _, number := range irregularNumbers()[letters[0]] {
		if withinEdits(letters, number, slips) {
			return true
		}
	}
	return false
}

// irregularNumbers holds the Gujarati and Hindi words for 11 to 99, by first letter.
var irregularNumbers = sync.OnceValue(func() map[rune][][]rune {
	numbers := map[rune][][]rune{}
	for key, m := range vocabulary().loose {
		if m.has(numeral) && m.value > 10 && !m.has(weak|ordinal) {
			letters := []rune(key)
			numbers[letters[0]] = append(numbers[letters[0]], letters)
		}
	}
	return numbers
})

// withinEdits reports whether that many insertions, deletions or replacements turn a into b.
func withinEdits(a, b []rune, edits int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= edits
	}
	return edits > 0 &&
		(withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1))
}
