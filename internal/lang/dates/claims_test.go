package dates

import (
	"fmt"
	"strings"
	"testing"
)

// claimCases gives each claim as day/month/year, with 0 for what is left out.
var claimCases = map[string]string{
	"12 June; 12 June 2026; June 12; June 12, 2026":   "12/6/0 12/6/2026 12/6/0 12/6/2026",
	"2026-06-12, 12/06/2026, 12.6.26 and 12-Jun-26":   "12/6/2026 12/6/2026 12/6/2026 12/6/2026",
	"due: 2026-06-12T10:30:00+05:30":                  "12/6/2026",
	"2026-06-12 to 2026-06-14; 06/25/2026":            "12/6/2026 14/6/2026 25/6/2026",
	"Fri 12 Jun; the twenty-first of June":            "12/6/0 21/6/0",
	"12-14 June; 12 and 14 June 2026; June 12–14":     "12/6/0 14/6/0 12/6/2026 14/6/2026 12/6/0 14/6/0",
	"12, 13 and 14 June":                              "12/6/0 13/6/0 14/6/0",
	"28 May - 3 June; 1 June-10 June":                 "28/5/0 3/6/0 1/6/0 10/6/0",
	"August 2026, in November, his May payment":       "0/8/2026 0/11/0 0/5/0",
	"milk fell to 8, 14 June was worst":               "14/6/0",
	"In June 3 of his cows died":                      "0/6/0",
	"On 12 June 2000 rupees were cut":                 "12/6/0",
	"On 12 June 2026 Rs 500 was cut":                  "12/6/2026",
	"Rs 20 June fee; June 12 litres; one June night":  "0/6/0 0/6/0",
	"due on the 5th of every month, and by the 10th.": "5/0/0 10/0/0",
	"on the 12th, 13th and 14th of June":              "12/6/0 13/6/0 14/6/0",
	"૧૨ જૂન ૨૦૨૬ and 5 मार्च":                         "12/6/2026 5/3/0",
	"She may calve. May I sell? 2 may be sold":        "",
	"Diwali 2026, in 2025, FY 2025-26, Jan Dhan":      "",
	"fat 3.5, 10-12 litres, 1/2 kg, at 10:30, 24/7":   "",
	"TKT-2026-06-12, on the 5th instalment":           "",
}

func TestClaims(t *testing.T) {
	for prose, want := range claimCases {
		var got []string
		for _, c := range Claims(prose) {
			got = append(got, fmt.Sprintf("%d/%d/%d", c.day, c.month, c.year))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("Claims(%q) = %s, want %s", prose, got, want)
		}
	}
}

func TestClaimTextIncludesItsWeekday(t *testing.T) {
	for _, want := range []string{"Friday, 12 June 2026", "12 June (Friday)", "Fri. 12 Jun"} {
		claims := Claims("Calved on " + want + " at home.")
		if len(claims) != 1 || claims[0].Text != want {
			t.Errorf("claims = %v, want %q", claims, want)
		}
	}
}

func TestIs(t *testing.T) {
	for prose, want := range map[string]bool{
		"20 June": true, "Sat 20 June 2026": true,
		"Fri 20 June": false, "20 June 2025": false, "21 June": false, "June 2026": false, "on the 20th": false,
	} {
		if got := Claims(prose)[0].Is(saturday); got != want {
			t.Errorf("%q is 20 June 2026: %t, want %t", prose, got, want)
		}
	}
}
