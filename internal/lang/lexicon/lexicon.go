// Package lexicon finds dairy concepts and grammatical cues in a sentence of Gujarati, Hindi or
// English, in their own scripts or romanised. It knows only what the files in words/ list.
//
// Those files are each a [wordlist], and are read in name order. "[fever: sign]" opens the concept fever,
// whose hits are also hits of sign. Each line after it lists phrases, and its label is their spelling:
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

	"github.com/amulmemory/amul-memory/internal/lang/wordlist"
)

//go:embed words/*.txt
var wordFiles embed.FS

// Every command pays for the names of the concepts at its start, and for the phrases only if it reads.
var (
	declared = mustLoad(wordFiles, false)
	known    = sync.OnceValue(func() *lexicon { return mustLoad(wordFiles, true) })
)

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
	concept     Set
	parents     Set
	steps       []step
	excludes    bool
	englishOnly bool
	opens       bool
	closes      bool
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
	l := &lexicon{
		concepts: map[string]Set{},
		parents:  map[Set]Set{},
		starting: map[atom][]int{},
		nearly:   map[string]atom{},
	}
	paths, _ := fs.Glob(files, "words/*.txt") // fails only on a bad pattern
	for _, path := range paths {
		if err := l.addFile(files, path, withPhrases); err != nil {
			panic(fmt.Sprintf("lexicon: %s: %v", path, err))
		}
	}
	return l
}

func (l *lexicon) addFile(files fs.FS, path string, withPhrases bool) error {
	content, err := fs.ReadFile(files, path)
	if err != nil {
		return err
	}
	for _, section := range wordlist.MustParse(string(content)) {
		concept := l.declare(section.Heading[0])
		for _, name := range section.Heading[1:] {
			parent := l.declare(name)
			l.parents[concept] = l.parents[concept].Or(parent).Or(l.parents[parent])
		}
		if !withPhrases {
			continue
		}
		for entry := range section.Entries() {
			if err := l.addPhrase(concept, entry.Label, entry.Text); err != nil {
				return fmt.Errorf("%q: %w", entry.Text, err)
			}
		}
	}
	return nil
}

func (l *lexicon) declare(name string) Set {
	concept, ok := l.concepts[name]
	if !ok {
		concept[len(l.names)/64] = 1 << (len(l.names) % 64)
		l.concepts[name] = concept
		l.names = append(l.names, name)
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
			next.afterGap = gap
			gap = false
			p.steps = append(p.steps, next)
		}
	}
	if len(p.steps) == 0 {
		return errors.New("no word")
	}
	first := p.steps[0]
	id := len(l.phrases)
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
		word := strings.TrimRight(choice, "*+")
		form := whole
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
