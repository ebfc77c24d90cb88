package recall

import (
	"math"
	"slices"
)

// The BM25 parameters.
const (
	saturation   = 1.2
	lengthEffect = 0.6
)

// frequencies counts, for each of some texts, how often it holds each key of a question.
type frequencies struct {
	keys    int
	counts  []float64
	lengths []float64
}

func newFrequencies(texts, keys int) frequencies {
	return frequencies{keys, make([]float64, texts*keys), make([]float64, texts)}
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

// rarity is each key's inverse document frequency.
func (f frequencies) rarity() []float64 {
	rarity := make([]float64, f.keys)
	for i, count := range f.counts {
		if count > 0 {
			rarity[i%f.keys]++
		}
	}
	for i, holders := range rarity {
		rarity[i] = math.Log(1 + (float64(len(f.lengths))-holders+0.5)/(holders+0.5))
	}
	return rarity
}

func (f frequencies) bm25(rarity []float64) []float64 {
	scores, average := make([]float64, len(f.lengths)), mean(f.lengths)
	for text, length := range f.lengths {
		for i, count := range f.of(text) {
			if count > 0 {
				scores[text] += rarity[i] * count / (count + saturation*(1-lengthEffect+lengthEffect*length/average))
			}
		}
	}
	return scores
}

// bestWindow is the most that a few neighbouring lines hold of the question: words that stand
// together are likelier to be about one thing than words spread over a chunk.
func (f *field) bestWindow(sought []key, rarity []float64, lines int) float64 {
	best, seenIn := 0.0, make([]int, len(sought))
	for first, start := 0, 0; first < len(f.lineEnds); first, start = first+1, f.lineEnds[first] {
		score := 0.0
		for _, term := range f.terms[start:f.lineEnds[min(first+lines, len(f.lineEnds))-1]] {
			if i, found := slices.BinarySearch(sought, term); found && seenIn[i] != first+1 {
				seenIn[i] = first + 1
				score += rarity[i]
			}
		}
		best = max(best, score)
	}
	return best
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
