package guard

import (
	"slices"
	"strings"
)

// indicSounds romanises the letters from place 0x05 to 0x4c of the Gujarati and Devanagari blocks.
var indicSounds = strings.Split("a,a,i,i,u,u,ru,l,e,e,e,ai,o,o,o,au,k,kh,g,gh,n,ch,ch,j,jh,n,t,th,d,dh,n,t,th,d,dh,n,n,p,f,b,bh,m,"+
	"y,r,r,l,l,l,v,s,s,s,h,,,,,a,i,i,u,u,ru,ru,e,e,e,i,o,o,o,u", ",")

var romanPairs = map[string]byte{"ee": 'i', "oo": 'u', "ph": 'f', "sh": 's'}

// appendSound spells a word's key so that the usual ways to type it agree, in either Indian script or
// romanised: "નહીં", "nahi" and "nhi"; "chhupao" and "छुपाओ". An "a" counts only at either end.
func appendSound(out []byte, key string) []byte {
	start := len(out)
	put := func(b byte, last bool) {
		if len(out) == start || (b != 'a' || last) && b != out[len(out)-1] {
			out = append(out, b)
		}
	}
	for i := 0; i < len(key); i++ {
		b := key[i]
		if b >= indic {
			if place := int(b-indic) - 0x05; place >= 0 && place < len(indicSounds) {
				for _, letter := range []byte(indicSounds[place]) {
					put(letter, i == len(key)-1)
				}
			}
			continue
		}
		switch {
		case b == 'w':
			b = 'v'
		case b == 'z':
			b = 'j'
		case i+1 < len(key) && strings.IndexByte("eops", b) >= 0:
			if one, ok := romanPairs[key[i:i+2]]; ok {
				b, i = one, i+1
			}
		}
		put(b, i == len(key)-1)
	}
	return out
}

func sound(key string) string { return string(appendSound(nil, key)) }

// sounded returns tokens with each word's key spelled by its sound.
func sounded(tokens []token) []token {
	out := make([]token, len(tokens))
	var keys strings.Builder
	keys.Grow(8 * len(tokens))
	var scratch [48]byte
	for i, t := range tokens {
		if out[i] = t; t.kind == word {
			start := keys.Len()
			if n, _ := keys.Write(appendSound(scratch[:0], t.key)); n > 0 {
				out[i].key = keys.String()[start:]
			}
		}
	}
	return out
}

// addSounds adds a romanised entry as it may be typed: apart or joined, with or without the nasals
// that the Indian scripts write as a dot, and with a postposition written onto it.
func (l *lexicon) addSounds(entry string, c class) {
	words := strings.TrimRight(entry, "*=")
	mode := entry[len(words):]
	spellings := []string{words}
	if plain := withoutNasals(words); len(sound(plain)) >= minSound {
		spellings = append(spellings, plain)
	}
	endings := []string{""}
	if mode == "" && len(sound(words)) >= minSound {
		endings = postpositions
	}
	for _, spelling := range slices.Compact(spellings) {
		for _, typed := range slices.Compact([]string{spelling, strings.Replace(spelling, " ", "", 1), strings.ReplaceAll(spelling, " ", "")}) {
			tokens := tokenize(typed)
			keys, last := make([]string, len(tokens)), len(tokens)-1
			for i, t := range tokens {
				keys[i] = sound(t.key)
			}
			for _, ending := range endings {
				keys[last] = sound(tokens[last].key + ending)
				l.insert(keys, c, mode == "*", false)
			}
		}
	}
}

// minSound is the shortest sound that gets variants: shorter ones begin too many other words.
const minSound = 3

var postpositions = append(strings.Fields("o on e no ni nu na ne ma thi mathi ono oni onu ona one oma othi"), "")

func withoutNasals(words string) string {
	var b strings.Builder
	for i := range len(words) {
		if words[i] != 'n' && !strings.HasPrefix(words[i:], "mb") || i == 0 || i+1 == len(words) || strings.IndexByte("bcdgjkpstv", words[i+1]) < 0 {
			b.WriteByte(words[i])
		}
	}
	return b.String()
}
