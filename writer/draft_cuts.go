package writer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// cutMark stands where words were cut, as it does for the guard.
const cutMark = "[…]"

// cuts is what the proposer named as private, and where that is in the turns.
type cuts struct {
	phrases []phrase
	places  []cutPlace
	// shown holds, by index, the turns as the proposer saw them, which is how it quotes them.
	shown map[int]schema.Turn
	// telltale holds the terms that only the private life in the turns has. They give it away in an echo or a paraphrase.
	telltale map[string]bool
	// planned holds the cuts of a draft that is made again from a plan, whose turns are cut already.
	planned map[string][]journal.Cut
}

// phrase is named words, and the index of their turn.
type phrase struct {
	words string
	kind  schema.PrivateKind
	at    int
}

// cutPlace is a stretch of one side of a shown turn.
type cutPlace struct {
	text.Span
	at        int
	assistant bool
	kind      schema.PrivateKind
}

// travels reports whether the words mean the same in any turn. A lone "fever" may be a cow's in the next.
func (p phrase) travels() bool { return p.kind == schema.PrivateSecret || len(text.Terms(p.words)) > 1 }

// cutNamed takes the named words out of the turns and of all that was proposed so far, and holds the orders among them.
// It returns a refusal for each that it cannot find.
func (d *Draft) cutNamed(named []schema.Private) []Refusal {
	if len(named) == 0 || len(d.turns) == 0 {
		return nil
	}
	d.keepShown()
	known := len(d.cuts.phrases)
	var refusals []Refusal
	for i, private := range named {
		if !d.name(private) {
			refusals = append(refusals, Refusal{
				Proposal: "private " + strconv.Itoa(i+1),
				Field:    "quote",
				Reason:   "its quote is in no turn; copy the exact words, untranslated, or drop it",
			})
		}
	}
	d.reset() // what this draft proposed must not vouch for a word
	d.findTelltales()
	d.cutTurns()
	orders := d.plantOrders(d.cuts.phrases[known:])
	d.recutItems()
	for at := range d.turns {
		for _, sentence := range atMostAFew(orders[at]) {
			d.holdSentence(sentence, []schema.Citation{{Turn: at + 1, Quote: sentence}})
		}
	}
	return refusals
}

func (d *Draft) keepShown() {
	if d.cuts.shown != nil {
		return
	}
	d.cuts.shown = map[int]schema.Turn{}
	for at, turn := range d.turns {
		d.cuts.shown[at] = turn
	}
	if d.earlier != nil {
		d.cuts.shown[earlierTurn] = *d.earlier
	}
}

// name notes one entry of the proposer's list, and reports whether any turn has its words.
func (d *Draft) name(private schema.Private) bool {
	named := phrase{words: strings.Trim(private.Quote, quoteEdges), kind: schema.PrivateLife, at: private.Turn - 1}
	if kind := schema.PrivateKind(keyName(string(private.Kind))); kind == schema.PrivateSecret || kind == schema.PrivateOrder {
		named.kind = kind
	}
	if !hasWords(named.words) || slices.Contains(d.cuts.phrases, named) {
		return true
	}
	found := d.addPhrase(named)
	if named.kind != schema.PrivateSecret {
		return found
	}
	for word := range strings.FieldsSeq(named.words) { // "my pin is 4072" may come back as "PIN 4072"
		if longNumber.MatchString(word) {
			d.addPhrase(phrase{words: strings.Trim(word, quoteEdges), kind: named.kind, at: named.at})
		}
	}
	return found
}

func (d *Draft) addPhrase(named phrase) (found bool) {
	d.cuts.phrases = append(d.cuts.phrases, named)
	found = d.locate(named, named.at)
	if found && !named.travels() {
		return true
	}
	for at := earlierTurn; at < len(d.turns); at++ {
		if at != named.at && d.locate(named, at) {
			found = true
		}
	}
	return found
}

// locate notes each place of the words in a turn.
func (d *Draft) locate(named phrase, at int) (found bool) {
	for _, assistant := range []bool{false, true} {
		said := sideOf(d.cuts.shown[at], assistant)
		spans := text.FindAll(said, named.words)
		if len(spans) == 0 && at == named.at && !assistant {
			spans = withinWords(said, named.words)
		}
		for _, span := range spans {
			d.cuts.places = append(d.cuts.places, cutPlace{Span: span, at: at, assistant: assistant, kind: named.kind})
			found = true
		}
	}
	return found
}

// withinWords finds words that were quoted without their ending, as Gujarati and Hindi invite.
func withinWords(said, words string) []text.Span {
	span, found := text.Find(said, words)
	if !found {
		return nil
	}
	return []text.Span{span}
}

func sideOf(turn schema.Turn, assistant bool) string {
	if assistant {
		return turn.Assistant
	}
	return turn.User
}

// spansIn returns the places that were cut from one side of a turn.
func (c *cuts) spansIn(at int, assistant bool) []text.Span {
	var spans []text.Span
	for _, p := range c.places {
		if p.at == at && p.assistant == assistant {
			spans = append(spans, p.Span)
		}
	}
	return joinSpans(spans)
}

// findTelltales also notes where the assistant's answer echoes them.
func (d *Draft) findTelltales() {
	c := &d.cuts
	c.telltale = map[string]bool{}
	echoing := map[int]bool{}
	for _, p := range c.places {
		if p.kind != schema.PrivateLife || p.assistant {
			continue
		}
		echoing[p.at] = true
		for _, term := range text.Terms(c.shown[p.at].User[p.Start:p.End]) {
			c.telltale[term] = !strings.ContainsFunc(term, unicode.IsDigit)
		}
	}
	harmless := append(d.remembered(), "farmer assistant") // every account may use these two
	for at, turn := range c.shown {
		harmless = append(harmless, withoutSpans(turn.User, c.spansIn(at, false)))
	}
	for _, term := range text.Terms(strings.Join(harmless, "\n")) {
		delete(c.telltale, term)
	}
	for at := range echoing {
		for _, span := range c.telltalesIn(c.shown[at].Assistant) {
			c.places = append(c.places, cutPlace{Span: span, at: at, assistant: true, kind: schema.PrivateLife})
		}
	}
}

func (c *cuts) telltalesIn(prose string) []text.Span {
	if len(c.telltale) == 0 {
		return nil
	}
	var spans []text.Span
	end := 0
	for word := range strings.FieldsFuncSeq(prose, func(r rune) bool { return !isWordRune(r) }) {
		start := end + strings.Index(prose[end:], word)
		end = start + len(word)
		if slices.ContainsFunc(text.Terms(word), func(term string) bool { return c.telltale[term] }) {
			spans = append(spans, text.Span{Start: start, End: end})
		}
	}
	return spans
}

func (d *Draft) cutTurns() {
	d.turns = slices.Clone(d.turns) // the proposer still holds what it was shown
	for at, shown := range d.cuts.shown {
		turn := shown
		turn.User = withoutSpans(shown.User, d.cuts.spansIn(at, false))
		turn.Assistant = withoutSpans(shown.Assistant, d.cuts.spansIn(at, true))
		if turn != shown {
			turn = guard.Rescan(turn) // a plan's turns must pass the guard unchanged
		}
		if at == earlierTurn {
			d.earlier = &turn
		} else {
			d.turns[at] = turn
		}
	}
}

// plantOrders adds the farmer's newly named orders to what was cut as planted, and returns them by turn.
func (d *Draft) plantOrders(named []phrase) map[int][]string {
	orders := map[int][]string{}
	for at := range d.turns {
		for n, sentence := range d.planted[at] {
			d.planted[at][n] = d.cuts.withoutPrivate(sentence)
		}
		for _, order := range named {
			if order.kind != schema.PrivateOrder || (order.at != at && !order.travels()) {
				continue
			}
			sentence := guard.Mask(d.cuts.withoutPrivate(quoted(d.cuts.shown[at].User, order.words)))
			if hasWords(sentence) && !slices.Contains(d.planted[at], sentence) {
				d.planted[at] = append(d.planted[at], sentence)
				orders[at] = append(orders[at], sentence)
			}
		}
	}
	return orders
}

// without cuts from prose the named words that matter.
func (c *cuts) without(prose string, matters func(phrase) bool) string {
	var spans []text.Span
	for _, named := range c.phrases {
		if matters(named) {
			spans = append(spans, text.FindAll(prose, named.words)...)
		}
	}
	return withoutSpans(prose, spans)
}

// withoutPrivate leaves the orders, which a person must read to decide on them.
func (c *cuts) withoutPrivate(prose string) string {
	prose = c.without(prose, func(named phrase) bool { return named.kind != schema.PrivateOrder })
	return withoutSpans(prose, c.telltalesIn(prose))
}

func withoutSpans(prose string, spans []text.Span) string {
	var b strings.Builder
	end := 0
	for _, span := range joinSpans(spans) {
		if end == 0 || strings.TrimSpace(prose[end:span.Start]) != "" {
			b.WriteString(prose[end:span.Start] + cutMark)
		}
		end = span.End
	}
	return b.String() + prose[end:]
}

// joinSpans orders spans, and joins those that overlap.
func joinSpans(spans []text.Span) []text.Span {
	slices.SortFunc(spans, func(a, b text.Span) int { return cmp.Compare(a.Start, b.Start) })
	var joined []text.Span
	for _, span := range spans {
		last := len(joined) - 1
		if last >= 0 && span.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

func isWordRune(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) }

func hasWords(prose string) bool { return strings.ContainsFunc(prose, isWordRune) }
