package review

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	firstReview = `{"pair": 1, "reviewer": "one", "winner": "A", "score_a": 4, "score_b": 2, "reason": "સાચું", ` +
		`"false_memory": "B"}`
	secondReview = `{"pair": 2, "reviewer": "one", "winner": "tie", "score_a": 3, "score_b": 3}`
	cleanFile    = "[\n" + firstReview + ",\n" + secondReview + "\n]\n"
)

func TestReviewsAsPeopleSaveThem(t *testing.T) {
	want := []entry{
		{Pair: 1, Reviewer: "one", Winner: sideA, ScoreA: 4, ScoreB: 2, Reason: "સાચું", FalseMemory: sideB},
		{Pair: 2, Reviewer: "one", Winner: tie, ScoreA: 3, ScoreB: 3},
	}
	edit := func(changes ...string) string { return strings.NewReplacer(changes...).Replace(cleanFile) }
	s := open(t, experiment(1, 2))
	for name, content := range map[string]string{
		"clean":        cleanFile,
		"windows":      "\ufeff" + edit("\n", "\r\n\r\n"),
		"utf-16":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanFile)),
		"keys":         edit("pair", "Pair", "score_a", "Score A", "score_b", "scoreB", "false_memory", "FALSE-MEMORY"),
		"values":       edit(`"A"`, `" a "`, "tie", "Tie", "4", `"૪"`, "3", "3.0", `"one"`, `" one"`),
		"empty flags":  edit(`3}`, `3, "reason": null, "false_memory": false, "privacy_slip": "", "model_labeled": "no"}`),
		"out of order": "[" + secondReview + "," + firstReview + "]",
		"repeated":     edit("\n]", ","+strings.Replace(firstReview, "one", "One", 1)+"]"),
		"lines":        firstReview + "\n" + secondReview,
		"two lists":    "[" + firstReview + "][" + secondReview + "]",
	} {
		s.put(t, content)
		records, err := s.readRecords()
		var got []entry
		for _, r := range records {
			got = append(got, r.entry)
		}
		if slices.SortFunc(got, func(a, b entry) int {
			return a.Pair - b.Pair
		}); err != nil || !slices.Equal(got, want) || len(doubts(records)) > 0 {
			t.Errorf("%s gave %+v, %v, %q", name, got, err, doubts(records))
		}
	}
}

func TestDamagedReviewsNameTheLineAndCause(t *testing.T) {
	s := open(t, experiment(1, 2))
	for _, c := range []struct{ old, new, want string }{
		{`"tie"`, `"memory"`, `line 3: winner is "memory"`},
		{`"score_a": 4`, `"score_a": 6`, `line 2: score_a is "6"`},
		{`"score_a": 4`, `"score_a": 3.5`, "a whole number from 1 to 5"},
		{`"score_a": 4`, `"score_a": "NaN"`, "a whole number from 1 to 5"},
		{`, "score_b": 3`, ``, "line 3: score_b is missing"},
		{`"pair": 2`, `"pair": 1`, "line 3: one reviewed pair 1 differently on line 2"},
		{`"pair": 2`, `"pair": 9`, "line 3: there is no pair 9"},
		{`"pair": 2`, `"pair": 2, "Winner": "A"`, "line 3: winner is given twice"},
		{`"B"}`, `true}`, "which answer has it"},
		{"3}", "3},", "line 4: invalid character"},
		{"\n]", "", "line 3: the file ends too early"},
		{"સાચું", "caf\xe9", "line 2: this is not UTF-8"},
		{secondReview, "[]", "line 3: this is not a review"},
		{secondReview, strings.Repeat("[", 100_000), "exceeded max depth"},
		{secondReview, strings.Repeat(" ", maxFileBytes), "larger than the limit"},
	} {
		s.put(t, strings.Replace(cleanFile, c.old, c.new, 1))
		_, err := s.Apply()
		refused(t, err, reviewsFile, c.want)
	}
}

func TestSlipsOfThePenAreNoted(t *testing.T) {
	s := open(t, experiment(1, 2))
	s.put(t, strings.NewReplacer("false_memory", "false_memmory", `"A"`, `"B"`).Replace(cleanFile))
	has(t, strings.Join(must(s.Apply()).Notes, "\n"), `line 2: "false_memmory"`, "lower score in pair 1")
}

func TestSavingKeepsWhatOthersWrote(t *testing.T) {
	s := open(t, experiment(1, 8))
	byHand := "{ \"Pair\": \"1\", \"Reviewer\": \"two\",\n    \"winner\": \"b\", \"score_a\": 1, \"score_b\": 5, " +
		"\"mine\": [1, 2] }"
	s.put(t, "["+byHand+","+strings.Replace(secondReview, "}", `, "note": "ask the vet"}`, 1)+"]")
	var savers sync.WaitGroup
	for _, name := range []string{"One", "three", "four"} {
		own := must(Open(s.dir, nil)) // as another process would
		for number := 1; number <= 8; number++ {
			savers.Go(func() {
				err := own.save(t.Context(), entry{
					Pair:     number,
					Reviewer: name,
					Winner:   sideA,
					ScoreA:   5,
					ScoreB:   1,
				}, func(entry) bool {
					return true
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
	}
	savers.Wait()
	has(t, s.file(reviewsFile), byHand,
		`{"pair":2,"reviewer":"One","winner":"A","score_a":5,"score_b":1,"reason":"","note": "ask the vet"}`)
	if n := len(must(s.readRecords())); n != 25 {
		t.Errorf("%d reviews are left of 25", n)
	}
}

func TestSavingNeverLeavesAFileThatCannotBeRead(t *testing.T) {
	s := open(t, experiment(1, 2))
	var items []string
	for n := range maxReviewers {
		items = append(items, strings.Replace(secondReview, "one", fmt.Sprint("reviewer ", n), 1))
	}
	s.put(t, strings.Join(items, "\n"))
	refused(t, s.save(t.Context(), entry{Pair: 1, Reviewer: "one more", Winner: sideA, ScoreA: 1, ScoreB: 1}, nil),
		"the limit is 100")
	must(s.readRecords())
}
