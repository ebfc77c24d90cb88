package chunking

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

func passages(account string, maxChars int) []string {
	var all []string
	runes := []rune(account)
	for _, chunk := range Split(account, maxChars) {
		all = append(all, string(runes[chunk.Start:chunk.End]))
	}
	return all
}

func TestSplitChoosesTheBestCut(t *testing.T) {
	for _, c := range []struct {
		name     string
		maxChars int
		want     string // a bar marks each cut
	}{
		{"empty", 5, ""},
		{"exact fit", 9, "One. Two."},
		{"paragraph before sentence", 20, "One.\n\n|Two. Three. Four."},
		{"Windows paragraph", 20, "One.\r\n\r\n|Two. Three. Four."},
		{"sentence before word", 20, "One. Two. |Three four five"},
		{"sentence that just fits", 8, "One two.| Three"},
		{"word that just fits", 7, "one two| three"},
		{"danda", 20, "गाय बीमार है। |दूध कम हो गया"},
		{"abbreviation", 24, "Sold. |Dr. Patel took Rs. 40"},
		{"grapheme", 5, "ગાય|નુંદૂ|ધ"},
		{"conjunct", 4, "વૃ|ક્ષો"},
		{"emoji", 4, "ab|👩‍🌾"},
		{"grapheme too long", 2, "ab|નુ|ં"},
		{"number", 8, "cost:|4,650.50"},
		{"inside a correction", 48, "Sold. |Gave 4 ml [corrected 2026-03-05: No. Six ml] ok"},
		{"before a correction", 40, "Sold. |Gave 4 ml. [corrected 2026-03-05: 6 ml]"},
		{"words before a correction", 34, "He gave her |ten [corrected 2026-03-05: six] ml"},
		{"limit below one", 0, "a|b"},
	} {
		if got := strings.Join(passages(strings.ReplaceAll(c.want, "|", ""), c.maxChars), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

var scripts = map[string][]string{
	"english":    strings.Fields("the cow Gauri gave Rs. 4,650 3.5 litres. why? cafe\u0301 👩‍🌾 🇮🇳🇮🇳 [corrected 2026-03-05: six]"),
	"gujarati":   strings.Fields("ગાયનું દૂધ ૪,૬૫૦ રૂ. વૃક્ષો ઘટ્યું છે. કેમ? સ્ત્રી"),
	"devanagari": strings.Fields("भैंस दूध ह\u095bार ड\u093cर है। क्यों? क्\u200dषण ४०"),
}

func randomText(random *rand.Rand, words []string) string {
	gaps := []string{"", "", " ", " ", " ", " ", " ", "  ", "\n", "\r\n", "\n\n"}[:1+random.IntN(11)]
	var s strings.Builder
	for range random.IntN(60) {
		s.WriteString(words[random.IntN(len(words))] + gaps[random.IntN(len(gaps))])
	}
	return s.String()
}

func checkLayout(t *testing.T, account string, maxChars int) {
	t.Helper()
	end, cuts := 0, map[int]bool{}
	for i, chunk := range Split(account, maxChars) {
		if chunk.Number != i+1 || chunk.Start != end || chunk.End <= end || chunk.End-end > maxChars {
			t.Fatalf("Split(%q, %d): bad chunk %+v", account, maxChars, chunk)
		}
		end, cuts[chunk.End] = chunk.End, true
	}
	if end != utf8.RuneCountInString(account) {
		t.Fatalf("Split(%q, %d) ends at %d", account, maxChars, end)
	}
	for at, clusters := 0, uniseg.NewGraphemes(account); clusters.Next(); at += len(clusters.Runes()) {
		for inside, size := 1, len(clusters.Runes()); inside < size; inside++ {
			if size <= maxChars && cuts[at+inside] {
				t.Fatalf("Split(%q, %d) cuts %q", account, maxChars, clusters.Str())
			}
		}
	}
}

func TestSplitProperties(t *testing.T) {
	for name, words := range scripts {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 400 {
				account, maxChars := randomText(random, words), 1+random.IntN(80)
				checkLayout(t, account, maxChars)

				grown := Split(account+"\n\n"+randomText(random, words), maxChars)
				for i, chunk := range Split(account, maxChars) {
					if settled := chunk.Start+maxChars+lookahead <= utf8.RuneCountInString(account); settled &&
						grown[i] != chunk {
						t.Fatalf("appending to %q moved chunk %+v to %+v", account, chunk, grown[i])
					}
				}
			}
		})
	}
}

func TestAStatementChangesOnlyTheLastChunk(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	account := "2026-03-05: First."
	for range 60 {
		before := Split(account, 200)
		account += "\n\n2026-03-06: " + strings.Join(strings.Fields(randomText(random, scripts["english"])), " ")
		if kept := len(before) - 1; !slices.Equal(Split(account, 200)[:kept], before[:kept]) {
			t.Fatalf("an earlier chunk moved in %q", account)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, words := range scripts {
		f.Add(strings.Join(words, " "), uint8(7))
	}
	f.Add("\xff\xe0\xaa \u0301\n\n\n", uint8(1))
	f.Fuzz(func(t *testing.T, account string, size uint8) { checkLayout(t, account, 1+int(size)) })
}

// BenchmarkSplit should give about the same speed at both sizes, whatever the text.
func BenchmarkSplit(b *testing.B) {
	for name, piece := range map[string]string{
		"prose":    "The cow is well. ",
		"unspaced": "ગાય",
		"marks":    "\u0301",
		"joiners":  "\u200d",
		"blank":    "\n",
		"dots":     ".",
		"digits":   "1",
	} {
		for _, size := range []int{1 << 16, 1 << 20} {
			account := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(account)))
				for b.Loop() {
					Split(account, 1200)
				}
			})
		}
	}
}
