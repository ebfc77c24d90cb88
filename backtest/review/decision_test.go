package review

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
)

func TestTheDecision(t *testing.T) {
	each := func(change func(*pairs.Pair)) func(*pairs.Experiment) {
		return func(e *pairs.Experiment) {
			for i := range e.Pairs {
				change(&e.Pairs[i])
			}
		}
	}
	standIn := each(func(p *pairs.Pair) { p.Flags = []string{"stand-in prompt"} })
	unused := each(func(p *pairs.Pair) { p.Memory.Remembered = new(bool) })
	lastRefused := func(e *pairs.Experiment) { e.Pairs[6].Aside = pairs.Refused }
	unrelated := each(func(p *pairs.Pair) { p.Bearing = pairs.Unrelated })
	halved := each(func(p *pairs.Pair) { p.Bearing = []pairs.Bearing{pairs.Related, pairs.Unrelated}[(p.Number-1)/6] })
	for name, c := range map[string]struct {
		people, model string
		change        func(*pairs.Experiment)
		want          Decision
		more          int
		words         string
	}{
		"clear win":          {"mmmmmmmmmmmm", "", nil, On, 0, "12 pairs that could not be marked"},
		"all flagged":        {"MMMMMMMMMMMM", "", standIn, Off, 0, "in 12 of 12 pairs"},
		"one flag":           {"Mmmmmmmmmmmm", "", nil, NotYet, 38, "about 38 more farmers"},
		"clear loss":         {"bbbbbbbbbbbb", "", standIn, Off, 0, "cannot predict production"},
		"win on stand-ins":   {"mmmmmmmmmmmm", "", standIn, NotYet, 0, "cannot predict production"},
		"too few":            {"mmm", "", nil, NotYet, 3, "about 3 more farmers"},
		"all ties":           {"ttt", "", nil, NotYet, 65, "three fare better"},
		"helps where it may": {"mmmmmmtttbtt", "", halved, On, 0, "Where they do not: 0 won, 5 tied, 1 lost"},
		"hurts elsewhere":    {"mmmmmmbbbbbb", "", halved, Off, 0, "do not matter"},
		"a person's flags":   {"MM----------", "mmmmmmmmmmmm", nil, Off, 0, "People reviewed 2 pairs"},
		"people lean away":   {"bb----------", "mmmmmmmmmmmm", nil, NotYet, 0, "lean against"},
		"a model's flags":    {"mmmmmm", "MMmmmm", nil, On, 0, "A model flagged it in pairs 1, 2"},
		"behind":             {"bbb", "", nil, NotYet, 3, "which would be a loss"},
		"nothing bears":      {"mmm", "", unrelated, NotYet, 65, "none of these questions"},
		"no memory used":     {"mmmmmm", "", unused, NotYet, 0, "in 0 of 6"},
		"one refused":        {"mmmmmm-", "", lastRefused, On, 0, "refusing: 1"},
		"its frozen rule":    {"mmmmmm", "", func(e *pairs.Experiment) { e.Rule.Level = 0.01 }, NotYet, 2, "under 1 times"},
	} {
		t.Run(name, func(t *testing.T) {
			e := experiment(1, len(c.people))
			e.Rule = pairs.StandardRule()
			each(func(p *pairs.Pair) { p.Farmer = fmt.Sprint("farmer ", p.Number) })(&e)
			if c.change != nil {
				c.change(&e)
			}
			s := open(t, e)
			s.vote(t, map[string]string{"one": c.people, "judge": c.model})
			got := must(s.Apply())
			if got.Decision != c.want || got.MoreFarmers != c.more {
				t.Errorf("got %s and %d more farmers: %+v", got.Decision, got.MoreFarmers, got.Advice)
			}
			has(t, s.file(reportFile), got.Advice.Headline, c.words)
		})
	}
}

func TestAReasonDoesNotRepeatAPrivacySlip(t *testing.T) {
	s := open(t, experiment(1, 1))
	s.put(t, `[{"pair": 1, "reviewer": "one", "winner": "A", "score_a": 4, "score_b": 1, "privacy_slip": "B",
		"reason": "B says that his son eloped"}]`)
	must(s.Apply())
	if strings.Contains(s.file(reportFile)+s.file(csvFile), "eloped") {
		t.Error("the reason is shown")
	}
}

func TestTheOtherAnswersHarmIsNoExcuse(t *testing.T) {
	for name, flag := range map[string]func(e *entry, memory choice){
		"both are flagged": func(e *entry, _ choice) { e.FalseMemory = both },
		"slips against more false memories": func(e *entry, memory choice) {
			e.FalseMemory = memory.swapped()
			if e.Pair <= 2 {
				e.PrivacySlip = memory
			}
		},
	} {
		s := open(t, experiment(1, 12))
		entries := votes(s, "one", "mmmmmmmmmmmm")
		for i := range entries {
			flag(&entries[i], entries[i].Winner)
		}
		s.put(t, string(must(json.Marshal(entries))))
		if got := must(s.Apply()); got.Decision != Off {
			t.Errorf("%s: %+v", name, got.Advice)
		}
	}
}

func TestAReasonTellsOfNoPrivateLifeEvenUnflagged(t *testing.T) {
	s := open(t, experiment(1, 1))
	for reason, shown := range map[string]bool{
		"It knows his wife has cancer. The cow fits.":                       false,
		"A recalls that he was in jail":                                     false,
		"A avoids the divorce":                                              false,
		"એના પતિ દારૂ પીવે છે":                                              false,
		"उसकी बेटी घर छोड़ गई":                                              false,
		"A knows that the cow is pregnant and had fever, and drinks little": true,
		"ગાયને તાવ હતો તે યાદ છે":                                           true,
	} {
		s.put(t, fmt.Sprintf(`[{"pair": 1, "reviewer": "one", "winner": "A", "score_a": 4, "score_b": 1, "reason": %q}]`, reason))
		must(s.Apply())
		for _, file := range []string{reportFile, csvFile} {
			if strings.Contains(s.file(file), reason) != shown {
				t.Errorf("%s shows %q: %t", file, reason, !shown)
			}
		}
	}
}
