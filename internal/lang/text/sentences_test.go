package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// A bar marks each end of a sentence.
var sentenceCases = []string{
	"", "  ", "\n One. |Two?! |Three\r\n\r\n|four",
	"Fat is 3.5. |Dr. Patel took Rs. 40. |Ticket no. 12 is open.",
	"He said no. |She left.",
	"I paid 40 Rs. |Then 5 kg. of feed, e.g. cake.",
	"Ask R. K. Patel. |She gives 12 L. |Good.",
	`He said "stop." |Then... |nothing`,
	"गाय बीमार है। |क्या करूँ?|बताइए।|जल्दी",
	"રૂ. ૪૦ આપ્યા. |ડૉ. પટેલ આવ્યા નથી.|હવે 40 મિ.લી. દવા આપું?",
	"See amul.com/a?b=1 now",
	"1. Wash it\n|2. Dry it. |3. Rest",
	"Tag 2333. |500 was paid.",
}

func TestSentences(t *testing.T) {
	for _, want := range sentenceCases {
		if got := strings.Join(Sentences(strings.ReplaceAll(want, "|", "")), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for _, c := range []struct {
		s    string
		max  int
		want string
	}{
		{"my cow", 6, "my cow"},
		{"my cow is ill", 7, "my cow…"},
		{"my cow, Gauri", 10, "my cow…"},
		{"paid 4,650 today", 9, "paid…"},
		{"tag 3401 1122 2333 is", 16, "tag…"},
		{"Rs4650.50", 7, "Rs…"},
		{"340111222333", 5, "…"},
		{"ગાયનું", 5, "ગાય…"},
		{"વૃક્ષો", 5, "વૃ…"},
		{"  abcdef", 5, "  ab…"},
		{"ab", 1, "…"},
		{"ab", 0, ""},
	} {
		if got := Clip(c.s, c.max); got != c.want {
			t.Errorf("Clip(%q, %d) = %q, want %q", c.s, c.max, got, c.want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, s := range sentenceCases {
		f.Add(s, 9)
	}
	f.Add("\x1b[2J\xff\u202e 1,23,456.00 won't", 3)
	f.Fuzz(func(t *testing.T, s string, limit int) {
		if got := strings.Join(Sentences(s), ""); got != s {
			t.Errorf("sentences join to %q", got)
		}
		if got := Clip(s, limit); utf8.RuneCountInString(got) > max(limit, 0) ||
			!strings.HasPrefix(s, strings.TrimSuffix(got, "…")) {
			t.Errorf("Clip = %q", got)
		}
		if got := Printable(s); !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\r\u009b\u202e") {
			t.Errorf("Printable = %q", got)
		}
		for _, term := range Terms(s) {
			if term == "" || strings.Contains(term, " ") {
				t.Errorf("term %q", term)
			}
		}
	})
}
