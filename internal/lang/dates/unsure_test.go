package dates

import (
	"os"
	"strings"
	"testing"
	"time"
)

// verdict is what becomes of a memory that states day, given the farmer's words.
func verdict(t *testing.T, words, day string, said time.Time) string {
	t.Helper()
	if len(day) == len("01-02") {
		day = said.Format("2006-") + day
	}
	stated, err := time.Parse(time.DateOnly, day)
	if err != nil {
		t.Fatal(err)
	}
	var known Known
	known.Add(words, said)
	if known.Has(Claims(stated.Format("2 January 2006"))[0]) {
		return "passed"
	}
	if known.Unsure() {
		return "judged"
	}
	return "rejected"
}

func TestRightDatesAreNotRejectedAndWrongOnesDoNotPass(t *testing.T) {
	file, err := os.ReadFile("testdata/unsure.txt")
	if err != nil {
		t.Fatal(err)
	}
	var said time.Time
	counts := map[string]int{}
	for _, line := range strings.Split(strings.TrimSpace(string(file)), "\n")[1:] {
		if line[0] == '@' {
			said, err = time.Parse(time.DateOnly, line[1:])
			if err != nil {
				t.Fatal(err)
			}
			continue
		}
		fields := strings.Split(line, "|")
		for i, day := range fields[1:] {
			if day == "-" {
				continue
			}
			got := []string{"right ", "wrong "}[i] + verdict(t, fields[0], day, said.Add(10*time.Hour))
			counts[got]++
			if got == "right rejected" || got == "wrong passed" {
				t.Errorf("%s: %s", got, line)
			}
		}
	}
	if counts["wrong judged"] > 1 {
		t.Errorf("plain words must refuse a wrong date without the judge: %v", counts)
	}
	t.Log(counts)
}

func TestTheDayOfATurnIsADeadlineOnlyIfItsWordsGiveIt(t *testing.T) {
	said := time.Date(2025, time.June, 18, 10, 0, 0, 0, time.UTC)
	for words, want := range map[string]bool{
		"my cow has fever": false, "she calved last night": false, "good morning": false, "3 दिन से बुखार": false,
		"the vet comes today": true, "આજે સાંજે": true, "due on 18 June": true,
	} {
		var known Known
		known.Add(words, said)
		if known.Has(Day(said)) != want {
			t.Errorf("after %q, the day as a deadline is %t, want %t", words, !want, want)
		}
	}
}
