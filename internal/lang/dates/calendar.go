package dates

import "time"

// A day counts from 1 January 1970, in no zone. A month is held as its first day.
type day int

const secondsPerDay = 24 * 60 * 60

func dayOf(t time.Time) day { return monthOf(t.Year(), t.Month()) + day(t.Day()-1) }

func monthOf(year int, month time.Month) day {
	return day(time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

func (d day) time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// monthsOn returns the first day of the month that is n after d's.
func (d day) monthsOn(n int) day {
	t := d.time()
	return monthOf(t.Year(), t.Month()+time.Month(n))
}

func (d day) monthEnd() day { return d.monthsOn(1) - 1 }

// weekday is 1 for Monday and 7 for Sunday.
func (d day) weekday() int { return (int(d.time().Weekday())+6)%7 + 1 }

func (d day) monday() day { return d - day(d.weekday()-1) }

// A date is as someone states it. A part that is left out is 0.
type date struct {
	year    int
	month   time.Month
	day     int
	weekday int
}

// in returns the date's day in that year, unless there is none or it falls on another weekday.
func (d date) in(year int) (day, bool) {
	month := monthOf(year, d.month)
	named := month + day(d.day-1)
	return named, d.day > 0 && named <= month.monthEnd() && (d.weekday == 0 || d.weekday == named.weekday())
}

// An offset is how many days a duration may span. Both are negative if it counts back.
type offset struct{ least, most day }

func (o offset) reversed() offset { return offset{least: -o.most, most: -o.least} }
