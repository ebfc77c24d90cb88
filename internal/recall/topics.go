package recall

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
)

const (
	// wellCovered is the share of a question from which its words alone are trusted.
	wellCovered = 0.6
	// strayShare is the share below which a text holds only a stray word of it.
	strayShare = 0.3
)

// scoreTopics helps where the words fail, as when the question has another language, or "dues" for "payment".
func scoreTopics(q *question, all []candidate) {
	if slices.ContainsFunc(all, func(c candidate) bool { return q.coverage(&c) >= wellCovered }) {
		return
	}
	asked := topicsAsked(q.text)
	if asked.Empty() {
		return
	}
	onTopic := false
	for i := range all {
		c := &all[i]
		if c.number == 0 {
			onTopic = topicsOf(c.Summary()).Meets(asked)
		}
		if onTopic {
			c.score += topicWeight
			c.found = true
			c.onTopic = true
		}
	}
	if !slices.ContainsFunc(all, func(c candidate) bool { return c.onTopic }) {
		return
	}
	// Scores are scaled to the best text, so a stray word ("the vet came") would outrank the subject.
	for i := range all {
		if c := &all[i]; !c.onTopic {
			if share := q.coverage(c); share > 0 && share < strayShare {
				c.score *= share
			}
		}
	}
}

var (
	money   = lexicon.Named("cash", "rupees")
	payment = lexicon.Named("payment")
	// A complaint or a ticket is nearly always about the society's or the union's books.
	complaint = lexicon.Named("complaint", "ticket")
	offices   = lexicon.KindsOf("office")
)

// topicsAsked takes money, with no other subject, for the milk payment.
func topicsAsked(question string) lexicon.Set {
	topics := matter.Of(question).Topics()
	if topics.Empty() && lexicon.Read(question).Has(money) {
		return payment
	}
	return topics
}

// scoreFollowUp answers "what became of my complaint?" with the matters that are not settled, the
// newest highest, or with the newest matter if all are.
func scoreFollowUp(q *question, all []candidate) {
	if !q.followUp {
		return
	}
	allSettled := !slices.ContainsFunc(all, func(c candidate) bool { return unsettled(c.Entry) })
	complains := lexicon.Read(q.text).Has(complaint)
	position := 0.0
	for i := range all {
		c := &all[i]
		// Its words name nothing, so a likeness of spelling is chance.
		c.score *= q.coverage(c)
		if unsettled(c.Entry) || allSettled && c.owner == all[0].owner {
			if c.number == 0 {
				position++
			}
			c.score += topicWeight * (1 + 1/position)
			c.found = true
			c.onTopic = true
			if complains && topicsOf(c.Summary()).Meets(offices) {
				c.score += topicWeight
			}
		}
	}
}

type wordTopics struct {
	word   key
	topics lexicon.Set
}

// Sketching every summary would double the time of a search. Words repeat, so they are sketched
// singly, and recent ones stay in a table of fixed size. A collision overwrites.
var recentTopics [1 << 13]atomic.Pointer[wordTopics]

func topicsOf(summary string) lexicon.Set {
	var topics lexicon.Set
	for word := range strings.FieldsFuncSeq(summary, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
		k := keyOf(word)
		slot := &recentTopics[k%key(len(recentTopics))]
		known := slot.Load()
		if known == nil || known.word != k {
			known = &wordTopics{k, matter.Of(word).Topics()}
			slot.Store(known)
		}
		topics = topics.Or(known.topics)
	}
	return topics
}
