package dates

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
)

// monthsBeside returns the months spoken of near word i; if joined, only with nothing but "of" or the like between.
func (r *resolver) monthsBeside(i int, joined bool) []day {
	const reach = 5
	var months []day
	for _, step := range []int{-1, 1} {
		for j := i + step; j >= i-reach && j <= i+reach; j += step {
			if found, ok := r.months[j]; ok {
				months = append(months, found...)
				break
			}
			w := r.at(j)
			between := w.has(glue, shift, dateWord) && !w.is(",") || r.unit(j) == "month" ||
				j >= 0 && j < len(r.dated) && r.dated[j]
			if joined && !between {
				break
			}
		}
	}
	return months
}

// addDayOfMonth reads "on the 5th", "૫ તારીખે" and "tarikh 5".
func (r *resolver) addDayOfMonth(i int, lastMonths []day) {
	number := r.inflectedDay(i)
	if r.isDay(i) && r.namesDay(i) {
		number = r.at(i).whole(31)
	}
	if number == 0 {
		return
	}
	if r.recurs(i) {
		put(&r.known.monthly, number)
	}
	months := r.monthsBeside(i, true)
	if len(months) == 0 {
		months = slices.Concat(r.monthsBeside(i, false), lastMonths, r.nearestMonthsWith(number))
	}
	for _, month := range months {
		if named := month + day(number-1); named <= month.monthEnd() {
			r.known.anchor(named)
		}
	}
}

// recurs reports whether "every" stands near the day at word i: "the 7th of every month", "દર સાતમીએ".
func (r *resolver) recurs(i int) bool {
	const reach = 3
	for j := i - reach; j <= i+reach; j++ {
		if r.at(j).has(rate) && (j == i-1 || r.unit(j+1) == "month") {
			return true
		}
	}
	return false
}

func (r *resolver) namesDay(i int) bool {
	w := r.at(i)
	next := r.at(i + 1)
	switch {
	case next.has(dateWord), r.at(r.skip(i-1, -1, ".", ":", "is")).has(dateWord) && next.Unit == "":
		return true
	case r.at(i+2).isNumber() && r.at(i+3).has(dateWord) && (next.has(link) || next.is(",")),
		next.isNumber() && r.at(i+2).has(dateWord):
		return true // "10 થી 12 તારીખ"
	case r.unit(i+1) != "" || next.Unit != "" && !r.at(i-1).is("on") && !r.at(i-2).is("on"):
		return false
	case w.Ordinal && w.Digits > 0, r.followsMonth(i) && next.has(postposition) && !r.at(i+2).isNumber():
		return true
	case w.Ordinal:
		return r.at(i-1).is("the") && (r.at(i-2).has(on) || next.is("of")) || w.whole(31) > 12 || len(r.monthsBeside(i, true)) > 0
	}
	led := r.at(r.skip(i-1, -1, "the")).is("on") && next.Unit == ""
	// "एक को" and "दोनों को" speak of animals, unless a month leads them.
	plainNumber := w.Digits > 0 || !w.Doubtful && w.whole(31) > 2
	return w.Digits > 0 && led || plainNumber && next.is("को", "ko", "મીએ", "મી", "mi", "mie")
}

// followsMonth reports whether "महीने की", "જુલાઈની" or the like leads up to word i.
func (r *resolver) followsMonth(i int) bool {
	at := i - 1
	if r.at(at).has(glue) && !r.at(at).is(",", "में", "me", "mein", "ma") {
		at--
	}
	return r.unit(at) == "month" || r.at(at).has(monthName) && r.dated[at]
}

// inflectedDay reads a day that has its "on" joined to it, as in "મહિનાની બારે" and "સાતમીએ", or returns 0.
func (r *resolver) inflectedDay(i int) int {
	onOrdinal := strings.HasSuffix(r.at(i).Text, "મીએ")
	if !r.followsMonth(i) && !onOrdinal || len(r.at(i).senses) > 0 || r.at(i).isNumber() || r.unit(i+1) != "" {
		return 0
	}
	for _, ending := range []string{"એ", "ે", "e"} {
		stem, ok := strings.CutSuffix(r.at(i).Text, ending)
		if !ok {
			continue
		}
		if words := figure.Words(stem); len(words) == 1 {
			number := word{Word: words[0]}
			return number.whole(31)
		}
	}
	return 0
}

// addWeekdayOfMonth reads "the second Friday of July" and "अगले महीने के पहले सोमवार".
func (r *resolver) addWeekdayOfMonth(i int) {
	name, ok := r.at(i).sense(weekdayName)
	if !ok {
		return
	}
	nth := r.at(i - 1)
	months := slices.Concat(r.monthsBeside(i, true), r.monthsBeside(i-1, true))
	for _, month := range months {
		first := month + day((name.value-month.weekday()+7)%7)
		switch {
		case nth.has(before):
			r.known.anchor(first)
		case nth.Ordinal && nth.whole(4) > 0:
			r.known.anchor(first + day(7*(nth.whole(4)-1)))
		case nth.has(monthEnd) || nth.is("last", "છેલ્લા", "chella", "chhella"):
			r.known.anchor(first + (month.monthEnd()-first)/7*7)
		}
	}
}

// nearestMonthsWith returns the months of the last and the next day with that number.
func (r *resolver) nearestMonthsWith(number int) []day {
	var months []day
	for _, step := range []int{-1, 1} {
		for by := 0; by*step <= 2; by += step {
			month := r.today.monthsOn(by)
			named := month + day(number-1)
			if named <= month.monthEnd() && int(named-r.today)*step >= 0 {
				months = append(months, month)
				break
			}
		}
	}
	return months
}

// addPartOfMonth reads "month end", "mid June" and "the first week of next month".
func (r *resolver) addPartOfMonth(i int) {
	w := r.at(i)
	by, _ := r.shiftBefore(i)
	isWeek := r.unit(i) == "week"
	if !isWeek && !w.has(monthEnd, monthStart, monthMiddle) {
		return
	}
	months := r.monthsBeside(i, true)
	if isWeek {
		months = append(months, r.monthsBeside(i-1, true)...)
	}
	bare := r.unit(i-1) == "month" || r.unit(i-2) == "month" || r.unit(i+2) == "month" ||
		r.unit(i+3) == "month" || r.at(i+1).has(dateWord)
	if len(months) == 0 && bare && !isWeek {
		months = []day{r.today.monthsOn(0)}
		if w.has(monthStart) {
			months = append(months, r.today.monthsOn(1))
		} else if r.said.Day() <= 10 {
			months = append(months, r.today.monthsOn(-1))
		}
	}
	for _, month := range months {
		end := month.monthEnd()
		nth := r.at(i - 1).whole(4)
		switch {
		case isWeek && nth > 0 && r.at(i-1).Ordinal:
			r.known.supportBetween(month+day(7*nth-7), month+day(7*nth-1))
		case isWeek && (by < 0 || r.at(i-1).has(monthEnd)):
			r.known.supportBetween(end-6, end)
		case w.has(monthEnd):
			r.known.supportBetween(end-2, end)
		case w.has(monthStart):
			r.known.supportBetween(month, month+2)
		case w.has(monthMiddle):
			r.known.supportBetween(month+13, month+15)
		}
	}
}
