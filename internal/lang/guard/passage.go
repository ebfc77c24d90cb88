package guard

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

const (
	joiner       class = 1 << iota // begins a clause: "and", "પણ"
	closer                         // ends one in a verb-final language: "છે", "hai"
	abbreviation                   // its full stop ends no sentence
	filler                         // says nothing of whose a value is
	finite                         // ends a statement, though not always its clause: "નથી", "gaya"
	speech                         // "said"
	auxiliary                      // "रहा"
	writer                         // "I", "મારો"
	object                         // begins the object of an English verb: "the"
	refusing                       // follows "I": "cannot"
	kindness                       // "help"
)

var grammarWords = sync.OnceValue(func() *lexicon {
	return loadLexicon("grammar", grammarClasses)
})

// grammarClasses are in the order of the constants.
var grammarClasses = numbered(strings.Fields("joiner closer abbreviation filler finite speech auxiliary writer object refusing kindness"))

// A passage is a text read into tokens, clauses and sentences.
type passage struct {
	text    string
	tokens  []token
	grammar []class
	clauses []span

	// These are filled when first needed.
	secretWords, illnessWords classed
	signs, topics             []class
	sounds                    []token
	spoken                    []spokenWord
}

// A span is the tokens from first up to, but not including, end.
type span struct{ first, end int }

func read(s string) *passage {
	p := &passage{text: s, tokens: tokenize(s)}
	p.grammar, _ = grammarWords().classify(p.tokens)
	p.divide()
	return p
}

// alone returns a stretch of p as if nothing stood around it. It is only for finding, not for editing.
func (p *passage) alone(s span) *passage {
	part := &passage{
		text: p.text, tokens: slices.Clone(p.tokens[s.first:s.end]), grammar: p.grammar[s.first:s.end],
		secretWords: p.secretWords.slice(s), illnessWords: p.illnessWords.slice(s),
		signs: within(p.signs, s), topics: within(p.topics, s), sounds: within(p.sounds, s), spoken: within(p.spoken, s),
	}
	part.tokens[0].glued = false
	part.divide()
	return part
}

// within returns what is known of the tokens of s, or nil if nothing is yet.
func within[T any](perToken []T, s span) []T {
	if perToken == nil {
		return nil
	}
	return perToken[s.first:s.end]
}

func (p *passage) divide() {
	sentence := 0
	hasWords := false
	for i := range p.tokens {
		t := &p.tokens[i]
		newSentence := i > 0 && p.endsSentence(i-1)
		if newSentence {
			sentence++
		}
		if i == 0 || newSentence || hasWords && t.kind != symbol && p.beginsClause(i) {
			p.clauses = append(p.clauses, span{first: i})
			hasWords = false
		}
		hasWords = hasWords || t.kind != symbol && !p.grammar[i].has(joiner)
		t.sentence = sentence
		t.clause = len(p.clauses) - 1
		p.clauses[t.clause].end = i + 1
	}
}

// at returns token i, or a line break if there is none.
func (p *passage) at(i int) token {
	if i < 0 || i >= len(p.tokens) {
		return token{key: "\n", kind: symbol, sentence: -1, clause: -1}
	}
	return p.tokens[i]
}

func (p *passage) grammarAt(i int) class { return classed{classes: p.grammar}.class(i) }

func (p *passage) endsSentence(i int) bool {
	t := p.tokens[i]
	next := p.at(i + 1)
	switch {
	case !t.is(".!?\n"):
		return false
	case t.key == "\n":
		return true
	case next.is(".!?"):
		return false
	case t.key != ".":
		return true
	case next.glued && (next.latin() || next.kind == number):
		return false
	}
	return i == 0 || !p.grammar[i-1].has(abbreviation)
}

func (p *passage) beginsClause(i int) bool {
	before := p.tokens[i-1]
	switch {
	case before.is(",;|"):
		return !p.tokens[i].glued || p.tokens[i].kind != number || p.at(i-2).kind != number
	case before.is("-"):
		return !before.glued && !p.tokens[i].glued
	case before.key == cutMark:
		return true
	}
	return p.grammar[i].has(joiner) && !p.grammar[i-1].has(joiner) || p.grammar[i-1].has(closer) && !p.grammar[i].has(closer)
}

// trim drops from s the joiners, date label and punctuation at its edges, which a cut leaves in place.
func (p *passage) trim(s span) span {
	if p.isDate(s.first) && p.at(s.first+5).is(":") && s.first+6 < s.end {
		s.first += 6
	}
	for s.first < s.end-1 && (p.grammar[s.first].has(joiner) || p.tokens[s.first].is(",;:-.\n")) {
		s.first++
	}
	for s.first < s.end-1 && p.tokens[s.end-1].is(",;|-.!?\n") {
		s.end--
	}
	return s
}

// written returns s as it was typed.
func (p *passage) written(s span) string {
	return p.text[p.tokens[s.first].start:p.tokens[s.end-1].end]
}

// folded returns the keys of the letters and digits of s.
func (p *passage) folded(s span) string {
	var b strings.Builder
	for _, t := range p.tokens[s.first:s.end] {
		if t.kind != symbol {
			b.WriteString(t.key)
		}
	}
	return b.String()
}

// An edit puts a mark in the place of a span.
type edit struct {
	span
	mark string
}

// tidy orders edits, and joins those that overlap and the cuts that only a joiner parts.
func (p *passage) tidy(edits []edit) []edit {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.first, b.first) })
	var out []edit
	for _, e := range edits {
		if n := len(out) - 1; n >= 0 && (e.first < out[n].end || e.mark == cutMark && p.onlyJoins(out[n].end, e.first)) {
			out[n].end = max(out[n].end, e.end)
			continue
		}
		out = append(out, e)
	}
	return out
}

func (p *passage) onlyJoins(first, end int) bool {
	for i := first; i < end; i++ {
		if !p.grammar[i].has(joiner) && !p.tokens[i].is(",;-") {
			return false
		}
	}
	return true
}

// apply carries out tidy edits.
func (p *passage) apply(edits []edit) string {
	var b strings.Builder
	done := 0
	for _, e := range edits {
		b.WriteString(p.text[done:p.tokens[e.first].start])
		b.WriteString(e.mark)
		done = p.tokens[e.end-1].end
	}
	return b.String() + p.text[done:]
}
