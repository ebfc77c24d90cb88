package recall

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/matter"
	"github.com/amulmemory/amul-memory/internal/matter/lexicon"
)

// wellCovered is the share of a question from which its words alone are trusted.
const wellCovered = 0.6

// scoreTopics helps where the words fail, as when the question has another language, or "dues" for "payment".
func scoreTopics(q *question, all []candidate) {
	if slices.ContainsFunc(all, func(c candidate) bool { return q.coverage(&c) >= wellCovered }) {
		return
	}
	asked := matter.Of(q.text).Topics()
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
			c.score, c.found, c.onTopic = c.score+topicWeight, true, true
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
