package figure

import (
	"math"
	"strconv"
	"strings"
)

// amount reads a number in digits, words or both: "4,650", "1.5 lakh", "ચાર હજાર છસો પચાસ".
func (p *passage) amount(i int) (reading, bool) {
	r, ok := p.simpleNumber(i)
	if !ok {
		if !p.at(i).has(multiplier) || p.at(i).has(weak|plural) || p.at(i-1).resemblesNumber() {
			return r, false
		}
		// "A thousand" is a figure; "a few thousand" is none.
		r = reading{first: i, end: i, amount: 1, inWords: true, doubtful: !p.is(i-1, "a")}
	}
	total := 0.0
	part := r.amount
	for steps := 0; steps < maxMultipliers && !r.ordinal && len(r.value) <= maxAmountDigits; steps++ {
		scale, end := p.multiplierAt(r.end, r.first)
		if scale == 0 || scale == r.scale {
			break
		}
		if part *= scale; scale >= 1000 {
			total = total + part
			part = 0
		}
		r.end = end
		r.scale = scale
		r.plain = false
		if p.andAHalf(r.end) {
			r.end += 3
			part += scale / 2
		} else if more, ok := p.addend(r.end, r.first, scale, total+part); ok {
			r.end = more.end
			part = part + more.amount
		}
	}
	if r.scale > 0 {
		for k := range r.others {
			if other, err := strconv.ParseFloat(r.others[k].value, 64); err == nil {
				r.others[k].value = format(total + part + (other-r.amount)*r.scale)
			}
		}
		r.amount = total + part
		r.value = format(r.amount)
	}
	switch {
	case r.scale == lakh && part >= 10 && part < 100: // "one lakh ninety" leaves out its "thousand"
		r.also(format(total+part*1000), "")
	case r.scale >= 1000 && part >= 1 && part <= 9: // "three thousand seven fifty" leaves out its "hundred"
		tens, ok := p.simpleNumber(r.end)
		if ok && tens.inWords && tens.amount >= 10 {
			r.also(format(total+part*100+tens.amount), "")
		}
	}
	return r, r.end > r.first
}

// andAHalf reports whether those words start at token i, as in "a lakh and a half".
func (p *passage) andAHalf(i int) bool { return p.is(i, "and") && p.is(i+1, "a") && p.is(i+2, "half") }

const lakh = 1e5

// maxMultipliers is enough for crore, lakh, thousand and two hundreds.
const maxMultipliers = 5

// multiplierAt returns the multiplier at token i of the number that starts at first, or 0.
func (p *passage) multiplierAt(i, first int) (scale float64, end int) {
	if p.glued(i, "-") {
		i++
	}
	t := p.at(i)
	switch {
	case t.text == "k" && !t.spaced && p.at(i-1).class == digits:
		return 1e3, i + 1
	case t.text == "l" && !t.spaced && p.currencyBefore(first) >= 0:
		return 1e5, i + 1
	case t.has(multiplier) && !t.has(weak):
		return t.value, i + 1
	case t.has(multiplier) && p.at(i-1).has(numeral|fraction) && !p.at(i-1).has(english):
		if p.at(i-1).has(weak) && p.english && p.at(i+1).unit == "" {
			break // "be so rupiya" is 200; "it would be so good" is not
		}
		return t.value, i + 1
	}
	return 0, i
}

// addend reads the smaller number that continues one after a multiplier: the fifty of "six hundred and fifty".
func (p *passage) addend(i, first int, scale, sofar float64) (reading, bool) {
	afterAnd := p.is(i, "and")
	more, ok := p.simpleNumber(p.skip(i, "and"))
	if !ok || more.ordinal || afterAnd && (!more.inWords || p.is(first-1, "between")) {
		return more, false
	}
	if next, _ := p.multiplierAt(more.end, first); next > 0 {
		// "Two hundred fifty thousand" goes on; "5 હજાર 6 હજાર" is two amounts.
		return more, more.amount*next < scale || scale == 100 && next > scale && more.amount < scale && sofar < 1000
	}
	// In "5 હજાર 2 મહિના પહેલાં" the 2 belongs to the months.
	after := p.at(more.end)
	counted := after.has(month|clock) || after.unit != "" && !isMeasure(after.unit) && (scale > 100 || !more.inWords)
	unsure := p.at(more.first).has(weak) && after.unit == ""
	return more, more.amount < scale && !counted && !unsure && (more.inWords || more.amount >= 10)
}

// simpleNumber reads a number that has no multiplier.
func (p *passage) simpleNumber(i int) (r reading, ok bool) {
	t := p.at(i)
	switch {
	case t.class == digits:
		r = p.numberInDigits(i)
	case t.text == "." && (t.spaced || i == 0) && p.at(i+1).class == digits && !p.at(i+1).spaced && p.at(i-1).unit != rupee:
		r = reading{first: i, end: i + 2}
		r.setDecimal("0", p.at(i+1).text)
	case t.has(fraction):
		// સવા બે is 2¼, સાડા ત્રણ 3½ and પોણા બે 1¾. Alone, સવા is 1¼ and પોણો ¾.
		r = reading{first: i, end: i + 1, amount: 1 + t.value, inWords: true}
		if next := p.at(i + 1); next.has(numeral) {
			r.end = i + 2
			r.amount = next.value + t.value
		} else if next.class == digits && len(next.text) <= 2 {
			r.end = i + 2
			r.amount = float64(integer(next.text)) + t.value
		} else if t.value == 0.5 {
			return r, false
		}
		r.value = format(r.amount)
	case t.has(numeral):
		r = p.numberInWords(i)
		if t.has(weak) && t.isLatin() && p.isEnglishPhrase(i) {
			return r, false
		}
	default:
		return r, false
	}
	p.addFraction(&r)
	return r, true
}

// isEnglishPhrase tells "do cows eat" from "do litre".
func (p *passage) isEnglishPhrase(i int) bool {
	next := p.at(i + 1)
	return next.text == p.at(i).text || p.english && next.has(english) && next.unit != "" && !isMeasure(next.unit)
}

func (p *passage) numberInDigits(i int) reading {
	r := reading{first: i, end: i + 1}
	// Indian and Western grouping both end in three digits, which a list such as 10,12,15 does not.
	const maxGroups = 5
	for j := i + 1; len(p.at(i).text) <= 3 && j < i+2*maxGroups && p.digitsAfter(j, ","); j += 2 {
		size := len(p.at(j + 1).text)
		if size == 3 {
			r.end = j + 2
		} else if size != 2 {
			break
		}
	}
	if r.end == i+3 && len(p.at(i).text) == 3 && p.at(i + 2).text[0] != '0' {
		r.also(p.at(i).text, "") // "500,600" may be two amounts
		r.also(p.at(i+2).text, "")
	}
	whole := p.joined(i, r.end)
	decimals := ""
	if p.digitsAfter(r.end, ".") {
		decimals = p.at(r.end + 1).text
		r.end += 2
	}
	r.setDecimal(whole, decimals)
	r.plain = r.end == i+1
	if value, ok := p.slashFraction(i); ok {
		r.end = i + 3
		r.amount = value
		r.value = format(value)
		r.plain = false
	}
	if next := p.at(r.end); r.plain && next.has(ordinalEnding) && (!next.spaced || !next.isLatin() && p.at(r.end+1).unit != "") {
		r.end = r.end + 1
		r.ordinal = true
		r.plain = false
	}
	return r
}

func (r *reading) setDecimal(whole, decimals string) {
	r.value = strings.TrimLeft(whole, "0")
	if r.value == "" {
		r.value = "0"
	}
	decimals = strings.TrimRight(decimals, "0")
	if decimals != "" {
		r.value += "." + decimals
	}
	// The only error is a value too large, and then the result is infinity.
	r.amount, _ = strconv.ParseFloat(r.value, 64)
}

// slashFraction reads 1/2, 1/4 or 3/4 before a unit. Elsewhere they may be dates.
func (p *passage) slashFraction(i int) (float64, bool) {
	if p.at(i).class != digits || !p.digitsAfter(i+1, "/") || p.at(i+3).unit == "" {
		return 0, false
	}
	switch p.at(i).text + "/" + p.at(i+2).text {
	case "1/2":
		return 0.5, true
	case "1/4":
		return 0.25, true
	case "3/4":
		return 0.75, isMeasure(p.at(i + 3).unit) // "3/4 days" is three or four
	}
	return 0, false
}

func (p *passage) numberInWords(i int) reading {
	t := p.at(i)
	r := reading{first: i, end: i + 1, amount: t.value, inWords: true, ordinal: t.has(ordinal), doubtful: t.has(weak | vague)}
	if t.has(english) && t.value >= 20 && !r.ordinal {
		j := r.end
		if p.glued(j, "-") {
			j++
		}
		if ones := p.at(j); ones.has(english) && ones.has(numeral) && ones.unit == "" && ones.value >= 1 && ones.value <= 9 {
			r.end = j + 1
			r.amount = t.value + ones.value
			r.ordinal = ones.has(ordinal)
		}
	}
	if t.value == 3 && p.is(p.skip(r.end, "-"), "quarters") && p.is(p.skip(r.end, "-")+1, "of") {
		r.end = p.skip(r.end, "-") + 1
		r.amount = 0.75
	}
	if r.amount > 0 && r.amount < 1 && p.is(r.end, "of") && p.is(r.end+1, "a", "an") || p.is(i, "couple", "pair") {
		r.end = p.skip(r.end, "of")
	}
	if r.amount > 0 && r.amount < 1 && p.at(r.end+1).class == word {
		r.end = p.skip(r.end, "a", "an")
	}
	r.value = format(r.amount)
	if t.otherValue > 0 {
		r.also(format(t.otherValue), "")
	}
	return r
}

// addFraction continues a whole number with "and a half", "½", "1/2" or "point five".
func (p *passage) addFraction(r *reading) {
	if r.ordinal || len(r.value) > maxAmountDigits || strings.Contains(r.value, ".") {
		return
	}
	end := r.end
	part := 0.0
	afterAnd := p.skip(p.skip(p.skip(p.skip(p.skip(end, "-"), "and"), "-"), "a"), "-")
	if value, ok := p.slashFraction(end); ok {
		end = end + 3
		part = value
	} else if value, ok := p.slashFraction(end + 1); ok && p.is(end, "and") {
		end += 4
		part = value
	} else if t := p.at(end); t.class == symbol && t.has(numeral) {
		end = end + 1
		part = t.value
	} else if p.is(p.skip(end, "-"), "and") && p.is(afterAnd, "half") {
		end = afterAnd + 1
		part = 0.5
	} else if t.has(decimalPoint) {
		decimals := "0."
		for j := end + 1; j <= end+3; j++ {
			if d := p.at(j); d.has(numeral) && !d.has(ordinal) && d.value == math.Trunc(d.value) {
				decimals += format(d.value)
			} else if d.class == digits && j == end+1 {
				decimals += d.text
			} else {
				break
			}
			r.end = j + 1
		}
		end = r.end
		part, _ = strconv.ParseFloat(decimals, 64)
	}
	r.end = end
	if part > 0 {
		r.amount = r.amount + part
		r.plain = false
		r.value = format(r.amount)
	}
}

// format rounds away what binary arithmetic adds to 1.1 × 100000.
func format(amount float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(amount, 'f', 4, 64), "0"), ".")
}

// integer returns the value of a few digits, and -1 for anything else.
func integer(s string) int {
	if len(s) > 4 || s == "" || s[0] < '0' || s[0] > '9' {
		return -1
	}
	n, _ := strconv.Atoi(s)
	return n
}
