package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestFold(t *testing.T) {
	for s, want := range map[string]string{
		"  My\tCOW\u00a0\r\n is ill ": "my cow is ill",
		"૪,૬૫૦ ४० ٤٠ ４０ 𝟜":            "4,650 40 40 40 4",
		"“It’s” ‹b› 1–2 ＲＳ":           `"it's" <b> 1-2 rs`,
		"क्\u200dष \ufeff a\u200bb":   "क्ष ab",
		"\u095b CAFE\u0301":           "ज\u093c café",
		"e\u200d\u0301":               "é",
	} {
		if got := Fold(s); got != want {
			t.Errorf("Fold(%q) = %q, want %q", s, got, want)
		}
	}
	if got := ASCIIDigits("ગાય ૦૯, ०९ A ½"); got != "ગાય 09, 09 A ½" {
		t.Errorf("ASCIIDigits = %q", got)
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ s, quote, want string }{
		{"My  Cow\nis ill.", " my cow IS ill", "My  Cow\nis ill"},
		{"gave 40ml", "40 ml", "40ml"},
		{"મને ૪,૬૫૦ મળ્યા", "4,650 મળ્યા", "૪,૬૫૦ મળ્યા"},
		{"दो ह\u095bार दिए", "हज\u093cार", "ह\u095bार"},
		{"दो हज\u093cार दिए", "ह\u095bार", "हज\u093cार"},
		{"एक क्\u200dषण रुको", "क्षण", "क्\u200dषण"},
		{"क\u094d\u093cत x", "क\u093c\u094dत", "क\u094d\u093cत"},
		{"İİ cafe\u0301 x", "CAFÉ", "cafe\u0301"},
		{"બે ભેંસો છે", "ભેંસ", "ભેંસો"},
		{"\xff\xfe cow", "cow", "cow"},
		{"140, then ૪૦.", "40", "૪૦"},
		{"Rs.40", "40", "40"},
		{"140 ml", "40 ml", ""},
		{"4,650", "650", ""},
		{"4,650", "4,", ""},
		{"paid 40.5", "paid 40", ""},
		{"1\u200b40", "40", ""},
		{"ગાય", "ાય", ""},
		{"a... b", "...", ""},
		{"a", " \u200d", ""},
		{"", "a", ""},
	} {
		span, ok := Find(c.s, c.quote)
		if got := c.s[span.Start:span.End]; got != c.want || ok != (c.want != "") {
			t.Errorf("Find(%q, %q) = %q, %v; want %q", c.s, c.quote, got, ok, c.want)
		}
	}
}

func TestFindAllTakesWholeWords(t *testing.T) {
	for _, c := range []struct {
		s, quote string
		want     []Span
	}{
		{"Cow, cows, scow, cow", "cow", []Span{{0, 3}, {17, 20}}},
		{"no no no", "no no", []Span{{0, 5}}},
		{"ભેંસો ભેંસ", "ભેંસ", []Span{{16, 28}}},
		{"40 40.5 140", "40", []Span{{0, 2}}},
	} {
		if got := FindAll(c.s, c.quote); !slices.Equal(got, c.want) {
			t.Errorf("FindAll(%q, %q) = %v, want %v", c.s, c.quote, got, c.want)
		}
	}
}

func TestFindMapsARespelledQuoteBack(t *testing.T) {
	words := strings.Fields("ગાય દૂધ વૃક્ષ ह\u095bार ड\u093cर क्\u200dषण \u0929ा Café E\u0323\u0302 ૪૦ml COW")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		first := random.IntN(len(words))
		want := strings.Join(words[first:first+1+random.IntN(len(words)-first)], " ")
		s := strings.Join(words, " ")
		quote := []norm.Form{norm.NFC, norm.NFD}[random.IntN(2)].String(strings.ToUpper(ASCIIDigits(want)))
		quote = strings.NewReplacer("\u200d", "", " ", []string{"", "\n "}[random.IntN(2)]).Replace(quote)
		if span, _ := Find(s, quote); s[span.Start:span.End] != want {
			t.Fatalf("Find(%q, %q) = %q, want %q", s, quote, s[span.Start:span.End], want)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("મને ૪,૬૫૦ મળ્યા", "4,650")
	f.Add("\u0301e\u200d\u0301 \xff", "É")
	f.Fuzz(func(t *testing.T, s, quote string) {
		end := 0
		for _, span := range FindAll(s, quote) {
			if _, ok := Find(s[span.Start:span.End], quote); !ok || span.Start < end {
				t.Fatalf("span %v overlaps or does not hold the quote", span)
			}
			end = span.End
		}
	})
}
