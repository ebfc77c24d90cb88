package eval

import "testing"

func TestLabelsMatchByValue(t *testing.T) {
	for _, c := range []struct {
		label, text string
		want        bool
	}{
		{"inseminat", "She was Inseminated.", true},
		{"seminat", "She was inseminated.", false},
		{"Gauri | Gowri", "Gowri's calf", true},
		{"AI", "an AI visit", true},
		{"AI", "first aid, he said", false},
		{"milk fever", "had milk-fever", true},
		{"milk fever", "less milk and a fever", false},
		{"4650", "Rs૪,૬૫૦.", true},
		{"4650", "4650.00", true},
		{"1,50,000", "150,000", true},
		{"465", "4650", false},
		{"650", "4,650", false},
		{"6", "6.5 litres", false},
		{"14", "tags 12,14", true},
		{"12", "2026-06-12: she is lame", false},
		{"ML-55120", "loan ml55120", true},
		{"340111222333", "tag 3401 1122 2333", true},
		{"2026-06-12", "served on 12 June", true},
		{"2026-06-12", "served on 12 Jun 2026", true},
		{"12 Jun 2026", "2026-06-12: served", true},
		{"2026-06-12", "June 12th, 2026", true},
		{"2026-06-12", "2026-06-12: served", true},
		{"2026-06-12", "served on 21 June", false},
		{"2026-06-12", "served on 12 June 2025", false},
		{"2026-06-12", "served in June 2026", false},
		{"2026-06-12", "due on the 12th", false},
		{"2026-06-12", "served on Friday, or yesterday", false},
		{"2026-06-12", "[end date, as recorded: 2026-06-12T18:29:59Z]", true},
		{"29", "[end date, as recorded: 2026-06-12T18:29:59Z] [29 chunks]", false},
		{"2", "last mentioned 2026-06-12 (2 days ago); raised in 2 conversations\nchunk 2: lame", false},
	} {
		got := len(wordingOf(withoutScaffold(c.text)).lacks([]string{c.label})) == 0
		if got != c.want {
			t.Errorf("%q in %q: got %v", c.label, c.text, got)
		}
	}
}
