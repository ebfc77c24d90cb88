package recall

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// period is a stretch of days that a question names. Its end is exclusive.
type period struct {
	start, end time.Time
	// yearly is set when the question gives no year.
	yearly bool
}

// tellingDays is how long after a thing happened it is still likely to be told.
const tellingDays = 10

// nearness is 1 for a time within the period, and fades over the days after it.
func (p period) nearness(t time.Time) float64 {
	if p.yearly {
		years := t.In(p.start.Location()).Year() - p.start.Year()
		if p.start.AddDate(years, 0, 0).After(t) {
			years--
		}
		p.start = p.start.AddDate(years, 0, 0)
		p.end = p.end.AddDate(years, 0, 0)
	}
	switch {
	case t.IsZero() || t.Before(p.start):
		return 0
	case t.Before(p.end):
		return 1
	}
	return 0.8 * max(0, 1-t.Sub(p.end).Hours()/24/tellingDays)
}

var monthNames = [12]string{
	"january jan જાન્યુઆરી जनवरी", "february feb ફેબ્રુઆરી फरवरी फ़रवरी", "march mar માર્ચ मार्च", "april apr એપ્રિલ अप्रैल",
	"may મે मई", "june jun જૂન જુન जून", "july jul જુલાઈ જુલાઇ जुलाई", "august aug ઓગસ્ટ ઑગસ્ટ अगस्त",
	"september sep sept સપ્ટેમ્બર सितंबर सितम्बर", "october oct ઓક્ટોબર ઑક્ટોબર अक्टूबर अक्तूबर",
	"november nov નવેમ્બર नवंबर नवम्बर", "december dec ડિસેમ્બર दिसंबर दिसम्बर",
}

var (
	months = func() map[string]time.Month {
		byName := map[string]time.Month{}
		for i, names := range monthNames {
			for name := range strings.FieldsSeq(text.Fold(names)) {
				byName[name] = time.Month(i + 1)
			}
		}
		return byName
	}()
	// alsoWords are months only beside a number or a word of monthCues: may, "hit", "I".
	alsoWords = []string{"may", "mar", "jan", "મે"}
	monthCues = strings.Fields("in of since during last from until early late mid month mahine mahina મહિને મહિનામાં " +
		"મહિનો મહિનાનું માં")

	// Earlier and present are the words before a unit of time, as in "last month" and "આ મહિને".
	earlierWords = strings.Fields("last previous past gaya gaye pichle pichhle ગયા ગયે ગત પાછલા पिछले पिछला बीते")
	presentWords = strings.Fields("this aa આ इस")
	weekWords    = []string{"week", "hafte", "athvadi", "અઠવાડિ", "हफ्ते", "हफ़्ते", "सप्ताह"}
	monthWords   = []string{"month", "mahin", "મહિન", "महीन"}
	yearWords    = []string{"year", "saal", "varsh", "વર્ષ", "साल"}
	yesterdays   = []string{"yesterday", "ગઈકાલે", "ગઇકાલે", "gaikale"}

	dateWord  = regexp.MustCompile(`[0-9]+(?:[-/.][0-9]+){2}|[\p{L}\p{M}0-9]+`)
	dayNumber = regexp.MustCompile(`^([0-9]{1,2})(?:st|nd|rd|th|મી)?$`)
)

// periodReaders each try to read a period at one word. at gives the words around it by their distance.
var periodReaders = []func(at func(int) string, now time.Time) (period, bool){numericDate, namedMonth, wholeYear, relativePeriod}

// periodsIn reads the dates of a question, in the zone of now. Numeric dates put the day first.
func periodsIn(question string, now time.Time) []period {
	words := dateWord.FindAllString(text.Fold(question), -1)
	var periods []period
	for i := range words {
		at := func(offset int) string {
			if i+offset < 0 || i+offset >= len(words) {
				return ""
			}
			return words[i+offset]
		}
		for _, read := range periodReaders {
			if p, ok := read(at, now); ok {
				periods = append(periods, p)
				break
			}
		}
	}
	return periods
}

func numericDate(at func(int) string, now time.Time) (period, bool) {
	word := strings.NewReplacer("/", "-", ".", "-").Replace(at(0))
	if strings.Contains(word, "-") {
		for _, layout := range []string{"2006-1-2", "2-1-2006", "2-1-06"} {
			if day, err := time.ParseInLocation(layout, word, now.Location()); err == nil {
				return period{start: day, end: day.AddDate(0, 0, 1)}, true
			}
		}
	}
	return period{}, false
}

func namedMonth(at func(int) string, now time.Time) (period, bool) {
	name := at(0)
	for _, ending := range []string{"માં", "ના", "ની", "નું", "નો", "થી"} {
		name = strings.TrimSuffix(name, ending)
	}
	month, ok := months[name]
	if !ok {
		return period{}, false
	}
	day := dayOf(at(-1))
	year := yearOf(at(1))
	if day == 0 && at(-1) == "of" {
		day = dayOf(at(-2))
	}
	if day == 0 && dayOf(at(1)) > 0 {
		day = dayOf(at(1))
		year = yearOf(at(2))
	}
	cued := day > 0 || year > 0 || slices.Contains(monthCues, at(-1)) || slices.Contains(monthCues, at(1))
	if !cued && slices.Contains(alsoWords, at(0)) {
		return period{}, false
	}
	p := period{yearly: year == 0}
	if p.yearly {
		year = now.Year()
	}
	p.start = time.Date(year, month, max(day, 1), 0, 0, 0, 0, now.Location())
	p.end = p.start.AddDate(0, 1, 0)
	if day > 0 {
		p.end = p.start.AddDate(0, 0, 1)
	}
	return p, true
}

func wholeYear(at func(int) string, now time.Time) (period, bool) {
	year := yearOf(at(0))
	start := time.Date(year, 1, 1, 0, 0, 0, 0, now.Location())
	cued := at(-1) == "in" || at(-1) == "during" || at(1) == "માં" || at(1) == "में"
	return period{start: start, end: start.AddDate(1, 0, 0)}, year > 0 && cued
}

func relativePeriod(at func(int) string, now time.Time) (period, bool) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	if slices.Contains(yesterdays, at(0)) {
		return period{start: today.AddDate(0, 0, -1), end: today}, true
	}
	back := 0
	if slices.Contains(earlierWords, at(0)) {
		back = 1
	} else if !slices.Contains(presentWords, at(0)) {
		return period{}, false
	}
	unitIs := func(stems []string) bool {
		return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(at(1), stem) })
	}
	switch {
	case unitIs(weekWords):
		monday := today.AddDate(0, 0, -(int(today.Weekday())+6)%7-7*back)
		return period{start: monday, end: monday.AddDate(0, 0, 7)}, true
	case unitIs(monthWords):
		first := today.AddDate(0, -back, 1-today.Day())
		return period{start: first, end: first.AddDate(0, 1, 0)}, true
	case unitIs(yearWords):
		first := time.Date(today.Year()-back, 1, 1, 0, 0, 0, 0, now.Location())
		return period{start: first, end: first.AddDate(1, 0, 0)}, true
	}
	return period{}, false
}

func dayOf(word string) int {
	if match := dayNumber.FindStringSubmatch(word); match != nil {
		if day, _ := strconv.Atoi(match[1]); day <= 31 {
			return day
		}
	}
	return 0
}

func yearOf(word string) int {
	if year, _ := strconv.Atoi(word); len(word) == 4 && year >= 1990 && year < 2100 {
		return year
	}
	return 0
}
