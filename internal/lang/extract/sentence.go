package extract

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// mood is how a clause is meant.
type mood int

const (
	told mood = iota
	asked
	supposed
	general
)

// clause is the words of a sentence from first up to end.
type clause struct {
	first, end int
	mood       mood
}

// sentence is a run of the farmer's words, verbatim, with what the lexicon found in it.
type sentence struct {
	text string
	lexicon.Reading
	clauses []clause
	// told holds the concepts of the clauses that the farmer asserts, and asked those of his
	// questions and requests. A "no" that reports nothing is in neither.
	told, asked lexicon.Set
	// stated is whether an asserted clause has a verb, which a string of search words lacks.
	// past and intends are what that verb's form says.
	stated, past, intends bool
	// numbered is whether it asserts a number, and novel a word that the lexicon lacks.
	numbered, novel, asks bool
	sketch                matter.Sketch
}

// cutMark stands where the guard cut words out of a turn.
const cutMark = "[…]"

// longestSentence bounds a quote, for text that has no full stops.
const longestSentence = 600

// sentencesOf reads what the farmer said, less anything about his private life.
func sentencesOf(said string) []*sentence {
	var all []*sentence
	for piece := range strings.SplitSeq(said, cutMark) {
		for _, rest := range text.Sentences(piece) {
			for rest = strings.TrimSpace(rest); rest != ""; {
				head := clip(rest, longestSentence)
				all = append(all, read(head).withoutPrivateLife()...)
				rest = strings.TrimSpace(rest[len(head):])
			}
		}
	}
	return slices.DeleteFunc(all, func(s *sentence) bool { return len(s.Words) == 0 })
}

// clip returns a start of s, which is not empty, of at most limit code points.
func clip(s string, limit int) string {
	if head := strings.TrimSuffix(text.Clip(s, limit), "…"); head != "" && head != strings.TrimSuffix(s, "…") && strings.HasPrefix(s, head) {
		return head
	}
	count := 0
	for offset := range s {
		if count++; count > limit {
			return s[:offset]
		}
	}
	return s
}

func read(words string) *sentence {
	s := &sentence{text: strings.Trim(words, " \t\r\n,;:-—–")}
	s.Reading = lexicon.Read(s.text)
	s.cutClauses()
	s.setMoods()
	for _, c := range s.clauses {
		for i := c.first; i < c.end; i++ {
			concepts := s.Words[i].Concepts
			if concepts.Meets(idle) {
				concepts = concepts.Without(grievance.Or(complaint))
			}
			switch c.mood {
			case told:
				s.told = s.told.Or(concepts)
				s.readVerb(i)
				s.numbered, s.novel = s.numbered || s.Words[i].Number, s.novel || concepts.Empty()
			case asked:
				s.asked, s.asks = s.asked.Or(concepts), true
			}
		}
	}
	s.sketch = matter.Of(s.text)
	return s
}

// cutClauses cuts at punctuation and conjunctions, after the word that closes an Indian clause, and
// before the word that opens an English question or condition.
func (s *sentence) cutClauses() {
	first := 0
	for i := 1; i <= len(s.Words); i++ {
		if i == len(s.Words) || s.Words[i].Clause != s.Words[i-1].Clause || s.opensClause(i) {
			s.clauses, first = append(s.clauses, clause{first: first, end: i}), i
		}
	}
}

func (s *sentence) opensClause(i int) bool {
	if s.English {
		return s.At(i, joins) || s.At(i, unasserted) && !s.At(i-1, unasserted)
	}
	if s.At(i-1, closes) {
		// "છે કે નહીં", "है क्या" and "છે ને" turn the clause before them into a question.
		return i+1 < len(s.Words) && (!s.At(i, asks) || !s.At(i, idle))
	}
	if s.At(i, supposes) && s.At(i-1, supposes) {
		return false
	}
	return s.At(i, joins) || s.At(i-1, supposes) && s.At(i-1, joins) ||
		s.At(i-1, done.Or(neg)) && !s.At(i-1, unasserted) && s.asksFrom(i)
}

// asksFrom reports whether a short question or request of its own starts at word i, as after the
// verb in "ગાય ખાતી નથી દવા બતાવો".
func (s *sentence) asksFrom(i int) bool {
	if s.At(i, idle.Or(closes).Or(done).Or(supposes)) || s.At(i+1, supposes) || i+1 == len(s.Words) {
		return false
	}
	return s.At(i, asks.Or(requests)) || s.At(i+1, asks.Or(requests)) || s.At(i+2, asks.Or(requests))
}

func (s *sentence) conceptsOf(c clause) lexicon.Set {
	var all lexicon.Set
	for _, w := range s.Words[c.first:c.end] {
		all = all.Or(w.Concepts)
	}
	return all
}

func (s *sentence) setMoods() {
	previous, questioned := told, false
	for i := range s.clauses {
		c := &s.clauses[i]
		has := s.conceptsOf(*c)
		own := has.Meets(mine) && has.Meets(verb) || s.At(c.first, but)
		switch {
		case has.Meets(supposes):
			c.mood = supposed
		case has.Meets(asks.Or(requests)):
			c.mood, questioned = asked, true
		case has.Meets(atLarge) && (!has.Meets(traded) || s.English && s.At(c.first+1, atLarge)): // he may have sold to a neighbour
			c.mood = general
		case previous != told && !own && (s.English && previous != asked || previous == general || s.At(c.first, joins) && s.English):
			c.mood = previous
		}
		previous = c.mood
	}
	// In "X, Y હોય તો", the condition that closes the row covers all of it.
	for i := len(s.clauses) - 2; i >= 0 && !s.English; i-- {
		if c := &s.clauses[i]; s.clauses[i+1].mood == supposed && c.mood == told && !s.conceptsOf(*c).Meets(closes.Or(done).Or(neg)) {
			c.mood = supposed
		}
	}
	if last := len(s.clauses) - 1; last >= 0 && !questioned && strings.HasSuffix(s.text, "?") && s.clauses[last].mood == told {
		s.clauses[last].mood = asked
	}
}

// Endings of verbs, as the lexicon spells them.
var (
	pastEndings   = []string{"યુ", "યો", "યા", "ેલુ", "ેલિ", "ેલો"}
	romanPast     = []string{"yu", "yo", "ya", "yi"}
	futureEndings = []string{"િસ", "ઇસ", "િસુ", "ુગા", "ुगा", "ुगि", "ऊगा", "उगा", "उगि", "unga", "ungi", "ish"}
	// An infinitive before "is" says what one means to do: લેવી છે, बेचना है.
	infinitives = []string{"વુ", "વિ", "વો", "વા", "વાનો", "વાનિ", "વાનુ", "વાના", "ना", "नि", "ने", "vu", "vi", "vo", "vano", "vani", "vanu", "na", "ni"}
)

func (s *sentence) readVerb(i int) {
	w := s.Words[i]
	ends := func(endings []string) bool {
		return slices.ContainsFunc(endings, func(e string) bool { return len(w.Key) > len(e) && strings.HasSuffix(w.Key, e) })
	}
	if w.Concepts.Meets(nouns) {
		return
	}
	past := w.Concepts.Meets(done) || ends(pastEndings) || w.Latin() && (!s.English && ends(romanPast) || len(w.Key) > 4 && ends([]string{"ed"}) && !ends([]string{"eed"}))
	intends := !s.English && (ends(futureEndings) || ends(infinitives) && s.At(i+1, closes) && !w.Concepts.Meets(done))
	s.past, s.intends = s.past || past, s.intends || intends
	s.stated = s.stated || past || intends || w.Concepts.Meets(verb.Or(plan)) || w.Latin() && ends([]string{"ing"}) && i > 0 && s.At(i-1, animal.Or(name))
}

// part returns the sentence that the clauses from first up to end make.
func (s *sentence) part(first, end int) *sentence { return read(s.textOf(first, end)) }

func (s *sentence) textOf(first, end int) string {
	from, to := 0, len(s.text)
	if first > 0 {
		word := s.clauses[first].first
		if s.At(word, joins) && word+1 < s.clauses[first].end {
			word++
		}
		from = s.wordStart(word)
	}
	if end < len(s.clauses) {
		to = s.wordStart(s.clauses[end].first)
	}
	return strings.TrimRight(s.text[from:to], " \t,;:-—–")
}

// wordStart is where a word begins, with a currency sign or bracket that is joined to it.
func (s *sentence) wordStart(i int) int {
	return len(strings.TrimRight(s.text[:s.Words[i].Start], "₹[(“\""))
}

// withoutPrivateLife returns the runs of clauses around those about a wedding, a quarrel and the like.
func (s *sentence) withoutPrivateLife() []*sentence {
	if !slices.ContainsFunc(s.clauses, s.isPrivate) {
		return []*sentence{s}
	}
	var runs []*sentence
	first := 0
	for i := 0; i <= len(s.clauses); i++ {
		if i == len(s.clauses) || s.isPrivate(s.clauses[i]) {
			if i > first {
				runs = append(runs, s.part(first, i))
			}
			first = i + 1
		}
	}
	return runs
}

// isPrivate also finds a relative's ailment in words that the guard knows only of animals.
func (s *sentence) isPrivate(c clause) bool {
	has := s.conceptsOf(c)
	return has.Meets(private) || has.Meets(kin) && has.Meets(health.Or(breeding)) && !has.Meets(animal.Or(name).Or(bovine))
}

// gist is the sentence less a greeting before what it tells and a question after it.
func (s *sentence) gist() string {
	first, end := 0, len(s.clauses)
	for end > 1 && s.clauses[end-1].mood != told {
		end--
	}
	for first < end-1 && text.IsSmallTalk(s.textOf(first, first+1)) {
		first++
	}
	if s.clauses[end-1].mood != told || !s.stated {
		return s.text
	}
	return s.textOf(first, end)
}
