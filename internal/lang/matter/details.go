package matter

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// fields group topics, and are none themselves.
var fields = lexicon.Named("health", "sign", "trouble", "breeding", "office", "scheme", "trade", "project")

var (
	topics   = lexicon.KindsOf("topic").Without(fields)
	species  = lexicon.KindsOf("species")
	months   = lexicon.KindsOf("month")
	marks    = lexicon.KindsOf("mark")
	breeds   = lexicon.KindsOf("breed")
	variable = lexicon.Named("count", "name", "month", "mark", "breed", "sort")

	listedName = lexicon.Named("name")
	mine       = lexicon.Named("mine")
	link       = lexicon.Named("link")
	title      = lexicon.Named("title")
	society    = lexicon.Named("society")
	tagWord    = lexicon.Named("tag")
	ticketWord = lexicon.Named("ticket", "complaint")
	rupees     = lexicon.Named("rupees")
	money      = lexicon.Named("payment", "cash", "scheme", "trade")
	calf       = lexicon.Named("calf")
	vet        = lexicon.Named("vet")
	ofAnimals  = lexicon.Named("animal", "health", "breeding", "yield", "care", "eat", "tag", "trade", "milk")
)

var (
	namedBefore = []string{"named", "called", "name", "naam", "nam", "નામ", "नाम"}
	namedAfter  = []string{"નામનિ", "નામનુ", "નામનો", "नाम", "naam", "namni"}
	caseEndings = []string{"ને", "નું", "નુ", "ની", "નો", "એ"}
	caseWords   = []string{"को", "ने", "का", "कि", "के", "ને", "ko", "ne", "nu", "ni", "ka", "ki"}
	honorifics  = []string{"bhai", "ben", "ji", "ભાઈ", "બેન"}
)

// bareName takes a Gujarati case ending off a word.
func bareName(w lexicon.Word) string {
	// Too many names end in ના to take it off one that is not listed.
	if name, ok := strings.CutSuffix(w.Text, "ના"); ok && w.Concepts.Meets(listedName) && lexicon.Read(name).Has(listedName) {
		return name
	}
	for _, ending := range caseEndings {
		// રાની and ચાંદની end as a possessive does.
		if name, ok := strings.CutSuffix(w.Text, ending); ok && utf8.RuneCountInString(name) > 2 &&
			(!w.Concepts.Meets(listedName) || lexicon.Read(name).Has(listedName)) {
			return name
		}
	}
	return w.Text
}

func (s *Sketch) readNames(r lexicon.Reading) {
	for i, w := range r.Words {
		if isName(r, i) {
			s.addName(strings.TrimSuffix(strings.TrimSuffix(bareName(w), "'s"), "’s"))
		}
	}
}

func (s *Sketch) addName(written string) {
	sound := lexicon.NameKey(written)
	if len(s.names) < maxDetails && !slices.ContainsFunc(s.names, func(n Name) bool { return n.Sound == sound }) {
		s.names = append(s.names, Name{Text: written, Sound: sound})
		s.sounds.add(sound)
	}
}

// readAnimal reads the metadata value that names an animal, by its name or only by its kind.
func (s *Sketch) readAnimal(value string) {
	r := lexicon.Read(value)
	if len(r.Words) == 1 && r.Concepts.Empty() {
		s.addName(r.Words[0].Text)
	}
	s.readNames(r)
	if s.species.Empty() {
		s.species = r.Concepts.And(species)
	}
}

// isName reports whether word i names an animal: a common name, a word placed as names are next to
// "cow" or "named", or a capitalised word in a sentence about animals.
func isName(r lexicon.Reading, i int) bool {
	w := r.Words[i]
	key := func(j int) string {
		if j < 0 || j >= len(r.Words) {
			return ""
		}
		return r.Words[j].Key
	}
	if w.Concepts.Meets(listedName) {
		colour := w.Concepts.Meets(marks) && r.At(i+1, species)
		return !colour && !r.At(i+1, society)
	}
	if !w.Concepts.Empty() || utf8.RuneCountInString(w.Text) < 3 ||
		slices.ContainsFunc(honorifics, func(h string) bool { return strings.HasSuffix(w.Key, h) }) {
		return false
	}
	afterAnimal := r.At(i-1, species) && r.Words[i-1].Text == bareName(r.Words[i-1])
	switch {
	case r.Has(species) && (slices.Contains(namedBefore, key(i-1)) || slices.Contains(namedAfter, key(i+1))):
		return true
	case w.Latin() && capitalised(w.Text):
		if i == 0 {
			return r.Has(ofAnimals) && (strings.HasSuffix(w.Text, "'s") || strings.HasSuffix(w.Text, "’s") ||
				slices.Contains(subjectVerbs, key(1)) || r.At(1, tagWord) || slices.Contains(caseWords, key(1)) ||
				r.At(1, nameVerbs))
		}
		if afterAnimal || r.At(i+1, species.Or(tagWord)) {
			return true
		}
		ofPerson := r.At(i-1, title) || r.At(i+1, society)
		ofMedicine := r.At(i-1, medicine) || r.At(i+1, medicine)
		return r.Has(ofAnimals) && !ofPerson && !ofMedicine && !givenBefore(r, i)
	case afterAnimal:
		return !w.Latin() && bareName(w) != w.Text && !looksLikeVerb(w.Key) || !r.English && slices.Contains(caseWords, key(i+1))
	}
	return !r.English && r.At(i-1, mine) && r.At(i+1, species) && !strings.HasSuffix(w.Key, "એલિ") &&
		!strings.HasSuffix(w.Key, "ેલિ")
}

var (
	subjectVerbs = []string{"has", "is", "was", "had", "gave", "gives", "got", "the", "did", "does", "still"}
	nameVerbs    = lexicon.Named("calving", "reaction", "death", "stopped", "lame")
	medicine     = lexicon.Named("medicine")
	givingWords  = []string{"gave", "given", "give", "giving", "with", "of", "on", "prescribed", "applied", "used", "using",
		"started", "the", "a", "an"}
)

// givenBefore reports whether word i stands where the brand of a medicine or a feed would.
func givenBefore(r lexicon.Reading, i int) bool {
	return slices.Contains(givingWords, r.Words[i-1].Key) || r.Words[i-1].Number
}

// looksLikeVerb knows the Gujarati verbal nouns, which take the endings that names do.
func looksLikeVerb(key string) bool {
	return strings.Contains(key, "વાન") || strings.HasSuffix(key, "િને") && utf8.RuneCountInString(key) > 7
}

func capitalised(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && !strings.ContainsFunc(word[size:], unicode.IsUpper)
}

// labelReach is how many words may stand between "tag" or "ticket" and its number.
const labelReach = 5

func (s *Sketch) readNumbers(sentence string, r lexicon.Reading) {
	var figures []figure.Figure
	if slices.ContainsFunc(r.Words, func(w lexicon.Word) bool { return w.Number }) {
		figures = figure.Claims(sentence)
	}
	for i, w := range r.Words {
		if month := w.Concepts.And(months); !month.Empty() && !w.Number && isMonthWord(r, i) {
			s.readMonth(r, i, month.Names()[0])
		}
		if !w.Number {
			continue
		}
		for len(figures) > 0 && figures[0].Span.End <= w.Start {
			figures = figures[1:]
		}
		f := figure.Figure{Kind: figure.Number, Value: w.Key}
		claimed := len(figures) > 0 && figures[0].Span.Start <= w.Start
		if claimed {
			f = figures[0]
		}
		if f.Kind == figure.Identifier {
			f.Value = Digits(f.Text)
		}
		priced := r.At(i-1, rupees) || r.At(i+1, rupees) || strings.HasSuffix(strings.TrimRight(sentence[:w.Start], " "), "₹")
		label := labelOf(r, i)
		switch {
		case priced:
			s.amounts = with(s.amounts, f.Value)
		case f.Kind == figure.Quantity:
			s.numbers = with(s.numbers, f.Value)
		case label.Meets(tagWord) && (claimed || r.At(i-1, tagWord)):
			s.tags = with(s.tags, f.Value)
		case label.Meets(ticketWord) && claimed && (f.Kind == figure.Identifier || r.At(i-1, ticketWord)):
			s.tickets = with(s.tickets, f.Value)
		case f.Kind == figure.Identifier && len(f.Value) == tagDigits && r.Has(ofAnimals) && !r.Has(vet):
			s.tags = with(s.tags, f.Value)
		case f.Kind == figure.Identifier && isReference(f):
			s.tickets = with(s.tickets, f.Value)
		case claimed && r.Has(money):
			s.amounts = with(s.amounts, f.Value)
		case !r.At(i-1, months) && !r.At(i+1, months):
			s.numbers = with(s.numbers, f.Value)
		}
	}
}

const (
	tagDigits     = 12
	longestAmount = 6
)

// labelOf returns the concepts of the nearest "tag" or "ticket" before word i, or just after it.
func labelOf(r lexicon.Reading, i int) lexicon.Set {
	labels := tagWord.Or(ticketWord)
	for j := i - 1; j >= max(0, i-labelReach); j-- {
		if r.At(j, labels) {
			return r.Words[j].Concepts
		}
		if r.Words[j].Number && len(r.Words[j].Key) > longestAmount {
			break
		}
	}
	if r.At(i+1, labels) {
		return r.Words[i+1].Concepts
	}
	return lexicon.Set{}
}

// isMonthWord tells the month from the words around it that showed "may" to be one.
func isMonthWord(r lexicon.Reading, i int) bool {
	key := r.Words[i].Key
	sameAs := func(j int) bool { return r.At(j, r.Words[i].Concepts.And(months)) && !r.Words[j].Number }
	return key == "may" || !sameAs(i-1) && (!sameAs(i+1) || !r.Words[i].Latin()) && !r.Words[i].Concepts.Meets(link)
}

// readMonth notes a day of a month as a date, and a month alone as the period that the matter is about.
func (s *Sketch) readMonth(r lexicon.Reading, i int, month string) {
	for _, j := range []int{i - 1, i + 1, i - 2} {
		if j < 0 || j >= len(r.Words) || !r.Words[j].Number || len(r.Words[j].Key) > 2 || r.Words[j].Clause != r.Words[i].Clause {
			continue
		}
		if j == i-1 || j == i+1 && r.English || j == i-2 && slices.Contains(ordinals, r.Words[i-1].Key) {
			s.dates = with(s.dates, month+" "+strings.TrimPrefix(r.Words[j].Key, "0"))
			return
		}
	}
	s.periods = with(s.periods, month)
}

var ordinals = []string{"st", "nd", "rd", "th", "મિ", "લિ", "જિ"}

// Digits returns the digits of s in ASCII, which is how tags and tickets are compared.
func Digits(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text.ASCIIDigits(s))
}

// isReference reports whether an identifier is too long for an amount, or is a code with letters.
func isReference(f figure.Figure) bool {
	return len(f.Value) > longestAmount || len(f.Value) > 3 && strings.ContainsFunc(f.Text, unicode.IsLetter)
}
