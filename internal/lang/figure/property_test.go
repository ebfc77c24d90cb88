package figure

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// checkSelfSupport holds what --extractive relies on: a text supports its own claims.
func checkSelfSupport(t *testing.T, s string) {
	t.Helper()
	set, end := Mentioned(s), 0
	for _, f := range Claims(s) {
		if !set.Has(f) || f.Value == "" || f.Text != s[f.Span.Start:f.Span.End] || f.Span.End < end {
			t.Fatalf("%q: bad or unsupported claim %+v", s, f)
		}
		end = f.Span.End
	}
}

func TestATextSupportsItsOwnClaims(t *testing.T) {
	var words []string
	for _, c := range supportCases {
		words = append(words, strings.Fields(strings.ReplaceAll(c.source+" "+c.supported, "|", " "))...)
	}
	gaps := []string{" ", " ", " ", " ", "", "-", "/", ".", ",", ":", "\n", "\u200d"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		var s strings.Builder
		for range 1 + random.IntN(10) {
			s.WriteString(words[random.IntN(len(words))] + gaps[random.IntN(len(gaps))])
		}
		checkSelfSupport(t, s.String())
	}
}

func TestOnlyTheStatedAmountIsSupported(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	zeros := []rune{'0', '૦', '०'}
	for range 2000 {
		amount := 100 + random.IntN(1<<(8+random.IntN(18)))
		written, step := fmt.Sprint(amount), 2+random.IntN(2)
		for at := len(written) - 3; at > 0 && amount%3 > 0; at -= step {
			written = written[:at] + "," + written[at:]
		}
		zero := zeros[random.IntN(len(zeros))]
		written = strings.Map(func(r rune) rune {
			if r == ',' {
				return r
			}
			return zero + r - '0'
		}, written)
		source := fmt.Sprintf([]string{"મને %s ઓછા મળ્યા", "₹%s कटे", "I got %s rupees."}[random.IntN(3)], written)
		set := Mentioned(source)
		for _, claimed := range []int{amount, amount + 1, amount * 10, amount / 10} {
			if got := set.Has(Claims(fmt.Sprint("Rs ", claimed))[0]); got != (claimed == amount) {
				t.Fatalf("%q supports Rs %d: %v", source, claimed, got)
			}
		}
	}
}

func FuzzSelfSupport(f *testing.F) {
	for _, c := range supportCases {
		f.Add(c.source + " " + c.supported)
	}
	f.Add("\xff1\u200d2 " + strings.Repeat("9", 400) + " lakh point 5")
	f.Fuzz(checkSelfSupport)
}

// BenchmarkMentioned should give about the same speed at both sizes, whatever the text.
func BenchmarkMentioned(b *testing.B) {
	for _, piece := range []string{"મારી ગાયનું દૂધ 12 લિટર છે. ", "He was paid Rs 4,650 on 5 March. ", "1 ", "1,", "A1-",
		"9", "સો "} {
		for _, size := range []int{1 << 13, 1 << 18} {
			s := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%.4s/%d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(len(s)))
				for b.Loop() {
					Mentioned(s)
				}
			})
		}
	}
}
