package guard

import (
	"regexp"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

const phoneDigits = 10

// MaskOwnPhone masks the phone number that is the farmer's id, whatever words are around it: with 91
// before it, it has the twelve digits of an ear tag.
func MaskOwnPhone(s, farmer string) string {
	if !mentionsOwnPhone(s, farmer) {
		return s
	}
	inAnyScript := func(digits string) (pattern string) {
		for _, digit := range digits {
			pattern += string([]rune{'[', digit, digit - '0' + '૦', digit - '0' + '०', ']'})
		}
		return pattern
	}
	// Other digits around it make it another number, such as a tag that happens to hold the same ten.
	own := regexp.MustCompile(`(^|\PN)(?:\+?` + inAnyScript("91") + `|` + inAnyScript("0") + `)?` + inAnyScript(farmer) + `(\PN|$)`)
	const masked = "${1}" + phoneMark + "${2}"
	return own.ReplaceAllString(own.ReplaceAllString(s, masked), masked) // twice, since neighbours may share a separator
}

func mentionsOwnPhone(s, farmer string) bool {
	return len(farmer) == phoneDigits && strings.Trim(farmer, "0123456789") == "" &&
		strings.Contains(text.ASCIIDigits(s), farmer)
}
