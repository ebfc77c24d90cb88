package guard

import "slices"

// What the bot's last answer asks for tells what a bare value is.

// question returns the cues of the last sentences that ask for something, or else of the last with a cue.
func (s *secretScan) question() class {
	var asked, last, sentence class
	for i, t := range s.tokens {
		sentence |= s.classes[i]
		if t.is("?:") {
			sentence |= asking
		}
		if s.at(i+1).sentence == t.sentence {
			continue
		}
		if sentence.has(anyCue) {
			last = sentence
			if sentence.has(asking) {
				asked |= sentence
			}
		}
		sentence = 0
	}
	if asked == 0 {
		return last
	}
	return asked
}

// A wanted is what a question asks for so plainly that even a number shaped like a mobile's is its answer.
type wanted struct {
	reference bool
	figures   bool
	counts    []string // the numbers in the question: "the last two payments"
}

// wants reads the sentences that ask for something. If one may ask for a secret, nothing is plain.
func (s *secretScan) wants() wanted {
	var w wanted
	for _, sentence := range s.sentenceSpans() {
		cues := union(s.classes[sentence.first:sentence.end])
		if !cues.has(asking) && !s.tokens[sentence.end-1].is("?:") {
			continue
		}
		if cues.has(secretTalk | bySMS) {
			return wanted{}
		}
		numbers := 0
		for i := sentence.first; i < sentence.end; i++ {
			counts := !s.spokenAt(i).doubtful || s.class(i+1).has(shortCue|unit) // "do" is also two
			if counts && s.countAt(i) != "" {
				w.counts = append(w.counts, s.countAt(i))
			}
			if !s.saysNumber(i) {
				continue
			}
			if !s.namesReference(i) || s.introducesValue(i-1) { // "your number", or one that she gives herself
				return wanted{}
			}
			numbers++
		}
		w.reference = w.reference || numbers > 0
		w.figures = w.figures || cues.has(howMuch)
	}
	return w
}

func (p *passage) sentenceSpans() (sentences []span) {
	first := 0
	for i, t := range p.tokens {
		if p.at(i+1).sentence != t.sentence {
			sentences = append(sentences, span{first, i + 1})
			first = i + 1
		}
	}
	return sentences
}

var numberWords = keysOf("number nambar namber id નંબર નમ્બર ક્રમાંક संख्या")

func (s *secretScan) saysNumber(i int) bool {
	abbreviated := s.at(i).key == "no" && s.at(i+1).is(".")
	return abbreviated || slices.Contains(numberWords, s.at(i).key)
}

// namesReference reports whether token i is the "number" of a thing: "docket number", "पॉलिसी का नंबर", "number of the policy".
func (s *secretScan) namesReference(i int) bool {
	if !s.saysNumber(i) {
		return false
	}
	if s.at(i+1).key == "of" {
		return (s.class(i+2) | s.class(i+3)).has(referenceCues)
	}
	possessed := s.grammarAt(i-1).has(filler) && !s.grammarAt(i-1).has(object|writer)
	return s.class(i-1).has(referenceCues) || possessed && s.class(i-2).has(referenceCues)
}
