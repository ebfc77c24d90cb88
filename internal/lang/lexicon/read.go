package lexicon

import (
	"slices"
)

// Word is a word or a number of a sentence.
type Word struct {
	// Text is as written.
	Text string
	// Key ignores case and slack in spelling; a number's is its plain ASCII digits.
	Key string
	// Start is the byte offset in the sentence.
	Start int
	// Clause counts the commas, dashes and the like before the word.
	Clause int
	Number bool
	// Concepts are those of the hits that cover the word, gaps aside.
	Concepts Set

	script  script
	atoms   []atom
	hits    []Hit // those that start here
	blocked Set
}

// Latin reports whether the word is in Latin letters.
func (w Word) Latin() bool { return !w.Number && w.script != indic }

// Hit is a concept, with those it is a kind of, found in the words from First to Last.
type Hit struct {
	Concepts    Set
	First, Last int
}

// Reading is what the lexicon found in one sentence.
type Reading struct {
	Words    []Word
	Concepts Set
	// English is false for a sentence in an Indian language, romanised or not.
	English bool
}

// Has reports whether the sentence holds any of the concepts.
func (r Reading) Has(concepts Set) bool { return r.Concepts.Meets(concepts) }

// Hits returns the hits of any of the concepts, in the order of their first words.
func (r Reading) Hits(concepts Set) []Hit {
	var hits []Hit
	for i := range r.Words {
		for _, hit := range r.Words[i].hits {
			if hit.Concepts.Meets(concepts) {
				hits = append(hits, hit)
			}
		}
	}
	return hits
}

// At reports whether word i exists and belongs to any of the concepts.
func (r Reading) At(i int, concepts Set) bool {
	return i >= 0 && i < len(r.Words) && r.Words[i].Concepts.Meets(concepts)
}

// Read finds the concepts in one sentence, in time that grows with its length.
func Read(sentence string) Reading {
	r := Reading{Words: Split(sentence)}
	romanised, allEnglish := r.spelling()
	r.English = allEnglish
	starts := map[int][]int{}
	for i := range r.Words {
		w := &r.Words[i]
		w.atoms = known().atomsOf(w, romanised)
		for _, a := range w.atoms {
			for _, id := range known().starting[a] {
				starts[id] = append(starts[id], i)
			}
		}
	}
	candidates := slices.Clone(known().derived)
	for id := range starts {
		candidates = append(candidates, id)
	}
	slices.Sort(candidates)
	for _, id := range slices.Compact(candidates) {
		p := &known().phrases[id]
		first := p.steps[0]
		switch {
		case p.englishOnly && !r.English:
		case first.number || r.Has(first.concepts):
			for i := range r.Words {
				if w := &r.Words[i]; w.Number || w.Concepts.Meets(first.concepts) || slices.Contains(starts[id], i) {
					r.try(p, i)
				}
			}
		default:
			for _, i := range starts[id] {
				r.try(p, i)
			}
		}
	}
	return r
}

func (l *lexicon) atomsOf(w *Word, romanised bool) []atom {
	if w.Number {
		return nil
	}
	atoms := l.appendAtoms(nil, w.script, w.Key)
	if w.script == indic {
		return atoms
	}
	if romanised {
		atoms = l.appendAtoms(atoms, roman, roman.key(w.Key))
	}
	if len(atoms) == 0 {
		if a, ok := l.misspelled(w.Key); ok {
			return l.appendAtoms(nil, english, a.word)
		}
	}
	return atoms
}

// spelling guesses from the telling words whether Latin words may be romanised, and whether the
// sentence may be English. With no such words, it may be either.
func (r Reading) spelling() (romanised, allEnglish bool) {
	var en, ro, native int
	for _, w := range r.Words {
		switch {
		case w.script == indic:
			native++
		case englishMarks[w.Key]:
			en++
		case romanMarks[roman.key(w.Key)], len(w.Key) > 3 && known().onlyRomanised(w.Key):
			ro++
		}
	}
	return ro >= en, en > ro+native || ro+native == 0
}

// onlyRomanised reports whether the lexicon has the whole word as a romanised one, and not in English.
func (l *lexicon) onlyRomanised(key string) bool {
	isWhole := func(a atom) bool { return a.form != prefix }
	return slices.ContainsFunc(l.appendAtoms(nil, roman, roman.key(key)), isWhole) && len(l.appendAtoms(nil, english, key)) == 0
}

const longestGap = 4

func (r *Reading) try(p *phrase, first int) {
	if p.opens && first > 0 && r.Words[first-1].Clause == r.Words[first].Clause {
		return
	}
	covered := r.match(p, p.steps, first, nil)
	if covered == nil || slices.ContainsFunc(covered, func(i int) bool { return r.Words[i].blocked.Meets(p.concept) }) {
		return
	}
	if p.excludes {
		for _, i := range covered {
			r.Words[i].blocked = r.Words[i].blocked.Or(p.concept)
		}
		return
	}
	hit := Hit{Concepts: p.concept.Or(p.parents), First: first, Last: covered[len(covered)-1]}
	if slices.Contains(r.Words[first].hits, hit) {
		return
	}
	r.Words[first].hits = append(r.Words[first].hits, hit)
	r.Concepts = r.Concepts.Or(hit.Concepts)
	for _, i := range covered {
		r.Words[i].Concepts = r.Words[i].Concepts.Or(hit.Concepts)
	}
}

// match adds to covered the words that the steps match from word at on, or returns nil.
func (r *Reading) match(p *phrase, steps []step, at int, covered []int) []int {
	sameClause := func(i int) bool {
		return i < len(r.Words) && (len(covered) == 0 || r.Words[i].Clause == r.Words[covered[0]].Clause)
	}
	if len(steps) == 0 {
		if p.closes && sameClause(at) {
			return nil
		}
		return covered
	}
	s := &steps[0]
	reach := 0
	if s.afterGap {
		reach = longestGap
	}
	for i := at; i <= at+reach && sameClause(i); i++ {
		w := &r.Words[i]
		if s.number && w.Number || slices.ContainsFunc(w.atoms, func(a atom) bool { return slices.Contains(s.atoms, a) }) {
			if all := r.match(p, steps[1:], i+1, append(covered, i)); all != nil {
				return all
			}
		}
		for _, hit := range w.hits {
			if hit.Concepts.Meets(s.concepts) {
				if all := r.match(p, steps[1:], hit.Last+1, append(covered, i, hit.Last)); all != nil {
					return all
				}
			}
		}
	}
	return nil
}
