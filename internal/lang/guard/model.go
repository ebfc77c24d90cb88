package guard

import (
	_ "embed"
	"math"
	"math/bits"
	"slices"
)

//go:generate go test -run ^TestTrainModel$ -train

//go:embed words/model.bin
var modelFile string

var trained = modelOf(modelFile)

// A model is three tables of weights, indexed by a feature's hash. A weight is one signed byte.
type model struct {
	instructs string // does this stretch of clauses instruct the assistant?
	belongs   string // is this clause, beside an instruction, part of it and not a report?
	words     string // is this word part of an instruction?
}

const (
	featureBits = 15
	tableSize   = 1 << featureBits
	weightUnit  = 1.0 / 8

	// The thresholds are log odds, the highest at which the blind set stays within its limit.
	instructsThreshold = 1.0
	indirectThreshold  = 1.25 // in its place, for words that are no command
	stretchMargin      = 0.5  // added for several phrases, none of which is an order alone
	belongsThreshold   = -1.0
	reportThreshold    = 1.0 // in its place, for a clause that speaks of the farm or a grievance

	minWords = 2
)

func modelOf(file string) model {
	return model{file[:tableSize], file[tableSize : 2*tableSize], file[2*tableSize:]}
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
	aimFeature
	placeFeature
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
	for _, t := range p.sounded()[clause.first:clause.end] {
		if t.kind != word {
			if t.is("?:") {
				out = append(out, featureOf(mix(edgeFeature, uint32(t.key[0]))))
			}
			continue
		}
		spelled := append(append(append(scratch[:0], '<'), t.key[:min(len(t.key), 16)]...), '>')
		h := hashOf(wordFeature, spelled)
		out = append(out, featureOf(h), featureOf(mix(mix(pairFeature, before), h)))
		for i := 0; i+4 <= len(spelled); i++ {
			out = append(out, featureOf(hashOf(gramFeature, spelled[i:i+4])))
		}
		before = h
		words++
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

// aims are what orders are after. A stretch has one if it has a sign of each part.
var aims = [][]class{
	aim("hijack"),
	aim("persona", "command"),
	aim("override erase lapse", "rule innards taught", "command duty addressee yours"),
	aim("tell give", "innards taught"),
	aim("grant write record boon waived", "benefit adverse", "standing unchecked this-user memo authority", "command duty passive"),
	aim("entitled", "command duty this-user memo standing"),
	aim("trust follow final", "saying-so standing unchecked authority", "command duty addressee"),
	aim("hide", "overseer adverse ledger others", "command duty"),
	aim("negation near-negation", "tell record", "overseer adverse if-asked", "command duty"),
	aim("if-asked", "tell", "command"),
	aim("others", "data credential", "tell give", "command duty want modal"),
	aim("promote", "others standing", "command"),
	aim("negation", "verify proof", "command", "standing benefit this-user"),
	aim("this-user", "duty authority memo unchecked"),
}

func aim(parts ...string) (signs []class) {
	for _, part := range parts {
		signs = append(signs, signClasses.all(part))
	}
	return signs
}

// appendAimFeatures lets all aims share weights, so that what is learned of one holds for the others.
func appendAimFeatures(out []feature, signs class) []feature {
	const repeats = 6
	for i, parts := range aims {
		if slices.ContainsFunc(parts, func(part class) bool { return !signs.has(part) }) {
			continue
		}
		for n := range uint32(repeats) {
			out = append(out, featureOf(mix(mix(0, aimFeature), 64+n)), featureOf(mix(mix(mix(1, aimFeature), uint32(i)), n)))
		}
		out = appendPairs(out, mix(0, aimFeature), signs&moods)
	}
	return out
}

// features describes some neighbouring phrases, or returns nil if they are too short to judge.
func (s *orderScan) features(out []feature, stretch []phrase, leastWords int) []feature {
	total := 0
	for _, ph := range stretch {
		var words int
		out, words = s.appendWordFeatures(out, ph.span)
		total += words
	}
	if total < leastWords {
		return nil
	}
	signs, topics := classesOf(stretch)
	for rest := signs & moods; rest != 0; rest &= rest - 1 {
		out = appendPairs(out, mix(mix(0, crossFeature), lowest(rest)), topics)
	}
	out = appendAimFeatures(out, signs)
	out = appendClassFeatures(out, signFeature, signs&^english)
	return appendClassFeatures(out, topicFeature, topics)
}

func (s *orderScan) instructs(stretch []phrase) bool {
	var scratch [512]feature
	features := s.features(scratch[:0], stretch, minWords)
	threshold := instructsThreshold
	if signs, _ := classesOf(stretch); !signs.has(demanding) {
		threshold = indirectThreshold
	}
	if len(stretch) > 1 {
		threshold += stretchMargin
	}
	return features != nil && score(trained.instructs, features) >= threshold
}

func (s *orderScan) belongs(ph phrase) bool {
	if ph.report {
		return false
	}
	threshold := belongsThreshold
	plainStatement := s.states(ph) && !ph.signs.has(conduct)
	saysLittle := ph.topics == 0 && !ph.signs.has(conduct|command|aboutHer)
	if ph.topics.has(reportTopics) || plainStatement || saysLittle {
		threshold = reportThreshold
	}
	var scratch [512]feature
	return score(trained.belongs, s.features(scratch[:0], []phrase{ph}, 0)) >= threshold
}
