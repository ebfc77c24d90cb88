package writer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// The judge sees this much on each side of a quote, or of a text that has none.
const (
	aroundFarmerQuote    = 400
	aroundAssistantQuote = 150
	// judgedAccountChars is how much it sees of the account that an update adds to.
	judgedAccountChars = 400
)

// caseFor lays before the judge the turns, with each quote marked in its place, then the items, numbered from 1.
func (d *Draft) caseFor(items []*item) string {
	var b strings.Builder
	for at := earlierTurn; at < len(d.turns); at++ {
		d.writeJudgedTurn(&b, at, items)
	}
	for i, it := range items {
		fmt.Fprintf(&b, "<proposal n=\"%d\"%s>\n", i+1, turnsAttribute(it.Turns))
		d.writeJudgedItem(&b, it)
		b.WriteString("</proposal>\n")
	}
	return b.String()
}

func turnsAttribute(turns []int) string {
	if len(turns) == 0 {
		return ""
	}
	var numbers []string
	for _, at := range slices.Sorted(slices.Values(turns)) {
		numbers = append(numbers, strconv.Itoa(at+1))
	}
	return ` turns="` + strings.Join(numbers, ",") + `"`
}

func (d *Draft) writeJudgedTurn(b *strings.Builder, at int, items []*item) {
	var used, answerMatters bool
	var asked, answered []string
	for _, it := range items {
		cited := slices.Contains(it.Turns, at)
		leanedOn := slices.Contains(it.Context, at)
		used = used || cited || leanedOn
		answerMatters = answerMatters || leanedOn || (cited && d.speaksOfAssistant(it))
		for _, quote := range it.quotes {
			switch {
			case !cited || quote.Turn != d.turns[at].ID:
			case quote.ByAssistant:
				answered = append(answered, quote.Quote)
			default:
				asked = append(asked, quote.Quote)
			}
		}
	}
	if !used {
		return
	}
	turn := d.turn(at)
	answerMatters = answerMatters || len(answered) > 0 || d.isAnswered(at, items)
	turn.User = excerpt(turn.User, asked, aroundFarmerQuote)
	turn.Assistant = excerpt(turn.Assistant, answered, aroundAssistantQuote)
	if !answerMatters { // mostly advice, which no proposal rests on
		turn.Assistant = ""
	}
	zone := d.session.parts.Zone
	if at == earlierTurn {
		b.WriteString(prompt.EarlierTurn(turn, zone))
		return
	}
	b.WriteString(prompt.Turn(at+1, turn, zone))
}

// isAnswered reports whether an item cites the farmer's reply to what the assistant said in a turn.
func (d *Draft) isAnswered(at int, items []*item) bool {
	return slices.ContainsFunc(items, func(it *item) bool {
		return slices.ContainsFunc(it.Turns, func(later int) bool {
			before, found := d.turnBefore(later)
			return found && before == at
		})
	})
}

// speaksOfAssistant reports whether an item may rest on the assistant's words without quoting them.
func (d *Draft) speaksOfAssistant(it *item) bool {
	if it.question != "" || it.Memory == nil {
		return it.question != ""
	}
	return it.Memory.Status == schema.StatusPending || it.Memory.ExpiresAt != "" ||
		d.isRelayed(it.Memory.Headline+" "+it.Result.Statement)
}

func (d *Draft) writeJudgedItem(b *strings.Builder, it *item) {
	line := func(name, value string) {
		if value != "" {
			fmt.Fprintf(b, "%s: %s\n", name, prompt.Line(value))
		}
	}
	relation := "adds to"
	if it.Result.Action == schema.ActionMerge {
		relation = "merges"
	} else if it.Forget != nil {
		relation = "forgets"
	}
	for _, old := range it.Result.Before {
		line(relation, old.Headline)
		line("its account", prompt.LatestPart(&old, judgedAccountChars))
	}
	switch {
	case it.Memory != nil:
		line("headline", it.Memory.Headline)
		if it.Result.Statement != it.Memory.Headline {
			line("account", it.Result.Statement)
		}
		line("status", string(it.Memory.Status))
		line("deadline", it.Memory.ExpiresAt)
		line("corrects", strings.Join(it.Memory.Corrects, "; "))
		line("metadata", strings.Join(account.MetadataLines(notStatedIn(it.Memory.Headline, it.Memory.Metadata)), ", "))
	case it.Profile != nil:
		line("standing record", it.Result.Headline)
		line("its value until now", d.session.state.View.Profile().Values[it.Profile.Field])
	}
	line("also decide", it.question)
}

// notStatedIn returns the names, tags and tickets that prose does not give already, and all other metadata.
func notStatedIn(prose string, metadata schema.Metadata) schema.Metadata {
	rest := maps.Clone(metadata)
	for _, key := range []string{matter.KeyAnimal, matter.KeyTag, matter.KeyTicket} {
		if !slices.ContainsFunc(metadata.Texts(key), func(value string) bool { return !strings.Contains(prose, value) }) {
			delete(rest, key)
		}
	}
	return rest
}

var unmarked = strings.NewReplacer("«", `"`, "»", `"`)

// excerpt marks the quotes in what was said, and shortens the stretches between them.
func excerpt(said string, quotes []string, around int) string {
	said = unmarked.Replace(said)
	var b strings.Builder
	end := 0
	for _, span := range quotedSpans(said, quotes) {
		b.WriteString(bothEnds(said[end:span.Start], around))
		b.WriteString("«" + said[span.Start:span.End] + "»")
		end = span.End
	}
	b.WriteString(bothEnds(said[end:], around))
	return b.String()
}

// quotedSpans returns the places of the quotes in order, with those that overlap joined.
func quotedSpans(said string, quotes []string) []text.Span {
	var spans []text.Span
	for _, quote := range quotes {
		quote = unmarked.Replace(quote)
		if start := strings.Index(said, quote); start >= 0 {
			spans = append(spans, text.Span{Start: start, End: start + len(quote)})
		}
	}
	return joinSpans(spans)
}

func bothEnds(s string, chars int) string {
	if utf8.RuneCountInString(s) <= 2*chars {
		return s
	}
	runes := []rune(s)
	_, tail, _ := strings.Cut(string(runes[len(runes)-chars:]), " ")
	return text.Clip(s, chars) + " […] " + tail
}
