package writer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// Two readings are matched by the turns and quotes that their statements rest on. Their wording only tells apart
// the matters of one message, since a model may quote all of it for each. These are shares of terms.
const (
	nearlyAll = 0.8
	most      = 0.6
	some      = 0.3
)

// saying is a statement of a memory, ready to be matched.
type saying struct {
	account.Statement
	entry *store.Entry
	// quotes are the farmer's. Those of another program's memory name only their turns.
	quotes []schema.Evidence
	prose  string
	terms  termSet
	latin  bool
}

func sayingsOf(entry *store.Entry) []*saying {
	var sayings []*saying
	for _, statement := range account.Of(&entry.Memory) {
		sayings = append(sayings, newSaying(entry, statement))
	}
	if entry.Foreign() && len(entry.Evidence) == 0 {
		for _, turn := range entry.Turns {
			sayings[0].quotes = append(sayings[0].quotes, schema.Evidence{Turn: turn})
		}
	}
	return sayings
}

func newSaying(entry *store.Entry, statement account.Statement) *saying {
	body, _ := statement.Body()
	return &saying{
		Statement: statement,
		entry:     entry,
		quotes:    slices.DeleteFunc(slices.Clone(statement.Evidence), func(quote schema.Evidence) bool { return quote.ByAssistant }),
		prose:     body,
		terms:     termsOf(body),
		latin:     !strings.ContainsFunc(body, func(r rune) bool { return unicode.In(r, unicode.Gujarati, unicode.Devanagari) }),
	}
}

// likest returns the one of others that most surely says what s draws from one of its quotes, or nil.
func (s *saying) likest(quote schema.Evidence, others []*saying) (likest *saying) {
	surest := 0.0
	for _, other := range others {
		if sure := s.likeness(quote, other); sure > surest {
			likest = other
			surest = sure
		}
	}
	return likest
}

// likeness is zero unless the other statement rests on the same words of the quote's turn.
func (s *saying) likeness(quote schema.Evidence, other *saying) (surest float64) {
	for _, theirs := range other.quotes {
		if theirs.Turn != quote.Turn {
			continue
		}
		a := termsOf(quote.Quote)
		b := termsOf(theirs.Quote)
		sameQuote := min(a.shareIn(b), b.shareIn(a))
		nested := theirs.Quote == "" || max(a.shareIn(b), b.shareIn(a)) >= nearlyAll
		wording := max(s.terms.shareIn(other.terms), other.terms.shareIn(s.terms))
		translated := s.latin != other.latin
		toldByTheOther := a.isPhraseIn(other.terms) || b.isPhraseIn(s.terms)
		if sameQuote >= nearlyAll || wording >= nearlyAll || (nested && (wording >= some || translated || toldByTheOther)) {
			surest = max(surest, 1+sameQuote+s.terms.shareIn(other.terms)+other.terms.shareIn(s.terms))
		}
	}
	return surest
}

type termSet map[string]bool

func termsOf(prose string) termSet {
	terms := termSet{}
	for _, term := range text.Terms(prose) {
		terms[term] = true
	}
	if len(terms) == 0 { // such as a bare "yes"
		terms[text.Fold(prose)] = true
	}
	return terms
}

// shareIn returns the share of t that other has too.
func (t termSet) shareIn(other termSet) float64 {
	shared := 0
	for term := range t {
		if other[term] {
			shared++
		}
	}
	return float64(shared) / float64(len(t))
}

// isPhraseIn reports whether other has nearly all of t. A lone term, such as a cow's name, is in many matters.
func (t termSet) isPhraseIn(other termSet) bool { return len(t) > 1 && t.shareIn(other) >= nearlyAll }

// retelling says that a new statement tells what an old one draws from a turn.
type retelling struct {
	old   *saying
	fresh *saying
	turn  string
	sure  float64
}

// retellings matches each quote of the new statements with the likest old statement, and with any other whose wording it takes in.
func retellings(old, fresh []*saying) []retelling {
	var all []retelling
	for _, s := range fresh {
		for _, quote := range s.quotes {
			likest := s.likest(quote, old)
			for _, other := range old {
				sure := s.likeness(quote, other)
				if other == likest || (sure > 0 && other.terms.shareIn(s.terms) >= most && !isToldBetter(other, sure, fresh)) {
					all = append(all, retelling{old: other, fresh: s, turn: quote.Turn, sure: sure})
				}
			}
		}
	}
	return all
}

func isToldBetter(old *saying, than float64, fresh []*saying) bool {
	return slices.ContainsFunc(fresh, func(s *saying) bool {
		return slices.ContainsFunc(s.quotes, func(quote schema.Evidence) bool { return s.likeness(quote, old) > than })
	})
}

// isRetold reports whether the new reading tells all that an old statement does.
func isRetold(old *saying, all []retelling) bool {
	var turns []string
	var prose string
	var quoted string
	for _, r := range all {
		if r.old == old {
			turns = append(turns, r.turn)
			prose += r.fresh.prose + "\n"
			quoted += wordsOf(r.fresh.quotes)
		}
	}
	fromEachTurn := every(old.quotes, func(quote schema.Evidence) bool { return slices.Contains(turns, quote.Turn) })
	// One that quotes less and says less has left something out, such as the second matter of a message.
	oldQuotes := wordsOf(old.quotes)
	quotesLess := strings.TrimSpace(oldQuotes) != "" && termsOf(oldQuotes).shareIn(termsOf(quoted)) < nearlyAll
	saysLess := old.terms.shareIn(termsOf(prose)) < most
	return fromEachTurn && (!quotesLess || !saysLess) && old.hasOnlyFiguresOf(prose)
}

func wordsOf(quotes []schema.Evidence) (words string) {
	for _, quote := range quotes {
		words += quote.Quote + "\n"
	}
	return words
}

func (s *saying) hasOnlyFiguresOf(prose string) bool {
	return every(figure.Claims(s.prose), figure.Mentioned(prose).Has)
}

// successorOf returns the new memory that retells most of an old one, or nil.
func successorOf(old *store.Entry, all []retelling) (successor *store.Entry) {
	weights := map[*store.Entry]float64{}
	for _, r := range all {
		if r.old.entry != old {
			continue
		}
		weights[r.fresh.entry] += r.sure
		if weights[r.fresh.entry] > weights[successor] {
			successor = r.fresh.entry
		}
	}
	return successor
}
