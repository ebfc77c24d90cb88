package figure

import (
	"slices"
	"strings"
)

// The units that the reader treats specially. words/units.txt has them all.
const (
	rupee   = "rupee"
	percent = "percent"
	fat     = "fat"
	snf     = "snf"
	animal  = "animal"
	calf    = "calf"
	times   = "time"
	year    = "year"
)

type family uint8

const (
	measure family = iota + 1
	duration
	livestock
	counted
)

func isUnit(unit string) bool { return families[unit] != 0 }

func isMeasure(unit string) bool { return families[unit] == measure }

// alike lists the units that a fair retelling may use for one another.
var alike = map[string][]string{
	percent:  {fat, snf},
	animal:   {"cow", "buffalo", calf, "heifer", "bull", "goat"},
	"heifer": {"cow", "buffalo", calf},
	"bull":   {calf},
	times:    {"dose", "injection", "lactation", "visit", "instalment"},
	"dose":   {"injection", "tablet", "bottle", "bag"},
}

// supports reports whether a value stated with one unit may be claimed with another.
func supports(stated, claimed string) bool {
	if stated == asCount && claimed != "" {
		return !isMeasure(claimed)
	}
	return stated == claimed || stated == "" || claimed == "" ||
		slices.Contains(alike[stated], claimed) || slices.Contains(alike[claimed], stated)
}

// attachUnit finds the unit of r, before or after it.
func (p *passage) attachUnit(r *reading) {
	first := p.at(r.first)
	if first.unit != "" && first.has(english) && r.end == r.first+1 { // "twice"
		r.unit = first.unit
		return
	}
	unit, end := p.unitAfter(r)
	currency := p.currencyBefore(r.first)
	test := p.cueIndex(r.first, milkTest)
	switch {
	case currency >= 0 && (unit == "" || isMeasure(unit) || p.at(currency).has(english) || p.at(currency).class == symbol):
		if unit == rupee {
			r.end = end
		} else if unit != "" {
			r.also(r.value, unit)
		}
		r.first = currency
		r.unit = rupee
	case test >= 0 && p.isTestResult(r, test) && (unit == "" || supports(percent, unit)):
		r.unit = p.at(test).unit
		if p.at(test-2).has(milkTest) && test-2 >= p.taken() || p.at(test-1).has(milkTest) && test > p.taken() {
			r.unit = percent // "fat and SNF were 3.1 and 8.5"
		}
		if unit == percent {
			r.end = end
		} else if unit != "" {
			r.also(r.value, unit)
		}
		if test < r.first-1 && unit == "" {
			r.also(r.value, "")
		}
	case unit != "":
		if p.at(end - 1).has(weak) {
			r.also(r.value, "")
		}
		if isMeasure(unit) && p.cueBefore(r.first, priceCue) {
			r.also(r.value, rupee) // "ભાવ 45 લિટર"
		}
		// "The first day", "a second time" and "a second cow" are turns of speech.
		idiom := r.amount == 1 || r.amount == 2 && (unit == times || families[unit] == livestock)
		r.doubtful = r.doubtful || r.ordinal && r.inWords && idiom
		r.unit = unit
		r.end = end
	}
}

// isTestResult reports whether r can be the fat or SNF named at token test.
// It is in "fat fell to 3", and is not in "fat was low in 3 samples".
func (p *passage) isTestResult(r *reading, test int) bool {
	next := p.at(r.end)
	unknownPlural := next.isLatin() && strings.HasSuffix(next.text, "s") && next.meaning == meaning{}
	countsNext := unknownPlural && test < r.first-1 && !strings.Contains(r.value, ".")
	return r.amount < maxTestResult && !r.ordinal && !p.at(r.first).has(weak) && !countsNext
}

// maxTestResult is above the fat or SNF of any milk, in percent.
const maxTestResult = 20

// currencyBefore returns the index of the rupee sign or word that leads token i, or -1.
func (p *passage) currencyBefore(i int) int {
	j := i - 1
	if p.is(j, ":", "-") || p.is(j, ".") && !p.at(j-1).has(plural) && len([]rune(p.at(j-1).text)) <= 3 {
		j--
	}
	if t := p.at(j); j >= p.taken() && t.unit == rupee && !t.has(inflected) {
		return j
	}
	return -1
}

// unitAfter returns the unit that follows r, or "", and the index after it.
func (p *passage) unitAfter(r *reading) (unit string, end int) {
	i := r.end
	switch {
	case p.glued(i, "-"):
		i++
	case p.is(i, "/") && p.is(i+1, "-"):
		return rupee, i + 2
	case p.is(i, "per") && p.is(i+1, "cent"):
		return p.afterPercent(i + 2)
	case p.is(i, "of") && p.is(i+1, "his", "her", "my", "our", "their", "the") && r.amount > 1 && !r.ordinal:
		i = p.skipModifiers(i + 2)
		if families[p.at(i).unit] != livestock {
			return "", r.end
		}
	}
	i = p.skipModifiers(i)
	t := p.at(i)
	unit = t.unit
	end = i + 1
	if t.class == word && unit == "" && p.is(i+1, ".") && !p.at(i+1).spaced && !t.isLatin() {
		if dotted := lookUp(t.text + p.at(i+2).text); isMeasure(dotted.unit) { // મિ.લી.
			return dotted.unit, i + 3
		}
	}
	kind := families[unit]
	switch {
	case t.has(numeral) && t.has(english), unit == "":
		return "", r.end
	case unit == percent:
		return p.afterPercent(end)
	case unit == rupee && p.leadsNumber(i), t.has(milkTest) && (r.amount >= maxTestResult || r.ordinal):
		return "", r.end
	case kind == measure:
		return unit, end
	case r.amount >= 200 && !t.has(plural), kind == livestock && strings.Contains(r.value, "."):
		return "", r.end // "500 ગાયના ઈલાજના" and "5000 મહિને" are money
	case kind == livestock && !t.has(plural|inflected):
		next := p.at(end)
		switch {
		case next.has(animalProduct):
			return "", r.end
		case next.unit == calf:
			return calf, end + 1
		case families[next.unit] == livestock:
			return animal, end + 1 // "ગાય ભેંસ"
		}
	}
	return unit, end
}

// afterPercent reads "3.1% fat" as a fat value.
func (p *passage) afterPercent(end int) (string, int) {
	if t := p.at(end); t.has(milkTest) && (p.at(end+1).class != digits || p.at(p.numberInDigits(end+1).end).unit != "") {
		return t.unit, end + 1
	}
	return percent, end
}

// leadsNumber reports whether the currency at token i belongs to the digits
// after it: it does in "on the 5 Rs 500", and does not in "500 Rs 20 litres".
func (p *passage) leadsNumber(i int) bool {
	next := p.skip(i+1, ".")
	if t := p.at(i); p.at(next).class != digits || !t.spaced || t.has(plural|inflected) || len([]rune(t.text)) > 3 {
		return false
	}
	after := p.at(p.numberInDigits(next).end)
	return after.unit == "" && !after.has(month|clock|ordinalEnding)
}

// skipModifiers passes the words between a number and what it counts: "3 more days", "two sick Gir cows".
func (p *passage) skipModifiers(i int) int {
	const reach = 3
	known := true
	for j := i; j <= i+reach; j++ {
		t := p.at(j)
		switch {
		case t.unit != "" && (known || t.has(plural) && families[t.unit] == livestock) &&
			(j == i || t.unit != rupee || t.has(plural)):
			return j
		case t.has(modifier), p.glued(j, "-"):
		case t.isLatin() && t.meaning == meaning{}:
			known = false
		default:
			return i
		}
	}
	return i
}
