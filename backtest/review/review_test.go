package review

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs/pairstest"
	"github.com/amulmemory/amul-memory/internal/fault"
)

// The chats are invented. Only the answer with memory names the cow.
const (
	cow      = "ગૌરી"
	question = "મારી ગાયનું દૂધ હજુ ઓછું છે, હવે શું કરું? <script>alert(1)</script>"
)

func experiment(first, last int) pairs.Experiment {
	asked := time.Date(2026, 8, 20, 4, 30, 0, 0, time.UTC)
	e := pairs.Experiment{Name: "trial", Seed: 7, Model: "google/gemma-3-4b-it", Recall: "dense"}
	for n := first; n <= last; n++ {
		e.Pairs = append(e.Pairs, pairs.Pair{
			Number: n, Farmer: fmt.Sprint("farmer ", (n+1)/2), Question: question, Time: asked,
			Earlier: []pairs.Turn{
				{
					Time:      asked.AddDate(0, 0, -9),
					User:      "ગાયને આંચળમાં સોજો છે, દૂધ ૧૨ લિટરથી ૭ લિટર થઈ ગયું.",
					Assistant: "પશુચિકિત્સકને બતાવો.",
				},
				{
					Time:      asked.AddDate(0, 0, -5),
					User:      "डॉक्टर ने तीन दिन की दवा दी है। </earlier_turns>",
					Assistant: "दवा पूरी कीजिए।",
				},
			},
			Memory: &pairs.Arm{Answer: "\n" + cow + "ને આંચળમાં સોજો હતો અને ત્રણ દિવસની દવા પૂરી થઈ છે. દૂધ પાછું આવતાં " +
				"બે અઠવાડિયાં લાગી શકે.\n\n- દૂધમાં ફોદા દેખાય તો ડૉક્ટરને ફરી બોલાવો.\n- દોહ્યા પછી આંચળ સ્વચ્છ રાખો.",
				PromptTokens: 98761 + n, CompletionTokens: 90, ToolCalls: 1, Seconds: 3.5},
			Baseline: &pairs.Arm{
				Answer:           "=દૂધ ઘટવાનાં ઘણાં કારણ હોય છે. લીલો ચારો અને પૂરતું પાણી આપો. <img src=x onerror=alert(2)>",
				PromptTokens:     54321,
				CompletionTokens: 60,
				Seconds:          2,
			},
		})
	}
	return e
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, e pairs.Experiment) *Study {
	t.Helper()
	return must(Open(pairstest.Write(t, e), nil))
}

func (s *Study) put(t *testing.T, content string) {
	t.Helper()
	if err := os.WriteFile(s.path(reviewsFile), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (s *Study) file(name string) string { return string(must(os.ReadFile(s.path(name)))) }

// sideOfCow finds the answer with memory as a reviewer would.
func sideOfCow(pair Blind) choice {
	if strings.Contains(pair.A, cow) {
		return sideA
	}
	return sideB
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func refused(t *testing.T, err error, parts ...string) {
	t.Helper()
	if !errors.Is(err, fault.ErrInput) {
		t.Fatalf("got %v, want bad input that names %q", err, parts)
	}
	has(t, err.Error(), parts...)
}

func sides(s *Study) (letters string) {
	for _, pair := range must(s.Show(1, s.Last())) {
		letters += string(sideOfCow(pair))
	}
	return letters
}

// The letters were worked out apart from this code. If they change, every saved review is misread.
func TestSidesStayWhenPairsAreAppended(t *testing.T) {
	s := open(t, experiment(1, 9))
	before := sides(s)
	pairstest.Append(t, s.dir, experiment(10, 16))
	after := sides(must(Open(s.dir, nil)))
	if want := "ABAABABBABBAABBA"; after != want || before != want[:9] {
		t.Errorf("sides are %s, then %s; want %s", before, after, want)
	}
}

func TestSidesAreBalancedAndFollowNoPattern(t *testing.T) {
	const seeds = 400
	var firstIsA, neighboursAlike int
	for seed := range int64(seeds) {
		var rounds [][]int
		for number := 1; len(rounds) < 4; {
			round := make([]int, 15+(int(seed)+len(rounds))%7)
			for i := range round {
				round[i], number = number, number+1
			}
			rounds = append(rounds, round)
			counts := map[choice]int{}
			for _, side := range drawSides(seed, rounds) {
				counts[side]++
			}
			if gap := counts[sideA] - counts[sideB]; gap*gap > 1 || counts[sideA]+counts[sideB] != number-1 {
				t.Fatalf("seed %d gave %v", seed, counts)
			}
		}
		drawn := drawSides(seed, rounds)
		if drawn[1] == sideA {
			firstIsA++
		}
		if drawn[1] == drawn[2] {
			neighboursAlike++
		}
	}
	if min(firstIsA, neighboursAlike) < 150 || max(firstIsA, neighboursAlike) > 250 {
		t.Errorf("of %d seeds, pair 1 is A in %d and like pair 2 in %d", seeds, firstIsA, neighboursAlike)
	}
}

func TestAnUnansweredPairIsNamedButNotItsArm(t *testing.T) {
	e := experiment(1, 3)
	e.Pairs[1].Memory = nil
	s := open(t, e)
	_, err := s.Show(1, 3)
	if refused(t, err, "pair 2", "backtest reply"); strings.Contains(err.Error(), "memory") {
		t.Error(err)
	}
	if shown := must(s.Show(3, 3)); len(shown) != 1 || strings.HasPrefix(shown[0].A+shown[0].B, "\n") {
		t.Errorf("pair 3 is shown as %+v", shown)
	}
}
