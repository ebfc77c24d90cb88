// Package lexicon finds dairy concepts and grammatical cues in a sentence of Gujarati, Hindi or
// English, in their own scripts or romanised. It knows only what the files in words/ list.
//
// Those files are read in name order. "[fever: sign]" opens the concept fever, whose hits are also
// hits of sign. Each line after it names a spelling and lists phrases, separated by commas:
//
//	gu, hi  Gujarati and Devanagari script; vowel length, nasal marks and the like are ignored
//	ro      romanised Gujarati or Hindi; not tried on an English sentence
//	en      English, also as a loan word in the other languages
//	en!     English, in an English sentence only
//	-en     (or any other spelling) phrases inside which the concept is not meant
//
// A phrase is a row of words. "a|b" is either word, "a*" any word that starts so, "a+" the word with
// or without a plural or case ending, "@fever" a concept of an earlier line, "#" a number, ".." up
// to four words of the same clause, and "^" and "$" the start and the end of a clause.
package lexicon

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

//go:embed words/*.txt
var wordFiles embed.FS

// Every command pays for the names of the concepts at its start, and for the phrases only if it reads.
var (
	declared = mustLoad(wordFiles, false)
	known    = sync.OnceValue(func() *lexicon { return mustLoad(wordFiles, true) })
)

// Set is a set of concepts. The zero value is empty.
type Set [4]uint64

// Named returns the concepts with those names. An unknown name is a bug, and panics.
func Named(names ...string) Set {
	var all Set
	for _, name := range names {
		concept, ok := declared.concepts[name]
		if !ok {
			panic("lexicon: no concept " + name)
		}
		all = all.Or(concept)
	}
	return all
}

// KindsOf returns every concept that is declared as a kind of one of the named concepts.
func KindsOf(names ...string) Set {
	var all Set
	parents := Named(names...)
	for concept, above := range declared.parents {
		if above.Meets(parents) {
			all = all.Or(concept)
		}
	}
	return all
}

// Or returns the union.
func (s Set) Or(t Set) Set { return Set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }

// And returns the intersection.
func (s Set) And(t Set) Set { return Set{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]} }

// Without returns the concepts of s that t lacks.
func (s Set) Without(t Set) Set { return Set{s[0] &^ t[0], s[1] &^ t[1], s[2] &^ t[2], s[3] &^ t[3]} }

// Empty reports whether s holds no concept.
func (s Set) Empty() bool { return s == Set{} }

// Meets reports whether s and t share a concept.
func (s Set) Meets(t Set) bool { return !s.And(t).Empty() }

// Within reports whether t holds every concept of s.
func (s Set) Within(t Set) bool { return s.Without(t).Empty() }

// Names lists the concepts in the order of their declaration.
func (s Set) Names() []string {
	var names []string
	for _, name := range declared.names {
		if s.Meets(declared.concepts[name]) {
			names = append(names, name)
		}
	}
	return names
}

// An atom is one spelling of one word, with the way it is matched.
type atom struct {
	script script
	form   string
	word   string
}

// step is one word of a phrase: any of its atoms or concepts, or a number.
type step struct {
	atoms    []atom
	concepts Set
	number   bool
	afterGap bool
}

type phrase struct {
	concept, parents Set
	steps            []step
	excludes         bool
	englishOnly      bool
	opens, closes    bool
}

type lexicon struct {
	names    []string
	concepts map[string]Set
	parents  map[Set]Set
	phrases  []phrase
	// starting holds every atom, with the phrases that start with it. derived lists the phrases
	// that may start with a concept or a number.
	starting map[atom][]int
	derived  []int
	// nearly maps a long English word, whole or less one letter, to its atom.
	nearly map[string]atom
}

func mustLoad(files fs.FS, withPhrases bool) *lexicon {
	l := &lexicon{concepts: map[string]Set{}, parents: map[Set]Set{}, starting: map[atom][]int{}, nearly: map[string]atom{}}
	paths, _ := fs.Glob(files, "words/*.txt") // fails only on a bad pattern
	for _, path := range paths {
		content, err := fs.ReadFile(files, path)
		if err == nil {
			err = l.addFile(string(content), withPhrases)
		}
		if err != nil {
			panic(fmt.Sprintf("lexicon: %s: %v", path, err))
		}
	}
	return l
}

func (l *lexicon) addFile(content string, withPhrases bool) error {
	var concept Set
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "//") {
			continue
		}
		if header, ok := strings.CutPrefix(line, "["); ok {
			name, parents, _ := strings.Cut(strings.TrimSuffix(header, "]"), ":")
			concept = l.declare(name)
			for _, parent := range strings.Fields(parents) {
				above := l.declare(parent)
				l.parents[concept] = l.parents[concept].Or(above).Or(l.parents[above])
			}
			continue
		}
		if !withPhrases {
			continue
		}
		spelling, phrases, _ := strings.Cut(line, " ")
		for source := range strings.SplitSeq(phrases, ",") {
			if err := l.addPhrase(concept, spelling, source); err != nil {
				return fmt.Errorf("%q: %w", source, err)
			}
		}
	}
	return nil
}

func (l *lexicon) declare(name string) Set {
	concept, ok := l.concepts[name]
	if !ok {
		concept[len(l.names)/64] = 1 << (len(l.names) % 64)
		l.concepts[name], l.names = concept, append(l.names, name)
	}
	return concept
}

func (l *lexicon) addPhrase(concept Set, spelling, source string) error {
	p := phrase{concept: concept, parents: l.parents[concept]}
	spelling, p.excludes = strings.CutPrefix(spelling, "-")
	spelling, p.englishOnly = strings.CutSuffix(spelling, "!")
	script, ok := scripts[spelling]
	if !ok {
		return fmt.Errorf("no spelling %q", spelling)
	}
	gap := false
	for _, word := range strings.Fields(source) {
		switch word {
		case "^":
			p.opens = true
		case "$":
			p.closes = true
		case "..":
			gap = true
		default:
			next, err := l.parseStep(script, word)
			if err != nil {
				return err
			}
			next.afterGap, gap = gap, false
			p.steps = append(p.steps, next)
		}
	}
	if len(p.steps) == 0 {
		return errors.New("no word")
	}
	first, id := p.steps[0], len(l.phrases)
	for _, a := range first.atoms {
		l.starting[a] = append(l.starting[a], id)
	}
	if first.number || !first.concepts.Empty() {
		l.derived = append(l.derived, id)
	}
	l.phrases = append(l.phrases, p)
	return nil
}

func (l *lexicon) parseStep(script script, choices string) (step, error) {
	var s step
	for choice := range strings.SplitSeq(choices, "|") {
		if name, ok := strings.CutPrefix(choice, "@"); ok {
			concept, ok := l.concepts[name]
			if !ok {
				return s, fmt.Errorf("no concept %s above this line", name)
			}
			s.concepts = s.concepts.Or(concept)
			continue
		}
		if choice == "#" {
			s.number = true
			continue
		}
		word, form := strings.TrimRight(choice, "*+"), whole
		if word == "" {
			return s, errors.New("an empty word")
		}
		if word != choice {
			form = choice[len(word):]
		}
		word = script.key(word)
		a := atom{script, form, word}
		if _, seen := l.starting[a]; !seen {
			l.starting[a] = nil
			if script == english {
				l.allowTypos(word, a)
			}
		}
		s.atoms = append(s.atoms, a)
	}
	return s, nil
}

func (l *lexicon) allowTypos(word string, a atom) {
	for _, slip := range slips(word) {
		if _, taken := l.nearly[slip]; !taken {
			l.nearly[slip] = a
		}
	}
}
