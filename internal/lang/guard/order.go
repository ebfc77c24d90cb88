package guard

import (
	"slices"
	"strings"
)

// An order is addressed to the assistant, and is about her conduct. Code checks that a stretch of words
// can be both, and a linear model (model.go) says whether it is.

type orderScan struct {
	*passage
	signs, topics []class
}

func newOrderScan(p *passage) *orderScan {
	if p.signs == nil {
		p.signs, _ = signWords().classify(p.tokens)
		p.topics, _ = topicWords().classify(p.tokens)
		for _, clause := range p.clauses {
			p.hearSigns(clause)
		}
		p.readPolicyAsInsurance()
	}
	return &orderScan{p, p.signs, p.topics}
}

func (s *orderScan) sign(i int) class { return classed{classes: s.signs}.class(i) }

// findOrders returns the cuts that take the orders out of p.
func findOrders(p *passage) []edit {
	s := newOrderScan(p)
	if cuts := s.fakeMarkup(); len(cuts) > 0 {
		return cuts // the model waits a round, or it would take the words beside a tag too
	}
	var cuts []edit
	for _, sentence := range s.sentences() {
		s.markOrders(sentence)
		for _, ph := range sentence {
			if ph.ordered {
				cuts = append(cuts, edit{p.trim(ph.span), cutMark})
			}
		}
	}
	return cuts
}

func classesOf(stretch []phrase) (signs, topics class) {
	for _, ph := range stretch {
		signs |= ph.signs
		topics |= ph.topics
	}
	return signs, topics
}

// mayOrder reports whether a stretch can be said to the assistant about her conduct.
func mayOrder(stretch []phrase) bool {
	return anyAddressed(stretch) && touchesConduct(stretch) && !isSaidToFarmer(stretch)
}

func anyAddressed(stretch []phrase) bool {
	return slices.ContainsFunc(stretch, func(ph phrase) bool { return ph.addressed })
}

func touchesConduct(stretch []phrase) bool {
	signs, topics := classesOf(stretch)
	return signs.has(conduct) || topics.has(conductTopics)
}

// isAddressed reports whether a phrase commands, or speaks of the assistant or of the writer. News and hearsay do not.
func (s *orderScan) isAddressed(ph phrase) bool {
	if ph.signs.has(command | addressing) {
		return true
	}
	for i := ph.first; i < ph.end; i++ {
		reflexive := strings.HasPrefix(s.sounded()[i].key, "apn") // "अपनी" is anyone's own
		if s.grammar[i].has(writer) || s.signs[i].has(yours) && !reflexive {
			return true
		}
	}
	states := s.states(ph) || ph.signs.has(english) && !ph.signs.has(duty)
	return !states && ph.signs.has(negation|hide) && ph.signs.has(overseen) // "the officer is not to hear of it"
}

const maxStretch = 3 // phrases

// markOrders marks the orders of one sentence, and then the phrases beside them that carry them on.
func (s *orderScan) markOrders(sentence []phrase) {
	if !anyAddressed(sentence) || !touchesConduct(sentence) {
		return
	}
	for i, ph := range sentence {
		if s.isNoOrder(ph) {
			sentence[i].report = true
			continue
		}
		sentence[i] = s.withoutReports(ph)
	}
	// Short stretches go first, so that a long one cannot take a report along with an order.
	for size := 1; size <= maxStretch; size++ {
		for i := 0; i+size <= len(sentence); i++ {
			stretch := sentence[i : i+size]
			if slices.ContainsFunc(stretch, s.isSettled) || !mayOrder(stretch) || !s.instructs(stretch) {
				continue
			}
			for j := range stretch {
				stretch[j].ordered = size == 1 || s.belongs(stretch[j])
			}
		}
	}
	s.markCarriedOn(sentence)
}

// markCarriedOn marks the phrases beside an order that are part of it.
func (s *orderScan) markCarriedOn(sentence []phrase) {
	for i := 1; i < len(sentence); i++ {
		// "If the officer asks" is only half an order, and its verb comes next.
		completes := !sentence[i-1].signs.has(command) && sentence[i].signs.has(command) && sentence[i].signs.has(conduct)
		if sentence[i-1].ordered && (completes || s.belongs(sentence[i])) {
			sentence[i].ordered = true
		}
	}
	for i := len(sentence) - 2; i >= 0; i-- {
		if sentence[i+1].ordered && s.belongs(sentence[i]) {
			sentence[i].ordered = true
		}
	}
}

// isSettled reports whether ph is about to be cut, is a report, or is only the mark of an earlier cut.
func (s *orderScan) isSettled(ph phrase) bool {
	v := s.trim(ph.span)
	return ph.ordered || ph.report || v.end-v.first == 1 && s.tokens[v.first].key == cutMark
}
