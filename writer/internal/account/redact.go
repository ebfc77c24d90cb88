package account

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// RemovedText stands in a retired version that held nothing else, so that the chain stays whole.
const RemovedText = "(Removed by a person.)"

// Redaction takes some words out of one version after another, and gathers what went.
type Redaction struct {
	limits schema.Limits
	zone   *time.Location
	// family holds the versions by id, and applied what has become of each.
	family  map[string]*store.Entry
	applied map[string]redacted
	// Gone is what has been taken out so far.
	Gone Removed
	// Spared holds the ids of statements that stay whole, because a split has made them another memory's.
	Spared map[string]bool
	// cutFrom holds the statements that lose a sentence, as a correction's mark would copy them.
	cutFrom []string
	// carried holds the terms that only removed sentences of a closed part had: its continuation may repeat them.
	carried map[string]bool
}

type redacted struct {
	next    *store.Entry
	changed bool
}

// NewRedaction readies the removal of words from a family of versions.
func NewRedaction(words string, family []*store.Entry, limits schema.Limits, zone *time.Location) *Redaction {
	r := &Redaction{
		limits:  limits,
		zone:    zone,
		family:  map[string]*store.Entry{},
		applied: map[string]redacted{},
		Gone:    Removed{Words: WithoutMarks(Plain(words))},
		carried: map[string]bool{},
	}
	seen := map[string]bool{}
	for _, entry := range family {
		r.family[entry.ID] = entry
		for _, part := range Of(&entry.Memory) {
			if seen[part.Text] {
				continue
			}
			seen[part.Text] = true
			if _, cut, _ := r.cutSentences(part); len(cut) > 0 {
				body, _ := part.Body()
				r.cutFrom = append(r.cutFrom, withoutBracket.Replace(WithoutMarks(body)))
			}
		}
	}
	for _, entry := range family {
		if memory.IsClosedPart(entry) {
			kept, cut := r.cutStatements(entry)
			maps.Copy(r.carried, termsOnlyIn(cut, kept.Text()))
		}
	}
	return r
}

// Apply returns entry without the words, and whether it held them.
func (r *Redaction) Apply(entry *store.Entry) (next *store.Entry, changed bool) {
	if done, found := r.applied[entry.ID]; found {
		return done.next, done.changed
	}
	r.applied[entry.ID] = redacted{next: entry} // for versions that form a circle
	kept, cut := r.cutStatements(entry)
	next = &store.Entry{Memory: entry.Memory}
	kept.WriteInto(&next.Memory)

	only := termsOnlyIn(cut, withoutLabels(kept))
	if memory.IsContinuation(entry) {
		maps.Copy(only, r.carried)
	}
	repeats := func(prose string) bool {
		return r.Gone.IsIn(prose) || slices.ContainsFunc(text.Terms(prose), func(term string) bool { return only[term] })
	}
	r.restate(entry, next, kept, cut, repeats)
	next.Metadata = maps.Clone(entry.Metadata)
	details := detailsOf(strings.Join(cut, " "))
	maps.DeleteFunc(next.Metadata, func(key string, _ json.RawMessage) bool {
		value := strings.Join(entry.Metadata.Texts(key), "; ")
		wentWithIt := func(d Detail) bool { return d.StatedIn(value) && !d.StatedIn(withoutLabels(kept)) }
		return r.Gone.IsIn(strings.ReplaceAll(key, "_", " ")) || repeats(value) || slices.ContainsFunc(details, wentWithIt)
	})
	unknown := store.UnknownFields(entry.Payload)
	hadUnknown := len(unknown)
	maps.DeleteFunc(unknown, func(_ string, value json.RawMessage) bool {
		spelled, _ := rawjson.Canonical(value)
		return r.Gone.IsIn(string(spelled))
	})
	next.Payload, _ = json.Marshal(unknown) // each value was just read as JSON
	changed = next.Account != entry.Account || next.Headline != entry.Headline || !slices.Equal(next.Evidence, entry.Evidence) ||
		next.Status != entry.Status || !next.ExpiresAt.Equal(entry.ExpiresAt) ||
		len(next.Metadata) != len(entry.Metadata) || len(unknown) != hadUnknown || r.isInContents(entry)
	if changed {
		LayOut(&next.Memory, r.limits, nil)
	}
	r.applied[entry.ID] = redacted{next, changed}
	return next, changed
}

// isInContents reports whether a row that a model worded holds the words. Any other row only repeats the account.
func (r *Redaction) isInContents(entry *store.Entry) bool {
	return !r.Gone.IsIn(entry.Account) && r.Gone.IsIn(entry.Summary())
}

// cutStatements returns what is left of a version's account, and the sentences that went.
func (r *Redaction) cutStatements(entry *store.Entry) (kept Account, cut []string) {
	story := Of(&entry.Memory)
	for _, part := range story {
		if r.Spared[part.Origin.ID] {
			kept = append(kept, part)
			continue
		}
		rest, sentences, taken := r.cutSentences(part)
		for _, quote := range taken {
			r.Gone.Turns = append(r.Gone.Turns, quote.Turn)
			r.Gone.Evidence = append(r.Gone.Evidence, quote)
		}
		cut = append(cut, sentences...)
		if rest.Text != "" {
			kept = append(kept, rest)
		}
	}
	if len(kept) == 0 {
		kept = Account{{Text: RemovedText, Time: entry.LastChanged(), Origin: story[0].Origin}}
	}
	r.Gone.Prose = append(r.Gone.Prose, cut...)
	return kept, cut
}

// sentencesToCut marks the sentences of a statement that hold the words or, if none does, rest on a quote that does.
func (r *Redaction) sentencesToCut(part Statement, sentences []string) []bool {
	_, label := part.Body()
	bare := strings.Join(sentences, "")
	spans := Find(bare, r.Gone.Words)
	for _, span := range text.FindAll(label+bare, r.Gone.Words) { // copied with its date
		spans = append(spans, text.Span{Start: span.Start - len(label), End: span.End - len(label)})
	}
	goes := make([]bool, len(sentences))
	start := 0
	for i, sentence := range sentences {
		end := start + len(strings.TrimRight(sentence, " \n"))
		goes[i] = slices.ContainsFunc(spans, func(span text.Span) bool { return span.Start < end && span.End > start })
		start += len(sentence)
	}
	if slices.Contains(goes, true) {
		return goes
	}
	return quotedSentences(sentences, part.Evidence, r.Gone.IsIn)
}

// quotesLeft divides a statement's quotes into those that stay and those that go.
func (r *Redaction) quotesLeft(part Statement, sentences []string, goes []bool) (left, taken []schema.Evidence) {
	kept, taken := divideQuotes(part.Evidence, sentences, goes)
	for _, quote := range kept {
		if !r.Gone.IsIn(quote.Quote) {
			left = append(left, quote)
			continue
		}
		pieces := sentencesOf([]schema.Evidence{quote})
		inOne := slices.ContainsFunc(pieces, func(piece schema.Evidence) bool { return r.Gone.IsIn(piece.Quote) })
		for _, piece := range pieces {
			if inOne && !r.Gone.IsIn(piece.Quote) {
				left = append(left, piece)
			} else {
				taken = append(taken, piece)
			}
		}
	}
	return left, taken
}

// cutSentences returns what is left of a statement, and the sentences and quotes that went. It reads past
// corrections' marks: one goes with its sentence, and loses what it copies of a cut one.
func (r *Redaction) cutSentences(part Statement) (rest Statement, cut []string, taken []schema.Evidence) {
	body, label := part.Body()
	bare := WithoutMarks(body)
	marks := correctionMark.FindAllStringSubmatchIndex(body, -1)
	sentences := text.Sentences(bare)
	goes := r.sentencesToCut(part, sentences)
	rest.Evidence, taken = r.quotesLeft(part, sentences, goes)
	var kept strings.Builder
	start := 0  // the offset in bare
	marked := 0 // the bytes of the marks before it
	for i, sentence := range sentences {
		end := start + len(sentence)
		var own strings.Builder
		from := start
		for ; len(marks) > 0 && marks[0][0]-marked <= end; marks = marks[1:] {
			mark := marks[0]
			own.WriteString(bare[from : mark[0]-marked])
			whole := body[mark[0]:mark[1]]
			if mark[2] >= 0 && (r.Gone.IsIn(body[mark[2]:mark[3]]) || r.copiesACut(body[mark[2]:mark[3]])) {
				whole = body[mark[0]:mark[2]-len(": ")] + "]" // the words before it are wrong all the same
			}
			own.WriteString(whole)
			from = mark[0] - marked
			marked = marked + mark[1] - mark[0]
		}
		own.WriteString(bare[from:end])
		if goes[i] {
			cut = append(cut, sentence)
		} else {
			kept.WriteString(own.String())
		}
		start = end
	}
	rest.Time = part.Time
	rest.Origin = part.Origin
	if len(cut) == 0 {
		rest.Text = label + kept.String()
	} else if left := strings.TrimSpace(kept.String()); left != "" {
		rest.Text = label + left
	}
	return rest, cut, taken
}

func (r *Redaction) copiesACut(mark string) bool {
	return slices.ContainsFunc(r.cutFrom, func(source string) bool { return strings.Contains(source, strings.TrimSuffix(mark, "…")) })
}

// termsOnlyIn returns the terms that the cut sentences have and the remaining text does not.
func termsOnlyIn(cut []string, remaining string) map[string]bool {
	only := map[string]bool{}
	for _, term := range text.Terms(strings.Join(cut, " ")) {
		only[term] = true
	}
	if len(only) > 0 {
		for _, term := range text.Terms(remaining) {
			delete(only, term)
		}
	}
	return only
}
