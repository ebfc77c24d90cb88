package dates

import (
	"slices"
	"time"
)

// A resolver adds to known what one text supports.
type resolver struct {
	passage
	known *Known
	said  time.Time
	today day
	// dated marks the words of dates that are given outright.
	dated []bool
	// relative marks the words that gave a day counted from today, and placed those that gave one within a month.
	relative []bool
	placed   []bool
	// months holds, by word, the months that it may speak of.
	months map[int][]day
	// years are those that the text speaks of apart from any date: "last year", "in 2024".
	years []int
}

// A date with no year lies at most this far from when it was said. A pregnancy
// fits, and last week's date a year on does not.
const (
	maxDaysBack  = 335
	maxDaysAhead = 310
)

// maxYears bounds how many years a date that has none is tried in.
const maxYears = 4

func (r *resolver) resolve() {
	r.dated = make([]bool, len(r.passage))
	r.relative = make([]bool, len(r.passage))
	r.placed = make([]bool, len(r.passage))
	r.months = map[int][]day{}
	stated := r.statedDates()
	for _, s := range stated {
		for i := s.first; i < s.end; i++ {
			r.dated[i] = true
		}
	}
	r.findYears()
	for _, s := range stated {
		r.addStated(s)
	}
	for i := range r.passage {
		if !r.dated[i] {
			r.relative[i] = r.yields(i, r.addNearDay, r.addWeekday, r.addPeriod, r.addDuration)
		}
	}
	var lastMonths []day
	for i := range r.passage {
		if months, ok := r.months[i]; ok {
			lastMonths = months
		}
		if !r.dated[i] {
			addDay := func(i int) { r.addDayOfMonth(i, lastMonths) }
			r.placed[i] = r.yields(i, addDay, r.addPartOfMonth, r.addWeekdayOfMonth)
		}
	}
	for i := range r.passage {
		r.known.unsure = r.known.unsure || r.leftOver(i)
	}
}

func (r *resolver) findYears() {
	for i := range r.passage {
		year := r.year(i)
		if by, ok := r.shiftBefore(i); ok && r.unit(i) == "year" {
			year = r.said.Year() + by
		} else if count := r.at(i - 1).whole(maxYearsCounted); count > 0 && r.unit(i) == "year" && r.at(i+1).has(ago, before) {
			year = r.said.Year() - count
		}
		if year > 0 && !r.dated[i] && len(r.years) < maxYears && !slices.Contains(r.years, year) {
			r.years = append(r.years, year)
		}
	}
}

func (r *resolver) addStated(s statement) {
	s.weekday = 0 // a speaker who mistakes the weekday still gave the day
	exists := false
	for _, year := range r.yearsOf(s) {
		month := monthOf(year, s.month)
		r.months[s.end-1] = append(r.months[s.end-1], month)
		if s.day == 0 {
			r.known.supportMonth(month)
			exists = true
		} else if named, ok := s.in(year); ok {
			r.known.anchor(named)
			exists = true
		}
	}
	if !exists && !s.doubtful {
		r.known.unsure = true
	}
}

func (r *resolver) yearsOf(s statement) []int {
	// In "12 June 2000 were cut" the number is an amount.
	if s.year != 0 && (s.year%50 != 0 || s.year == r.said.Year()) {
		return []int{s.year}
	}
	years := slices.Clone(r.years)
	if s.year != 0 {
		years = append(years, s.year)
	}
	back := day(maxDaysBack)
	ahead := day(maxDaysAhead)
	if by, _ := r.shiftBefore(s.first); by < 0 {
		back = 380
	} else if by > 0 {
		ahead = 380
	}
	for year := r.said.Year() - 1; year <= r.said.Year()+1; year++ {
		middle := 15
		if s.day > 0 {
			middle = s.day
		}
		if d := monthOf(year, s.month) + day(middle-1); d >= r.today-back && d <= r.today+ahead {
			years = append(years, year)
		}
	}
	return years
}

// shiftBefore reads the "last", "this" or "next" before word i as -1, 0 or 1, and "last to last" as -2.
func (p passage) shiftBefore(i int) (int, bool) {
	if p.at(i-1).is("वाले", "वाला", "wale", "vale") {
		return 1, true // आने वाले
	}
	s, ok := p.at(i - 1).sense(shift)
	if !ok || p.at(i-1).is("a") { // not the "aa" of Gujarati
		return 0, false
	}
	if twice, ok := p.at(p.skip(i-2, -1, "to", "से", "se", "ના", "na")).sense(shift); ok && twice.value == s.value {
		return 2 * s.value, true
	}
	return s.value, true
}

// smallHours is the hour until which "today" may still mean the day that has ended.
const smallHours = 4

// addNearDay reads today, last night, yesterday, कल and પરમદિવસે.
func (r *resolver) addNearDay(i int) {
	w := r.at(i)
	if w.has(night) {
		r.known.anchor(r.today - 1)
	}
	by, _ := r.shiftBefore(i)
	otherDay := by != 0 || r.at(i-1).has(near, either, weekdayName) || r.at(i-1).is("good")
	if (w.is("morning", "evening", "now") || w.has(night)) && !otherDay {
		r.known.anchor(r.today)
	}
	var distances []int
	if s, ok := w.sense(near); ok {
		distances = []int{s.value}
		if r.at(i-2).is("day") && r.at(i-1).has(before, after) {
			distances = []int{2 * s.value}
		}
	} else if s, ok := w.sense(either); ok && s.value > 0 {
		distances = []int{-s.value, s.value}
		// Hindi's "वो आ गई कल" has no "last" in it.
		if by != 0 && r.at(i-1).is("ગઈ", "ગયા", "આવતી", "આવતા", "avti", "aavti") {
			distances = []int{by * s.value}
		}
	}
	for _, distance := range distances {
		r.known.anchor(r.today + day(distance))
		if r.said.Hour() < smallHours {
			r.known.anchor(r.today + day(distance) - 1)
		}
	}
}

func (r *resolver) addWeekday(i int) {
	w := r.at(i)
	by, shifted := r.shiftBefore(i)
	if w.has(weekend) {
		r.addWeekdayBy(6, by)
		r.addWeekdayBy(7, by)
	}
	name, ok := w.sense(weekdayName)
	cued := shifted && !r.at(i-1).is("is") || r.at(i-1).has(on) || r.at(i+1).has(weekdayEnd, postposition)
	if !ok || name.weak && !cued {
		return
	}
	if r.at(i+1).is("before") && r.at(i+2).is("last") {
		by = -2
	}
	// ગઈ and gaya also end the clause before: "doctor aa gaya somvar ko phir aayega".
	if r.at(i-1).has(went) && r.at(i+1).is("ko", "को") {
		by = 0
	}
	put(&r.known.weekdays, name.value)
	r.addWeekdayBy(name.value, by)
}

// addWeekdayBy allows the nearest such day, and the one in the week before or after this.
func (r *resolver) addWeekdayBy(weekday, by int) {
	thisWeek := r.today.monday() + day(weekday-1)
	previous := r.today - day((r.today.weekday()-weekday+6)%7+1)
	next := r.today + day((weekday-r.today.weekday()+6)%7+1)
	r.known.anchor(thisWeek + day(7*by))
	if by <= 0 {
		r.known.anchor(previous + day(7*min(by+1, 0)))
	}
	if by >= 0 {
		r.known.anchor(next + day(7*max(by-1, 0)))
	}
}

// addPeriod reads this, last or next week or month, and "છઠ્ઠા મહિનામાં" for June.
func (r *resolver) addPeriod(i int) {
	unit := r.unit(i)
	if previous := r.at(i - 1); unit == "month" && previous.Ordinal && previous.whole(12) > 0 && !previous.has(before) {
		r.addStated(statement{date: date{month: time.Month(previous.whole(12))}, first: i - 1, end: i + 1})
	}
	var shifts []int
	if by, ok := r.shiftBefore(i); ok {
		shifts = []int{by}
	} else if s, ok := r.at(i - 1).sense(either); ok && s.value == 0 {
		shifts = []int{-1, 1}
	}
	if r.at(i+1).has(before, after) && r.at(i+2).is("last", "next") {
		by, _ := r.shiftBefore(i + 3)
		shifts = []int{2 * by}
	}
	for _, by := range shifts {
		switch unit {
		case "week":
			if len(r.monthsBeside(i, true)) > 0 {
				continue // "the last week of June"
			}
			monday := r.today.monday() + day(7*by)
			r.known.supportBetween(monday-1, monday+6) // a week may start on Sunday
		case "month":
			r.known.supportMonth(r.today.monthsOn(by))
			r.months[i] = append(r.months[i], r.today.monthsOn(by))
		}
	}
}
