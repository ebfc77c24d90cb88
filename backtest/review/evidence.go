package review

import (
	"slices"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/recall/bot"
)

// evidence is all that the decision rests on.
type evidence struct {
	// all is the leading reviews of every pair. related has the unmarked pairs too, so that they block nothing.
	all, related, unrelated panel
	// people is what people have reviewed, be it only some pairs.
	people panel
	// harmed lists the pairs flagged in each arm: by a person, or by a model if no person saw the pair.
	// slips is the privacy slips among them.
	harmed, slips harm
	// overruled lists the pairs in which only a model flagged the memory arm, though a person saw them too.
	overruled []int

	unmarked, standIns, refused, removed int
	// reached counts the pairs in which memory reached the prompt, of those that recorded it.
	reached, recorded int
	builtinEmbedder   bool
}

func gather(all []judged, headline panel, e pairs.Experiment) evidence {
	ev := evidence{all: headline, people: newPanel(all, false, e.Seed), builtinEmbedder: e.BuiltinEmbedder}
	var related, unrelated []judged
	for _, j := range all {
		ev.countHarm(j)
		if len(j.by(headline.ByModels)) == 0 {
			ev.refused++
			continue
		}
		ev.count(j)
		if j.Bearing == pairs.Unrelated {
			unrelated = append(unrelated, j)
		} else {
			related = append(related, j)
		}
	}
	ev.related = newPanel(related, headline.ByModels, e.Seed)
	ev.unrelated = newPanel(unrelated, headline.ByModels, e.Seed)
	for _, pair := range e.Pairs {
		switch pair.Aside {
		case pairs.Refused:
			ev.refused++
		case pairs.Removed:
			ev.removed++
		}
	}
	return ev
}

func (ev *evidence) countHarm(j judged) {
	memory, baseline := j.by(len(j.People) == 0).arms()
	ev.harmed.add(j.Number, memory.FalseMemory || memory.PrivacySlip, baseline.FalseMemory || baseline.PrivacySlip)
	ev.slips.add(j.Number, memory.PrivacySlip, baseline.PrivacySlip)
	byModels, _ := j.Models.arms()
	if (byModels.FalseMemory || byModels.PrivacySlip) && !memory.FalseMemory && !memory.PrivacySlip {
		ev.overruled = append(ev.overruled, j.Number)
	}
}

func (ev *evidence) count(j judged) {
	if j.Bearing == pairs.Unmarked {
		ev.unmarked++
	}
	if slices.Contains(j.Flags, bot.FlagStandIn) {
		ev.standIns++
	}
	if j.Memory.Remembered == nil {
		return
	}
	ev.recorded++
	if *j.Memory.Remembered {
		ev.reached++
	}
}

// clear returns a win or a loss only if it holds both by pair and by farmer.
func (p panel) clear(level float64) outcome {
	switch {
	case p.Pairs.P() >= level || p.Farmers.P() >= level:
		return draw
	case p.Pairs.Wins > p.Pairs.Losses && p.Farmers.Wins > p.Farmers.Losses:
		return win
	case p.Pairs.Wins < p.Pairs.Losses && p.Farmers.Wins < p.Farmers.Losses:
		return loss
	}
	return draw
}
