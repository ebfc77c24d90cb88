package lexicon

import (
	"strings"
	"testing"
)

func TestNameKeyJoinsSpellingsAndKeepsNamesApart(t *testing.T) {
	seen := map[string]string{}
	for _, spellings := range []string{
		"Babli બબલી", "Bali बाली", "Lalita લલિતા", "Lita", "Kamla Kamala કમળા", "Kali કાળી", "khali", "Ganga ગંગા", "Gaga",
		"Krishna Krushna કૃષ્ણ", "Radha Rada राधा", "Priya પ્રિયા", "Basant बसंत", "லட்சுமி", "கங்கா",
	} {
		names := strings.Fields(spellings)
		key := NameKey(names[0])
		if other, taken := seen[key]; taken {
			t.Errorf("%s and %s are both %q", names[0], other, key)
		}
		seen[key] = names[0]
		for _, name := range names {
			if got := NameKey(name); got != key {
				t.Errorf("%s is %q, and %s is %q", name, got, names[0], key)
			}
		}
	}
}
