package dates

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/lang/wordlist"
)

//go:embed words.txt
var wordFile string

// A role is something that a word can mean. words.txt lists the words of each.
type role string

const (
	monthName    role = "month"
	weekdayName  role = "weekday"
	weekend      role = "weekend"
	weekdayEnd   role = "weekdayEnd"
	near         role = "near"
	either       role = "either"
	night        role = "night"
	shift        role = "shift"
	ago          role = "ago"
	before       role = "before"
	since        role = "since"
	after        role = "after"
	within       role = "within"
	rough        role = "rough"
	which        role = "which"
	went         role = "went"
	lasting      role = "lasting"
	skipping     role = "skipping"
	rate         role = "rate"
	vague        role = "vague"
	couple       role = "couple"
	fortnight    role = "fortnight"
	lunar        role = "lunar"
	dayUnit      role = "day"
	weekUnit     role = "week"
	monthUnit    role = "monthUnit"
	dateWord     role = "dateWord"
	monthEnd     role = "end"
	monthStart   role = "start"
	monthMiddle  role = "middle"
	link         role = "link"
	on           role = "on"
	postposition role = "postposition"
	glue         role = "glue"
)

type sense struct {
	role  role
	value int
	// weak marks an everyday word, which has this sense only where its neighbours show it.
	weak bool
}

type lexicon struct {
	exact map[string][]sense
	loose map[string][]sense
	// names holds the longer names of months and days, by first letter.
	names map[rune][][]rune
	// clipped holds words of time with an inner vowel dropped, as typed in haste: "prso", "hfte".
	clipped map[string]bool
}

// shortestName is the length below which a name is one slip away from ordinary words.
const shortestName = 6

func (l lexicon) addNames(words map[string][]sense) {
	for written, senses := range words {
		letters := []rune(figure.Spelling(written))
		if slices.Contains(inflecting, senses[0].role) && !senses[0].weak {
			l.addClipped(letters)
		}
		if len(letters) >= shortestName && slices.Contains([]role{monthName, weekdayName, near}, senses[0].role) {
			l.names[letters[0]] = append(l.names[letters[0]], letters)
		}
	}
}

func (l lexicon) addClipped(letters []rune) {
	const shortest = 5
	for i := 1; len(letters) >= shortest && i < len(letters)-1; i++ {
		// Dropping one of two vowels leaves ordinary words.
		if isVowel(letters[i]) && !isVowel(letters[i-1]) && !isVowel(letters[i+1]) {
			l.clipped[string(letters[:i])+string(letters[i+1:])] = true
		}
	}
}

func isVowel(letter rune) bool { return strings.ContainsRune("aeiou", letter) }

func (l lexicon) resemblesName(folded string) bool {
	letters := []rune(figure.Spelling(folded))
	if len(letters) < shortestName {
		return false
	}
	return slices.ContainsFunc(l.names[letters[0]], func(name []rune) bool { return figure.OneSlipApart(letters, name) })
}

var vocabulary = sync.OnceValue(func() lexicon {
	l := lexicon{
		exact:   map[string][]sense{},
		loose:   map[string][]sense{},
		names:   map[rune][][]rune{},
		clipped: map[string]bool{},
	}
	for _, section := range wordlist.MustParse(wordFile) {
		l.addSection(section)
	}
	l.addNames(l.exact)
	l.addNames(l.loose)
	return l
})

func (l lexicon) addSection(section wordlist.Section) {
	meant := sense{role: role(section.Heading[0])}
	if len(section.Heading) > 1 {
		value, err := strconv.Atoi(section.Heading[1])
		if err != nil {
			panic(fmt.Sprintf("dates: words.txt: %v", err))
		}
		meant.value = value
	}
	for entry := range section.Entries() {
		written, weak := strings.CutSuffix(text.Fold(entry.Text), "?")
		meant.weak = weak
		if entry.Label == "exact" {
			l.exact[written] = append(l.exact[written], meant)
			continue
		}
		key := figure.Spelling(written)
		l.loose[key] = append(l.loose[key], meant)
	}
}

// endings are those that are written joined to the word: સોમવારે, જૂનમાં, kalthi, kalse.
var endings = strings.Fields(figure.Spelling(`ે એ થી ેથી માં મા નો ની નું નુ ના નાં ને ેય e thi ethi ma na ni no nu se`))

// inflecting are the roles whose words take an ending.
var inflecting = []role{monthName, weekdayName, weekdayEnd, near, either, night, fortnight, lunar,
	dayUnit, weekUnit, monthUnit, dateWord, monthEnd, monthStart}

func (l lexicon) senses(folded string) []sense {
	key := figure.Spelling(folded)
	if found := slices.Concat(l.exact[folded], l.loose[key]); len(found) > 0 {
		return found
	}
	for _, ending := range endings {
		stem, ok := strings.CutSuffix(key, ending)
		if !ok {
			continue
		}
		for _, s := range slices.Concat(l.loose[stem], l.exact[strings.TrimSuffix(folded, ending)]) {
			// A short Latin stem begins too many other words: "dine", "rate", "juno".
			short := len(stem) <= 3 && s.role != near && s.role != either
			if slices.Contains(inflecting, s.role) && (!short || ending == "thi") {
				return []sense{s}
			}
		}
	}
	return l.misspeltWeekday(folded)
}

// misspeltWeekday reads "mondday", and swapped letters too. The ending keeps out "sundar",
// and a slip that fits two days gives none.
func (l lexicon) misspeltWeekday(folded string) []sense {
	if !strings.HasSuffix(folded, "day") {
		return nil
	}
	var found []sense
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		name := strings.ToLower(weekday.String())
		if folded[0] == name[0] && (figure.OneSlipApart([]rune(folded), []rune(name)) || sameLetters(folded, name)) {
			found = append(found, l.exact[name]...)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found
}

func sameLetters(a, b string) bool {
	return len(a) == len(b) && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
