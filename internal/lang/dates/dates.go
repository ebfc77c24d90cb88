// Package dates lets code check that a model invented no date. [Claims] lists the
// dates that prose states, and [Known] holds those that its sources give, or lead
// to with words such as "last Friday". Sources may be Gujarati, Hindi or English,
// in their own script or in Latin letters.
//
// Where words can be read in several ways, every reasonable one is supported: the
// model decides which was meant. A festival or a season supports no date.
package dates

import (
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// A Claim is a day or a month as prose states it, or a day of any month: "on the 5th".
type Claim struct {
	Text string // as written; the days of "12-14 June" share it
	Span text.Span
	date
	// deadline allows the last day of a month that was only named.
	deadline bool
}

// Claims returns, in order, the dates in prose that need a source. A bare year is not among them.
func Claims(prose string) []Claim {
	var claims []Claim
	p := read(prose)
	stated := append(p.statedDates(), p.daysOfAnyMonth()...)
	slices.SortStableFunc(stated, func(a, b statement) int { return a.first - b.first })
	for _, s := range stated {
		if s.doubtful {
			continue
		}
		span := text.Span{Start: p.at(s.first).Span.Start, End: p.at(s.end - 1).Span.End}
		claims = append(claims, Claim{Text: prose[span.Start:span.End], Span: span, date: s.date})
	}
	return claims
}

// Day returns the claim that a deadline makes: t's day, in t's zone.
// What is due "in November" may have the last day of November as its deadline.
// The day on which a text was said supports a deadline only if its words give that day.
func Day(t time.Time) Claim {
	stated := date{year: t.Year(), month: t.Month(), day: t.Day()}
	return Claim{Text: t.Format(time.DateOnly), date: stated, deadline: true}
}

// Is reports whether c names that day, with or without its year. A month, or "the 5th" alone, names none.
func (c Claim) Is(day time.Time) bool {
	if c.month == 0 {
		return false
	}
	named, ok := c.in(day.Year())
	return ok && named == dayOf(day) && (c.year == 0 || c.year == day.Year())
}

// Known holds the dates that some texts support. The zero Known is empty.
type Known struct {
	days map[day]bool
	// said holds the days on which the texts were said. Prose may state one, but it is no deadline.
	said map[day]bool
	// found counts the days and months that readings gave, repeats included.
	found int
	// months holds the first day of each month that was spoken of as a whole.
	months map[day]bool
	// anchors are the days that the texts name, and offsets the durations that may count from one.
	anchors map[day]bool
	offsets map[offset]bool
	// monthly holds the days that come round in every month.
	monthly map[int]bool
	// weekdays are those that the texts name.
	weekdays map[int]bool
	// years are those in which a claim that has none is tried.
	years  map[int]bool
	unsure bool
}

// Add adds the day on which s was said, every date that it gives, and every day
// that its relative words lead to. The zone of said must be the speaker's.
func (k *Known) Add(s string, said time.Time) {
	put(&k.said, dayOf(said))
	put(&k.years, said.Year())
	r := resolver{passage: read(s), known: k, said: said, today: dayOf(said)}
	r.resolve()
}

// AddDay adds one day, such as a stored deadline.
func (k *Known) AddDay(day time.Time) { k.anchor(dayOf(day)) }

// Has reports whether the texts support c. A weekday that c states must be its day's.
func (k *Known) Has(c Claim) bool {
	if c.year != 0 {
		return k.hasIn(c, c.year)
	}
	for year := range k.years {
		if k.hasIn(c, year) {
			return true
		}
	}
	return false
}

// HasAsCorrection reports whether c is a named weekday in the week around a known day: "it was the Saturday, not Friday".
func (k *Known) HasAsCorrection(c Claim) bool {
	for year := range k.years {
		named, ok := c.in(year)
		if ok && (c.year == 0 || c.year == year) && k.weekdays[named.weekday()] && anyBetween(k.anchors, named-3, named+3) {
			return true
		}
	}
	return false
}

// Unsure reports whether some text has evidence of a time that no reading consumed: "a few days ago",
// a number beside a word of time, or such a word, however spelt, that gave no day.
func (k *Known) Unsure() bool { return k.unsure }

func (k *Known) hasIn(c Claim, year int) bool {
	if c.month == 0 {
		for c.month = time.January; c.month <= time.December; c.month++ {
			if c.day > 0 && k.hasIn(c, year) {
				return true
			}
		}
		return false
	}
	month := monthOf(year, c.month)
	if c.day == 0 {
		return k.months[month] || k.hasDayBetween(month, month.monthEnd()) || anyBetween(k.said, month, month.monthEnd())
	}
	named, ok := c.in(year)
	if !ok {
		return false
	}
	if k.said[named] && !c.deadline {
		return true
	}
	const longestMonth = 31
	if k.monthly[c.day] && anyBetween(k.said, named-longestMonth, named+longestMonth) {
		return true
	}
	return k.hasDayBetween(named, named) || c.deadline && k.months[month] && named == month.monthEnd()
}

func (k *Known) hasDayBetween(first, last day) bool {
	if anyBetween(k.days, first, last) {
		return true
	}
	// Counting back from the claim avoids pairing every anchor with every offset.
	for o := range k.offsets {
		if anyBetween(k.anchors, first-o.most, last-o.least) {
			return true
		}
	}
	return false
}

func anyBetween(days map[day]bool, first, last day) bool {
	for d := first; d <= last; d++ {
		if days[d] {
			return true
		}
	}
	return false
}

func (k *Known) support(d day) {
	k.found++
	put(&k.days, d)
	put(&k.years, d.time().Year())
}

func (k *Known) supportBetween(first, last day) {
	for d := first; d <= last; d++ {
		k.support(d)
	}
}

func (k *Known) supportMonth(d day) {
	k.found++
	put(&k.months, d.monthsOn(0))
	put(&k.years, d.time().Year())
}

func (k *Known) anchor(d day) {
	k.support(d)
	put(&k.anchors, d)
	// An offset may carry it into a neighbouring year.
	put(&k.years, d.time().Year()-1)
	put(&k.years, d.time().Year()+1)
}

func put[K comparable](set *map[K]bool, key K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[key] = true
}
