package writer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/names"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// detail is a figure, date or name in some prose.
type detail struct {
	// sort is the same for two details of which one could stand in the place of the other.
	sort string
	text string
	// statedIn reports whether other prose states the same value, however it is written.
	statedIn func(prose string) bool
}

func detailsOf(prose string) []detail {
	var details []detail
	for _, claim := range figure.Claims(prose) {
		details = append(details, detail{"figure " + claim.Unit, claim.Text, func(other string) bool {
			return figure.Mentioned(other).Has(claim)
		}})
	}
	for _, claim := range dates.Claims(prose) {
		details = append(details, detail{"date", claim.Text, func(other string) bool {
			return slices.ContainsFunc(dates.Claims(other), claim.SameDay)
		}})
	}
	for _, name := range names.Claimed(prose) {
		details = append(details, detail{"name", name, func(other string) bool { return names.In(other).Has(name) }})
	}
	return details
}

// wrongDetails returns the figures and dates that stand just before a correction's mark, unless a later mark gave them again.
func wrongDetails(story account) []detail {
	var wrong []detail
	for _, part := range story {
		body, _ := part.body()
		for _, mark := range correctionMark.FindAllStringSubmatchIndex(body, -1) {
			right := ""
			if mark[2] >= 0 {
				right = body[mark[2]:mark[3]]
			}
			wrong = slices.DeleteFunc(wrong, func(d detail) bool { return d.statedIn(right) })
			marked := withoutMarks(body[:mark[0]])
			for _, d := range detailsOf(marked) {
				if d.sort != "name" && strings.HasSuffix(marked, d.text) && !d.statedIn(right) {
					wrong = append(wrong, d)
				}
			}
		}
	}
	return wrong
}

// checkNotCorrected keeps a value that was corrected from coming back as where the matter stands, unless it was said again.
func (d *Draft) checkNotCorrected(p schema.Proposal, g grounds, before []*store.Entry) *refusal {
	var said []string
	for _, at := range g.turns {
		said = append(said, d.turns[at].User, d.turns[at].Assistant)
	}
	standing := append(fieldsNamed("headline", p.Headline), fieldsNamed("metadata", metadataLines(p.Metadata)...)...)
	for _, entry := range before {
		for _, wrong := range wrongDetails(accountOf(&entry.Memory)) {
			at := slices.IndexFunc(standing, func(f field) bool { return wrong.statedIn(f.text) })
			if at < 0 || wrong.statedIn(entry.Headline) || slices.ContainsFunc(said, wrong.statedIn) {
				continue
			}
			return refuse(schema.CodeFigure, "its %s has a value that the memory marks as corrected; give the right one", standing[at].name).
				in(standing[at].name, wrong.text)
		}
	}
	return nil
}

// putRight takes the corrected words out of what the bot gets unasked: the headline and the metadata.
func putRight(m *schema.Memory, corrects []string, correction string, limits schema.Limits) {
	if headline := correctedHeadline(m, corrects, correction); headline != "" {
		m.Headline = text.Clip(headline, limits.Headline)
	}
	for _, words := range corrects {
		for _, wrong := range detailsOf(words) {
			if wrong.sort == "name" {
				continue // words that are wrong about an animal do not make her another's memory
			}
			maps.DeleteFunc(m.Metadata, func(key string, _ json.RawMessage) bool {
				values := m.Metadata.Texts(key)
				return len(values) == 1 && wrong.statedIn(values[0])
			})
		}
	}
}

// correctedHeadline returns the headline with the right value in the place of each wrong one, or "" if that cannot be told.
func correctedHeadline(m *schema.Memory, corrects []string, correction string) string {
	headline := m.Headline
	for _, words := range corrects {
		wrong := detailsOf(words)
		right := replacement(words, m.Headline, correction)
		if len(wrong) != 1 || right == "" {
			return ""
		}
		for _, span := range slices.Backward(text.FindAll(headline, wrong[0].text)) {
			headline = headline[:span.Start] + right + headline[span.End:]
		}
	}
	if headline == m.Headline {
		return ""
	}
	return headline
}
