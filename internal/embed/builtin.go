package embed

import (
	"context"
	"math"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Change builtinName with anything that changes the vectors, [text.Terms] included: a store then
// refuses to mix old ones with new, and asks for a reindex.
const (
	builtinName      = "builtin:hash-v1"
	builtinDimension = 256
	gramLength       = 4
)

// Builtin returns the embedder that needs no server. It hashes search terms and their character
// n-grams, so it knows spelling and not meaning. Its vectors are the same on every machine.
func Builtin() Embedder { return builtin{} }

type builtin struct{}

func (builtin) Name() string { return builtinName }

func (builtin) Dimension(context.Context) (int, error) { return builtinDimension, nil }

func (builtin) Documents(_ context.Context, texts []string) ([][]float32, error) {
	var vectors [][]float32
	for _, s := range texts {
		vectors = append(vectors, hashVector(s))
	}
	return vectors, nil
}

func (builtin) Query(_ context.Context, s string) ([]float32, error) { return hashVector(s), nil }

func hashVector(s string) []float32 {
	terms := text.Terms(s)
	counts := make(map[string]int, len(terms))
	for _, term := range terms {
		counts[term]++
	}
	vector := make([]float32, builtinDimension)
	for _, term := range terms { // in the text's order, because the order of a sum decides its last bit
		count := counts[term]
		if count == 0 {
			continue
		}
		counts[term] = 0
		weight := math.Sqrt(float64(count))
		padded := []rune(" " + term + " ")
		addFeature(vector, padded, weight)
		// Together a term's n-grams weigh as much as the term.
		grams := len(padded) - gramLength + 1
		for i := range max(grams, 0) {
			addFeature(vector, padded[i:i+gramLength], weight/math.Sqrt(float64(grams)))
		}
	}
	normalize(vector)
	return vector
}

// addFeature adds weight at the place, and with the sign, that the feature's FNV-1a hash picks.
func addFeature(vector []float32, feature []rune, weight float64) {
	hash := uint64(14695981039346656037)
	for _, r := range feature {
		hash = (hash ^ uint64(r)) * 1099511628211
	}
	hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15 // spreads the last rune over the high bits
	if hash>>63 == 1 {
		weight = -weight
	}
	vector[(hash>>32)%builtinDimension] += float32(weight)
}
