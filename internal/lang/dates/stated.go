package dates

import "time"

// A statement is a date that words first to end give outright.
type statement struct {
	date
	first, end int
	// doubtful ones can support a claim but make none.
	doubtful bool
}

// maxListedDays bounds how far "12, 13 and 14 June" is followed.
const maxListedDays = 8

func (p passage) statedDates() []statement {
	var all []statement
	taken := 0
	for i := 0; i < len(p); i = max(i+1, taken) {
		found := p.numericDate(i)
		if len(found) == 0 {
			found = p.namedDate(i, taken)
		}
		if len(found) == 0 {
			continue
		}
		p.addWeekday(found, taken)
		for _, s := range found {
			taken = max(taken, s.end)
		}
		all = append(all, found...)
	}
	return all
}

// daysOfAnyMonth reads "by the 5th." and "on the 5th of every month", where an ordinal can only be a day.
func (p passage) daysOfAnyMonth() []statement {
	var found []statement
	for i := range p {
		w := p.at(i)
		if !w.Ordinal || w.Digits == 0 || w.whole(31) == 0 || !p.at(i-1).is("the") || !p.at(i-2).is("on", "by", "until", "till") {
			continue
		}
		next := p.at(i + 1)
		closed := next.is("", ".", ";", "\n", ")") || next.is(",") && !p.at(i+2).isNumber() && !p.at(i+2).is("the")
		repeats := next.is("monthly") || next.is("each", "every") && p.unit(i+2) == "month"
		if closed || repeats || next.is("of") && p.unit(i+3) == "month" {
			found = append(found, statement{date: date{day: w.whole(31)}, first: i - 1, end: i + 1})
		}
	}
	return found
}

// year returns the year that word i is, or 0. In "12 June 2000 rupees" there is none.
func (p passage) year(i int) int {
	w := p.at(i)
	year := w.whole(2099)
	next := p.at(i + 1)
	counts := next.Measure && !p.at(p.skip(i+2, 1, ".")).isNumber() && !next.is("fat", "snf") || next.is("/") && p.at(i+2).is("-")
	if w.Digits != 4 || year < 1950 || counts {
		return 0
	}
	return year
}

// numericDate reads 2026-06-12, 12/06/2026, 12.6.26, 06/2026 and 12/6.
func (p passage) numericDate(i int) []statement {
	a := p.at(i)
	b := p.at(i + 2)
	c := p.at(i + 4)
	mark := p.at(i + 1).Text
	continued := p.glued(i-1, mark) && p.at(i-2).Digits > 0 && p.at(i-2).Digits != 4
	if a.Digits == 0 || b.Digits == 0 || !p.glued(i+1, "-", "/", ".") || continued {
		return nil
	}
	s := statement{first: i, end: i + 3}
	three := p.glued(i+3, mark) && c.Digits > 0
	switch {
	case three && p.glued(i+5, mark) && p.at(i+6).Digits > 0:
		return nil
	case three && a.Digits == 4:
		s.date = date{year: p.year(i), month: time.Month(b.whole(12)), day: c.whole(31)}
		s.end = i + 5
	case three && (c.Digits == 4 || c.Digits == 2 && p.at(i+5).Unit == "" && !p.at(i+5).has(monthName)):
		s.date = date{year: c.whole(2099), month: time.Month(b.whole(12)), day: a.whole(31)}
		if s.month == 0 && c.Digits == 4 { // only the American order is possible
			s.month = time.Month(a.whole(12))
			s.day = b.whole(31)
		}
		if c.Digits == 2 {
			s.year += 2000
		}
		s.end = i + 5
	case three:
		return nil
	default:
		return p.numericPair(i)
	}
	if s.year < 1950 || s.month == 0 || s.day == 0 {
		return nil
	}
	return []statement{s}
}

func (p passage) numericPair(i int) []statement {
	a := p.at(i)
	b := p.at(i + 2)
	next := p.at(i + 3)
	s := statement{first: i, end: i + 3}
	slash := p.at(i + 1).is("/")
	cued := p.at(i-1).is("on") || p.at(p.skip(i-1, -1, ".", ":")).has(dateWord)
	switch {
	case p.year(i) > 0 && b.Digits == 2:
		s.date = date{year: p.year(i), month: time.Month(b.whole(12))}
		s.doubtful = b.whole(12) == p.year(i)%100+1 // the financial year 2011-12
	case p.year(i+2) > 0:
		s.date = date{year: p.year(i + 2), month: time.Month(a.whole(12))}
	case next.Unit != "" && !cued, next.has(monthName), a.whole(31) == 0:
		return nil
	case slash || cued || next.has(postposition):
		s.date = date{month: time.Month(b.whole(12)), day: a.whole(31)}
		s.doubtful = !slash || !cued
	}
	if s.month == 0 {
		return nil
	}
	return []statement{s}
}

// namedDate reads the dates around a month's name at word i.
func (p passage) namedDate(i, taken int) []statement {
	name, ok := p.at(i).sense(monthName)
	if !ok {
		return nil
	}
	s := statement{date: date{month: time.Month(name.value)}, first: i, end: i + 1}
	if len(p.at(i).Text) <= 4 && p.at(i+1).is(".") && p.at(i+2).Digits > 0 && !p.at(i).is("may", "june", "july") {
		s.end++
	}
	days := p.daysBefore(i, taken)
	if len(days) > 0 {
		s.first = days[0]
	} else if !p.at(i - 1).is("in") { // "in June 3 of them died"
		days = p.daysAfter(s.end)
	}
	if len(days) > 0 {
		s.end = max(s.end, days[len(days)-1]+1)
	}
	p.addYear(&s)
	if name.weak {
		sure, possible := p.isMonth(i, s, days)
		if !possible {
			return nil
		}
		s.doubtful = !sure
	}
	if len(days) == 0 {
		return append([]statement{s}, p.countedOrDay(s)...)
	}
	var found []statement
	for n, at := range days {
		one := s
		one.day = p.at(at).whole(31)
		if n == 0 && len(days) == 2 && at < i && one.day > p.at(days[1]).whole(31) {
			one.date = one.monthEarlier() // "28 to 3 June"
			one.doubtful = true
		}
		// "One June morning" and "the first June payment" name no day.
		if w := p.at(at); w.Digits == 0 && w.is("one", "first", "second") && !p.at(at+1).is("of") || w.Doubtful {
			one.doubtful = true
		}
		found = append(found, one)
	}
	return found
}

func (d date) monthEarlier() date {
	d.month--
	if d.month == 0 {
		d.month = time.December
		d.year = max(d.year-1, 0)
	}
	return d
}

// countedOrDay allows that "March 5 cows were vaccinated" gives a day.
func (p passage) countedOrDay(s statement) []statement {
	next := p.at(s.end)
	if next.Digits == 0 || next.whole(31) == 0 || p.at(s.end+1).Measure || s.year != 0 {
		return nil
	}
	s.day = next.whole(31)
	s.doubtful = true
	return []statement{s}
}

// isMonth tells the month from the everyday word in "may", "Jan Dhan" and "mar gai".
func (p passage) isMonth(i int, s statement, days []int) (sure, possible bool) {
	w := p.at(i)
	previous := p.at(p.skip(i-1, -1, "-"))
	next := p.at(i + 1)
	led := previous.has(on, within, monthStart, monthMiddle, monthEnd) || previous.is("of", "during", "last", "next")
	switch {
	case s.year != 0:
		return true, true
	case len(days) > 0:
		verb := next.is("be", "have", "not", "gai", "gayi", "gaye", "gaya") || w.is("may") && i == 0 && p.at(days[0]).Digits == 0
		return w.capital && !verb, w.capital || !verb
	case next.is("dhan"):
		return false, false
	case w.is("may") && w.capital:
		opens := i == 0 || previous.is(".", "?", "!", ":", "\n", `"`)
		return !opens, !next.is("i", "we", "be", "have")
	}
	followed := p.unit(i+1) == "month" || next.is("me", "mein") || next.has(glue) && !w.is("mai", "mar")
	return led && w.capital, led || followed || w.is("jan")
}

// daysBefore returns where the days are in "12 June", "the 12th of June" and "12, 13 and 14 June".
func (p passage) daysBefore(month, taken int) []int {
	i := p.skip(month-1, -1, "of", "-", "/")
	if p.at(i).has(dateWord) || p.at(i).is("મી", "mi") {
		i--
	}
	if i < taken || !p.isDay(i) || p.at(i+1).is("of") && !p.at(i).Ordinal && p.at(i).Digits == 0 {
		return nil
	}
	if p.at(i+1).is("-") && p.at(i+1).Spaced {
		return nil
	}
	days := []int{i}
	for len(days) < maxListedDays {
		between := p.skip(i-1, -1, "the")
		listed := p.at(between).is(",") && len(days) > 1
		i = between - 1
		if i < taken || !p.isDay(i) || !listed && !p.at(between).has(link) {
			break
		}
		days = append([]int{i}, days...)
	}
	return days
}

// daysAfter returns where the days are in "June 12" and "June 12-14".
func (p passage) daysAfter(i int) []int {
	i = p.skip(i, 1, "the")
	if p.glued(i, "-") {
		i++
	}
	var days []int
	for len(days) < maxListedDays && p.isDay(i) && (p.at(i).Digits > 0 || p.at(i).Ordinal && p.at(i).whole(31) > 2) {
		next := p.at(p.skip(i+1, 1, "-"))
		counts := next.Unit != "" && !next.is("rs", "₹") || p.glued(i+1, ":", "/") || next.is("am", "pm")
		if counts || len(days) > 0 && (next.has(monthName) || p.at(i).whole(31) <= p.at(i-2).whole(31)) {
			break
		}
		days = append(days, i)
		if !p.at(i + 1).has(link) {
			break
		}
		i += 2
	}
	return days
}

func (p passage) isDay(i int) bool {
	w := p.at(i)
	priced := p.at(p.skip(i-1, -1, ".")).is("rs", "₹", "inr") && !p.at(p.skip(i-1, -1, ".")-1).isNumber()
	return w.whole(31) > 0 && w.Digits <= 2 && !priced && !p.glued(i-1, ":") &&
		!w.has(before) && !w.is("both", "once", "twice", "single")
}

func (p passage) addYear(s *statement) {
	i := p.skip(s.end, 1, ",", "-", "/", "of")
	year := p.year(i)
	switch {
	case year > 0:
		s.year = year
	case p.at(i).Digits == 2 && p.glued(i-1, "-", "/") && p.glued(i-3, "-", "/") && !p.at(i+1).has(monthName) &&
		!p.glued(i+1, "-"):
		s.year = 2000 + p.at(i).whole(99) // 12-Jun-26
	default:
		return
	}
	s.end = i + 1
}

// addWeekday takes in the weekday of "Friday, 12 June" or "12 June (Friday)".
func (p passage) addWeekday(found []statement, taken int) {
	first := &found[0]
	i := p.skip(p.skip(first.first-1, -1, "the"), -1, ",", "(")
	if p.at(i).is(".") && len(p.at(i-1).Text) <= 4 {
		i--
	}
	if name, ok := p.at(i).sense(weekdayName); ok && i >= taken && first.day > 0 && (!name.weak || p.at(i).capital) {
		first.weekday = name.value
		first.first = i
		return
	}
	last := &found[len(found)-1]
	i = p.skip(last.end+1, 1, "a")
	name, ok := p.at(i).sense(weekdayName)
	if !ok || last.day == 0 {
		return
	}
	opening := p.at(last.end)
	switch {
	case opening.is("(") && p.at(i+1).is(")"):
		last.end = i + 2
	case opening.is(",") && p.at(i+1).is("", ".", ",", ";") && !p.at(i+2).isNumber():
		last.end = i + 1
	default:
		return
	}
	last.weekday = name.value
}
