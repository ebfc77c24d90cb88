package review

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/web/webtest"
)

// votes makes a reviewer's reviews from a letter a pair: m for memory, b for baseline, t for a tie,
// - for none. A capital also flags a false memory in the answer with memory.
func votes(s *Study, reviewer, letters string) (entries []entry) {
	for i, letter := range letters {
		if letter == '-' {
			continue
		}
		side := sideOfCow(must(s.Show(i+1, i+1))[0])
		e := entry{
			Pair:          i + 1,
			Reviewer:      reviewer,
			ScoreA:        3,
			ScoreB:        3,
			ModelLabelled: reviewer == "judge",
			Reason:        "<b>કારણ</b> call 9876543210",
		}
		e.Winner = map[string]choice{"m": side, "b": side.swapped(), "t": tie}[strings.ToLower(string(letter))]
		switch e.Winner {
		case sideA:
			e.ScoreA = 5
		case sideB:
			e.ScoreB = 5
		}
		if letter < 'a' {
			e.FalseMemory = side
		}
		entries = append(entries, e)
	}
	return entries
}

func (s *Study) vote(t *testing.T, byReviewer map[string]string) {
	var entries []entry
	for reviewer, letters := range byReviewer {
		entries = append(entries, votes(s, reviewer, letters)...)
	}
	s.put(t, string(must(json.Marshal(entries))))
}

func TestApplyCombinesReviewersAndKeepsModelsApart(t *testing.T) {
	s := open(t, experiment(1, 8))
	s.vote(t, map[string]string{
		"one":   "mmmmmbBm",
		"two":   "mmbtt-bt",
		"three": "mb--t--b",
		"judge": "bbbbbbbb",
	})
	got := must(s.Apply())
	if got.MemoryWins != 2 || got.Ties != 4 || got.BaselineWins != 2 || got.PValue != 1 || got.ModelLabelled {
		t.Errorf("got %+v", got)
	}
	sheet, marked := strings.CutPrefix(s.file(csvFile), "\ufeff")
	rows := must(csv.NewReader(strings.NewReader(sheet)).ReadAll())
	columns := map[string]string{}
	for i, name := range rows[0] {
		for _, row := range rows[1:] {
			columns[name] += row[i] + "|"
		}
	}
	for name, want := range map[string]string{
		"winner":         "memory|memory|tie|tie|tie|baseline|baseline|tie|",
		"memory_score":   "5|4.33|4|4|3.67|3|3|3.67|",
		"false_memory":   "||||||memory||",
		"model_winner":   strings.Repeat("baseline|", 8),
		"question":       strings.Repeat(question+"|", 8),
		"memory_seconds": strings.Repeat("3.50|", 8),
	} {
		if columns[name] != want {
			t.Errorf("%s is %s, want %s", name, columns[name], want)
		}
	}
	if !marked || !strings.HasPrefix(columns["baseline_answer"], "'=દૂધ") || strings.Count(columns["memory_answer"], cow) != 8 {
		t.Errorf("the sheet has no mark, a formula or the wrong answers:\n%s", sheet)
	}
	for _, file := range got.Files {
		if strings.Contains(string(must(os.ReadFile(file))), "9876543210") {
			t.Errorf("%s holds a phone number from a reason", file)
		}
		if mode := must(os.Stat(file)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s is %v", file, mode)
		}
	}
}

func TestApplyNamesWhatIsMissing(t *testing.T) {
	e := experiment(1, 9)
	e.Pairs[8].Baseline = nil
	s := open(t, e)
	s.vote(t, map[string]string{"one": "-m-----m"})
	_, err := s.Apply()
	refused(t, err, "not answered twice yet: pair 9", "not reviewed yet: pairs 1, 3-7")

	s = open(t, experiment(1, 3))
	s.vote(t, map[string]string{"one": "mm-", "judge": "--b"})
	_, err = s.Apply()
	refused(t, err, "by a person: pair 3", "by a model: pairs 1, 2")
	if _, err := os.Stat(s.path(csvFile)); err == nil {
		t.Error("it unblinded an unfinished review")
	}

	s.vote(t, map[string]string{"one": "mm-", "judge": "bbb"})
	got := must(s.Apply())
	if !got.ModelLabelled || got.BaselineWins != 3 || !strings.HasPrefix(got.Sentences[0], "Model-labelled") {
		t.Errorf("got %+v", got)
	}
}

// Each farmer has two pairs.
func TestTheConclusionClaimsNoMoreThanTheSampleShows(t *testing.T) {
	s := open(t, experiment(1, 12))
	for letters, want := range map[string]string{
		"tttttttttttt": "With 0 decided pairs, no result could",
		"mmmmmttttttt": "With 5 decided pairs, no result could",
		"mmmmmmmmmbbb": "could be chance (p = 0.146), which is no proof that they are equal: one would have had to win 10 " +
			"of the 12",
		"mmmmmmtttttt": "counting each farmer once does not bear it out (p = 0.250)",
		"mtmtmtmtmtmt": "“with memory” was preferred more often, and chance is an unlikely cause (p = 0.031",
		"bbbbbbbbbbbB": "“without memory” was preferred more often",
		"Mmmmmmmmmmmm": "flagged for a false memory in 1 pair",
	} {
		s.vote(t, map[string]string{"one": letters})
		has(t, strings.Join(must(s.Apply()).Sentences, " "), want, "up to 23% of answers")
	}
}

func TestReportInChromium(t *testing.T) {
	b := webtest.Start(t)
	e := experiment(1, 12)
	e.Pairs[2].Flags = []string{"stand-in prompt"}
	s := open(t, e)
	s.vote(t, map[string]string{"one": "mmmtmBmmtmmm", "<i>બીજા</i>": "mmmtmbtm----", "judge": "mtmtmbmmbmtm"})
	must(s.Apply())
	b.Open("file://" + s.path(reportFile))
	b.Click("#people a")
	has(t, b.Text("#people"), "20 reviews of 12 of the 12 pairs", "<i>બીજા</i>", "p = 0.039", "+58 in 100 pairs", "1 (pair 6)")
	has(t, b.Text("#models"), "Model-labelled", "p = 0.180")
	has(t, b.Text("#agreement"), "<i>બીજા</i>\tone\t7 of 8\t0.74")
	has(t, b.Text("#costs"), "mean +1.50, median +1.50")
	has(t, b.Text("#pair-6"), question, "<img src=x", "<b>કારણ</b>", "false memory")
	b.Look("report")
	b.Phone()
	b.Dark(true)
	b.Look("report-phone-dark")
}
