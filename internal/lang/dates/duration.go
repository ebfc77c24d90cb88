package dates

import (
	"math"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
)

// unit returns the unit of time that word i names, or "".
func (p passage) unit(i int) string {
	w := p.at(i)
	switch {
	case w.has(fortnight):
		return "fortnight"
	case w.has(dayUnit):
		return "day"
	case w.has(weekUnit):
		return "week"
	case w.has(monthUnit):
		return "month"
	case w.Unit == "hour", w.Unit == "day", w.Unit == "week", w.Unit == "month", w.Unit == "year":
		return w.Unit
	}
	return ""
}

// A direction says which way a duration counts, and from what.
type direction struct{ back, ahead, backFromDate, aheadFromDate bool }

// maxCount is more days, weeks or months than anyone counts.
const maxCount = 400

// maxYearsCounted is the same for years.
const maxYearsCounted = 30

// addDuration reads the duration whose unit is word i: "3 days ago", "અઠવાડિયાથી", "डेढ़ महीने बाद".
func (r *resolver) addDuration(i int) {
	unit := r.unit(i)
	if unit == "" {
		return
	}
	counts, first := r.countsBefore(i)
	if previous := r.at(first - 1); len(counts) == 0 && (previous.has(vague) || figure.ResemblesNumber(previous.Text)) {
		r.known.unsure = true
		return
	}
	way, marked := r.directionOf(first, i)
	if len(counts) == 0 && r.impliesOne(i, marked) {
		counts = []float64{1}
	}
	for _, count := range counts {
		if r.at(i+1).is("and") && r.at(i+3).is("half") {
			count += 0.5
		}
		if r.at(i + 1).has(skipping) {
			count++
		}
		if count > 0 && count <= maxCount && (unit != "year" || count <= maxYearsCounted) {
			r.addCounted(count, unit, way)
			r.addWorkingDays(count, i)
		}
	}
}

// countsBefore returns the numbers that count the unit at word i, and where they start. A range gives all that it spans.
func (r *resolver) countsBefore(unit int) (counts []float64, first int) {
	i := r.skip(unit-1, -1, "-", "of")
	if r.at(i).has(rough) && !r.at(i).has(vague) && r.at(i-1).isNumber() {
		i--
	}
	w := r.at(i)
	if w.has(couple) {
		return []float64{1, 2, 3}, r.skip(i-1, -1, "a") + 1
	}
	if !w.isNumber() || r.dated[i] || w.has(before) {
		return nil, unit
	}
	counts = append(counts, w.Values...)
	low := i - 1
	if r.at(low).has(link) || r.at(low).is("/", ",") {
		low--
	}
	const widest = 15
	if from := r.at(low).whole(maxCount); from > 0 && !r.dated[low] && w.Values[0] > float64(from) {
		for count := float64(from); count < min(w.Values[0], float64(from+widest)); count++ {
			counts = append(counts, count)
		}
		return counts, low
	}
	return counts, i
}

// impliesOne tells "a week ago" and "મહિનાથી" from "Rs 500 a month", "twice a day" and "last month".
func (r *resolver) impliesOne(i int, marked bool) bool {
	previous := r.at(i - 1)
	unit := r.unit(i)
	by, shifted := r.shiftBefore(i)
	switch {
	case previous.has(rate, which, monthName, either), r.at(i).has(night):
		return false
	case shifted:
		// "For the last month", "ગયા અઠવાડિયાથી" and "the next day" are lengths too.
		return by != 0 && (r.at(i-2).is("the") || unit != "month" && unit != "year") && len(r.monthsBeside(i, true)) == 0
	case previous.is("a", "an"):
		earlier := r.at(i - 2)
		return marked || unit != "day" && !earlier.isNumber() && earlier.Unit == ""
	}
	switch unit {
	case "day":
		return false
	case "fortnight":
		return true
	case "week":
		return marked || !r.at(i).is("week")
	}
	return marked && !previous.is("of", "the") || r.at(i+1).has(lasting)
}

// directionOf reads the words around the duration from word first to word last,
// and reports whether any gave a direction.
func (r *resolver) directionOf(first, last int) (direction, bool) {
	const reach = 3
	lead := r.skip(first-1, -1, "a", "an")
	for n := 0; n < reach && r.at(lead).has(rough); n++ {
		lead--
	}
	trail := last + 1
	if r.at(trail).is("and") && r.at(trail+2).is("half") {
		trail += 3
	}
	if r.at(trail).has(rough) {
		trail++
	}
	leader := r.at(lead)
	trailer := r.at(trail)
	by, _ := r.shiftBefore(lead + 1)
	unit := r.at(last).Text
	switch {
	case trailer.has(ago) && !leader.has(within, after):
		return direction{back: true}, true
	case trailer.has(before) && !leader.has(within, after):
		// "3 days before 12 June" and "12 જૂનથી 3 દિવસ પહેલાં" count from that date.
		fromDate := trailer.is("before", "earlier", "prior") || leader.has(since, glue, monthName, dateWord, weekdayName)
		return direction{back: true, backFromDate: fromDate}, true
	case trailer.has(after), leader.is("after"), leader.has(within):
		return direction{ahead: true, aheadFromDate: true}, true
	case leader.is("since"), trailer.has(since) && !trailer.is("since"),
		strings.HasSuffix(unit, "થી"), strings.HasSuffix(unit, "thi"):
		return direction{back: true}, true
	case by < 0 && !leader.has(went), r.elapsed(lead, trail):
		return direction{back: true}, true
	case by > 0, r.at(last-1).Ordinal && (unit == "દિવસે" || unit == "divase" || leader.is("on")):
		return direction{ahead: true, aheadFromDate: true}, true
	}
	marked := leader.is("for") || strings.HasSuffix(unit, "માં") || trailer.is("में", "me", "mein", "ma")
	return direction{back: true, ahead: true, aheadFromDate: true}, marked
}

// elapsed reports whether the tense around a duration says that it has passed: "has had fever for 3 days", "3 din ho gaye".
func (r *resolver) elapsed(lead, trail int) bool {
	trailer := r.at(trail)
	if trailer.is("થયા", "થયાં", "thaya", "हुए", "hue") || trailer.is("हो", "ho", "થઈ", "thai") && r.at(trail+1).has(went) {
		return true
	}
	if !r.at(lead).is("for", "been") {
		return false
	}
	const reach = 6
	for i := lead; i >= lead-reach; i-- {
		w := r.at(i)
		// What "has been prescribed" or "has to be given" for 3 days lies ahead.
		if w.is(".", ",", ";", "and", "but", "so", "to", "will", "should", "must", "give", "given", "put", "prescribed",
			"advised") {
			return false
		}
		if w.is("been", "had") || w.is("has", "have") && r.at(i+1).is("not") {
			return !r.at(i-1).is("have") || !r.at(i-2).is("will")
		}
	}
	return false
}

// Speakers round weeks and months, so these many days either way still count.
const (
	weekSlack  = 2
	monthSlack = 4
)

const daysPerMonth = 30.44

func (r *resolver) addCounted(count float64, unit string, way direction) {
	var span offset
	switch unit {
	case "hour":
		r.addHours(count, way)
		if count < 24 {
			return
		}
		span = around(count/24, 0)
	case "day":
		// Three days from Monday end on Thursday, or on Wednesday if Monday is the first.
		span = offset{least: day(math.Ceil(count)) - 1, most: day(math.Ceil(count))}
	case "week":
		span = around(7*count, weekSlack)
	case "fortnight":
		span = around(14*count, weekSlack)
	case "month":
		span = around(daysPerMonth*count, monthSlack)
		r.addMonths(int(count), way)
	case "year":
		span = around(12*daysPerMonth*count, 1)
		r.addMonths(int(12*count), way)
	}
	if way.back {
		r.addSpan(span.reversed(), unit)
	}
	if way.ahead {
		r.addSpan(span, unit)
	}
	if way.backFromDate {
		put(&r.known.offsets, span.reversed())
	}
	if way.aheadFromDate {
		put(&r.known.offsets, span)
	}
}

func around(days float64, slack day) offset {
	middle := day(math.Round(days))
	return offset{least: middle - slack, most: middle + slack}
}

func (r *resolver) addSpan(span offset, unit string) {
	r.known.supportBetween(r.today+span.least, r.today+span.most)
	if span.least >= 0 || unit == "year" {
		return
	}
	// "Inseminated ten days ago; check after 21 days" counts on from a day in the past.
	if unit == "day" {
		r.known.anchor(r.today + span.least)
	} else {
		r.known.anchor(r.today + (span.least+span.most)/2)
	}
}

func (r *resolver) addMonths(count int, way direction) {
	if way.back {
		r.known.supportMonth(r.today.monthsOn(-count))
	}
	if way.ahead {
		r.known.supportMonth(r.today.monthsOn(count))
	}
}

func (r *resolver) addHours(count float64, way direction) {
	length := time.Duration(count * float64(time.Hour))
	if way.back {
		r.known.support(dayOf(r.said.Add(-length)))
	}
	if way.ahead {
		r.known.support(dayOf(r.said.Add(length)))
	}
}

// addWorkingDays allows for offices that close on Sunday, or on Saturday too.
func (r *resolver) addWorkingDays(count float64, unit int) {
	if !r.at(unit-1).is("working", "business") {
		return
	}
	for _, lastOpen := range []int{5, 6} {
		d := r.today
		for left := int(count); left > 0; {
			d++
			if d.weekday() <= lastOpen {
				left--
			}
		}
		r.known.support(d)
	}
}
