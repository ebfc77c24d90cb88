package figure

import (
	"slices"
	"strings"
)

const (
	// maxIdentifierTokens bounds how far one identifier is followed.
	maxIdentifierTokens = 24
	// maxCodeLetters is the longest run of letters in a code, and
	// maxSmallLetters the longest that is not in capitals: "milk12" is no code.
	maxCodeLetters  = 8
	maxSmallLetters = 3
)

// code reads letters with digits: B12, TKT-0042, GJ/2026/17, 4471A.
func (p *passage) code(i int) (reading, bool) {
	if p.at(i).class != digits && !p.isCodeLetters(i, true) {
		return reading{}, false
	}
	end := i
	letters := false
	numbers := false
	for j := i; j < i+maxIdentifierTokens; {
		if t := p.at(j); t.class == digits {
			numbers = true
		} else if p.isCodeLetters(j, j == i) {
			letters = true
		} else {
			break
		}
		j++
		end = j
		if p.glued(j, "-/") {
			j++
		} else if p.at(j).spaced {
			break
		}
	}
	// In "DAP-50kg" the digits are a quantity.
	if next := p.at(end); !letters || !numbers || isMeasure(next.unit) && !next.spaced || p.digitsAfter(end, ".:") {
		return reading{}, false
	}
	r := reading{first: i, end: end, mention: mention{p.joined(i, end), asIdentifier}}
	for j := i; j < end; j++ {
		if t := p.at(j); t.class == digits {
			r.also(t.text, asIdentifier)
			r.also(p.joined(j, end), asIdentifier)
			if p.is(i, "rs", "inr") && !p.cueBefore(i, identifierCue) {
				r.also(t.text, rupee) // someone who types in capitals may mean money
			}
			if unit := p.at(j + 1).unit; unit != "" && !p.at(j+1).spaced {
				r.also(t.text, unit)
			}
		}
	}
	return r, true
}

// markCodePrefixes takes their usual meaning from letters that open a code, as in ML-55120, L/2291 and CR-4471.
func (p *passage) markCodePrefixes() {
	for i := range slices.Backward(p.tokens) { // so that the next code's letters are no unit of this one
		if p.opensCode(i) {
			p.tokens[i].meaning = meaning{traits: codePrefix}
		}
	}
}

func (p *passage) opensCode(i int) bool {
	const minDigits = 3
	t := p.at(i)
	usual := t.unit != "" || t.text == "k" || t.has(multiplier|month|clock|ordinalEnding|rangeLink|yearCue)
	if !usual || !t.isLatin() || len(t.text) > maxCodeLetters || !t.spaced && p.at(i-1).class == digits {
		return false
	}
	at := i + 1
	if p.glued(at, "-/") {
		at++
	}
	joined := at > i+1
	if next := p.at(at); joined && t.capitals && next.isLatin() && next.capitals && next.unit == "" && p.glued(at+1, "-/") {
		at += 2 // ML/AND/55120
	}
	number := p.at(at)
	if number.class != digits || number.spaced || p.digitsAfter(at+1, ".,:") || p.is(at+1, "/") && p.is(at+2, "-") {
		return false
	}
	named := p.cueBefore(i, identifierCue)
	continues := p.digitsAfter(at+1, "-/") && len(p.at(at+2).text) >= minDigits
	switch {
	case isMeasure(p.at(at+1).unit) && !named && len(number.text) <= minDigits+1 && !p.leadsNumber(at+1):
		return false // 5 ML/100 KG
	case t.has(month|yearCue) && (isYear(number.text) || len(number.text) < minDigits):
		return false
	case named:
		return true
	case t.unit == rupee:
		return t.capitals && joined && len(number.text) > minDigits
	case t.capitals:
		return len(number.text) >= minDigits || continues
	}
	// In small letters, "cow-1234" and "fat-410" are labels with a value.
	return isMeasure(t.unit) && len(t.text) <= 2 && len(number.text) > minDigits
}

// isCodeLetters reports whether token i can be part of a code, and is not the
// "Rs" of Rs500, the "ml" of 40ml or the "th" of 8th.
func (p *passage) isCodeLetters(i int, leading bool) bool {
	t := p.at(i)
	next := p.at(i + 1)
	if t.has(codePrefix) {
		return true
	}
	if !t.isLatin() || len(t.text) > maxCodeLetters || strings.Trim(t.text, "x") == "" {
		return false
	}
	beforeDigits := next.class == digits && !next.spaced
	if !t.capitals && (!beforeDigits || len(t.text) > maxSmallLetters) {
		return false
	}
	if len(t.text) == 1 && beforeDigits && (leading || t.unit == "") {
		return true
	}
	return t.unit == "" && t.text != "k" && t.text != "no" &&
		!t.has(multiplier|month|clock|ordinalEnding|identifierCue|rangeLink|milkTest|yearCue)
}

// groupedIdentifier reads digits in spaced or hyphenated groups: 3401 1122 2333.
func (p *passage) groupedIdentifier(i int) (reading, bool) {
	const maxGroupDigits = 6
	hyphens := p.digitsAfter(i+1, "-")
	fits := func(j int) bool {
		t := p.at(j)
		return t.class == digits && (hyphens || len(t.text) >= 3 && len(t.text) <= maxGroupDigits)
	}
	if !fits(i) || p.currencyBefore(i) >= 0 {
		return reading{}, false
	}
	end := i + 1
	groups := 1
	round := strings.HasSuffix(p.at(i).text, "0")
	for end < i+maxIdentifierTokens {
		next := end
		if hyphens {
			if !p.glued(end, "-") {
				break
			}
			next++
		}
		measured := isMeasure(p.at(next+1).unit) && (groups < 2 || len(p.at(next).text) != len(p.at(i).text) || round)
		_, dated := p.numericDate(next)
		if !fits(next) || measured || dated && !hyphens || p.digitsAfter(next+1, ".,") {
			break
		}
		end = next + 1
		groups = groups + 1
		round = round && strings.HasSuffix(p.at(next).text, "0")
	}
	if groups == 1 {
		return reading{}, false
	}
	value := p.joined(i, end)
	named := p.cueBefore(i, identifierCue)
	long := len(value) >= maxAmountDigits && !round && (groups >= 3 || len(value) >= 10)
	if !long && (!named || len(value) < identifierDigits) {
		return reading{}, false
	}
	r := reading{first: i, end: end, mention: mention{value, asIdentifier}}
	for _, t := range p.tokens[i:end] {
		if t.class == digits {
			r.also(t.text, asIdentifier)
			if !named && (hyphens && groups == 2 || strings.HasSuffix(t.text, "0")) {
				r.also(t.text, "")
			}
		}
	}
	return r, true
}

// readAsIdentifier recognises plain digits that name something and measure nothing.
func (p *passage) readAsIdentifier(r *reading) bool {
	if !r.plain {
		return false
	}
	written := p.at(r.first).text
	unit, _ := p.unitAfter(r)
	measured := isMeasure(unit) || p.currencyBefore(r.first) >= 0
	cue := p.cueIndex(r.first, identifierCue)
	tail := len(written) >= 3 && (p.cueBefore(r.first, tailCue) || strings.HasPrefix(p.at(r.first-1).text, "xx"))
	switch {
	case len(written) > maxAmountDigits && p.currencyBefore(r.first) < 0:
		if measured {
			r.also(r.value, unit)
		}
	case measured:
		return false
	case tail, len(written) >= 3 && written[0] == '0':
		if unit != "" {
			r.also(r.value, unit)
		}
	case cue < 0 || unit != "" && len(written) < 3:
		return false
	case len(written) < 3:
		r.also(r.value, "")
	}
	// An animal goes by the last four digits of its ear tag.
	r.tail = tail || len(written) == 4 && p.at(cue).has(earTag)
	r.mention = mention{written, asIdentifier}
	return true
}

// spelledIdentifiers reports the identifiers that looser spacing would give:
// "tkt 123", "34 01 11", "ત્રણ ચાર શૂન્ય એક", "બી 12".
func (p *passage) spelledIdentifiers(add func(value, unit string)) {
	for i := 0; i < len(p.tokens); {
		var groups []string
		end := i
		for group := p.digitGroup(end); group != ""; group = p.digitGroup(end) {
			groups = append(groups, group)
			end = p.skip(end+1, "-", "/")
		}
		if len(groups) == 0 {
			i++
			continue
		}
		if len(groups) <= maxIdentifierTokens {
			p.addSpelled(i, end, groups, add)
		}
		i = end
	}
}

func (p *passage) addSpelled(first, end int, groups []string, add func(value, unit string)) {
	whole := strings.Join(groups, "")
	if len(groups) > 1 && (len(whole) >= identifierDigits || len(groups) >= 3) {
		// A neighbouring number may have run into either end.
		rest := whole[len(groups[0]):]
		last := len(groups[len(groups)-1])
		add(whole, asIdentifier)
		for _, shorter := range []string{rest, whole[:len(whole)-last], rest[:len(rest)-last]} {
			if len(shorter) > maxAmountDigits {
				add(shorter, asIdentifier)
			}
		}
	}
	before := first - 1
	if p.is(before, "-", "/", "#") {
		before--
	}
	prefix := letterNames[p.at(before).text]
	if t := p.at(before); t.isLatin() && len(t.text) <= maxCodeLetters {
		prefix = strings.ToUpper(t.text)
	}
	if prefix != "" {
		add(prefix+groups[0], asSpelling)
		add(prefix+whole, asSpelling)
	}
	// A code in small letters: amul/2026/17a.
	start := first
	for start > first-maxIdentifierTokens && !p.at(start).spaced && p.isCodePart(start-1) {
		start--
	}
	for stop := end; stop < end+maxIdentifierTokens; stop++ {
		if p.at(stop).spaced || !p.isCodePart(stop) {
			if (start < first || stop > end) && (p.at(start).spaced || !p.isCodePart(start-1)) {
				add(p.joined(start, stop), asSpelling)
			}
			return
		}
	}
}

func (p *passage) isCodePart(i int) bool {
	return p.at(i).isLatin() || p.at(i).class == digits || p.glued(i, "-/")
}

// digitGroup returns the digits that token i stands for, or "".
func (p *passage) digitGroup(i int) string {
	t := p.at(i)
	switch {
	case t.class == digits:
		return t.text
	case t.has(numeral) && !t.has(ordinal|vague) && t.value == float64(int(t.value)):
		return format(t.value)
	}
	return ""
}

// letterNames are the Latin letters of vitamins and milk types, as Gujarati and Hindi spell them.
var letterNames = map[string]string{
	"એ": "A", "બી": "B", "સી": "C", "ડી": "D", "કે": "K", "ए": "A", "बी": "B", "सी": "C", "डी": "D", "के": "K",
}
