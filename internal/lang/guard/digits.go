package guard

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
)

// A spokenWord is what a word stands for in a dictated number. Most words stand for no digits.
type spokenWord struct {
	digits   string
	tens     bool // "forty", which a unit may follow
	doubtful bool // also an everyday word
}

// longSound is the length from which a number word's sound is like no other word's.
const longSound = 5

// spokenWords holds the number words by key, and the long ones also by "~" and their sound.
var spokenWords = sync.OnceValue(func() map[string]spokenWord {
	words := map[string]spokenWord{}
	add := func(w figure.NumberWord) {
		key := keysOf(w.Text)[0]
		meaning := spokenWord{strconv.Itoa(w.Value), w.English && w.Value >= 20, w.Doubtful}
		words[key] = meaning
		if heard := sound(key); len(heard) >= longSound && !w.Doubtful {
			words["~"+heard] = meaning
		}
	}
	for _, w := range figure.NumberWords() {
		add(w)
	}
	for _, section := range readWords("dictation") {
		value, _ := strconv.Atoi(section.Heading[0])
		for entry := range section.Entries() {
			spelled, doubtful := strings.CutSuffix(entry.Text, "?")
			add(figure.NumberWord{Text: spelled, Value: value, Doubtful: doubtful})
		}
	}
	return words
})

// hearDigits fills p.spoken, and reports whether p may hold a number.
func (p *passage) hearDigits() bool {
	if p.spoken == nil {
		p.spoken = make([]spokenWord, len(p.tokens))
		words := spokenWords()
		for i, t := range p.tokens {
			if t.kind == word {
				p.spoken[i] = words[t.key]
			}
		}
		for i := range p.tokens { // a misspelt number word is heard only beside another
			if p.spokenAt(i).digits == "" && p.spokenAt(i-1).digits+p.spokenAt(i+1).digits != "" {
				p.spoken[i] = words["~"+sound(p.tokens[i].key)]
			}
		}
	}
	count := 0
	for i, t := range p.tokens {
		if t.kind == number {
			return true
		}
		count += len(p.spoken[i].digits)
	}
	return count > 1
}

func (p *passage) spokenAt(i int) spokenWord {
	if i < 0 || i >= len(p.spoken) {
		return spokenWord{}
	}
	return p.spoken[i]
}

// digitsOf returns all the digits that are typed or spoken in s.
func digitsOf(s string) string {
	scan := newSecretScan(read(s))
	var digits strings.Builder
	for i := 0; i < len(scan.tokens); {
		group, end := scan.groupAt(i)
		digits.WriteString(group)
		i = max(end, i+1)
	}
	return digits.String()
}

// A digitString is one or more groups of digits, typed or spoken, that read as one value.
type digitString struct {
	span
	digits string
	groups []string
}

// every reports whether all the groups are so.
func (n digitString) every(is func(group string) bool) bool {
	for _, group := range n.groups {
		if !is(group) {
			return false
		}
	}
	return true
}

// dictated reports whether n comes in ones and twos.
func (n digitString) dictated() bool { return len(n.groups) >= 3 && len(n.digits) <= 2*len(n.groups) }

// even reports whether the groups differ in length by a digit at most, as figures of one kind do.
func (n digitString) even() bool {
	byLength := func(a, b string) int { return len(a) - len(b) }
	return len(slices.MaxFunc(n.groups, byLength))-len(slices.MinFunc(n.groups, byLength)) <= 1
}

func (n digitString) round() bool {
	return n.every(func(group string) bool {
		return strings.HasSuffix(group, "00") || len(n.groups) > 2 && strings.HasSuffix(group, "50")
	})
}

// groupAt reads one group: "4829", "four", "forty-four", "ચુમ્માલીસ" or "double four".
func (s *secretScan) groupAt(i int) (digits string, end int) {
	if c := s.class(i); c.has(double|triple) && !s.class(i+1).has(double|triple) {
		digits, end = s.groupAt(i + 1)
		switch {
		case len(digits) != 1:
			return "", i
		case c.has(triple):
			return strings.Repeat(digits, 3), end
		}
		return digits + digits, end
	}
	if said := s.spokenAt(i); said.digits != "" {
		next := i + 1
		if s.at(next).is("-") {
			next++
		}
		if ones := s.spokenAt(next).digits; said.tens && len(ones) == 1 && ones != "0" {
			return said.digits[:1] + ones, next + 1
		}
		return said.digits, i + 1
	}
	for end = i; end < i+maxSteps && (end == i || s.at(end).glued); end++ {
		t := s.at(end)
		switch {
		case t.kind == number:
			digits += t.key
		case t.kind == word && len(t.key) <= 3 && strings.Count(t.key, indicPa) == len(t.key):
			digits += strings.Repeat("5", len(t.key))
		default:
			return digits, end
		}
	}
	return digits, end
}

const (
	longDigits = 9 // from here on a number is no amount, and a group is a value by itself
	tagDigits  = 12
	maxGroups  = 40
)

// digitStringAt reads the longest digit string that begins at token first.
func (s *secretScan) digitStringAt(first int) digitString {
	n := digitString{span: span{first, first}}
	i := first
	if s.at(i).is("+") {
		i++
	}
	usual := ""
	for len(n.groups) < maxGroups {
		group, end := s.groupAt(i)
		if group == "" || !s.continues(n, group, span{i, end}) {
			break
		}
		n.digits += group
		n.groups = append(n.groups, group)
		n.end = end
		separator := ""
		for i = end; i < end+3 && s.separates(i); i++ {
			separator += s.tokens[i].key
		}
		// A comma among groups that nothing else parted sets off another value: "98250 44317, 4650".
		listed := strings.ContainsAny(separator, ",\n") && separator != usual && len(n.groups) > 1 && len(group) > 2
		if listed || len(group) >= longDigits {
			break
		}
		usual = separator
	}
	return n
}

func (s *secretScan) separates(i int) bool {
	if i >= len(s.tokens) {
		return false
	}
	if s.tokens[i].is(".") {
		return s.at(i+1).glued || !s.tokens[i].glued || s.at(i-1).is(".") || len(s.at(i-1).key) == 1
	}
	return s.tokens[i].is("-()/_,:;|*~\\\n") || s.classes[i].has(pause)
}

// continues reports whether the group at v is part of n.
func (s *secretScan) continues(n digitString, group string, v span) bool {
	said := s.spokenAt(v.first)
	next, _ := s.groupAt(v.end)
	switch {
	case said.digits != "" && s.classes[v.first].has(aadhaarCue): // "adhar" is also eighteen
		return len(n.groups) > 0 && s.spokenAt(n.end-1).digits != ""
	case len(n.groups) == 0:
		return true
	case len(n.groups) == 1 && s.tokens[n.first].kind == word && len(group) > 2 && s.tokens[v.first].kind == number: // "ek, 4650"
		return false
	case len(group) >= longDigits:
		return n.digits == "91" || n.digits == "0" || n.digits == "0091"
	case s.figureEnd(v.first) > 0 && (!n.dictated() || s.at(v.first).kind == number && len(group) > 2):
		return false
	case len(n.groups) > 1 && len(n.groups[0]) > 2 && isMobile(national(n.digits)):
		return len(n.groups[0]) == 4 && len(n.groups[1]) == 4
	case said.digits != "" && s.spokenAt(v.end).digits == "" && !s.class(v.end).has(double|triple) && s.at(n.end-1).kind == number: // not "4650 che"
		return !said.doubtful && len(n.groups[len(n.groups)-1]) <= 2
	case said.doubtful && next == "" && s.grammar[v.first].has(closer|filler): // "… nav che"
		return len(n.digits)%2 == 1
	}
	return true
}

// figureEnd returns the end of the date, time, decimal, grouped amount or quantity that begins at token i, or 0.
func (s *secretScan) figureEnd(i int) int {
	t := s.at(i)
	if t.kind != number || len(t.key) >= longDigits {
		return 0
	}
	if s.isDate(i) {
		return i + 5
	}
	sign := s.at(i + 1)
	next := s.at(i + 2)
	joined := sign.glued && next.glued && next.kind == number
	chained := s.at(i+3).key == sign.key && s.at(i+4).kind == number || s.at(i-1).key == sign.key && s.at(i-2).kind == number
	switch {
	case joined && sign.is(".:") && len(next.key) <= 2 && !chained:
		return i + 3
	case joined && sign.is(",") && len(t.key) <= 3:
		return s.groupedAmountEnd(i)
	case s.class(i+1).has(unit) && (!s.class(i+1).has(currency) || !s.hasNumberWithin(i+2, 2)):
		return i + 1
	case sign.is("/") && next.is("-"):
		return i + 1
	case s.class(i-1).has(currency) && s.at(i-2).kind != number, s.at(i-1).is(".") && s.class(i-2).has(currency):
		return i + 1
	}
	return 0
}

// groupedAmountEnd returns the end of "1,25,000" at token i, or 0.
func (s *secretScan) groupedAmountEnd(i int) int {
	if s.at(i).glued && s.at(i-1).is(",") && s.at(i-2).kind == number && len(s.at(i-2).key) <= 3 {
		return 0 // the middle of a longer string
	}
	end := i + 1
	for end < i+9 && s.at(end).is(",") && s.at(end+1).glued && s.at(end+1).kind == number {
		end += 2
	}
	if len(s.at(end-1).key) != 3 || len(s.folded(span{i, end})) > longDigits {
		return 0
	}
	for j := i + 4; j < end-1; j += 2 { // the groups between are all twos or all threes
		if len(s.at(j).key) != len(s.at(i+2).key) {
			return 0
		}
	}
	return end
}
