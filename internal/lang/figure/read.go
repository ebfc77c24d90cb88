package figure

import (
	"slices"
	"strings"
)

// Besides a unit, a value can have one of these roles, which no quantity matches.
const (
	asIdentifier = "#identifier"
	asDate       = "#date"
	// asSpelling is letters and digits that may be a code. Its last digits stand for nothing.
	asSpelling = "#spelling"
	// asCount is a number of things that go unnamed, as in "one died".
	asCount = "#count"
)

const (
	// identifierDigits is the length from which plain digits are an identifier unless they are an amount.
	identifierDigits = 6
	// maxAmountDigits is the length past which plain digits are an identifier whatever follows.
	maxAmountDigits = 9
)

type mention struct{ value, unit string }

// A reading is the likeliest sense of tokens first to end.
type reading struct {
	first, end int
	mention
	amount float64
	// scale is the last multiplier, such as 100000 in "1.5 lakh", or 0.
	scale float64
	// plain is whether it is one run of digits.
	plain bool
	// inWords is whether it starts with a word.
	inWords bool
	ordinal bool
	tail    bool
	// doubtful readings can support a claim but make none.
	doubtful bool
	// others are the less likely senses.
	others []mention
}

func (r *reading) also(value, unit string) { r.others = append(r.others, mention{value, unit}) }

func (r *reading) claim() (Kind, bool) {
	switch {
	case r.doubtful, r.unit == asDate, r.unit == asCount:
		return 0, false
	case r.unit == asIdentifier:
		hasLetter := strings.ContainsFunc(r.value, func(c rune) bool { return c > '9' })
		if hasLetter || len(r.value) >= identifierDigits || r.value[0] == '0' {
			return Identifier, true
		}
		return Number, true
	case r.unit != "":
		return Quantity, true
	}
	return Number, r.amount >= 100 || !r.inWords && strings.Contains(r.value, ".")
}

func newPassage(s string) *passage {
	p := &passage{tokens: tokenize(s)}
	p.english = slices.ContainsFunc(p.tokens, func(t token) bool { return t.has(englishGrammar) })
	p.markCodePrefixes()
	p.markDoubledDigits()
	return p
}

// markDoubledDigits reads the "double" of "double five three" as one more five.
func (p *passage) markDoubledDigits() {
	isDigit := func(i int) bool { return p.at(i).has(numeral) && !p.at(i).has(ordinal|vague) && p.at(i).value < 10 }
	for i := range p.tokens {
		if p.is(i, "double", "dabal", "ડબલ", "डबल") && isDigit(i+1) && (isDigit(i-1) || isDigit(i+2)) {
			p.tokens[i].meaning = p.at(i + 1).meaning
		}
	}
}

func read(s string) *passage {
	p := newPassage(s)
	for i := 0; i < len(p.tokens); {
		r, ok := p.readAt(i)
		if !ok {
			i++
			continue
		}
		if len(p.readings) > 0 {
			previous := &p.readings[len(p.readings)-1]
			carryMultiplier(previous, &r)
			p.shareAcrossRange(previous, &r)
		}
		p.readings = append(p.readings, r)
		i = r.end
	}
	return p
}

func (p *passage) readAt(i int) (reading, bool) {
	if r, ok := p.code(i); ok {
		return r, true
	}
	if p.at(i).class == digits {
		if r, ok := p.numericDate(i); ok {
			return r, true
		}
		if r, ok := p.groupedIdentifier(i); ok {
			return r, true
		}
	}
	r, ok := p.amount(i)
	if !ok || p.readAsDate(&r) || p.readAsIdentifier(&r) {
		return r, ok
	}
	p.attachUnit(&r)
	if r.unit == "" {
		return r, p.readWithoutUnit(&r)
	}
	return r, true
}

// taken is the index of the first token that no reading has used.
func (p *passage) taken() int {
	if len(p.readings) == 0 {
		return 0
	}
	return p.readings[len(p.readings)-1].end
}

// readWithoutUnit settles a number that has no unit, and reports whether it is a number at all.
func (p *passage) readWithoutUnit(r *reading) bool {
	const shortAnswerTokens = 3
	first := p.at(r.first)
	single := r.end == r.first+1
	switch {
	case single && first.has(weak):
		if len(p.tokens) == 1 {
			return true
		}
		// "दो मर गईं" counts something; "बता दो" does not.
		r.unit = asCount
		return r.amount == 2 && p.at(r.end).class == word && (!p.english || !first.isLatin())
	case r.inWords && (r.amount == 1 || r.ordinal && r.amount == 2) && len(p.tokens) > shortAnswerTokens:
		r.unit = asCount
	case r.plain && p.startsListItem(r.first):
		r.unit = asSpelling
		r.doubtful = true
	case r.plain && len(r.value) >= identifierDigits && !strings.HasSuffix(r.value, "000") && !p.cueBefore(r.first, moneyCue):
		r.unit = asIdentifier
		r.also(r.value, "")
	}
	return true
}

func (p *passage) startsListItem(i int) bool {
	return (i == 0 || p.is(i-1, "\n")) && len(p.at(i).text) <= 2 &&
		p.is(i+1, ".", ")") && p.at(i+2).class == word && (i > 0 || p.is(i+1, ")") || p.english)
}

// cueBefore reports whether a word with that trait leads up to token i, as in "tag number is".
func (p *passage) cueBefore(i int, cue trait) bool { return p.cueIndex(i, cue) >= 0 }

func (p *passage) cueIndex(i int, cue trait) int {
	const reach = 5
	between := filler | naming
	if cue == identifierCue {
		between = naming // "a ticket for 500" gives no ticket number
	}
	for j := i - 1; j >= max(i-reach, p.taken()); j-- {
		t := p.at(j)
		switch {
		case t.has(cue):
			return j
		case t.text == "." && p.is(j-1, "no", "નં", "नं"):
		case !t.has(between):
			return -1
		}
	}
	return -1
}

// shareAcrossRange gives both ends of "10 to 12 litres", "Rs 500-600" or "2-3 lakh"
// the unit and the multiplier that are written once.
func (p *passage) shareAcrossRange(low, high *reading) {
	dash := high.first == low.end+1 && p.is(low.end, "-", "/")
	linked := dash || high.first == low.end+1 &&
		(p.at(low.end).has(rangeLink) || p.is(low.end, "and") && p.is(low.first-1, "between")) ||
		high.first == low.end && low.inWords && high.inWords // "બે ત્રણ દિવસ"
	if !linked || low.unit == asIdentifier || high.unit == asIdentifier {
		return
	}
	open := low.unit == "" || low.unit == asCount
	if high.scale > 0 && low.scale == 0 && (open || low.unit == rupee) && near(low.amount, high.amount/high.scale, 10) {
		low.amount *= high.scale
		low.also(low.value, low.unit)
		low.value = format(low.amount)
		if low.unit == asCount { // "दो ढाई लाख" counts no things
			low.unit = ""
		}
	}
	if !near(low.amount, high.amount, 20) {
		return
	}
	next := p.at(high.end)
	switch {
	case open && high.unit != "":
		if !dash && high.unit == asDate {
			low.also(low.value, low.unit)
		}
		low.unit = high.unit
	case high.unit == "" && isUnit(low.unit) && (dash || next.class != word || next.has(englishGrammar|filler|naming)):
		if !dash {
			high.also(high.value, "")
		}
		high.unit = low.unit
	}
}

// carryMultiplier allows that in "insured for 40 thousand, got only 25" the 25 is thousands too.
func carryMultiplier(previous, r *reading) {
	const reach = 5
	if previous.scale >= 1000 && r.scale == 0 && r.unit == "" && r.first-previous.end <= reach &&
		near(r.amount*previous.scale, previous.amount, 4) {
		r.also(format(r.amount*previous.scale), previous.unit)
	}
}

// near reports whether neither value is more than factor times the other.
func near(a, b, factor float64) bool { return a <= b*factor && b <= a*factor }
