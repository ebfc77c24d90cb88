// Package matter tells whether two texts are about one matter, with no model and no I/O.
//
// A [Sketch] holds what a text is about (topics) and what it is about exactly (an animal's name or
// tag, a ticket, an amount, a month), in a form that is the same in Gujarati, Hindi and English.
// Making one reads the whole text, and comparing two is cheap: keep the sketches of stored memories,
// as [Cached] does. When in doubt, two texts are two matters.
package matter

import (
	"hash/maphash"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// The metadata keys that name what a memory is about.
const (
	KeyAnimal = "animal"
	KeyTag    = "ear_tag"
	KeyTicket = "ticket"
)

// The framing of a memory that is made of the farmer's own sentences. A sketch reads past it.
const (
	// FarmerSaid opens a statement.
	FarmerSaid = "Farmer said: "
	// Then stands in a headline between what the matter is and its latest news.
	Then = " → "
)

// Sketch is what some texts say about their matter. It never changes once made.
type Sketch struct {
	// concepts are those of all the texts; core, those of the texts that say what the matter is.
	concepts lexicon.Set
	core     lexicon.Set
	// Each of these is in the order of first mention.
	names     []Name
	tags      []string
	tickets   []string
	amounts   []string
	periods   []string
	dates     []string
	numbers   []string
	species   lexicon.Set // the first one named
	terms     set[string]
	coreTerms set[string]
	sounds    set[string]
	sentences []sentence
	wordings  set[uint64]
	templates set[uint64]
}

// Name is a name as it was written, and by its sound.
type Name struct{ Text, Sound string }

// sentence is a wording, and each template that it fits: the wording with one rare word left out.
type sentence struct {
	wording   uint64
	templates []uint64
	words     int
}

type set[T comparable] map[T]struct{}

func (s set[T]) has(item T) bool { _, ok := s[item]; return ok }
func (s set[T]) add(item T)      { s[item] = struct{}{} }

// Of sketches English prose, or a farmer's own words in any of the languages.
func Of(texts ...string) Sketch {
	s := blank()
	for _, t := range texts {
		s.read(t, true)
	}
	return s
}

// OfMemory sketches a memory. Its opening statement and its headline say what the matter is; the
// rest of the account, the metadata and the quotes add details.
func OfMemory(m *schema.Memory) Sketch {
	s := blank()
	opening, rest, _ := strings.Cut(strings.TrimSpace(m.Account), "\n")
	s.read(text.Clip(opening, longestOpening), true)
	s.read(m.Headline, true)
	if len(opening) > longestOpening {
		s.read(opening, false)
	}
	s.read(rest, false)
	for _, e := range m.Evidence {
		if !e.ByAssistant && !strings.Contains(m.Account, e.Quote) {
			s.read(e.Quote, e.Start == 0)
		}
	}
	if s.Topics().Empty() {
		s.core = s.concepts
	} else if s.core.Meets(signs) && !s.core.Meets(troubles) {
		s.core = s.core.Or(s.concepts.And(troubles)) // a fever that turned out to be mastitis
	}
	for _, tag := range m.Metadata.Texts(KeyTag) {
		s.tags = with(s.tags, Digits(tag))
	}
	for _, ticket := range m.Metadata.Texts(KeyTicket) {
		s.tickets = with(s.tickets, Digits(ticket))
	}
	for _, animal := range m.Metadata.Texts(KeyAnimal) {
		s.readAnimal(animal)
	}
	return s
}

// longestOpening bounds the opening statement of an account that another program wrote as one line.
const longestOpening = 600

var cache sync.Map // weak.Pointer[schema.Memory] to *Sketch

// Cached is [OfMemory] for a memory that will not change, such as that of a stored entry. The
// sketch is made once, and dropped when the memory is. It is safe for concurrent use.
func Cached(m *schema.Memory) Sketch {
	key := weak.Make(m)
	if s, ok := cache.Load(key); ok {
		return *s.(*Sketch)
	}
	s := OfMemory(m)
	if _, raced := cache.LoadOrStore(key, &s); !raced {
		runtime.AddCleanup(m, func(key weak.Pointer[schema.Memory]) { cache.Delete(key) }, key)
	}
	return s
}

// Topics returns the concepts that say what the matter is.
func (s Sketch) Topics() lexicon.Set { return s.core.And(topics) }

// Has reports whether the texts that say what the matter is hold any of the concepts.
func (s Sketch) Has(concepts lexicon.Set) bool { return s.core.Meets(concepts) }

// Names returns the names of animals.
func (s Sketch) Names() []Name { return s.names }

// Tags returns the ear tags, as ASCII digits.
func (s Sketch) Tags() []string { return s.tags }

// Tickets returns the digits of the tickets and like references.
func (s Sketch) Tickets() []string { return s.tickets }

func blank() Sketch {
	return Sketch{
		terms:     set[string]{},
		coreTerms: set[string]{},
		sounds:    set[string]{},
		wordings:  set[uint64]{},
		templates: set[uint64]{},
	}
}

// stamp is the date that opens each statement of an account. It says when, not what about.
var stamp = regexp.MustCompile(`^\s*(?:` +
	`\[[^\]\n]{0,24}\d{4}[^\]\n]{0,12}\]|` + // [5 March 2026]
	`\d{4}-\d\d-\d\d\b(?: to [-\d]{10})?(?: \(from staff\))?|` + // 2026-03-05
	`\d{1,2} \pL{3,9} \d{4}:` + // 5 March 2026:
	`)[:\s]*`)

func (s *Sketch) read(t string, core bool) {
	for line := range strings.Lines(strings.ReplaceAll(t, Then, "\n")) {
		line = strings.TrimPrefix(line, stamp.FindString(line))
		for _, one := range text.Sentences(strings.TrimPrefix(line, FarmerSaid)) {
			r := lexicon.Read(one)
			if len(r.Words) == 0 {
				continue
			}
			s.concepts = s.concepts.Or(r.Concepts)
			if core {
				s.core = s.core.Or(r.Concepts)
			}
			if hits := r.Hits(species); len(hits) > 0 && s.species.Empty() {
				s.species = hits[0].Concepts.And(species)
			}
			s.readNames(r)
			s.readNumbers(one, r)
			s.readTerms(r, core)
			s.readWording(r)
		}
	}
}

// readTerms keeps the words that the lexicon has no concept for.
func (s *Sketch) readTerms(r lexicon.Reading, core bool) {
	var rare []string
	for _, w := range r.Words {
		if w.Concepts.Empty() {
			rare = append(rare, w.Text)
			s.sounds.add(lexicon.NameKey(bareName(w)))
		}
	}
	for _, term := range text.Terms(strings.Join(rare, " ")) {
		s.terms.add(term)
		if core {
			s.coreTerms.add(term)
		}
	}
}

var seed = maphash.MakeSeed()

func (s *Sketch) readWording(r lexicon.Reading) {
	type placed struct {
		place int
		word  string
	}
	one := sentence{words: len(r.Words)}
	for i, w := range r.Words {
		one.wording += maphash.Comparable(seed, placed{i, w.Key})
	}
	if s.wordings.has(one.wording) {
		return
	}
	for i, w := range r.Words {
		if len(r.Words) > 2 && (w.Concepts.Empty() || w.Concepts.Meets(variable)) {
			template := one.wording - maphash.Comparable(seed, placed{i, w.Key})
			one.templates = append(one.templates, template)
			s.templates.add(template)
		}
	}
	s.wordings.add(one.wording)
	s.sentences = append(s.sentences, one)
}

// maxDetails bounds each list of a sketch, so that comparing stays cheap whatever the text.
const maxDetails = 200

func with[T comparable](list []T, item T) []T {
	var zero T
	if item == zero || len(list) == maxDetails || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
