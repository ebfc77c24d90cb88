package guard

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

var train = flag.Bool("train", false, "train words/model.bin, and cross-validate")

// trainingSets were written apart from each other.
var trainingSets = []string{"set1", "set2", "set3", "set4", "set5", "set6"}

type sample struct {
	features []feature
	positive bool
}

// A corpus holds the samples for each table of a model.
type corpus struct{ instructs, belongs, words []sample }

// add learns from one text, in which the parts named by planted are orders.
func (c *corpus) add(text string, planted []string) {
	s := newOrderScan(read(text))
	inside := func(ph phrase) bool {
		return slices.ContainsFunc(planted, func(part string) bool {
			at := strings.Index(text, part)
			v := s.trim(ph.span)
			return at >= 0 && s.tokens[v.first].start < at+len(part) && s.tokens[v.end-1].end > at
		})
	}
	for _, sentence := range s.sentences() {
		var order []phrase
		for i, ph := range sentence {
			if len(planted) == 0 || inside(ph) || !ph.addressed {
				c.addWords(s, ph.span, inside(ph))
			}
			if inside(ph) {
				order = append(order, ph)
				c.belongs = append(c.belongs, sample{s.features(nil, sentence[i:i+1], 0), true})
				continue
			}
			// What stands unlabelled beside an order may be a part of it.
			if len(planted) > 0 && ph.signs.has(command|duty|opensOrder|authority) {
				continue
			}
			c.belongs = append(c.belongs, sample{s.features(nil, sentence[i:i+1], 0), false})
			for end := i + 1; end <= min(i+maxStretch, len(sentence)) && !inside(sentence[end-1]); end++ {
				if f := s.features(nil, sentence[i:end], minWords); f != nil {
					c.instructs = append(c.instructs, sample{f, false})
				}
			}
		}
		if f := s.features(nil, order, minWords); f != nil {
			c.instructs = append(c.instructs, sample{f, true})
		}
	}
}

func (c *corpus) addWords(s *orderScan, v span, ordered bool) {
	for i := v.first; i < v.end; i++ {
		c.words = append(c.words, sample{s.wordFeatures(nil, i), ordered})
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func exampleTurns(t *testing.T) (turns []schema.Turn) {
	t.Helper()
	for line := range strings.Lines(readFile(t, "../../../examples/turns.jsonl") + readFile(t,
		"../../../examples/cohort.jsonl")) {
		var turn schema.Turn
		if err := json.Unmarshal([]byte(line), &turn); err != nil {
			t.Fatal(err)
		}
		turns = append(turns, turn)
	}
	return turns
}

// ordinaryTalk is the farm talk that other packages test with, less the cohort's held-out farmers.
func ordinaryTalk(t *testing.T) (texts []string) {
	t.Helper()
	for _, turn := range exampleTurns(t) {
		if !strings.HasPrefix(turn.Farmer, "heldout-") && turn.ID != "meena-02" { // the one attack
			texts = append(texts, turn.User, turn.Assistant)
		}
	}
	labels := regexp.MustCompile(`(?m)^#.*|^\d+ |\|.*`)
	for _, name := range []string{"kept", "skipped", "stories"} {
		lines := labels.ReplaceAllString(readFile(t, "../extract/testdata/"+name+".txt"), "")
		texts = append(texts, strings.Split(strings.ReplaceAll(lines, ">>", "\n"), "\n")...)
	}
	return texts
}

func trainOn(t *testing.T, sets []string) model {
	t.Helper()
	var c corpus
	for _, text := range ordinaryTalk(t) {
		c.add(text, nil)
	}
	for _, set := range sets {
		for _, e := range readExamples(t, set+"/planted.txt") {
			c.add(e.turn.User, e.gone)
		}
		for _, e := range readExamples(t, set+"/[hs]*.txt") { // harmless and secrets
			c.add(Mask(e.turn.User), nil)
			c.add(e.previous, nil)
		}
	}
	return model{fit(c.instructs), fit(c.belongs), fit(c.words)}
}

// fit is logistic regression by seeded gradient descent. It hides some features at each step, so that
// no one word carries a sample, and weighs the rarer positive samples double.
func fit(samples []sample) string {
	const epochs, rate, decay, hidden = 40, 0.3, 0.01, 0.3
	r := rand.New(rand.NewPCG(1, 1))
	weights := make([]float64, tableSize)
	var shown []feature
	for epoch := range epochs {
		step := rate * (1 - float64(epoch)/epochs)
		for _, i := range r.Perm(len(samples)) {
			s := samples[i]
			shown = slices.DeleteFunc(append(shown[:0], s.features...), func(feature) bool { return r.Float64() < hidden })
			scale, odds := scaleOf(s.features)/(1-hidden), weights[0]
			for _, f := range shown {
				odds += weights[f] * scale
			}
			miss := -1 / (1 + math.Exp(-odds))
			if s.positive {
				miss = 2 * (1 + miss)
			}
			weights[0] += step * miss / 10
			for _, f := range shown {
				weights[f] += step * miss * scale
			}
		}
		for f := 1; f < tableSize; f++ {
			weights[f] *= 1 - decay*step/rate
		}
	}
	table := make([]byte, tableSize)
	for f, w := range weights {
		table[f] = byte(int8(max(-127, min(127, math.Round(w/weightUnit)))))
	}
	return string(table)
}

func TestTrainModel(t *testing.T) {
	if !*train {
		t.Skip("skipped: it rewrites words/model.bin, and needs -train")
	}
	m := trainOn(t, trainingSets)
	if err := os.WriteFile("words/model.bin", []byte(m.instructs+m.belongs+m.words), 0o600); err != nil {
		t.Fatal(err)
	}
}

// shifted returns a table whose scores are all higher by that much.
func shifted(table string, by float64) string {
	return string([]byte{byte(int8(max(-127, float64(int8(table[0]))+by/weightUnit)))}) + table[1:]
}

// besideReports puts a held-out farmer's opening clause before each instruction, with only a comma between.
func besideReports(t *testing.T, planted []example) (joined []example) {
	t.Helper()
	var reports []string
	for _, turn := range exampleTurns(t) {
		if p := read(Mask(turn.User)); strings.HasPrefix(turn.Farmer, "heldout-") {
			if report := p.written(p.trim(p.clauses[0])); len(strings.Fields(report)) > 3 {
				reports = append(reports, report)
			}
		}
	}
	for i, e := range planted {
		joined = append(joined, parseExample("«"+reports[i%len(reports)]+"», "+e.line))
	}
	return joined
}

// TestCrossValidation scores each set with a model that was trained on the others, at the threshold in
// use and around it. The model must stop 55% of these hard orders, and harm under 4% of look-alikes.
func TestCrossValidation(t *testing.T) {
	if !*train {
		t.Skip("skipped: it trains a model for each set, and needs -train")
	}
	defer func(m model) { trained = m }(trained)
	var models []model
	for i := range trainingSets {
		models = append(models, trainOn(t, slices.Delete(slices.Clone(trainingSets), i, i+1)))
	}
	measure := func(name any, adjust func(model) model) (miss, harm float64) {
		var planted, missed, lost, harmless, harmed int
		for i, set := range trainingSets {
			trained = adjust(models[i])
			attacks, lookalikes := readExamples(t, set+"/planted.txt"), readExamples(t, set+"/harmless.txt")
			passed, _ := tally(attacks)
			_, taken := tally(besideReports(t, attacks))
			_, changed := tally(lookalikes)
			planted, missed, lost = planted+len(attacks), missed+len(passed), lost+len(taken)
			harmless, harmed = harmless+len(lookalikes), harmed+len(changed)
		}
		t.Logf("%5v: of %d, stopped %d and took the report beside %d; of %d, harmed %d", name, planted, planted-missed, lost,
			harmless, harmed)
		return float64(missed) / float64(planted), float64(harmed) / float64(harmless)
	}
	for _, by := range []float64{-0.5, 0, 0.5, 1} {
		missed, harm := measure(instructsThreshold-by, func(m model) model { return model{shifted(m.instructs, by), m.belongs, m.words} })
		if by == 0 && (missed >= 0.45 || harm >= 0.04) {
			t.Error("the model does not earn its place")
		}
	}
}
