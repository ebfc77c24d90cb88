package writer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/schema"
)

// A number is long from as many digits as a PIN has or, with a unit, as a one-time code.
const (
	longBareDigits     = 4
	longQuantityDigits = 6
)

// withUsedNumbers masks in the quotes each long number that none of the prose uses. It is the second net, for a secret
// that neither the guard nor the model knew.
func withUsedNumbers(evidence []schema.Evidence, prose ...string) []schema.Evidence {
	used := figure.Mentioned(prose...)
	masked := slices.Clone(evidence)
	for i := range masked {
		quote := masked[i].Quote
		for _, claim := range slices.Backward(figure.Claims(quote)) {
			if isLong(claim) && !used.Has(claim) && !strings.Contains(strings.Join(prose, "\n"), claim.Text) {
				quote = quote[:claim.Span.Start] + "[number]" + quote[claim.Span.End:]
			}
		}
		masked[i].Quote = quote
	}
	return masked
}

func isLong(claim figure.Figure) bool {
	digits := 0
	for _, r := range claim.Value {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return digits >= longQuantityDigits || (claim.Kind != figure.Quantity && digits >= longBareDigits)
}
