package recall

import (
	"cmp"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/text"
)

// question is a query in the forms that ranking compares.
type question struct {
	// terms and grams are sorted and distinct.
	terms, grams []key
	figures      [][]sought
	periods      []period
	// vector is nil for a search by keywords alone.
	vector []float32
}

func (r *Recall) parse(query string) *question {
	q := &question{figures: soughtFigures(query), periods: periodsIn(query, r.now.In(r.engine.zone))}
	for _, term := range text.Terms(query) {
		q.terms, q.grams = append(q.terms, keyOf(term)), appendGrams(q.grams, term)
	}
	slices.Sort(q.terms)
	slices.Sort(q.grams)
	q.terms, q.grams = slices.Compact(q.terms), slices.Compact(q.grams)
	return q
}

// What each signal, scaled to at most 1, adds to a score.
const (
	termsWeight   = 0.5
	lineWeight    = 0.3
	windowWeight  = 0.5
	gramsWeight   = 0.7
	memoryWeight  = 0.5
	summaryWeight = 0.3
	dateWeight    = 1.0
	meaningWeight = 1.0
	// spellingWeight takes the place of meaningWeight for the built-in embedder.
	spellingWeight = 0.2
	// exactWeight is above all the others together, so that a figure decides.
	exactWeight = 10.0
	// linkShare is the part of the best score that a memory linked to the best one has at least.
	linkShare = 0.5
)

// candidate is a chunk of a memory, or with number 0, its summary.
type candidate struct {
	*document
	// owner is the memory's place in the corpus.
	owner  int
	number int
	field  *field
	score  float64
	// found is false when nothing ties the candidate to the question.
	found bool
}

// candidates returns each memory's summary and chunks, the newest memory first.
func (r *Recall) candidates() []candidate {
	var all []candidate
	for owner, d := range slices.Backward(r.corpus()) {
		all = append(all, candidate{document: d, owner: owner, field: &d.summary})
		for i := range d.chunks {
			all = append(all, candidate{document: d, owner: owner, number: i + 1, field: &d.chunks[i]})
		}
	}
	return all
}

// rank returns the candidates that the question finds, best first.
func (r *Recall) rank(q *question, mode Mode) []candidate {
	all := r.candidates()
	if mode == Dense {
		for i := range all {
			vector := r.vectorOf(&all[i])
			all[i].score, all[i].found = float64(embed.Cosine(q.vector, vector)), vector != nil
		}
	} else {
		r.scoreWords(q, all)
		r.scoreMeaning(q, all)
		scoreDates(q, all)
		scoreFigures(q, all)
		followLinks(all)
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return !c.found })
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return all
}

func (r *Recall) vectorOf(c *candidate) []float32 {
	if c.number == 0 {
		return r.summaryVector(c.Entry)
	}
	return r.passageVector(c.Entry, c.Chunks[c.number-1])
}

func (r *Recall) scoreWords(q *question, all []candidate) {
	terms, grams := newFrequencies(len(all), len(q.terms)), newFrequencies(len(all), len(q.grams))
	memories := newFrequencies(len(r.current), len(q.terms))
	for i, c := range all {
		terms.addTerms(i, q.terms, c.field.terms)
		grams.addSorted(i, q.grams, c.field.grams)
		memories.add(c.owner, terms, i)
	}
	rarity := terms.rarity()
	byTerms, byGrams := scaled(terms.bm25(rarity)), scaled(grams.bm25(grams.rarity()))
	byMemory := scaled(memories.bm25(memories.rarity()))
	byLine, byWindow := make([]float64, len(all)), make([]float64, len(all))
	for i, c := range all {
		if byTerms[i] > 0 {
			byLine[i], byWindow[i] = c.field.bestWindow(q.terms, rarity, 1), c.field.bestWindow(q.terms, rarity, 2)
		}
	}
	scaled(byLine)
	scaled(byWindow)
	for i := range all {
		c := &all[i]
		summary := i - c.number
		c.score += termsWeight*byTerms[i] + lineWeight*byLine[i] + windowWeight*byWindow[i] + gramsWeight*byGrams[i] +
			memoryWeight*byMemory[c.owner] + summaryWeight*byTerms[summary]
		c.found = byTerms[i] > 0 || byTerms[summary] > 0 || sharesMost(grams.of(i))
	}
}

// sharesMost reports whether a text holds enough of the question's grams to spell its words another way.
func sharesMost(counts []float64) bool {
	shared := 0
	for _, count := range counts {
		if count > 0 {
			shared++
		}
	}
	return shared >= 2 && 3*shared >= len(counts)
}

// scoreMeaning stretches the cosines from the lowest to the highest, since embedders differ in both.
func (r *Recall) scoreMeaning(q *question, all []candidate) {
	if q.vector == nil {
		return
	}
	var cosines []float64
	var embedded []*candidate
	for i := range all {
		if vector := r.vectorOf(&all[i]); vector != nil {
			cosines, embedded = append(cosines, float64(embed.Cosine(q.vector, vector))), append(embedded, &all[i])
		}
	}
	if len(cosines) == 0 {
		return
	}
	weight, lowest := spellingWeight, slices.Min(cosines)
	if r.engine.semantic {
		weight = meaningWeight
	}
	for i := range cosines {
		cosines[i] -= lowest
	}
	for i, closeness := range scaled(cosines) {
		embedded[i].score += weight * closeness
		embedded[i].found = embedded[i].found || r.engine.semantic
	}
}

func scoreDates(q *question, all []candidate) {
	if len(q.periods) == 0 {
		return
	}
	for i := range all {
		c := &all[i]
		nearness := q.nearness(c.times())
		c.score, c.found = c.score+dateWeight*nearness, c.found || nearness == 1
	}
}

func (c *candidate) times() []time.Time {
	if c.number == 0 {
		return []time.Time{c.FirstSaid, c.LastSaid}
	}
	return c.toldAt(c.Chunks[c.number-1])
}

func (q *question) nearness(times []time.Time) float64 {
	best := 0.0
	for _, p := range q.periods {
		for _, t := range times {
			best = max(best, p.nearness(t))
		}
	}
	return best
}

// scoreFigures puts a text that holds the question's figure first, and then the rest of its memory.
func scoreFigures(q *question, all []candidate) {
	for i := range all {
		c := &all[i]
		if exactness := max(c.field.exactness(q.figures), c.summary.exactness(q.figures)/2); exactness > 0 {
			c.score, c.found = c.score+exactWeight*exactness, true
		}
	}
}

// followLinks brings in the memories that share a ticket, tag or animal with the best one.
func followLinks(all []candidate) {
	if len(all) == 0 {
		return
	}
	best := slices.MaxFunc(all, func(a, b candidate) int { return cmp.Compare(a.score, b.score) })
	if !best.found || len(best.subjects) == 0 {
		return
	}
	for i := range all {
		c := &all[i]
		// The last chunk says how the linked matter stands.
		if c.owner != best.owner && (c.number == 0 || c.number == len(c.chunks)) && c.sharesSubject(best.index) {
			c.score, c.found = c.score+linkShare*max(0, min(best.score, exactWeight/2)-c.score), true
		}
	}
}
