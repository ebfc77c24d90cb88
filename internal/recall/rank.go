package recall

import (
	"cmp"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/embed"
)

// What each signal, scaled to at most 1, adds to a score.
const (
	termsWeight       = 0.6
	gramsWeight       = 0.7
	sentenceWeight    = 0.7
	pairsWeight       = 0.7
	neighboursWeight  = 0.5
	memoryTermsWeight = 0.4
	memoryGramsWeight = 0.7
	summaryWeight     = 0.4
	dateWeight        = 1.5
	topicWeight       = 1.5
	meaningWeight     = 1.25
	// spellingWeight takes the place of meaningWeight for the built-in embedder.
	spellingWeight = 0.2
	// exactWeight is far above all the others together, so that a figure decides.
	exactWeight = 100.0
	// linkShare is how much of the way to the best score a link takes a text.
	linkShare = 0.3
)

// candidate is a chunk of a memory, or with number 0, its summary.
type candidate struct {
	*document
	// owner is the memory's position in the corpus.
	owner  int
	number int
	field  *field
	score  float64
	// found is false when nothing ties the candidate to the question.
	found bool
	// onTopic is set when it was found by its dairy subject, or as what a bare follow-up may mean.
	onTopic bool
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
	if len(all) == 0 {
		return nil
	}
	if mode == Dense {
		for i := range all {
			vector := r.vectorOf(&all[i])
			all[i].score = float64(embed.Cosine(q.vector, vector))
			all[i].found = vector != nil
		}
	} else {
		r.scoreWords(q, all)
		scoreTopics(q, all)
		scoreFollowUp(q, all)
		r.scoreMeaning(q, all)
		scoreDates(q, all)
		q.figures = append(q.figures, q.spelledOut(all)...)
		scoreFigures(q, all)
		followLinks(all)
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return !c.found })
	slices.SortStableFunc(all, byScore)
	return all
}

func byScore(a, b candidate) int { return cmp.Compare(b.score, a.score) }

func (r *Recall) vectorOf(c *candidate) []float32 {
	if again := r.retiredVectors.Load(); again != nil && !c.Current() {
		return (*again)[c.embeddedText()]
	}
	if c.number == 0 {
		return r.summaryVector(c.Entry)
	}
	return r.passageVector(c.Entry, c.Chunks[c.number-1])
}

func (c *candidate) embeddedText() string {
	if c.number == 0 {
		return c.Summary()
	}
	return c.Passages()[c.number-1]
}

func (r *Recall) scoreWords(q *question, all []candidate) {
	terms := newFrequencies(len(all), len(q.terms))
	grams := newFrequencies(len(all), len(q.grams))
	memoryTerms := newFrequencies(len(r.current), len(q.terms))
	memoryGrams := newFrequencies(len(r.current), len(q.grams))
	fields := make([]*field, len(all))
	for i, c := range all {
		fields[i] = c.field
		terms.addTerms(i, q.terms, c.field.terms)
		grams.addSorted(i, q.grams, c.field.grams)
		memoryTerms.add(c.owner, terms, i)
		memoryGrams.add(c.owner, grams, i)
	}
	byTerms := scaled(terms.bm25())
	byGrams := scaled(grams.bm25())
	bySentence := scaled(bestSentences(q.terms, fields))
	byPairs := scaled(nearPairs(q.terms, fields))
	byMemoryTerms := scaled(memoryTerms.bm25())
	byMemoryGrams := scaled(memoryGrams.bm25())
	for i := range all {
		c := &all[i]
		summary := i - c.number
		byNeighbours := neighbours(byTerms[summary+1:][:len(c.chunks)], c.number-1, byTerms[i])
		c.score += termsWeight*byTerms[i] + gramsWeight*byGrams[i] + sentenceWeight*bySentence[i] + pairsWeight*byPairs[i] +
			memoryTermsWeight*byMemoryTerms[c.owner] + memoryGramsWeight*byMemoryGrams[c.owner] +
			summaryWeight*byTerms[summary] + neighboursWeight*byNeighbours
		c.found = byMemoryTerms[c.owner] > 0 || sharesMost(grams.of(i))
	}
}

// neighbours is the mean score of the chunks beside the one at i, since a story runs over a cut.
// A text with no neighbour keeps its own score, so that a short memory is at no disadvantage.
func neighbours(chunks []float64, i int, own float64) float64 {
	switch {
	case i < 0 || len(chunks) < 2:
		return own
	case i == 0:
		return chunks[1]
	case i == len(chunks)-1:
		return chunks[i-1]
	}
	return (chunks[i-1] + chunks[i+1]) / 2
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
			cosines = append(cosines, float64(embed.Cosine(q.vector, vector)))
			embedded = append(embedded, &all[i])
		}
	}
	if len(cosines) == 0 {
		return
	}
	weight := spellingWeight
	lowest := slices.Min(cosines)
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
		c.score += dateWeight * nearness
		c.found = c.found || nearness == 1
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
			c.score += exactWeight * exactness
			c.found = true
		}
	}
}
