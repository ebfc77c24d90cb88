package account

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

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
	// Gone is what has been taken out so far.
	Gone Removed
	// cutFrom holds the statements that lose a sentence, as a correction's mark would copy them.
	cutFrom []string
	// carried holds the terms that only removed sentences of a closed part had: its continuation may repeat them.
	carried map[string]bool
}

// NewRedaction readies the removal of words from a family of versions.
func NewRedaction(words string, family []*store.Entry, limits schema.Limits) *Redaction {
	r := &Redaction{limits: limits, Gone: Removed{Words: WithoutMarks(Plain(words))}, carried: map[string]bool{}}
	seen := map[string]bool{}
	for _, entry := range family {
		for _, part := range Of(&entry.Memory) {
			if seen[part.Text] {
				continue
			}
			seen[part.Text] = true
			if _, cut := r.cutSentences(part); len(cut) > 0 {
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
	kept, cut := r.cutStatements(entry)
	next = &store.Entry{Memory: entry.Memory}
	kept.WriteInto(&next.Memory)

	only := termsOnlyIn(cut, next.Account)
	if memory.IsContinuation(entry) {
		maps.Copy(only, r.carried)
	}
	repeats := func(prose string) bool {
		return r.Gone.IsIn(prose) || slices.ContainsFunc(text.Terms(prose), func(term string) bool { return only[term] })
	}
	if repeats(next.Headline) {
		last, _ := kept[len(kept)-1].Body()
		next.Headline = text.Clip(OneLine(last), r.limits.Headline)
	}
	next.Metadata = maps.Clone(entry.Metadata)
	maps.DeleteFunc(next.Metadata, func(key string, _ json.RawMessage) bool {
		return r.Gone.IsIn(strings.ReplaceAll(key, "_", " ")) || repeats(strings.Join(entry.Metadata.Texts(key), " "))
	})
	unknown := store.UnknownFields(entry.Payload)
	hadUnknown := len(unknown)
	maps.DeleteFunc(unknown, func(_ string, value json.RawMessage) bool {
		spelled, _ := rawjson.Canonical(value)
		return r.Gone.IsIn(string(spelled))
	})
	next.Payload, _ = json.Marshal(unknown) // each value was just read as JSON
	changed = next.Account != entry.Account || next.Headline != entry.Headline || len(next.Evidence) != len(entry.Evidence) ||
		len(next.Metadata) != len(entry.Metadata) || len(unknown) != hadUnknown || r.Gone.IsIn(entry.Summary())
	if changed {
		LayOut(&next.Memory, r.limits, nil)
	}
	return next, changed
}

// cutStatements returns what is left of a version's account, and the sentences that went.
func (r *Redaction) cutStatements(entry *store.Entry) (kept Account, cut []string) {
	story := Of(&entry.Memory)
	for _, part := range story {
		rest, sentences := r.cutSentences(part)
		for _, quote := range part.Evidence {
			// Quotes are in the farmer's language, so which of them said the removed sentence cannot be told.
			if len(sentences) > 0 || r.Gone.IsIn(quote.Quote) {
				r.Gone.Turns = append(r.Gone.Turns, quote.Turn)
				r.Gone.Evidence = append(r.Gone.Evidence, quote)
			} else {
				rest.Evidence = append(rest.Evidence, quote)
			}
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

// cutSentences returns the statement without its evidence and the sentences that hold the words, and
// those sentences. It reads past corrections' marks: one goes with its sentence, and loses what it copies of a cut one.
func (r *Redaction) cutSentences(part Statement) (rest Statement, cut []string) {
	body, label := part.Body()
	bare := WithoutMarks(body)
	marks := correctionMark.FindAllStringSubmatchIndex(body, -1)
	spans := text.FindAll(label+bare, r.Gone.Words)
	if len(spans)+len(marks) == 0 {
		return Statement{Text: part.Text, Time: part.Time, Origin: part.Origin}, nil
	}
	var kept strings.Builder
	start := 0  // the offset in bare
	marked := 0 // the bytes of the marks before it
	for _, sentence := range text.Sentences(bare) {
		end := start + len(sentence)
		var own strings.Builder
		from := start
		for ; len(marks) > 0 && marks[0][0]-marked <= end; marks = marks[1:] {
			mark := marks[0]
			own.WriteString(bare[from : mark[0]-marked])
			whole := body[mark[0]:mark[1]]
			if mark[2] >= 0 && (r.Gone.IsIn(whole) || r.copiesACut(body[mark[2]:mark[3]])) {
				whole = body[mark[0]:mark[2]-len(": ")] + "]" // the words before it are wrong all the same
			}
			own.WriteString(whole)
			from = mark[0] - marked
			marked = marked + mark[1] - mark[0]
		}
		own.WriteString(bare[from:end])
		first := len(label) + start
		last := len(label) + start + len(strings.TrimRight(sentence, " \n"))
		if slices.ContainsFunc(spans, func(span text.Span) bool { return span.Start < last && span.End > first }) {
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
	return rest, cut
}

func (r *Redaction) copiesACut(mark string) bool {
	return slices.ContainsFunc(
		r.cutFrom,
		func(source string) bool { return strings.Contains(source, strings.TrimSuffix(mark, "…")) },
	)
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

// Removed is what a person took out.
type Removed struct {
	// Memories are the versions that are deleted whole.
	Memories []string
	Turns    []string
	Prose    []string
	Evidence []schema.Evidence
	// Words are what the person named, if only some text goes.
	Words string
}

// IsIn reports whether prose holds the words that the person named.
func (r Removed) IsIn(prose string) bool {
	return r.Words != "" && len(text.FindAll(prose, r.Words)) > 0
}

// IsBehind reports whether any of the evidence is from a turn that supported what was removed.
func (r Removed) IsBehind(evidence []schema.Evidence) bool {
	return slices.ContainsFunc(evidence, func(quote schema.Evidence) bool { return slices.Contains(r.Turns, quote.Turn) })
}
