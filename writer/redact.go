package writer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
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
		if err := w.services.CheckEmbedder(ctx); err != nil {
			return err
		}
		c, r := new(change), redaction{words: plain(words), limits: w.services.Settings.Limits}
		for _, entry := range family {
			next, changed := r.apply(entry)
			if !changed {
				continue
			}
			if next.Account == removedAccount && (next.Current() || next.HiddenBy != "") {
				return fault.Input("that is all the memory says; forget it whole, without --text")
			}
			next.EmbedModel = w.services.Embedder.Name()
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
	words  string
	limits schema.Limits
	gone   removed
}

func (r *redaction) isIn(prose string) bool { return len(text.FindAll(prose, r.words)) > 0 }

func (r *redaction) apply(entry *store.Entry) (next *store.Entry, changed bool) {
	story := accountOf(&entry.Memory)
	var cutFrom []string
	for _, part := range story {
		if body, _ := part.body(); r.isIn(part.text) {
			cutFrom = append(cutFrom, withoutBracket.Replace(correctionMark.ReplaceAllString(body, "")))
		}
	}
	var kept account
	var cut []string
	for _, part := range story {
		rest, sentences := r.cutSentences(part, cutFrom)
		for _, quote := range part.evidence {
			// Quotes are in the farmer's language, so which of them said the removed sentence cannot be told.
			if len(sentences) > 0 || r.isIn(quote.Quote) {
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

	next = &store.Entry{Memory: entry.Memory, Payload: entry.Payload}
	kept.writeInto(&next.Memory)
	repeats := r.repeats(cut, next.Account)
	if repeats(next.Headline) {
		last, _ := kept[len(kept)-1].body()
		next.Headline = text.Clip(oneLine(last), r.limits.Headline)
	}
	next.Metadata = maps.Clone(entry.Metadata)
	for key := range next.Metadata {
		if repeats(strings.Join(entry.Metadata.Texts(key), " ")) {
			delete(next.Metadata, key)
		}
	}
	layOut(&next.Memory, r.limits, nil)
	return next, next.Account != entry.Account || next.Headline != entry.Headline || len(next.Evidence) != len(entry.Evidence) ||
		len(next.Metadata) != len(entry.Metadata) || r.isIn(entry.Summary())
}

// cutSentences returns the statement without its evidence and the sentences that hold the words, and
// those sentences. A correction's mark that copies a statement in cutFrom goes too.
func (r *redaction) cutSentences(part statement, cutFrom []string) (rest statement, cut []string) {
	body, label := part.body()
	body = correctionMark.ReplaceAllStringFunc(body, func(mark string) string {
		copied := strings.TrimSuffix(correctionMark.FindStringSubmatch(mark)[1], "…")
		if r.isIn(copied) || slices.ContainsFunc(cutFrom, func(source string) bool { return strings.HasPrefix(source, copied) }) {
			return ""
		}
		return mark
	})
	places := text.FindAll(label+body, r.words)
	var kept strings.Builder
	start := len(label)
	for _, sentence := range text.Sentences(body) {
		end := start + len(strings.TrimRight(sentence, " \n"))
		if slices.ContainsFunc(places, func(place text.Span) bool { return place.Start < end && place.End > start }) {
			cut = append(cut, sentence)
		} else {
			kept.WriteString(sentence)
		}
		start += len(sentence)
	}
	if rest.time = part.time; len(cut) == 0 {
		rest.text = label + body
	} else if left := strings.TrimSpace(kept.String()); left != "" {
		rest.text = label + left
	}
	return rest, cut
}

// repeats returns a test for text that has the words, or any term that only the cut sentences had.
func (r *redaction) repeats(cut []string, remaining string) func(string) bool {
	only := map[string]bool{}
	for _, term := range text.Terms(strings.Join(cut, " ")) {
		only[term] = true
	}
	for _, term := range text.Terms(remaining) {
		delete(only, term)
	}
	return func(prose string) bool {
		return r.isIn(prose) || slices.ContainsFunc(text.Terms(prose), func(term string) bool { return only[term] })
	}
}
