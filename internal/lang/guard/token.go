package guard

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type tokenKind uint8

const (
	word tokenKind = iota
	number
	symbol
	gap // one of this package's own marks, such as "[phone]"
)

// A token is a run of letters, a run of digits, or one other character.
type token struct {
	start, end int    // bytes of the text as written
	key        string // folded: see [fold]
	kind       tokenKind
	glued      bool // no space parts it from the token before
	sentence   int
	clause     int
}

func (t token) is(symbols string) bool {
	return t.kind == symbol && strings.Contains(symbols, t.key)
}

func (t token) latin() bool { return t.kind == word && t.key[0] < indic }

const (
	indic           = 0x80         // keys spell Gujarati and Devanagari letters as indic + their place in the block
	indicVowelSigns = indic + 0x3e // and up
	foreign         = '~'          // any other letter
	other           = '^'          // any other symbol
	space           = ' '
	unseen          = 0
	indicPa         = "\xaa" // પ, which the bot's translator writes for the digit ૫
)

var lookalikes = map[rune]byte{
	'а': 'a', 'е': 'e', 'о': 'o', 'р': 'p', 'с': 'c', 'х': 'x', 'у': 'y', 'і': 'i', 'ѕ': 's', 'ο': 'o', 'ι': 'i', 'α': 'a',
	'‹': '<', '›': '>', '’': '\'', '‘': '\'', '“': '"', '”': '"', '₹': '$', '−': '-', '\u2028': '\n', '\u2029': '\n',
}

// fold spells r as one byte. It ignores case, width, accents, invisible characters and the script of
// a digit. Gujarati and Devanagari share a spelling, without the distinctions that typists drop.
func fold(r rune) byte {
	switch {
	case r >= 'A' && r <= 'Z':
		return byte(r) + 'a' - 'A'
	case r == '\n' || r > ' ' && r < foreign:
		return byte(r)
	case r == '\t' || r == '\r' || r == ' ':
		return space
	case r >= 0x900 && r < 0x980 || r >= 0xa80 && r < 0xb00:
		return foldIndic(byte(r & 0x7f))
	}
	if b, ok := lookalikes[unicode.ToLower(r)]; ok {
		return b
	}
	switch {
	case unicode.IsSpace(r):
		return space
	case unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me, unicode.Cc):
		return unseen
	case unicode.Is(unicode.Pd, r):
		return '-'
	}
	var buf [utf8.UTFMax]byte
	if plain := norm.NFKD.Properties(utf8.AppendRune(buf[:0], r)).Decomposition(); len(plain) > 0 && plain[0] < utf8.RuneSelf {
		return fold(rune(plain[0]))
	}
	if unicode.IsLetter(r) {
		return foreign
	}
	return other
}

func foldIndic(place byte) byte {
	switch place {
	case 0x01, 0x02, 0x3c: // nasal signs and nukta
		return unseen
	case 0x03: // visarga, typed for a colon
		return ':'
	case 0x08, 0x0a, 0x40, 0x42: // long i and u
		place--
	case 0x11, 0x45, 0x49: // candra vowels
		place += 2
	case 0x36, 0x37: // sha
		place = 0x38
	case 0x58, 0x59, 0x5a, 0x5b, 0x5c, 0x5d, 0x5e, 0x5f: // letters with a built-in nukta
		place = "\x15\x16\x17\x1c\x21\x22\x2b\x2f"[place-0x58]
	case 0x64, 0x65: // danda
		return '!'
	case 0x70: // abbreviation sign
		return '.'
	}
	if place >= 0x66 && place <= 0x6f {
		return '0' + place - 0x66
	}
	return indic + place
}

func kindOf(b byte) tokenKind {
	switch {
	case b >= 'a' && b <= 'z' || b >= indic || b == foreign:
		return word
	case b >= '0' && b <= '9':
		return number
	}
	return symbol
}

func tokenize(s string) []token {
	tokens := make([]token, 0, len(s)/6+4)
	var keys strings.Builder
	keys.Grow(len(s)) // never outgrown, so each key is a slice of one string
	var last byte = space
	keyStart, skipTo := 0, 0
	for i, r := range s {
		if i < skipTo {
			continue
		}
		if r == '[' {
			if n := markLength(s[i:]); n > 0 {
				skipTo, last = i+n, other
				tokens = append(tokens, token{start: i, end: skipTo, key: s[i:skipTo], kind: gap})
				continue
			}
		}
		b, end := fold(r), i+1
		if r >= utf8.RuneSelf {
			_, size := utf8.DecodeRuneInString(s[i:])
			end = i + size
		}
		kind := kindOf(b)
		switch {
		case b == unseen:
			if last != space {
				tokens[len(tokens)-1].end = end
			}
			continue
		case b == space:
		case kind != symbol && kind == kindOf(last) && b >= indic == (last >= indic):
			if b != 'a' || last != 'a' { // romanised "aadhaar" is "adhar"
				keys.WriteByte(b)
			}
			t := &tokens[len(tokens)-1]
			t.end, t.key = end, keys.String()[keyStart:]
		default:
			keyStart = keys.Len()
			keys.WriteByte(b)
			tokens = append(tokens, token{start: i, end: end, key: keys.String()[keyStart:], kind: kind, glued: last != space})
		}
		last = b
	}
	return tokens
}
