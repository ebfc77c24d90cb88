package cli

import (
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer"
)

// pastPruned leads from a version that retain has taken to the one that is left, or says why it cannot.
func pastPruned(pruned writer.Pruned, ref string, exact bool) (string, error) {
	heir, taken := pruned.Heir(strings.ToLower(strings.TrimSpace(ref)))
	switch {
	case !taken:
		return ref, nil
	case heir == "":
		return "", fault.Input("%w any more: retain has deleted that matter", store.ErrNotFound)
	case exact:
		return "", fault.Input("retain has pruned that version; the oldest that is left is %s", heir)
	}
	return heir, nil
}

// noteGaps keeps a reading of an earlier date from passing for whole.
func (a *app) noteGaps(pruned writer.Pruned, asOf time.Time, zone *time.Location) {
	if !asOf.IsZero() && asOf.Before(pruned.Until()) {
		a.hint("This may lack memories: retain has removed some that were current until %s.", day(pruned.Until(), zone))
	}
}

func (a *app) notePruned(pruned writer.Pruned, history []*store.Entry) {
	var ids []string
	for _, version := range history {
		ids = append(ids, version.ID)
	}
	if count := pruned.Before(ids...); count > 0 {
		a.hint("Not listed: %s, which retain has pruned.", text.Count(count, "earlier version"))
	}
}
