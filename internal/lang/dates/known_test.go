package dates

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

// saturday is 20 June 2026.
var saturday = time.Date(2026, time.June, 20, 10, 0, 0, 0, time.FixedZone("IST", 19800))

// A supportCase is a source, the claims that it supports, and claims that it does not.
type supportCase struct{ source, supported, invented string }

func (c supportCase) check(t *testing.T, said time.Time) {
	t.Helper()
	var known Known
	known.Add(c.source, said)
	for want, list := range map[bool]string{true: c.supported, false: c.invented} {
		for prose := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '|' }) {
			claims := Claims(prose)
			if len(claims) != 1 {
				t.Errorf("Claims(%q) = %v, want one", prose, claims)
			} else if known.Has(claims[0]) != want {
				t.Errorf("%q supports %q: %t, want %t", c.source, prose, !want, want)
			}
		}
	}
}

func TestSupport(t *testing.T) {
	for _, c := range []supportCase{
		{"inseminated on 12 June", "12 June|Fri 12 Jun 2026|2026-06-12|June 2026|20 June",
			"21 June|12 July|12 June 2025|12 June 2027|Mon 12 June|in July"},
		{"inseminated 12 June; check after 21 days", "3 July|2 July|11 July|in July", "5 July|21 June|22 May"},
		{"calved last night", "19 June", "18 June|21 June"},
		{"the day before yesterday", "18 June", "19 June|22 June"},
		{"vet comes tomorrow", "21 June", "19 June"},
		{"last Friday", "19 June|12 June", "26 June|5 June"},
		{"next Monday", "22 June", "15 June|23 June"},
		{"on Tuesday", "16 June|23 June", "9 June|30 June"},
		{"three days ago", "17 June|18 June", "23 June|16 June"},
		{"in two weeks", "4 July|3 July", "6 June|12 July"},
		{"2-3 days back", "17 June|18 June", "15 June"},
		{"a fortnight ago", "6 June|5 June", "4 July"},
		{"within 7 working days", "27 June|30 June|29 June", "3 July"},
		{"Rs 500 a month, twice a day, 8 litres per day", "20 June", "21 June|19 June|20 July|in May"},
		{"on the 5th", "5 June|5 July", "5 May|6 June"},
		{"on the 5th of last month", "5 May", "5 June|5 July"},
		{"next month", "July 2026", "15 July|20 July|in August"},
		{"by month end", "30 June", "25 June|31 July"},
		{"first week of August", "1 August|7 August", "8 August"},
		{"next week", "22 June|28 June", "1 July|15 June"},
		{"12 March last year", "12 March 2025", "12 March 2024"},
		{"12/6/26 and 3/7", "12 June 2026|3 July", "6 December|7 March"},
		{"it may rain; 2 may be sold", "", "in May|2 May"},
		{"after Diwali, in the monsoon", "", "8 November|in November|in July"},
		{"૧૨ જૂને બીજદાન કરાવ્યું", "12 June", "21 June"},
		{"૫૪૦૦ દર સાતમીએ", "7 July|on the 7th", "8 July"},
		{"કાલે", "19 June|21 June", "22 June"},
		{"ગઈકાલે વિયાઈ", "19 June", "21 June"},
		{"પરમદિવસે", "18 June|22 June", "19 June"},
		{"ગયા સોમવારે", "15 June|8 June", "22 June"},
		{"અઠવાડિયાથી તાવ છે", "13 June", "27 June"},
		{"પંદર દિવસ પછી", "5 July|4 July", "5 June"},
		{"૫ તારીખે", "5 June|5 July", "15 June"},
		{"પંદરમી ઓગસ્ટે", "15 August", "16 August"},
		{"આવતા મહિનાની દસ તારીખે", "10 July", "10 June"},
		{"મેથી ખવડાવું છું", "", "in May"},
		{"परसों", "18 June|22 June", "21 June"},
		{"डेढ़ महीना पहले", "5 May|May 2026", "20 May|5 August"},
		{"१५ अगस्त को", "15 August 2026", "15 August 2027"},
		{"अगले बुधवार", "24 June", "17 June"},
		{"महीने के आखिर में", "30 June", "15 June|20 July|20 May"},
		{"કયા મહિના થી", "", "in May"},
		{"महीना हो गया", "20 May", "1 May"},
		{"teen din se bukhar", "17 June|18 June", "23 June"},
		{"5 tarikh ko", "5 July", "6 July"},
		{"pichle mahine", "May 2026", "in April"},
		{"be divas pehla", "18 June", "22 June"},
		{"aavta somvare", "22 June", "15 June"},
		{"hapto 5 tarikhe", "on the 5th of every month", "by the 15th"},
		{"મેમાં વિયાઈ", "May 2026", "in April"},
		{"mai me byayi", "May 2026", "in April"},
		{"ticket TKT-12-06-2026", "", "12 June"},
		{"gay mar gai", "", "in March"},
	} {
		c.check(t, saturday)
	}
}

func TestDurationCountsFromADateInAnotherText(t *testing.T) {
	var known Known
	known.Add("Gauri was inseminated on 12 December 2025.", saturday.AddDate(0, -6, 0))
	claim := Claims("2 January")[0]
	if known.Has(claim) {
		t.Fatal("2 January is supported before any duration is given")
	}
	known.Add("૨૧ દિવસ પછી તપાસ", saturday)
	if !known.Has(claim) {
		t.Error("2 January is not supported, 21 days after 12 December")
	}
}

func TestDeadline(t *testing.T) {
	var known Known
	if known.Has(Day(saturday)) || known.Unsure() {
		t.Error("the zero Known is not empty")
	}
	known.Add("the bonus comes in November", saturday)
	known.AddDay(saturday.AddDate(0, 0, 3))
	for written, want := range map[string]bool{"2026-11-30": true, "2026-11-15": false, "2026-06-23": true, "2027-06-23": false} {
		deadline, err := time.Parse(time.DateOnly, written)
		if err != nil {
			t.Fatal(err)
		}
		if got := known.Has(Day(deadline)); got != want {
			t.Errorf("Has(Day(%s)) = %t, want %t", written, got, want)
		}
	}
}

func TestUnsure(t *testing.T) {
	for source, want := range map[string]bool{
		"a few days ago": true, "થોડા દિવસ પહેલાં": true, "कुछ दिन से": true, "પૂનમે વિયાઈ": true, "31 June": true,
		"12 Novmber": true, "4 dvs pehla": true,
		"after Diwali": false, "3 days ago": false, "12 June": false, "my cow has fever": false, "2 gayo pachi": false,
	} {
		var known Known
		known.Add(source, saturday)
		if known.Unsure() != want {
			t.Errorf("Unsure() after %q = %t, want %t", source, !want, want)
		}
	}
}

func FuzzProseSupportsItsOwnClaims(f *testing.F) {
	for prose := range claimCases {
		f.Add(prose)
	}
	f.Fuzz(func(t *testing.T, prose string) {
		var known Known
		known.Add(prose, saturday)
		for _, claim := range Claims(prose) {
			if claim.weekday == 0 && !known.Has(claim) && !known.Unsure() {
				t.Errorf("%q does not support its own %q", prose, claim.Text)
			}
		}
	})
}

func BenchmarkAdd(b *testing.B) {
	for _, copies := range []int{1, 100, 1000} {
		source := strings.Repeat("inseminated on 12 June, ગયા સોમવારે તાવ, check after 21 days or on the 5th. ", copies)
		b.Run(strconv.Itoa(copies), func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				var known Known
				known.Add(source, saturday)
			}
		})
	}
}

func TestAWeekdayCorrectsAStoredDay(t *testing.T) {
	var known Known
	known.Add("Inseminated on 29 May 2026.", saturday)
	known.Add("that was the saturday, not friday", saturday)
	for prose, want := range map[string]bool{"30 May 2026": true, "30 May": true, "31 May": false, "23 May": false} {
		if got := known.HasAsCorrection(Claims(prose)[0]); got != want {
			t.Errorf("%s: %t", prose, got)
		}
	}
}

func TestAMonthlyDayComesRound(t *testing.T) {
	var known Known
	known.Add("The instalment is due on the 7th of every month.", saturday.AddDate(0, -4, 0))
	known.Add("I missed this one", saturday)
	for prose, want := range map[string]bool{"7 June 2026": true, "7 July 2026": true, "8 June 2026": false, "7 October 2026": false} {
		if got := known.Has(Claims(prose)[0]); got != want {
			t.Errorf("%s: %t", prose, got)
		}
	}
}
