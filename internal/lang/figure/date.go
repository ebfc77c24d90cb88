package figure

import "strings"

// numericDate reads a date or a time of day that is written in digits and symbols.
func (p *passage) numericDate(i int) (reading, bool) {
	a := p.at(i).text
	b := p.at(i + 2).text
	c := p.at(i + 4).text
	mark := p.at(i + 1).text
	size := 0
	if !p.digitsAfter(i+1, "-/.:") || p.currencyBefore(i) >= 0 {
		return reading{}, false
	}
	three := p.digitsAfter(i+3, mark)
	switch {
	case mark == ":":
		if within(a, 0, 24) && len(b) == 2 && within(b, 0, 59) && !isMeasure(p.at(i+3).unit) {
			size = p.clockEnd(i+3) - i
		}
	case three:
		dayFirst := within(a, 1, 31) && within(b, 1, 31) && min(integer(a), integer(b)) <= 12 &&
			(isYear(c) || len(c) == 2 && !isMeasure(p.at(i+5).unit))
		if (dayFirst || isYear(a) && within(b, 1, 12) && within(c, 1, 31)) && !p.digitsAfter(i+5, mark) {
			size = 5
		}
		if size > 0 && p.is(i+5, "t") && p.digitsAfter(i+7, ":") {
			size = p.clockEnd(i+7) - i
		}
	case mark == ".":
		if within(a, 0, 24) && len(b) == 2 && within(b, 0, 59) && p.at(i+3).has(clock) {
			size = 3
		}
	case mark == "/" && p.is(i-1, "on") && len(b) == 2 && within(a, 1, 31) && within(b, 1, 12) && !isMeasure(p.at(i+3).unit):
		size = 3
	case p.at(i+3).unit != "" && !isRecentYear(a) && !isRecentYear(b):
	case isYear(a) && (len(b) == 2 && within(b, 1, 12) || integer(b) == integer(a)+1 || integer(b) == integer(a)%100+1),
		within(a, 1, 12) && isYear(b):
		if !p.cueBefore(i, identifierCue) {
			size = 3
		}
	case mark == "/" && within(a, 1, 31) && within(b, 1, 12):
		size = 3
	}
	if size == 0 {
		return reading{}, false
	}
	r := reading{first: i, end: i + size, mention: mention{a, asDate}}
	for _, part := range []string{b, c} {
		if isYear(part) {
			r.also(part, asDate)
		}
	}
	return r, true
}

// clockEnd skips the seconds and their fraction.
func (p *passage) clockEnd(i int) int {
	for steps := 0; steps < 3 && p.digitsAfter(i, ":."); steps++ {
		i += 2
	}
	return i
}

// readAsDate recognises a day, a year or an hour by the words around it.
func (p *passage) readAsDate(r *reading) bool {
	if r.scale > 0 || p.currencyBefore(r.first) >= 0 {
		return false
	}
	after := p.at(p.skip(r.end, "of", "-"))
	before := p.monthBefore(r.first)
	unit, _ := p.unitAfter(r)
	switch {
	case r.amount <= 24 && (p.at(r.end).has(clock) || p.is(r.end, "a", "p") && p.is(r.end+1, ".") && p.is(r.end+2, "m")):
	case r.amount >= 1 && r.amount <= 31 && !strings.Contains(r.value, "."):
		switch {
		case after.has(month) && !p.cueBefore(r.first, milkTest):
			if after.has(weak) {
				r.also(r.value, "")
			}
		case before >= 0 && unit != "" && !isMeasure(unit) && p.is(before-1, "on", "by", "the", "until", "till"):
			r.also(r.value, unit)
		case unit != "":
			return false
		case before >= 0:
			if p.at(before).has(weak) {
				r.also(r.value, "")
			}
		case !r.ordinal || !p.is(r.first-1, "the", "on") || r.inWords:
			return false
		}
	case p.isYearOfSeason(r) && (!isMeasure(unit) || p.at(r.end).has(milkTest)):
	case r.plain && isYear(p.at(r.first).text) && !isMeasure(unit) &&
		!p.cueBefore(r.first, identifierCue) && !p.cueBefore(r.first, tailCue):
		named := before >= 0 || p.at(r.first-1).has(yearCue) || p.at(r.first-1).unit == year ||
			p.is(r.first-1, ",") && p.monthBefore(p.lastStart()) >= 0
		recent := isRecentYear(r.value)
		if !named && (!recent || p.cueBefore(r.first, moneyCue) && !p.is(r.first-1, "of", "for", "from")) ||
			unit != "" && !recent {
			return false
		}
		if !named || !recent {
			r.also(r.value, "")
		}
	case p.is(r.first-1, "at") && r.amount <= 24 && len(p.at(r.end-1).text) == 2 && p.is(r.end, "in") && p.is(r.end+1, "the"):
		r.also(r.value, "") // "at 6.30 in the morning"
	default:
		return false
	}
	r.unit = asDate
	return true
}

// isYearOfSeason reports whether r stands as in "Diwali 2026", "the monsoon of 2026" or "the 2026 kharif".
func (p *passage) isYearOfSeason(r *reading) bool {
	if !r.plain || !isYear(r.value) || integer(r.value)%50 == 0 { // a round number is likelier the bonus
		return false
	}
	before := r.first - 1
	if p.is(before, "of", ",", "(", "-") {
		before--
	}
	return p.at(before).has(season) || p.at(r.end).has(season)
}

func (p *passage) lastStart() int {
	if len(p.readings) == 0 {
		return 0
	}
	return p.readings[len(p.readings)-1].first
}

// monthBefore returns the index of a month's name just before token i, or -1.
func (p *passage) monthBefore(i int) int {
	j := i - 1
	if p.is(j, "-") || p.is(j, ".", ",") && (len(p.at(j-1).text) <= 4 || isYear(p.at(i).text)) {
		j--
	}
	if t := p.at(j); t.has(month) && !t.has(inflected) {
		// In "5 March 12", the day is already given.
		if isYear(p.at(i).text) || len(p.readings) == 0 || p.taken() != j || p.readings[len(p.readings)-1].unit != asDate {
			return j
		}
	}
	return -1
}

func within(s string, low, high int) bool {
	return len(s) <= 2 && integer(s) >= low && integer(s) <= high
}

func isYear(s string) bool { return integer(s) >= 1900 && integer(s) <= 2099 }

// isRecentYear reports whether a number is likelier a year than an amount, with nothing to say which.
func isRecentYear(s string) bool { return integer(s) > 2010 && integer(s) < 2040 }
