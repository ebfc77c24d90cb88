package writer

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// removedAccount stands in a retired version that held nothing else, so that the chain stays whole.
const removedAccount = "(Removed by a person.)"

// ForgetText removes the sentences that hold the given words from every version of a memory, with
// the quotes behind them and whatever repeats them in a headline, contents row or metadata.
// It returns the number of versions that changed.
func (w *Writer) ForgetText(ctx context.Context, farmer, ref, words string) (versions int, err error) {
	if len(text.Terms(words)) == 0 {
		return 0, fault.Input("give some words of the statement to forget, as show prints them")
	}
	err = w.withMemory(ctx, farmer, ref, func(s *Session, family []*store.Entry, ref string) error {
		if err := w.parts.Fit.CheckEmbedder(ctx); err != nil {
			return err
		}
		c, r := new(change), newRedaction(words, family, w.parts.Settings.Limits)
		for _, entry := range family {
			next, changed := r.apply(entry)
			if !changed {
				continue
			}
			if next.Account == removedAccount && (next.Current() || next.HiddenBy != "") && next.Continues+next.ContinuedIn == "" {
				return fault.Input("that is all the memory says; forget it whole, without --text")
			}
			next.EmbedModel = w.parts.Embedder.Name()
			c.rewrite(entry, next)
		}
		if versions = len(c.entries); versions == 0 {
			return fault.Input("no version of that memory holds those words; copy them from what show prints")
		}
		if err := s.embed(ctx, c.entries, s.view.Current()); err != nil {
			return err
		}
		if err := s.leaveNoTrace(ctx, c, r.gone); err != nil {
			return err
		}
		return s.decide(ctx, "forget text", ref, c)
	})
	return versions, err
}

// redaction takes some words out of one version after another, and gathers what went.
type redaction struct {
	limits schema.Limits
	gone   removed
	// cutFrom holds the statements that lose a sentence, as a correction's mark would copy them.
	cutFrom []string
	// carried holds the terms that only removed sentences of a closed part had: its continuation may repeat them.
	carried map[string]bool
}

func newRedaction(words string, family []*store.Entry, limits schema.Limits) *redaction {
	r := &redaction{limits: limits, gone: removed{words: withoutMarks(plain(words))}, carried: map[string]bool{}}
	seen := map[string]bool{}
	for _, entry := range family {
		for _, part := range accountOf(&entry.Memory) {
			if seen[part.text] {
				continue
			}
			seen[part.text] = true
			if _, cut := r.cutSentences(part); len(cut) > 0 {
				body, _ := part.body()
				r.cutFrom = append(r.cutFrom, withoutBracket.Replace(withoutMarks(body)))
			}
		}
	}
	for _, entry := range family {
		if entry.ContinuedIn != "" {
			kept, cut := r.cutStatements(entry)
			maps.Copy(r.carried, termsOnlyIn(cut, kept.text()))
		}
	}
	return r
}

func (r *redaction) apply(entry *store.Entry) (next *store.Entry, changed bool) {
	kept, cut := r.cutStatements(entry)
	next = &store.Entry{Memory: entry.Memory}
	kept.writeInto(&next.Memory)

	only := termsOnlyIn(cut, next.Account)
	if entry.Continues != "" {
		maps.Copy(only, r.carried)
	}
	repeats := func(prose string) bool {
		return r.gone.isIn(prose) || slices.ContainsFunc(text.Terms(prose), func(term string) bool { return only[term] })
	}
	if repeats(next.Headline) {
		last, _ := kept[len(kept)-1].body()
		next.Headline = text.Clip(oneLine(last), r.limits.Headline)
	}
	next.Metadata = maps.Clone(entry.Metadata)
	maps.DeleteFunc(next.Metadata, func(key string, _ json.RawMessage) bool {
		return r.gone.isIn(strings.ReplaceAll(key, "_", " ")) || repeats(strings.Join(entry.Metadata.Texts(key), " "))
	})
	unknown := store.UnknownFields(entry.Payload)
	hadUnknown := len(unknown)
	maps.DeleteFunc(unknown, func(_ string, value json.RawMessage) bool {
		spelled, _ := canonical(value)
		return r.gone.isIn(string(spelled))
	})
	next.Payload, _ = json.Marshal(unknown) // each value was just read as JSON
	changed = next.Account != entry.Account || next.Headline != entry.Headline || len(next.Evidence) != len(entry.Evidence) ||
		len(next.Metadata) != len(entry.Metadata) || len(unknown) != hadUnknown || r.gone.isIn(entry.Summary())
	if changed {
		layOut(&next.Memory, r.limits, nil)
	}
	return next, changed
}

// cutStatements returns what is left of a version's account, and the sentences that went.
func (r *redaction) cutStatements(entry *store.Entry) (kept account, cut []string) {
	for _, part := range accountOf(&entry.Memory) {
		rest, sentences := r.cutSentences(part)
		for _, quote := range part.evidence {
			// Quotes are in the farmer's language, so which of them said the removed sentence cannot be told.
			if len(sentences) > 0 || r.gone.isIn(quote.Quote) {
				r.gone.turns, r.gone.evidence = append(r.gone.turns, quote.Turn), append(r.gone.evidence, quote)
			} else {
				rest.evidence = append(rest.evidence, quote)
			}
		}
		if cut = append(cut, sentences...); rest.text != "" {
			kept = append(kept, rest)
		}
	}
	if len(kept) == 0 {
		kept = account{{text: removedAccount, time: entry.LastSaid}}
	}
	r.gone.prose = append(r.gone.prose, cut...)
	return kept, cut
}

// cutSentences returns the statement without its evidence and the sentences that hold the words, and
// those sentences. It reads past corrections' marks: one goes with its sentence, and loses what it copies of a cut one.
func (r *redaction) cutSentences(part statement) (rest statement, cut []string) {
	body, label := part.body()
	bare, marks := withoutMarks(body), correctionMark.FindAllStringSubmatchIndex(body, -1)
	places := text.FindAll(label+bare, r.gone.words)
	if len(places)+len(marks) == 0 {
		return statement{text: part.text, time: part.time}, nil
	}
	var kept strings.Builder
	start, marked := 0, 0 // the offset in bare, and the bytes of the marks before it
	for _, sentence := range text.Sentences(bare) {
		end := start + len(sentence)
		var own strings.Builder
		from := start
		for ; len(marks) > 0 && marks[0][0]-marked <= end; marks = marks[1:] {
			mark := marks[0]
			own.WriteString(bare[from : mark[0]-marked])
			whole := body[mark[0]:mark[1]]
			if mark[2] >= 0 && (r.gone.isIn(whole) || r.copiesACut(body[mark[2]:mark[3]])) {
				whole = body[mark[0]:mark[2]-len(": ")] + "]" // the words before it are wrong all the same
			}
			own.WriteString(whole)
			from, marked = mark[0]-marked, marked+mark[1]-mark[0]
		}
		own.WriteString(bare[from:end])
		first, last := len(label)+start, len(label)+start+len(strings.TrimRight(sentence, " \n"))
		if slices.ContainsFunc(places, func(place text.Span) bool { return place.Start < last && place.End > first }) {
			cut = append(cut, sentence)
		} else {
			kept.WriteString(own.String())
		}
		start = end
	}
	if rest.time = part.time; len(cut) == 0 {
		rest.text = label + kept.String()
	} else if left := strings.TrimSpace(kept.String()); left != "" {
		rest.text = label + left
	}
	return rest, cut
}

func (r *redaction) copiesACut(mark string) bool {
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
