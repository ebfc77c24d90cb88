package review

import (
	"bytes"
	"fmt"
	"math"
	"sort"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/stats"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	csvFile    = "memory_comparison.csv"
	reportFile = "report.html"
)

// Result is the headline of a review.
type Result struct {
	Decision Decision `json:"decision"`
	// MoreFarmers estimates how many more it would take, where more could settle a [NotYet].
	MoreFarmers int `json:"more_farmers,omitempty"`
	// SetAside counts the pairs that took no part. They are not among Pairs.
	SetAside int    `json:"set_aside,omitempty"`
	Advice   Advice `json:"-"`

	Pairs        int     `json:"pairs"`
	MemoryWins   int     `json:"memory_wins"`
	Ties         int     `json:"ties"`
	BaselineWins int     `json:"baseline_wins"`
	PValue       float64 `json:"p_value"`
	// ModelLabelled says that the figures come from models, because people have not reviewed every pair.
	ModelLabelled bool `json:"model_labelled"`

	// Sentences say what the sample can and cannot show. Notes doubt something in reviews.json.
	Sentences []string `json:"-"`
	Notes     []string `json:"-"`
	Files     []string `json:"-"`
}

// Apply unblinds the reviews into a spreadsheet and a report. It writes nothing unless every pair is
// set aside, or answered and reviewed. The same reviews give the same files, but for the date.
func (s *Study) Apply() (Result, error) {
	if err := s.checkOpen(); err != nil {
		return Result{}, err
	}
	s, err := s.latest()
	if err != nil {
		return Result{}, err
	}
	records, err := s.readRecords()
	if err != nil {
		return Result{}, err
	}
	all, byModels, err := s.join(records)
	if err != nil {
		return Result{}, err
	}
	headline := newPanel(all, byModels, s.experiment.Seed)
	rule := newDecider(gather(all, headline, s.experiment), s.experiment)
	result := Result{
		Pairs:         headline.Pairs.Total(),
		MemoryWins:    headline.Pairs.Wins,
		Ties:          headline.Pairs.Ties,
		BaselineWins:  headline.Pairs.Losses,
		PValue:        headline.Pairs.P(),
		ModelLabelled: byModels,
		Sentences:     conclude(headline, s.experiment, rule.rule.Level),
		Notes:         doubts(records),
		Files:         []string{s.path(csvFile), s.path(reportFile)},
	}
	rule.advise(&result)
	page, err := pages.File("report.html", s.report(result, all, headline))
	if err != nil {
		return Result{}, err
	}
	var sheet bytes.Buffer
	if err := web.WriteCSV(&sheet, s.rows(all)); err != nil {
		return Result{}, err
	}
	if err := s.write(csvFile, sheet.Bytes()); err != nil {
		return Result{}, err
	}
	return result, s.write(reportFile, page)
}

// conclude calls a difference real only if it holds both by pair and by farmer.
func conclude(p panel, e pairs.Experiment, level float64) []string {
	who := "Reviewers"
	if p.ByModels {
		who = "Model-labelled reviews"
	}
	counted := fmt.Sprintf("%s preferred “%s” in %d of %s from %s, and “%s” in %d, with %s.", who, e.MemoryArm, p.Pairs.Wins,
		text.Count(p.Pairs.Total(), "pair"), text.Count(p.Farmers.Total(), "farmer"),
		e.BaselineArm, p.Pairs.Losses, text.Count(p.Pairs.Ties, "tie"))

	leader := e.MemoryArm
	if p.Pairs.Losses > p.Pairs.Wins {
		leader = e.BaselineArm
	}
	decided := p.Pairs.Wins + p.Pairs.Losses
	needed := sort.Search(decided+1, func(wins int) bool {
		return 2*wins > decided && stats.SignTest(wins, decided-wins) < level
	})
	farmersAgree := p.Farmers.P() < level && (p.Farmers.Wins > p.Farmers.Losses) == (p.Pairs.Wins > p.Pairs.Losses)
	var shown string
	switch {
	case needed > decided:
		shown = fmt.Sprintf("With %s, no result could tell a difference from chance (%s).",
			text.Count(decided, "decided pair"), pValue(p.Pairs.P()))
	case p.Pairs.P() >= level:
		shown = fmt.Sprintf("This could be chance (%s), which is no proof that they are equal: "+
			"one would have had to win %d of the %d decided pairs.", pValue(p.Pairs.P()), needed, decided)
	case farmersAgree:
		shown = fmt.Sprintf("“%s” was preferred more often, and chance is an unlikely cause (%s; %s counting each farmer once).",
			leader, pValue(p.Pairs.P()), pValue(p.Farmers.P()))
	default:
		shown = fmt.Sprintf("The pairs favour “%s” (%s), but one farmer's pairs are alike, "+
			"and counting each farmer once does not bear it out (%s).", leader, pValue(p.Pairs.P()), pValue(p.Farmers.P()))
	}

	sentences := []string{counted, shown}
	if memories, slips := len(p.FalseMemory.Memory), len(p.PrivacySlip.Memory); memories+slips > 0 {
		sentences = append(sentences,
			fmt.Sprintf("“%s” was flagged for a false memory in %s, and for a privacy slip in %d.",
				e.MemoryArm, text.Count(memories, "pair"), slips))
	}
	unseen := math.Ceil(100 * (1 - math.Pow(level, 1/float64(p.Pairs.Total()))))
	sentences = append(sentences,
		fmt.Sprintf("The sample cannot show how other farmers or another model would fare, "+
			"and could miss a harm that strikes up to %.0f%% of answers.", unseen))
	if p.ByModels {
		sentences = append(sentences, "Nor does a model's preference show a person's.")
	}
	return sentences
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}
