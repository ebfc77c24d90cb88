package account

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/timestamp"
	"github.com/amulmemory/amul-memory/schema"
)

// A term with a digit is worth several words, and a sentence must add this much to be worth the bot's reading.
const (
	figureWorth = 3
	leastWorth  = 2
)

// datedSentence is a sentence of an account, with the day of its statement.
type datedSentence struct {
	position int
	day      string
	text     string
}

// beyondHeadline words the one contents row of a short memory. The bot gets that row and the
// headline, and no account, so the row holds the sentences that add most to the headline.
func beyondHeadline(m *schema.Memory, maxChars int) string {
	sentences := standingSentences(Of(m))
	told := map[string]bool{}
	tell := func(prose string) {
		for _, term := range text.Terms(prose) {
			told[term] = true
		}
	}
	tell(m.Headline)

	var chosen []datedSentence
	for {
		best, found := mostTelling(sentences, chosen, told, maxChars)
		if !found {
			break
		}
		chosen = append(chosen, best)
		tell(best.text)
	}
	if len(chosen) > 0 {
		return text.Clip(strings.TrimSuffix(rowOf(chosen), ";"), maxChars)
	}
	if first := labelDay(isoDay.FindString(dateLabel.FindString(m.Account))); !first.IsZero() {
		lead := "First told "
		if Of(m)[0].Origin.FromStaff {
			lead = "Noted by staff "
		}
		return text.Clip(lead+first.Format("2 Jan"), maxChars)
	}
	return text.Clip(OneLine(m.Account), maxChars)
}

// standingSentences leaves out the sentences that were corrected, which would pass for true once they are clipped.
func standingSentences(story Account) []datedSentence {
	var sentences []datedSentence
	for _, part := range story {
		body, label := part.Body()
		day := ""
		if said := labelDay(label); !said.IsZero() {
			day = said.Format("2 Jan")
		}
		if part.Origin.FromStaff {
			day += ", staff"
		}
		flagged := correctionMark.ReplaceAllString(strings.TrimPrefix(body, matter.FarmerSaid), "\x00")
		for _, sentence := range text.Sentences(flagged) {
			if strings.Contains(sentence, "\x00") {
				continue
			}
			for _, clause := range clausesOf(OneLine(sentence)) {
				sentences = append(sentences, datedSentence{len(sentences), day, clause})
			}
		}
	}
	return sentences
}

var clauseBreak = regexp.MustCompile(`; |, (?:and|but) `)

// clausesOf cuts a sentence where its parts can stand alone. What the assistant said stays with the words that say so.
func clausesOf(sentence string) []string {
	var clauses []string
	for {
		at := clauseBreak.FindStringIndex(sentence)
		if at == nil || IsRelayed(sentence[:at[0]]) {
			return append(clauses, sentence)
		}
		clauses = append(clauses, sentence[:at[0]]+";")
		sentence = sentence[at[1]:]
	}
}

// labelDay returns the last date of a statement's label, or the zero time.
func labelDay(label string) time.Time {
	days := isoDay.FindAllString(label, -1)
	if len(days) == 0 {
		return time.Time{}
	}
	day, _, _ := timestamp.ParseISO(days[len(days)-1], time.UTC) // another program's label may be no date
	return day
}

var isoDay = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

// mostTelling returns the sentence that adds most to what is told, the later of two equals.
// The first may be clipped, and counts only for the part that shows; any other must fit whole.
func mostTelling(sentences, chosen []datedSentence, told map[string]bool, maxChars int) (best datedSentence, found bool) {
	most := leastWorth
	for _, sentence := range sentences {
		row := rowOf(append(slices.Clone(chosen), sentence))
		over := utf8.RuneCountInString(row) - maxChars
		shown := sentence.text
		if over > 0 && len(chosen) > 0 {
			continue
		}
		if over > 0 {
			shown = text.Clip(shown, max(utf8.RuneCountInString(shown)-over, 1))
		}
		if worth := worthOf(shown, told); worth >= most && !slices.Contains(chosen, sentence) {
			best = sentence
			most = worth
			found = true
		}
	}
	return best, found
}

// framing holds the terms with which any statement may be told.
var framing = text.Terms("farmer assistant said says told reported reports asked gave")

// worthOf weighs what a sentence adds against the room that it spends on repeating.
func worthOf(sentence string, told map[string]bool) int {
	worth := 0
	repeated := 0
	for _, term := range slices.Compact(slices.Sorted(slices.Values(text.Terms(sentence)))) {
		switch {
		case told[term] || slices.Contains(framing, term):
			repeated++
		case strings.ContainsFunc(term, unicode.IsDigit):
			worth += figureWorth
		default:
			worth++
		}
	}
	return worth - repeated/3
}

// rowOf dates the sentences, so that an old one does not pass for where the matter stands.
func rowOf(sentences []datedSentence) string {
	var words []string
	day := ""
	inOrder := slices.SortedFunc(slices.Values(sentences), func(a, b datedSentence) int { return cmp.Compare(a.position, b.position) })
	for _, sentence := range inOrder {
		if sentence.day != day && sentence.day != "" {
			day = sentence.day
			words = append(words, "("+day+")")
		}
		words = append(words, sentence.text)
	}
	return strings.Join(words, " ")
}
