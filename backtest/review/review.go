// Package review has people, or another model, compare the two answers of each backtest pair blind,
// and then unblinds their reviews into a report.
//
// Whatever is shown, served or sent to a model is made from a [Blind], which does not know which answer
// had memory. Only [Study.Apply] joins reviews to arms. People may edit reviews.json: it is read again
// before each save, and a save changes one review.
package review

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/removals"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/recall/bot"
)

// Study is an experiment under review, as [Open] returns it. It is safe for concurrent use.
type Study struct {
	dir        string
	settings   *config.Settings
	folder     *frozen.Dir
	experiment pairs.Experiment
	// memorySide says, by pair number, which answer had memory.
	memorySide map[int]choice
	// stamp is that of the folder before it was read.
	stamp string
}

// Open reads the experiment in dir, and writes nothing. Settings are given by their documented names, and
// may be nil: MEMORY_TIMEZONE is the zone of the times shown, and REVIEW_MODEL and its kin serve [Study.Auto].
func Open(dir string, settings map[string]string) (*Study, error) {
	parsed, err := config.From(settings)
	if err != nil {
		return nil, err
	}
	return load(dir, parsed)
}

// stampOf changes when a folder gains a pair or an answer, or loses a farmer.
func stampOf(dir string) string {
	// What cannot be read gives another stamp, and loading then says why.
	index, _ := os.ReadFile(filepath.Join(dir, frozen.IndexFile))
	leftOut, _ := os.ReadDir(filepath.Join(dir, pairs.LeftOutFolder))
	return fmt.Sprint(frozen.Checksum(index), len(leftOut))
}

// latest returns the study as its folder holds it at this moment.
func (s *Study) latest() (*Study, error) {
	if stampOf(s.dir) == s.stamp {
		return s, nil
	}
	return load(s.dir, s.settings)
}

func load(dir string, settings *config.Settings) (*Study, error) {
	stamp := stampOf(dir)
	experiment, err := pairs.Load(dir)
	if err != nil {
		return nil, err
	}
	experiment.MemoryArm = cmp.Or(experiment.MemoryArm, "with memory")
	experiment.BaselineArm = cmp.Or(experiment.BaselineArm, "without memory")
	builtin := policy.Policy{}.Assistant()
	experiment.Assistant = cmp.Or(experiment.Assistant, pairs.Assistant{Name: builtin.Name, Description: builtin.Description})
	folder, err := frozen.Open(dir)
	if err != nil {
		return nil, err
	}
	rounds, err := readRounds(folder)
	if err != nil {
		return nil, err
	}
	return &Study{
		dir:        dir,
		settings:   settings,
		stamp:      stamp,
		folder:     folder,
		experiment: experiment,
		memorySide: drawSides(experiment.Seed, rounds),
	}, nil
}

// WithoutRemoved returns the study less the farmers who have been erased, have opted out or have had a turn
// forgotten since their pairs were made. It reads the production store, and sets their pairs aside for good.
func (s *Study) WithoutRemoved(ctx context.Context) (*Study, error) {
	if err := s.checkOpen(); err != nil {
		return nil, err
	}
	if err := removals.Apply(ctx, s.settings, s.folder, false); err != nil {
		return nil, err
	}
	return s.latest()
}

func (s *Study) checkOpen() error {
	if s == nil || s.folder == nil {
		return fault.Input("this Study is not open; get one from review.Open")
	}
	return nil
}

// readRounds returns the pair numbers that each round of preparing added.
func readRounds(folder *frozen.Dir) (rounds [][]int, err error) {
	for {
		var set []struct{ Number int }
		if found, err := folder.Thaw(pairs.SetFile(len(rounds)+1), &set); !found {
			return rounds, err
		}
		numbers := make([]int, len(set))
		for i, pair := range set {
			numbers[i] = pair.Number
		}
		rounds = append(rounds, numbers)
	}
}

// drawSides shuffles each round by the seed, and deals A and B in turn. So the sides differ by at most
// one, a later round moves no earlier pair, and a pair's side says next to nothing of its neighbour's.
// Saved reviews mean what this function says: it must never give another result.
func drawSides(seed int64, rounds [][]int) map[int]choice {
	lot := func(number int) []byte {
		sum := sha256.Sum256(fmt.Appendf(nil, "side %d %d", seed, number))
		return sum[:]
	}
	next := []choice{sideA, sideB}[lot(0)[0]%2]
	sides := map[int]choice{}
	for _, round := range rounds {
		byLot := func(a, b int) int { return bytes.Compare(lot(a), lot(b)) }
		for _, number := range slices.SortedFunc(slices.Values(round), byLot) {
			sides[number] = next
			next = next.swapped()
		}
	}
	return sides
}

// Blind is all that a reviewer may know of a pair.
type Blind struct {
	Pair     int       `json:"pair"`
	Question string    `json:"question"`
	Earlier  []Turn    `json:"earlier"`
	A        string    `json:"a"`
	B        string    `json:"b"`
	Asked    time.Time `json:"-"`
}

// Turn is an earlier turn of the farmer, masked.
type Turn struct {
	Time      time.Time `json:"time"`
	User      string    `json:"user"`
	Assistant string    `json:"assistant"`
}

// blind returns the pairs from first to last that have both answers, and the numbers of those that do not.
func (s *Study) blind(first, last int) (ready []Blind, waiting []int) {
	for _, pair := range s.experiment.Pairs {
		switch {
		case pair.Number < first || pair.Number > last || pair.Aside != "":
		case !pair.Answered():
			waiting = append(waiting, pair.Number)
		default:
			// An answer that follows a tool call may start with blank lines, which would give it away.
			// So would the rest of a reference, which an answer of format 1 may hold.
			a := bot.WithoutReferences(pair.Memory.Answer)
			b := bot.WithoutReferences(pair.Baseline.Answer)
			if s.memorySide[pair.Number] == sideB {
				a, b = b, a
			}
			earlier := make([]Turn, len(pair.Earlier))
			for i, turn := range pair.Earlier {
				earlier[i] = Turn(turn)
			}
			ready = append(ready,
				Blind{Pair: pair.Number, Question: pair.Question, Earlier: earlier, A: a, B: b, Asked: pair.Time})
		}
	}
	return ready, waiting
}

// Last returns the number of the last pair.
func (s *Study) Last() int {
	if s.checkOpen() != nil {
		return 0
	}
	return s.experiment.Pairs[len(s.experiment.Pairs)-1].Number
}

// Show returns the pairs from start to end, inclusive. An end past the last pair means the last.
func (s *Study) Show(start, end int) ([]Blind, error) {
	if err := s.checkOpen(); err != nil {
		return nil, err
	}
	if start < 1 || start > s.Last() || end < start {
		return nil, fault.Input("the pairs are numbered from 1 to %d; give a START among them, and an END that is not before it",
			s.Last())
	}
	ready, waiting := s.blind(start, end)
	if len(waiting) > 0 {
		return nil, fault.Input("%s", unanswered(waiting))
	}
	return ready, nil
}

func unanswered(numbers []int) string {
	if len(numbers) == 0 {
		return "every pair is set aside, so there is nothing to review; begin again in a new folder"
	}
	return fmt.Sprintf("not answered twice yet: %s; run `dreamer backtest reply`", namePairs(numbers))
}

// namePairs writes rising numbers as "pair 4" or "pairs 1, 2, 5-9".
func namePairs(numbers []int) string {
	if len(numbers) == 1 {
		return fmt.Sprint("pair ", numbers[0])
	}
	const shortestRange = 5
	var parts []string
	for len(numbers) > 0 {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		if run < shortestRange {
			parts = append(parts, fmt.Sprint(numbers[0]))
			numbers = numbers[1:]
		} else {
			parts = append(parts, fmt.Sprint(numbers[0], "-", numbers[run-1]))
			numbers = numbers[run:]
		}
	}
	return "pairs " + strings.Join(parts, ", ")
}

// When writes a time as reviewers see it.
func (s *Study) When(t time.Time) string {
	if s.checkOpen() == nil {
		t = t.In(s.settings.Zone)
	}
	return t.Format("2 Jan 2006, 15:04")
}

func (s *Study) path(name string) string { return filepath.Join(s.dir, name) }

// write replaces a file whole or not at all, and leaves it owner-only.
func (s *Study) write(name string, content []byte) error {
	if err := atomic.WriteFile(s.path(name), bytes.NewReader(content)); err != nil {
		return fmt.Errorf("save %s: %w; close it if another program has it open", s.path(name), err)
	}
	return os.Chmod(s.path(name), 0o600)
}
