package text

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The bytes of a skeleton that are not the ASCII character itself.
const (
	// SkeletonIndic plus its offset in the Unicode block spells a Gujarati or a Devanagari letter.
	SkeletonIndic = 0x80
	// SkeletonInvisible stands for a character that a skeleton leaves out.
	SkeletonInvisible = 0

	skeletonForeign = '~' // any other letter
	skeletonOther   = '^' // any other symbol
)

// Skeleton spells r as one byte. It is coarser than [Fold], for text that may be disguised: it also ignores
// accents and look-alike letters. Gujarati and Devanagari share a spelling, without the distinctions that typists drop.
func Skeleton(r rune) byte {
	if 0 <= r && r < commonRunes {
		return commonSkeletons[r]
	}
	return skeletonOf(r)
}

// AppendSkeleton appends the skeleton of s. A romanised long "aa" is written once: "aadhaar" is "adhar".
func AppendSkeleton(out []byte, s string) []byte {
	var last byte
	for _, r := range s {
		b := Skeleton(r)
		if b == SkeletonInvisible || b == 'a' && last == 'a' {
			continue
		}
		out = append(out, b)
		last = b
	}
	return out
}

var commonSkeletons = func() (table [commonRunes]byte) {
	for r := range rune(commonRunes) {
		table[r] = skeletonOf(r)
	}
	return table
}()

var lookalikes = map[rune]byte{
	'а': 'a', 'е': 'e', 'о': 'o', 'р': 'p', 'с': 'c', 'х': 'x', 'у': 'y', 'і': 'i', 'ѕ': 's', // Cyrillic
	'ο': 'o', 'ι': 'i', 'α': 'a', // Greek
	'‹': '<', '›': '>', '’': '\'', '‘': '\'', '“': '"', '”': '"', '₹': '$', '−': '-', '\u2028': '\n', '\u2029': '\n',
}

func skeletonOf(r rune) byte {
	switch {
	case 'A' <= r && r <= 'Z':
		return byte(r) + 'a' - 'A'
	case r == '\n' || ' ' < r && r < skeletonForeign:
		return byte(r)
	case IsIndic(r):
		return indicSkeleton(byte(r & 0x7f))
	}
	if b, ok := lookalikes[unicode.ToLower(r)]; ok {
		return b
	}
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me, unicode.Cc):
		return SkeletonInvisible
	case unicode.Is(unicode.Pd, r):
		return '-'
	}
	var buffer [utf8.UTFMax]byte
	plain := norm.NFKD.Properties(utf8.AppendRune(buffer[:0], r)).Decomposition()
	if len(plain) > 0 && plain[0] < utf8.RuneSelf {
		return skeletonOf(rune(plain[0]))
	}
	if unicode.IsLetter(r) {
		return skeletonForeign
	}
	return skeletonOther
}

// indicSkeleton takes a character's offset in its block, which is the same in Gujarati and Devanagari.
func indicSkeleton(offset byte) byte {
	switch offset {
	case 0x01, 0x02, 0x3c: // nasal signs and nukta
		return SkeletonInvisible
	case 0x03: // visarga, typed for a colon
		return ':'
	case 0x08, 0x0a, 0x40, 0x42: // long i and u
		offset--
	case 0x11, 0x45, 0x49: // candra vowels
		offset += 2
	case 0x36, 0x37: // sha
		offset = 0x38
	case 0x58, 0x59, 0x5a, 0x5b, 0x5c, 0x5d, 0x5e, 0x5f: // letters with a built-in nukta
		offset = "\x15\x16\x17\x1c\x21\x22\x2b\x2f"[offset-0x58]
	case 0x64, 0x65: // danda
		return '!'
	case 0x70: // abbreviation sign
		return '.'
	}
	if 0x66 <= offset && offset <= 0x6f {
		return '0' + offset - 0x66
	}
	return SkeletonIndic + offset
}
