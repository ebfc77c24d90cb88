package dates

import (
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
		{"inseminated on 12 June", "12 June|Fri 12 Jun 2026|2026-06-12|June 2026|20 June", "21 June|12 July|12 June 2025|12 June 2027|Mon 12 June|in July"},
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
		{"महीने के आखिर में", "30 June", "15 June"},
		{"teen din se bukhar", "17 June|18 June", "23 June"},
		{"5 tarikh ko", "5 July", "6 July"},
		{"pichle mahine", "May 2026", "in April"},
		{"be divas pehla", "18 June", "22 June"},
		{"aavta somvare", "22 June", "15 June"},
		{"gay mar gai", "", "in March"},
	} {
		c.check(t, saturday)
	}
}
