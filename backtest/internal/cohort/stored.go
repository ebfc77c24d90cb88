package cohort

import (
	"slices"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// File holds the cohort as it was chosen.
	File = "cohort.json"
	// TrimmedFile takes its place if turns were forgotten before anything had used them.
	TrimmedFile = "cohort-trimmed.json"
)

// Load returns a folder's cohort, with those who have left it. It is empty if there is none.
func Load(d *frozen.Dir) (farmers []Farmer, err error) {
	trimmed, err := d.Read(TrimmedFile, &farmers)
	if err != nil || trimmed {
		return farmers, err
	}
	_, err = d.Thaw(File, &farmers)
	return farmers, err
}

// Present returns the farmers who have not left the cohort.
func Present(d *frozen.Dir, farmers []Farmer) (present []Farmer, err error) {
	for _, farmer := range farmers {
		left, err := d.Read(pairs.LeftOutFile(farmer.Label), new(pairs.Aside))
		if err != nil {
			return nil, err
		}
		if !left {
			present = append(present, farmer)
		}
	}
	return present, nil
}

// Turns returns every turn of his that the experiment holds.
func (f Farmer) Turns() []schema.Turn {
	turns := slices.Clone(f.Training)
	for _, question := range f.Questions {
		turns = append(turns, question.Opening...)
		turns = append(turns, question.Turn)
	}
	return turns
}

// Without returns the farmer without those turns, and whether he still has a past and a question.
func (f Farmer) Without(gone map[string]bool) (_ Farmer, eligible bool) {
	isGone := func(turn schema.Turn) bool { return gone[turn.ID] }
	var questions []Question
	for _, question := range f.Questions {
		if !isGone(question.Turn) {
			question.Opening = slices.DeleteFunc(slices.Clone(question.Opening), isGone)
			questions = append(questions, question)
		}
	}
	f.Questions = questions
	f.Training = slices.DeleteFunc(slices.Clone(f.Training), isGone)
	f.Trimmed = true
	return f, len(f.Training) > 0 && len(f.Questions) > 0
}
