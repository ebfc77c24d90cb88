package figure

import "math"

// A part is the smaller unit that a unit divides into exactly.
type part struct {
	unit  string
	count float64
}

var parts = map[string]part{
	rupee:   {"paisa", 100},
	"litre": {"ml", 1000},
	"kg":    {"g", 1000},
	"hour":  {"minute", 60},
	year:    {"month", 12},
}

// valuesInParts reports the two kinds of value that English has no word-for-word way to say: a
// fraction in words, as "पाव किलो" is 250 g, and one amount in two units, as "42 rupees 50 paise" is.
func (p *passage) valuesInParts(add func(value, unit string)) {
	for i, r := range p.readings {
		smaller, divides := parts[r.unit]
		switch {
		case !divides:
		case r.amount != math.Trunc(r.amount):
			if r.inWords {
				add(format(r.amount*smaller.count), smaller.unit)
			}
		case i+1 < len(p.readings):
			rest := p.readings[i+1]
			// Farmers say the part of a litre of milk in grams.
			isPart := rest.unit == smaller.unit || r.unit == "litre" && rest.unit == "g"
			if isPart && rest.amount < smaller.count && rest.first == p.skip(r.end, "and", "ને", "અને", "और") {
				add(format(r.amount+rest.amount/smaller.count), r.unit)
			}
		}
	}
}
