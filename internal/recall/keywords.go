package recall

import (
	"math"
	"slices"
)

// The BM25 parameters.
const (
	saturation           = 1.2
	lengthEffect         = 0.6
	sentenceLengthEffect = 0.4
)

// pairDistance is how many terms apart two may stand and still be a pair.
const pairDistance = 8

// frequencies counts, for each of some texts, how often it holds each key of a question.
type frequencies struct {
	keys    int
	counts  []float64
	lengths []float64
}

func newFrequencies(texts, keys int) frequencies {
	return frequencies{keys: keys, counts: make([]float64, texts*keys), lengths: make([]float64, texts)}
}

func (f frequencies) of(text int) []float64 { return f.counts[text*f.keys : (text+1)*f.keys] }

// addTerms counts the sought keys, which are sorted, among terms.
func (f frequencies) addTerms(text int, sought, terms []key) {
	counts := f.of(text)
	for _, term := range terms {
		if i, found := slices.BinarySearch(sought, term); found {
			counts[i]++
		}
	}
	f.lengths[text] += float64(len(terms))
}

// addSorted is addTerms for keys that are sorted themselves.
func (f frequencies) addSorted(text int, sought, sorted []key) {
	counts := f.of(text)
	f.lengths[text] += float64(len(sorted))
	for i, k := range sought {
		at, _ := slices.BinarySearch(sorted, k)
		for sorted = sorted[at:]; len(sorted) > 0 && sorted[0] == k; sorted = sorted[1:] {
			counts[i]++
		}
	}
}

// add counts another's text as part of one of f's.
func (f frequencies) add(text int, other frequencies, part int) {
	counts := f.of(text)
	for i, count := range other.of(part) {
		counts[i] += count
	}
	f.lengths[text] += other.lengths[part]
}

func (f frequencies) bm25() []float64 {
	rarity := make([]float64, f.keys)
	for text := range f.lengths {
		for i, count := range f.of(text) {
			rarity[i] += min(count, 1)
		}
	}
	for i, holders := range rarity {
		rarity[i] = rarityOf(holders, len(f.lengths))
	}
	scores := make([]float64, len(f.lengths))
	average := mean(f.lengths)
	for text, length := range f.lengths {
		for i, count := range f.of(text) {
			if count > 0 {
				scores[text] += rarity[i] * saturated(count, length/average, lengthEffect)
			}
		}
	}
	return scores
}

// rarityOf is the inverse document frequency.
func rarityOf(holders float64, texts int) float64 {
	return math.Log(1 + (float64(texts)-holders+0.5)/(holders+0.5))
}

func saturated(count, relativeLength, effect float64) float64 {
	return count / (count + saturation*(1-effect+effect*relativeLength))
}

// bestSentences scores each field by its best sentence: words that stand together are likelier to
// be about one thing than words spread over a chunk.
func bestSentences(sought []key, fields []*field) []float64 {
	// Sentences are many, and few hold a sought term, so only those are kept.
	type holder struct {
		field  int
		length int
		terms  []int
	}
	var holders []holder
	holding := make([]float64, len(sought))
	sentences := 0
	length := 0
	for i, f := range fields {
		sentences += len(f.sentences)
		length += len(f.terms)
		for _, s := range f.sentences {
			var terms []int
			for _, term := range f.terms[s.start:s.end] {
				if at, found := slices.BinarySearch(sought, term); found && !slices.Contains(terms, at) {
					terms = append(terms, at)
					holding[at]++
				}
			}
			if terms != nil {
				holders = append(holders, holder{field: i, length: int(s.end - s.start), terms: terms})
			}
		}
	}
	scores := make([]float64, len(fields))
	for _, h := range holders {
		score := 0.0
		for _, term := range h.terms {
			score += rarityOf(holding[term], sentences)
		}
		relativeLength := float64(h.length*sentences) / float64(length)
		scores[h.field] = max(scores[h.field], score*saturated(1, relativeLength, sentenceLengthEffect))
	}
	return scores
}

// nearPairs is BM25 over the pairs of sought terms that stand near each other on one line.
func nearPairs(sought []key, fields []*field) []float64 {
	type pair struct{ a, b int }
	type occurrence struct {
		term int
		at   int32
		line int32
	}
	type tally struct {
		pair
		field int
	}
	var tallies []tally // in the order of the text, because the order of a sum decides ties
	counts := map[tally]float64{}
	holding := map[pair]float64{}
	length := 0
	var occurrences []occurrence
	for i, f := range fields {
		occurrences = occurrences[:0]
		length += len(f.terms)
		for _, s := range f.sentences {
			for at := s.start; at < s.end; at++ {
				if term, found := slices.BinarySearch(sought, f.terms[at]); found {
					occurrences = append(occurrences, occurrence{term, at, s.line})
				}
			}
		}
		for n, first := range occurrences {
			for _, second := range occurrences[n+1:] {
				if second.line != first.line || second.at-first.at > pairDistance {
					break
				}
				if first.term == second.term {
					continue
				}
				t := tally{pair: pair{min(first.term, second.term), max(first.term, second.term)}, field: i}
				counts[t]++
				if counts[t] == 1 {
					tallies = append(tallies, t)
					holding[t.pair]++
				}
			}
		}
	}
	scores := make([]float64, len(fields))
	for _, t := range tallies {
		relativeLength := float64(len(fields[t.field].terms)*len(fields)) / float64(length)
		scores[t.field] += rarityOf(holding[t.pair], len(fields)) * saturated(counts[t], relativeLength, lengthEffect)
	}
	return scores
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(max(len(values), 1))
}

// scaled divides the scores, in place, by the best of them.
func scaled(scores []float64) []float64 {
	best := 0.0
	for _, score := range scores {
		best = max(best, score)
	}
	for i := range scores {
		if best > 0 {
			scores[i] /= best
		}
	}
	return scores
}
