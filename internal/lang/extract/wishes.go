package extract

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// The bounds of the built-in standing record's fields.
const (
	longestName = 80
	longestWish = 120
)

// wishes returns the fields of the standing record that the sentence sets, without their evidence.
func (s *sentence) wishes() []schema.ProfileProposal {
	if masked.MatchString(s.text) {
		return nil
	}
	var wishes []schema.ProfileProposal
	if called := s.nameUsed(); called != "" {
		wishes = append(wishes, schema.ProfileProposal{Field: "name_used", Value: text.Clip(called, longestName)})
	}
	for i, c := range s.clauses {
		field := wishField(s.conceptsOf(c), s.Has(always))
		if field == "" || slices.ContainsFunc(wishes, func(w schema.ProfileProposal) bool { return w.Field == field }) {
			continue
		}
		value := s.text
		if s.tells(topic) || len(wishes) > 0 {
			value = s.textOf(i, i+1)
		}
		wishes = append(wishes, schema.ProfileProposal{Field: field, Value: text.Clip(value, longestWish)})
	}
	return wishes
}

// wishSeparator parts the wishes that share a field.
const wishSeparator = " | "

// withWish adds a wish to a turn's proposals. Requests and sensitivities add up, so the earlier ones stay,
// but for those that it overrules and the oldest if there is no room.
func withWish(proposed []schema.ProfileProposal, wish schema.ProfileProposal,
	standing map[string]string) []schema.ProfileProposal {
	earlier := standing[wish.Field]
	if i := slices.IndexFunc(proposed, func(p schema.ProfileProposal) bool { return p.Field == wish.Field }); i >= 0 {
		earlier = proposed[i].Value
		wish.Evidence = slices.Concat(proposed[i].Evidence, wish.Evidence)
		proposed = slices.Delete(proposed, i, i+1)
	}
	if earlier != "" && (wish.Field == "explicit_requests" || wish.Field == "standing_sensitivities") {
		about := lexicon.Read(wish.Value).Concepts.And(manners)
		all := append(slices.DeleteFunc(strings.Split(earlier, wishSeparator), func(old string) bool {
			return text.Fold(old) == text.Fold(wish.Value) || lexicon.Read(old).Has(about)
		}), wish.Value)
		for len(all) > 1 && utf8.RuneCountInString(strings.Join(all, wishSeparator)) > longestWish {
			all = all[1:]
		}
		wish.Value = strings.Join(all, wishSeparator)
	}
	return append(proposed, wish)
}

func wishField(has lexicon.Set, lasting bool) string {
	switch {
	case has.Meets(delicate) && !has.Meets(society.Or(care).Or(done)):
		return "standing_sensitivities"
	case has.Meets(once.Or(society).Or(care).Or(done)), has.Meets(topic) && !lasting:
		return ""
	case has.Meets(language) && (has.Meets(answer) && (lasting || !has.Meets(asks)) || has.Meets(always.Or(idle))):
		return "language_register"
	case has.Meets(manner) && has.Meets(answer) && (lasting || has.Meets(answers)):
		return "explicit_requests"
	case has.Meets(account) && lasting:
		return "usual_account"
	}
	return ""
}

// nameUsed returns the name in "call me Ramesh" or "મને રમેશભાઈ કહીને બોલાવજો".
func (s *sentence) nameUsed() string {
	const mostWords = 3
	for _, hit := range s.Hits(callMe) {
		from := hit.Last + 1
		if slices.ContainsFunc(s.Words[hit.First:hit.Last], func(w lexicon.Word) bool { return !w.Concepts.Meets(callMe) }) {
			from = hit.First + 1 // the name stands inside the phrase
		}
		var words []string
		for _, w := range s.Words[from:] {
			if len(words) == 0 && w.Concepts.Meets(always.Or(when)) {
				continue
			}
			noName := w.Number || w.Concepts.Meets(callMe) || w.Concepts.Meets(notOfNames) && !isHonorific(w)
			if noName || w.Clause != s.Words[hit.First].Clause {
				break
			}
			words = append(words, w.Text)
		}
		if len(words) > 0 && len(words) <= mostWords && !s.Has(office.Or(wrong).Or(lookup)) && !s.At(hit.Last+1, asks) {
			return strings.Join(words, " ")
		}
	}
	return ""
}

func isHonorific(w lexicon.Word) bool {
	return slices.Contains([]string{"ben", "bhai", "ji", "બેન", "जि"}, w.Key)
}
