package extract

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// sentence is a run of the farmer's words, verbatim, with what the lexicon found in it.
type sentence struct {
	text string
	lexicon.Reading
	clauses []clause
	// told holds the concepts of the clauses that the farmer asserts. A "no" that reports nothing is not among them.
	told lexicon.Set
	// asked holds those of his questions and requests.
	asked lexicon.Set
	// stated is whether an asserted clause has a verb, which a string of search words lacks.
	stated bool
	// past and intends are what that verb's form says.
	past    bool
	intends bool
	// numbered is whether it asserts a number.
	numbered bool
	// novel is whether it asserts a word that the lexicon lacks.
	novel  bool
	asks   bool
	sketch matter.Sketch
}

// cutMark stands where the guard cut words out of a turn.
const cutMark = "[…]"

// longestSentence bounds a quote, for text that has no full stops.
const longestSentence = 600

// sentencesOf reads what the farmer said, less other people's words and anything about his private life.
func sentencesOf(said string) []*sentence {
	var all []*sentence
	for piece := range strings.SplitSeq(withoutHearsay(said), cutMark) {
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
	head := strings.TrimSuffix(text.Clip(s, limit), "…")
	if head != "" && head != strings.TrimSuffix(s, "…") && strings.HasPrefix(s, head) {
		return head
	}
	count := 0
	for offset := range s {
		count++
		if count > limit {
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
				s.numbered = s.numbered || s.Words[i].Number
				s.novel = s.novel || concepts.Empty()
			case asked:
				s.asked = s.asked.Or(concepts)
				s.asks = true
			}
		}
	}
	s.sketch = matter.Of(s.text)
	return s
}

// Endings of verbs, as the lexicon spells them.
var (
	pastEndings   = []string{"યુ", "યો", "યા", "ેલુ", "ેલિ", "ેલો"}
	romanPast     = []string{"yu", "yo", "ya", "yi"}
	futureEndings = []string{"િસ", "ઇસ", "િસુ", "ુગા", "ुगा", "ुगि", "ऊगा", "उगा", "उगि", "unga", "ungi", "ish"}
	// An infinitive before "is" says what one means to do: લેવી છે, बेचना है.
	infinitives = []string{
		"વુ", "વિ", "વો", "વા", "વાનો", "વાનિ", "વાનુ", "વાના",
		"ना", "नि", "ने", "vu", "vi", "vo", "vano", "vani", "vanu", "na", "ni",
	}
)

func (s *sentence) readVerb(i int) {
	w := s.Words[i]
	ends := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(e string) bool { return len(w.Key) > len(e) && strings.HasSuffix(w.Key, e) })
	}
	if w.Concepts.Meets(nouns) {
		return
	}
	latinPast := !s.English && ends(romanPast...) || len(w.Key) > 4 && ends("ed") && !ends("eed")
	past := w.Concepts.Meets(done) || ends(pastEndings...) || w.Latin() && latinPast
	intends := !s.English && (ends(futureEndings...) || ends(infinitives...) && s.At(i+1, closes) && !w.Concepts.Meets(done))
	ongoing := w.Latin() && ends("ing") && s.At(i-1, animal.Or(name))
	s.past = s.past || past
	s.intends = s.intends || intends
	s.stated = s.stated || past || intends || ongoing || w.Concepts.Meets(verb.Or(plan))
}

// part returns the sentence that the clauses from first up to end make.
func (s *sentence) part(first, end int) *sentence { return read(s.textOf(first, end)) }

func (s *sentence) textOf(first, end int) string {
	from := 0
	to := len(s.text)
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
	first := 0
	end := len(s.clauses)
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
