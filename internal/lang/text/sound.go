package text

import "strings"

// Bytes of a skeleton.
const (
	firstVowel     = SkeletonIndic + 0x05
	firstConsonant = SkeletonIndic + 0x15
	lastConsonant  = SkeletonIndic + 0x39
	virama         = SkeletonIndic + 0x4d
)

// indicSounds romanises the letters and vowel signs from firstVowel on.
var indicSounds = strings.Split("a,a,i,i,u,u,ru,l,e,e,e,ai,o,o,o,au,"+
	"k,kh,g,gh,n,ch,ch,j,jh,n,t,th,d,dh,n,t,th,d,dh,n,n,p,f,b,bh,m,y,r,r,l,l,l,v,s,s,s,h,"+
	",,,,a,i,i,u,u,ru,ru,e,e,e,i,o,o,o,u", ",")

// Sound returns the phonetic key of a word: the usual ways to type it agree, in either Indian script or
// romanised. So do "નહીં", "nahi" and "nhi", and "chhupao" and "छुपाओ". An "a" counts only at either end.
func Sound(word string) string {
	return string(AppendSound(nil, string(AppendSkeleton(nil, word))))
}

// AppendSound appends the [Sound] of a word, given its skeleton.
func AppendSound(out []byte, skeleton string) []byte {
	start := len(out)
	var previous byte // a doubled letter is written once, unless an "a" parts the two
	put := func(letter byte, last bool) {
		switch {
		case len(out) == start:
			out = append(out, letter)
		case letter == 'a':
			if last && out[len(out)-1] != 'a' {
				out = append(out, letter)
			}
		case letter != previous:
			out = append(out, letter)
		}
		previous = letter
	}
	for i := 0; i < len(skeleton); i++ {
		b := skeleton[i]
		if b < SkeletonIndic {
			letter, size := latinSound(skeleton[i:])
			i += size - 1
			put(letter, i == len(skeleton)-1)
			continue
		}
		if b < firstVowel || int(b-firstVowel) >= len(indicSounds) {
			continue
		}
		last := i == len(skeleton)-1
		for _, letter := range []byte(indicSounds[b-firstVowel]) {
			put(letter, last)
		}
		if firstConsonant <= b && b <= lastConsonant && !last && skeleton[i+1] != virama {
			previous = 'a' // a consonant carries one
		}
	}
	return out
}

// latinSound returns the sound that s starts with, and how many letters spell it.
func latinSound(s string) (letter byte, size int) {
	switch s[:min(len(s), 2)] {
	case "ee":
		return 'i', 2
	case "oo":
		return 'u', 2
	case "ph":
		return 'f', 2
	case "sh":
		return 's', 2
	}
	switch s[0] {
	case 'w':
		return 'v', 1
	case 'z':
		return 'j', 1
	}
	return s[0], 1
}
