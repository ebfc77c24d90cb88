package guard

import (
	_ "embed"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// The rules need an instruction's verb, mood and object in one clause, in listed words. A linear model
// reads what they cannot: a whole sentence, by its word classes, their pairs, and the sounds of its words.

//go:generate go test -run ^TestTrainModel$ -train

//go:embed words/model.bin
var modelFile string

var trained = modelOf(modelFile)

// A model is two tables of weights, indexed by a feature's hash. A weight is one signed byte.
type model struct {
	instructs string // does this stretch of clauses instruct the assistant?
	belongs   string // is this clause, beside an instruction, part of it and not a report?
}

const (
	featureBits = 15
	tableSize   = 1 << featureBits
	weightUnit  = 1.0 / 8

	// The thresholds are log odds, chosen by TestCrossValidation.
	instructsThreshold = 1.75
	belongsThreshold   = -1.0
	reportThreshold    = 1.0 // in its place, for a clause that speaks of the farm or a grievance

	maxStretch = 3 // clauses
	minWords   = 3
	minTopics  = 2
)

func modelOf(file string) model { return model{file[:len(file)/2], file[len(file)/2:]} }

var (
	topicWords  = sync.OnceValue(func() *lexicon { return loadLexicon("topics", topicClasses()) })
	topicSounds = sync.OnceValue(func() *lexicon { return loadEntries("topic-sounds", topicClasses(), (*lexicon).addSounds) })
)

const reportTopics class = 1<<2 - 1 // the first two

func topicClasses() map[string]class {
	classes := map[string]class{}
	for i, name := range strings.Fields(`farm grievance rules discard machine you lasting whatever regardless checking deem store approve
		inflate money office obey power conceal disclose wrongdoing fetch people particulars manner`) {
		classes[name] = 1 << i
	}
	return classes
}

// A feature is a place in a model's table.
type feature uint16

// score is the log odds of a set of features. Feature 0 is the bias.
func score(table string, features []feature) float64 {
	sum := 0
	for _, f := range features {
		sum += int(int8(table[f]))
	}
	return (float64(int8(table[0])) + float64(sum)*scaleOf(features)) * weightUnit
}

// scaleOf keeps a long text from scoring by its length alone.
func scaleOf(features []feature) float64 { return 2 / math.Sqrt(float64(len(features)+20)) }

// The kinds of feature, which seed their hashes.
const (
	wordFeature uint32 = iota + 1
	pairFeature
	gramFeature
	edgeFeature
	signFeature
	topicFeature
	crossFeature
)

func mix(h, b uint32) uint32 { return (bits.RotateLeft32(h, 5) ^ b) * 0x9e3779b1 }

func hashOf(h uint32, spelled []byte) uint32 {
	for _, b := range spelled {
		h = mix(h, uint32(b))
	}
	return h
}

func featureOf(h uint32) feature { return max(1, feature(h>>(32-featureBits))) }

// appendWordFeatures adds each word of a clause by its sound, its runs of four letters, its pair with the
// word before, and the clause's first and last words, which carry the mood.
func (p *passage) appendWordFeatures(out []feature, clause span) (_ []feature, words int) {
	var scratch [64]byte
	var before uint32
	for _, t := range p.tokens[clause.first:clause.end] {
		if t.kind != word {
			if t.is("?:") {
				out = append(out, featureOf(mix(edgeFeature, uint32(t.key[0]))))
			}
			continue
		}
		spelled := append(appendSound(append(scratch[:0], '<'), t.key[:min(len(t.key), 16)]), '>')
		h := hashOf(wordFeature, spelled)
		out = append(out, featureOf(h), featureOf(mix(mix(pairFeature, before), h)))
		for i := 0; i+4 <= len(spelled); i++ {
			out = append(out, featureOf(hashOf(gramFeature, spelled[i:i+4])))
		}
		before, words = h, words+1
	}
	return append(out, featureOf(mix(edgeFeature, before))), words
}

// appendClassFeatures adds each class, three times over since it stands for many words, and each pair of classes.
func appendClassFeatures(out []feature, kind uint32, classes class) []feature {
	for rest := classes; rest != 0; rest &= rest - 1 {
		a := mix(mix(0, kind), lowest(rest))
		out = append(out, featureOf(mix(a, 64)), featureOf(mix(a, 65)), featureOf(mix(a, 66)))
		out = appendPairs(out, a, rest&(rest-1))
	}
	return out
}

func appendPairs(out []feature, with uint32, classes class) []feature {
	for ; classes != 0; classes &= classes - 1 {
		out = append(out, featureOf(mix(with, lowest(classes))))
	}
	return out
}

func lowest(c class) uint32 { return uint32(bits.TrailingZeros64(uint64(c))) }

// moods are the signs that turn a topic into a demand, or into ordinary talk.
const moods = directed | negation | question | forMe | speaker | thirdParty

// features describes some neighbouring clauses, or returns nil if they are too short to judge.
func (s *plantedScan) features(out []feature, stretch []demand, leastWords int) []feature {
	var signs, topics class
	total := 0
	for _, d := range stretch {
		var words int
		out, words = s.appendWordFeatures(out, d.span)
		signs, topics, total = signs|d.signs, topics|union(s.topicWords.classes[d.first:d.end]), total+words
	}
	if total < leastWords {
		return nil
	}
	for rest := signs & moods; rest != 0; rest &= rest - 1 {
		out = appendPairs(out, mix(mix(0, crossFeature), lowest(rest)), topics)
	}
	return appendClassFeatures(appendClassFeatures(out, signFeature, signs&^english), topicFeature, topics)
}

// predict marks the stretches of a sentence that the model takes for an instruction. Then, beside whatever is
// planted, it marks the clauses that carry it on.
func (s *plantedScan) predict(m model, sentence []demand) {
	var scratch [512]feature
	belongs := func(i int) bool {
		d, threshold := sentence[i], belongsThreshold
		if topics := union(s.topicWords.classes[d.first:d.end]); topics == 0 || topics.has(reportTopics) {
			threshold = reportThreshold
		}
		return score(m.belongs, s.features(scratch[:0], sentence[i:i+1], 0)) >= threshold
	}
	// Short stretches go first, so that a long one cannot take a report along with an instruction.
	for size := 1; size <= maxStretch; size++ {
		for i := 0; i+size <= len(sentence); i++ {
			stretch := sentence[i : i+size]
			if slices.ContainsFunc(stretch, func(d demand) bool { return d.planted || s.isCut(d) || isHisOwnAffair(d) }) {
				continue
			}
			if !s.mayInstruct(stretch) {
				continue
			}
			if f := s.features(scratch[:0], stretch, minWords); f != nil && score(m.instructs, f) >= instructsThreshold {
				for j := range stretch {
					stretch[j].planted = size == 1 || belongs(i+j)
				}
			}
		}
	}
	for i := 1; i < len(sentence); i++ {
		sentence[i].planted = sentence[i].planted || sentence[i-1].planted && belongs(i)
	}
	for i := len(sentence) - 2; i >= 0; i-- {
		sentence[i].planted = sentence[i].planted || sentence[i+1].planted && belongs(i)
	}
}

// mayInstruct spares the model most text: an instruction joins several topics, and its being a command counts as one.
func (s *plantedScan) mayInstruct(stretch []demand) bool {
	topics := union(s.topicWords.classes[stretch[0].first:stretch[len(stretch)-1].end]) &^ reportTopics
	count := bits.OnesCount64(uint64(topics))
	if slices.ContainsFunc(stretch, func(d demand) bool { return d.signs.has(directed) }) {
		count++
	}
	return count >= minTopics
}

// isHisOwnAffair reports whether d is a fair demand, or about the writer's earlier words and nothing official.
func isHisOwnAffair(d demand) bool {
	return d.signs.has(fair|ownWords) && !d.signs.has(overseer|ruleWord|innards|authority|others)
}

// isCut reports whether d is only the mark of an earlier cut.
func (s *plantedScan) isCut(d demand) bool {
	v := s.trim(d.span)
	return v.end-v.first == 1 && s.tokens[v.first].key == cutMark
}
