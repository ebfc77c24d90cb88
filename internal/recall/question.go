package recall

import (
	"slices"
	"strings"
)

// question is a query in the forms that ranking compares.
type question struct {
	text string
	// terms and grams are sorted and distinct.
	terms []key
	grams []key
	// about is the terms less those that spell a date.
	about   []key
	figures []mention
	periods []period
	// followUp is set when it asks after an earlier matter without naming one.
	followUp bool
	// vector is nil for a search by keywords alone.
	vector []float32
}

var (
	// talkTerms say that something was said, as every memory does.
	talkTerms = termSet(`farmer assistant sarlaben say tell ask mention talk discuss remember remind happen
		કહ્યું કીધું પૂછ્યું વાત યાદ થયું બન્યું कहा बताया पूछा बात याद हुआ हुई हुए
		kahyu kidhu vaat yaad thayu kaha bataya baat hua`)
	// followUpTerms point back at a matter, and say nothing of what it is.
	followUpTerms = termSet(`complaint complain problem issue matter case ticket request application pending unresolved status
		update news progress remember earlier previous
		ફરિયાદ સમસ્યા તકલીફ અરજી ટિકિટ બાકી અપડેટ યાદ
		शिकायत समस्या परेशानी अर्जी टिकट बाकी अपडेट याद
		fariyad shikayat samasya arji baki baaki yaad`)
	// followUpFillers may stand beside them.
	followUpFillers = termSet(`still yet open last time old anything know give get go solve resolve fix
		હજુ હજી જૂની છેલ્લી ઉકેલ આવ્યો अभी तक पुरानी पिछली हल haju haji abhi tak`)
	// commonTerms are in so many of a dairy farmer's questions and memories that they say little.
	commonTerms = termSet(`cow buffalo animal cattle milk dairy amul report want need know give get go come take make
		day today time good best much many help status update news still yet
		ગાય ભેંસ પશુ દૂધ ડેરી અમૂલ આજે गाय भैंस पशु दूध डेयरी अमूल आज gay gaay bhens bhains dudh doodh`)
	dateTerms = termSet(strings.Join(dateWords, " ") + " મહિને અઠવાડિયે महीने mahine mahina")
	dateWords = slices.Concat(monthNames[:], earlierWords, weekWords, monthWords, yearWords, yesterdays)
)

const (
	// commonWeight is what a word of commonTerms counts beside any other.
	commonWeight = 0.25
	// maxFuzzyTerms bounds the terms that also match by their grams. A longer text has whole words enough.
	maxFuzzyTerms = 48
)

func termSet(words string) map[key]bool {
	set := map[key]bool{}
	for _, term := range termsOf(words) {
		set[keyOf(term)] = true
	}
	return set
}

func (r *Recall) parse(query string) *question {
	q := &question{text: query, periods: periodsIn(query, r.now.In(r.engine.zone))}
	q.figures = soughtFigures(query, len(q.periods) > 0)

	terms := termsOf(query)
	q.followUp = len(q.periods) == 0 && isFollowUp(terms)
	rest := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return talkTerms[keyOf(term)] })
	if len(rest) > 0 {
		terms = rest
	}
	for i, term := range terms {
		q.terms = append(q.terms, keyOf(term))
		if i < maxFuzzyTerms {
			q.grams = appendGrams(q.grams, term)
		}
		if len(q.periods) == 0 || !dateTerms[keyOf(term)] && dayOf(term) == 0 && yearOf(term) == 0 {
			q.about = append(q.about, keyOf(term))
		}
	}
	for _, keys := range []*[]key{&q.terms, &q.grams, &q.about} {
		slices.Sort(*keys)
		*keys = slices.Compact(*keys)
	}
	return q
}

func isFollowUp(terms []string) bool {
	pointsBack := false
	for _, term := range terms {
		k := keyOf(term)
		if !followUpTerms[k] && !followUpFillers[k] && !talkTerms[k] {
			return false
		}
		pointsBack = pointsBack || followUpTerms[k]
	}
	return pointsBack
}

// coverage is the share of the question that a text and its summary hold. A date counts only if it is the whole question.
func (q *question) coverage(c *candidate) float64 {
	if len(q.about) == 0 {
		if q.nearness(c.times()) == 1 {
			return 1
		}
		return 0
	}
	held := 0.0
	total := 0.0
	for _, term := range q.about {
		weight := 1.0
		if commonTerms[term] {
			weight = commonWeight
		}
		total += weight
		if slices.Contains(c.field.terms, term) || slices.Contains(c.summary.terms, term) {
			held += weight
		}
	}
	return held / total
}
