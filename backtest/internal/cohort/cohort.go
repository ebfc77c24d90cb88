// Package cohort chooses a backtest's farmers, and splits each one's turns at a cutoff: those to learn
// from, and later questions. The choice depends on the seed and on the set of turns, never on their
// order or on what the assistant answered.
package cohort

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// maxQuestions keeps a talkative farmer from filling the review.
const maxQuestions = 4

// Farmer is one member of a cohort. His turns are unmasked.
type Farmer struct {
	ID string `json:"id"`
	// Label stands for him wherever people read.
	Label string `json:"label"`
	// Cutoff is the time of his last training turn.
	Cutoff   time.Time     `json:"cutoff"`
	Training []schema.Turn `json:"training"`
	// Questions come from different sessions, oldest first. There is one at least.
	Questions []Question `json:"questions"`
	// Trimmed says that some of his turns were withheld, which the bot's recorded history may still hold.
	Trimmed bool `json:"trimmed,omitempty"`
}

// Question is the first turn that is more than small talk, in a session that began after the cutoff.
type Question struct {
	// Turn lacks the answer that was really given.
	Turn schema.Turn `json:"turn"`
	// Opening is the turns of its session before it.
	Opening []schema.Turn `json:"opening"`
}

// Turns is what a cohort is chosen from.
type Turns interface {
	Farmers() []string
	Of(farmer string) ([]schema.Turn, error)
}

// Choose returns size farmers. Too few eligible ones is a [fault.ErrInput] that gives their count.
func Choose(turns Turns, size int, seed int64) ([]Farmer, error) {
	var chosen []Farmer
	for _, id := range shuffled(turns.Farmers(), seed) {
		own, err := turns.Of(id)
		if err != nil {
			return nil, err
		}
		farmer, eligible := split(own)
		if !eligible {
			continue
		}
		farmer.ID = id
		farmer.Label = fmt.Sprint("farmer ", len(chosen)+1)
		chosen = append(chosen, farmer)
		if len(chosen) == size {
			return chosen, nil
		}
	}
	return nil, fault.Input("only %d of %d farmers are eligible, and the cohort needs %d; "+
		"each must have a question in a second session, and be neither erased nor opted out. Read more turns, or lower --farmers",
		len(chosen), len(turns.Farmers()), size)
}

// Eligible reports whether one farmer's turns give a past and a later question.
func Eligible(turns []schema.Turn) bool {
	_, eligible := split(turns)
	return eligible
}

// shuffled orders by a hash, so that a farmer's rank does not depend on who else there is.
func shuffled(ids []string, seed int64) []string {
	ranks := make(map[string][]byte, len(ids))
	for _, id := range ids {
		rank := sha256.Sum256(fmt.Appendf(nil, "%d:%s", seed, id))
		ranks[id] = rank[:]
	}
	return slices.SortedFunc(slices.Values(ids), func(a, b string) int { return bytes.Compare(ranks[a], ranks[b]) })
}

// split cuts after two thirds of the sessions, or earlier if no question would follow.
func split(turns []schema.Turn) (_ Farmer, eligible bool) {
	// Within one instant, the shorter id comes first, so that "t9" precedes "t10".
	slices.SortFunc(turns, func(a, b schema.Turn) int {
		return cmp.Or(a.Time.Compare(b.Time), len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID))
	})
	sessions := map[string][]schema.Turn{}
	var starts []int
	for i, turn := range turns {
		if sessions[turn.Session] == nil {
			starts = append(starts, i)
		}
		sessions[turn.Session] = append(sessions[turn.Session], turn)
	}
	var later []Question
	for n := len(starts) - 1; n >= 1; n-- {
		first := turns[starts[n]]
		if question, ok := questionOf(sessions[first.Session]); ok {
			later = append(later, question)
		}
		if cutoff := turns[starts[n]-1].Time; n <= 2*len(starts)/3 && len(later) > 0 && cutoff.Before(first.Time) {
			slices.SortFunc(later, func(a, b Question) int {
				return cmp.Or(a.Turn.Time.Compare(b.Turn.Time), strings.Compare(a.Turn.ID, b.Turn.ID))
			})
			return Farmer{Cutoff: cutoff, Training: turns[:starts[n]], Questions: later[:min(len(later), maxQuestions)]}, true
		}
	}
	return Farmer{}, false
}

var mask = regexp.MustCompile(`\[[^\[\]]*\][\s.?!।]*`)

func questionOf(session []schema.Turn) (Question, bool) {
	previousAnswer := ""
	for i, turn := range session {
		turn.Assistant = ""
		left := mask.ReplaceAllString(guard.CleanTurn(turn, previousAnswer).Turn.User, "")
		if strings.TrimSpace(left) != "" && !text.IsSmallTalk(left) {
			return Question{Turn: turn, Opening: session[:i]}, true
		}
		previousAnswer = session[i].Assistant
	}
	return Question{}, false
}

// Training returns every farmer's training turns. One that is after his cutoff is a [fault.ErrInput].
func Training(farmers []Farmer) ([]schema.Turn, error) {
	var all []schema.Turn
	for _, farmer := range farmers {
		if slices.ContainsFunc(farmer.Training, func(turn schema.Turn) bool { return turn.Time.After(farmer.Cutoff) }) {
			return nil, fault.Input("a training turn of %s is after his cutoff; select again in a new folder", farmer.Label)
		}
		all = append(all, farmer.Training...)
	}
	return all, nil
}
