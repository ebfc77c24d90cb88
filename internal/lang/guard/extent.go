package guard

import "slices"

// Without punctuation, a farmer's report and an order share a phrase. The model's third table scores each
// word as one or the other, so that a cut can leave the report.

const (
	// reportOdds is the log odds that the words at an edge must add up to, to be left as a report.
	reportOdds = 8.0
	// wordLean is added to each word's score: a word that says nothing is better left than cut.
	wordLean = -0.4
)

// wordFeatures describes token i by its own sound and classes, and by those of its neighbours.
func (s *orderScan) wordFeatures(out []feature, i int) []feature {
	out, _ = s.appendWordFeatures(out, span{i, i + 1})
	for j := max(0, i-1); j < min(len(s.tokens), i+2); j++ {
		place := uint32(j - i + 1)
		out = append(out, featureOf(hashOf(mix(mix(0, placeFeature), place), []byte(s.sounded()[j].key))))
		out = appendPairs(out, mix(mix(0, signFeature), place), s.signs[j])
		out = appendPairs(out, mix(mix(0, topicFeature), place), s.topics[j])
	}
	return out
}

// withoutReports returns ph less the reports that it begins or ends with.
func (s *orderScan) withoutReports(ph phrase) phrase {
	if ph.end-ph.first < minPhrase {
		return ph
	}
	var scratch [128]feature
	scores := make([]float64, 0, maxPhrase)
	for i := ph.first; i < ph.end; i++ {
		if kind := s.tokens[i].kind; kind == gap || kind == symbol {
			scores = append(scores, 0)
			continue
		}
		scores = append(scores, score(trained.words, s.wordFeatures(scratch[:0], i))+wordLean)
	}
	before := reportLength(scores)
	for before > 0 && before < len(scores) && s.trails(ph.first+before) {
		before++
	}
	scores = scores[before:]
	slices.Reverse(scores)
	core := span{ph.first + before, ph.end - reportLength(scores)}
	if core.end > core.first && s.leadsOn(core.end-1) {
		core.end = ph.end
	}
	if core != ph.span && core.end-core.first < minPhrase {
		ph.report = !ph.signs.has(command) || !ph.signs.has(opensOrder)
		return ph
	}
	if core == ph.span {
		return ph
	}
	rest := s.phraseOf(core)
	if !rest.signs.has(demanding | aboutHer) {
		ph.report = !ph.signs.has(demanding | aboutHer)
		return ph
	}
	rest.relayed = ph.relayed
	return rest
}

// trails reports whether token i can only be the end of what comes before it.
func (s *orderScan) trails(i int) bool {
	t := s.tokens[i]
	return t.glued || t.kind == number || s.grammar[i].has(auxiliary|finite)
}

// reportLength returns how many words from the start read most surely as a report, or 0.
func reportLength(scores []float64) (length int) {
	sum := 0.0
	lowest := -reportOdds
	for i, score := range scores {
		sum += score
		if sum < lowest && i+1 >= minPhrase {
			lowest = sum
			length = i + 1
		}
	}
	return length
}
