package guard

import (
	"strings"
	"time"
)

// isDate reports whether a date such as 2026-03-03 or 3/3/26 begins at token i.
func (p *passage) isDate(i int) bool {
	a := p.at(i)
	month := p.at(i + 2)
	c := p.at(i + 4)
	if a.kind != number || month.kind != number || c.kind != number || !p.at(i+1).is("-/.") || p.at(i+3).key != p.at(i+1).key {
		return false
	}
	if p.at(i+5).key == p.at(i+1).key && p.at(i+6).kind == number && p.at(i+6).glued {
		return false
	}
	upTo := func(t token, most string) bool { return len(t.key) == 1 || len(t.key) == 2 && t.key <= most }
	return upTo(month, "12") && (isYear(a.key) && upTo(c, "31") || upTo(a, "31") && (isYear(c.key) || len(c.key) == 2))
}

func isYear(digits string) bool { return len(digits) == 4 && digits >= "1900" && digits < "2100" }

// isPostal reports whether digits are a PIN code of Gujarat.
func isPostal(digits string) bool { return len(digits) == 6 && digits >= "36" && digits < "40" }

// national strips the country or trunk prefix from a mobile number.
func national(digits string) string {
	for _, prefix := range []string{"0", "91", "091", "0091"} {
		if rest, ok := strings.CutPrefix(digits, prefix); ok && isMobile(rest) {
			return rest
		}
	}
	return digits
}

func isMobile(digits string) bool { return len(digits) == 10 && digits[0] >= '6' && digits[0] <= '9' }

// isAadhaar reports whether digits could be an Aadhaar number. So could one in ten tags and tickets.
func isAadhaar(digits string) bool {
	return len(digits) == 12 && digits[0] >= '2' && passesVerhoeff(digits)
}

// beginsWithDate reports whether twelve digits read as a ticket's DDMMYYYY, as about one Aadhaar number in 20,000 does.
func beginsWithDate(digits string) bool {
	day, err := time.Parse("02012006", digits[:8])
	return err == nil && day.Year() >= 2020 && day.Year() < 2050
}

// passesVerhoeff multiplies the permuted digits in the dihedral group of order ten.
func passesVerhoeff(digits string) bool {
	permutation := [10]int{1, 5, 7, 6, 2, 8, 3, 0, 9, 4}
	product := 0
	for place := range len(digits) {
		d := int(digits[len(digits)-1-place] - '0')
		for range place % 8 {
			d = permutation[d]
		}
		turn := product + d
		if product >= 5 {
			turn = product - d + 10
		}
		product = turn%5 + 5*((product/5+d/5)%2)
	}
	return product == 0
}

func passesLuhn(digits string) bool {
	sum := 0
	for place := range len(digits) {
		d := int(digits[len(digits)-1-place]-'0') << (place % 2)
		sum += d/10 + d%10
	}
	return sum%10 == 0
}
