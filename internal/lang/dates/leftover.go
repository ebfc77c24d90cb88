package dates

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
)

// yields runs the readers on word i, and reports whether any of them found a day or a month.
func (r *resolver) yields(i int, readers ...func(int)) bool {
	found := r.known.found
	for _, reader := range readers {
		reader(i)
	}
	return r.known.found > found
}

// leftOver reports whether word i is evidence of a time that no reading consumed.
func (r *resolver) leftOver(i int) bool {
	w := r.at(i)
	switch {
	case r.consumed(i):
		return false
	case w.has(lunar):
		return true
	case r.unit(i) != "":
		return r.unitLeftOver(i)
	case w.has(dateWord):
		return !r.consumed(i-1) && !r.consumed(i+1) && !r.consumed(i+2)
	case w.isNumber():
		return r.numberLeftOver(i)
	case len(w.senses) > 0 || w.Unit != "" || len(w.Text) <= 1:
		return false
	}
	return r.standsForTime(i) || vocabulary().resemblesName(w.Text) || vocabulary().clipped[figure.Spelling(w.Text)]
}

func (r *resolver) consumed(i int) bool {
	return i >= 0 && i < len(r.passage) && (r.dated[i] || r.relative[i] || r.placed[i])
}

// unitLeftOver excuses a unit that is a rate, or part of a phrase that was read.
func (r *resolver) unitLeftOver(i int) bool {
	previous := r.at(i - 1)
	next := r.at(i + 1)
	if s, _ := r.at(i).sense(dayUnit); s.weak || previous.has(rate, which) || previous.is("a", "an", "/", "all", "good") {
		return false
	}
	// "दिन में 8 लीटर", "દિવસમાં બે વાર"
	if next.is("में", "me", "mein", "ma") && r.at(i+2).isNumber() || strings.HasSuffix(r.at(i).Text, "માં") && next.isNumber() {
		return false
	}
	switch r.unit(i) {
	case "day": // "सोमवार के दिन", "day before yesterday"
		return !r.consumed(r.skip(i-1, -1, "के", "ke", "ના", "na")) && (!next.has(before, after) || !r.consumed(i+2))
	case "month": // "જૂન મહિનામાં", "end of the month"
		for j := max(i-3, 0); j <= min(i+2, len(r.passage)-1); j++ {
			if r.dated[j] || r.placed[j] {
				return false
			}
		}
	case "year":
		return len(r.years) == 0
	}
	return true
}

// numberLeftOver notices a number beside a month, a weekday or "date" that became no day and counts nothing.
func (r *resolver) numberLeftOver(i int) bool {
	next := r.at(i + 1)
	if r.at(i).whole(31) == 0 || r.at(i).Doubtful || next.Unit != "" || r.unit(i+1) != "" {
		return false
	}
	countsWeekdays := r.at(i).Ordinal || r.at(i+2).has(ago, before, after)
	for _, j := range []int{i - 1, i + 1} {
		wholeMonth := r.at(j).has(monthName) && r.consumed(j) && !r.consumed(2*j-i)
		if wholeMonth || r.at(j).has(dateWord) && !r.consumed(2*j-i) || r.at(j).has(weekdayName) && countsWeekdays {
			return true
		}
	}
	return false
}

// standsForTime reports whether the unknown word i stands where a time would: "4 dvs pehla", "पिछले बिफे".
func (r *resolver) standsForTime(i int) bool {
	previous := r.at(i - 1)
	if s, ok := previous.sense(shift); ok && s.value != 0 && !previous.has(went) {
		return true
	}
	written := r.at(i).Text
	endsAsWeekday := slices.ContainsFunc([]string{"વારે", "વારથી"}, func(end string) bool {
		return strings.HasSuffix(written,
			end)
	})
	if endsAsWeekday && len([]rune(written)) > shortestName || previous.whole(31) > 0 && resemblesDateWord(written) {
		return true
	}
	next := r.at(i + 1)
	counted := previous.whole(maxCount) > 0 && !previous.Doubtful && !r.dated[i-1]
	return counted && next.has(ago, before, after, since) && !next.is("back", "before", "after", "since")
}

func resemblesDateWord(written string) bool {
	return slices.ContainsFunc([]string{"તારી", "તારિ", "तारी", "तारि", "tari", "taree", "taari"}, func(stem string) bool {
		return strings.HasPrefix(written, stem) && written != stem
	})
}
