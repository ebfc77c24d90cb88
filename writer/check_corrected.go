package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// checkNotCorrected keeps a value that was corrected from coming back as where the matter stands, unless it was said again.
func (d *Draft) checkNotCorrected(p schema.Proposal, g grounds, before []*store.Entry) *refusal {
	standing := append(fieldsNamed("headline", p.Headline), fieldsNamed("metadata", account.MetadataLines(p.Metadata)...)...)
	for _, entry := range before {
		var said []string
		for _, at := range g.turns {
			if turn := d.turns[at]; !d.isEarlierOnStaffDay(&entry.Memory, turn.Time) { // staff corrected it after that
				said = append(said, turn.User, turn.Assistant)
			}
		}
		for _, wrong := range account.Of(&entry.Memory).WrongDetails() {
			at := slices.IndexFunc(standing, func(f field) bool { return wrong.StatedIn(f.text) })
			if at < 0 || wrong.StatedIn(entry.Headline) || slices.ContainsFunc(said, wrong.StatedIn) {
				continue
			}
			return refuse(
				schema.CodeFigure,
				"its %s has a value that the memory marks as corrected; give the right one",
				standing[at].name,
			).
				in(standing[at].name, wrong.Text)
		}
	}
	return nil
}
