package intake

import (
	"fmt"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

const (
	// daysCompared is how many earlier days make the usual one.
	daysCompared = 7
	// A day has collapsed if it has less than one in collapseRatio of the usual turns, and those are at least as many.
	collapseRatio = 5
)

// volume counts turns by the hour in which they were said, so that runs at any interval compare whole days.
type volume map[int64]int

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }

// recent returns the hours that a comparison at that time needs.
func (v volume) recent(now time.Time) volume {
	kept := volume{}
	for hour, turns := range v {
		age := hourOf(now) - hour
		if age >= 0 && age < 24*(daysCompared+1) {
			kept[hour] = turns
		}
	}
	return kept
}

// days returns the turns of the last 24 hours, and the median of the days before, from the first that had any.
func (v volume) days(now time.Time) (last, usual int) {
	var days [daysCompared + 1]int
	for hour, turns := range v.recent(now) {
		days[(hourOf(now)-hour)/24] += turns
	}
	before := days[1:]
	for len(before) > 0 && before[len(before)-1] == 0 {
		before = before[:len(before)-1]
	}
	if len(before) == 0 {
		return days[0], 0
	}
	slices.Sort(before)
	return days[0], before[len(before)/2]
}

// Collapse says so if a scheduled run found far fewer turns than on the days before, and is empty otherwise.
// What was read of the project under other settings counts too, since a wrong setting is the likeliest cause.
func (in *Intake) Collapse() string {
	if in.next == nil {
		return ""
	}
	last, usual := in.next.Volume.days(in.next.Through)
	for _, other := range in.others {
		if other.Project == in.next.Project {
			_, theirs := other.Volume.days(in.next.Through)
			usual = max(usual, theirs)
		}
	}
	if usual < collapseRatio || last*collapseRatio >= usual {
		return ""
	}
	return fmt.Sprintf("the turns have collapsed: %s in the last 24 hours, against %d on a usual day; "+
		"check LANGFUSE_ENVIRONMENTS, LANGFUSE_CHANNELS, the allowlist and the clock, "+
		"and run doctor to see whether the bot's traces have changed", text.Count(last, "turn"), usual)
}
