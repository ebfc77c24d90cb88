// Package figure lets code check that a model invented no figure. [Claims]
// lists the figures that a text asserts, and [Mentioned] the values that its
// sources state. Both read Gujarati, Hindi and English, in digits or in words.
//
// The two share one reader, and Mentioned adds the other ways in which a doubtful
// passage can be read. So a text always supports its own claims. Nothing is
// computed: no sum, no difference, and no change of unit but what translating
// "half an hour" or "42 rupees 50 paise" needs.
package figure

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Kind says why a figure has to be checked.
type Kind int

const (
	// Identifier is a ticket, tag or code: six or more digits that are no
	// amount, digits with leading zeros, or letters with digits.
	Identifier Kind = iota
	// Quantity is a value with a unit.
	Quantity
	// Number has no unit: it is 100 or more, has decimals, or follows "tag" or "ticket".
	Number
)

// Figure is one value that a text asserts.
type Figure struct {
	Text string // as written, with its unit
	Span text.Span
	Kind Kind
	// Value is plain ASCII, such as "150000", "3.1", "0042" or "TKT123".
	Value string
	// Unit is a singular name such as "rupee", "ml", "litre", "cow" or "day", or "".
	Unit string
	// Tail marks what may be only the last digits of an identifier: "tag ending 2333".
	Tail bool
}

// Claims returns, in order, the figures in s that need a source. Dates, years
// and times of day are not among them.
func Claims(s string) []Figure {
	var claims []Figure
	p := read(s)
	for _, r := range p.readings {
		kind, ok := r.claim()
		if !ok {
			continue
		}
		span := text.Span{Start: p.at(r.first).span.Start, End: p.at(r.end - 1).span.End}
		claim := Figure{Text: s[span.Start:span.End], Span: span, Kind: kind, Value: r.value, Tail: r.tail}
		if kind == Quantity {
			claim.Unit = r.unit
		}
		claims = append(claims, claim)
	}
	return claims
}

// Set holds the values that some texts state. The zero Set is empty.
type Set struct {
	// units lists, for each value, the units that it came with; "" is none.
	units map[string][]string
	// tails holds the last digits of every identifier.
	tails  map[string]bool
	unread bool
}

// Mentioned reads every value that the texts state.
func Mentioned(texts ...string) Set {
	set := Set{units: map[string][]string{}, tails: map[string]bool{}}
	for _, s := range texts {
		p := read(s)
		for _, r := range p.readings {
			set.add(r.value, r.unit)
			for _, other := range r.others {
				set.add(other.value, other.unit)
			}
		}
		p.spelledIdentifiers(set.add)
		p.impliedValues(set.add)
		p.valuesInParts(set.add)
		set.unread = set.unread || p.hasUnreadNumber()
	}
	return set
}

// maxTailDigits is the longest end of an identifier that can stand for it.
const maxTailDigits = 8

func (s Set) add(value, unit string) {
	if slices.Contains(s.units[value], unit) {
		return
	}
	s.units[value] = append(s.units[value], unit)
	if unit == asIdentifier || unit == "" && len(value) >= identifierDigits && !strings.Contains(value, ".") {
		for size := 1; size <= min(len(value), maxTailDigits); size++ {
			s.tails[value[len(value)-size:]] = true
		}
	}
}

// Has reports whether the texts state f's value. A value that they give only
// with a plainly different unit does not count: 40 ml is not 40 litres, and
// 5 March is not 5 kg. One that they give with no unit supports any.
func (s Set) Has(f Figure) bool {
	return f.Tail && s.tails[f.Value] ||
		slices.ContainsFunc(s.units[f.Value], func(stated string) bool { return supports(stated, f.Unit) })
}

// HasUnreadWords reports whether the texts seem to speak a number that could
// not be read: a near miss of a number word, just before a unit.
func (s Set) HasUnreadWords() bool { return s.unread }
