package writer

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// standing is where one half of a split stands.
type standing struct {
	status   schema.Status
	deadline time.Time
	metadata schema.Metadata
}

// splitPast reads from a memory's earlier versions which statements brought its status, deadline and metadata.
type splitPast struct {
	lineage *memory.Lineage
	whole   *store.Entry
	// versions are those that led to whole, oldest first.
	versions []*store.Entry
}

func newSplitPast(lineage *memory.Lineage, whole *store.Entry) splitPast {
	versions := slices.DeleteFunc(lineage.WithPast(whole.ID), memory.IsClosedPart) // closing one wipes its status
	return splitPast{lineage: lineage, whole: whole, versions: versions}
}

// standingOf gives a half what its own statements brought. What cannot be traced to either stays with the rest.
func (p splitPast) standingOf(half, other account.Account, isRest bool) standing {
	last, traced := p.lastEndingWith(half)
	stood := standing{status: schema.StatusNone, metadata: schema.Metadata{}}
	if status := cmp.Or(last.Status, p.whole.Status); status.Valid() {
		stood.status = status
	}
	if !traced && stood.status == schema.StatusResolved { // the other half's last word settled it
		stood.status = schema.StatusOpen
	}
	// A later update may have overwritten this half's value, so the earlier version is asked too, unless staff have set it since.
	for _, version := range []*store.Entry{last, p.whole} {
		counts := func(field string) bool { return version.StaffSet[field].Equal(p.whole.StaffSet[field]) }
		untracedStays := isRest && version == p.whole

		brought := p.broughtBy(func(e *store.Entry) bool { return e.ExpiresAt.Equal(version.ExpiresAt) })
		owns := holdsAny(half, brought) || (untracedStays && !holdsAny(other, brought))
		if owns && !version.ExpiresAt.IsZero() && counts(schema.DeadlineField) {
			stood.deadline = version.ExpiresAt
		}
		for key, value := range version.Metadata {
			all := valuesOf(value)
			own := slices.DeleteFunc(slices.Clone(all), func(item json.RawMessage) bool {
				return !p.isOf(half, other, key, item) && (!untracedStays || p.isOf(other, half, key, item))
			})
			switch {
			case len(own) == 0 || !counts(schema.MetadataField(key)):
			case len(own) == len(all):
				stood.metadata[key] = value
			case len(own) == 1:
				stood.metadata[key] = own[0]
			default:
				stood.metadata[key], _ = json.Marshal(own) // each was just read as JSON
			}
		}
	}
	return stood
}

// lastEndingWith returns the newest version in which the half had the last word, or else the whole.
// There is none if retain has pruned it, or a relearn wrote the account at one go.
func (p splitPast) lastEndingWith(half account.Account) (last *store.Entry, found bool) {
	for _, statement := range slices.Backward(half) {
		for _, version := range slices.Backward(slices.Concat(p.versions, []*store.Entry{p.whole})) {
			story := account.Of(&version.Memory)
			if story[len(story)-1].Origin.ID == statement.Origin.ID {
				return version, true
			}
		}
	}
	return p.whole, false
}

// isOf reports whether a half brought a value of the metadata, or names it. If both may have brought it, naming decides.
func (p splitPast) isOf(half, other account.Account, key string, item json.RawMessage) bool {
	value := rawjson.Scalar(item)
	has := func(e *store.Entry) bool {
		return slices.ContainsFunc(e.Metadata.Texts(key), func(own string) bool { return strings.EqualFold(own, value) })
	}
	names := func(statement account.Statement) bool {
		body, _ := statement.Body()
		return len(account.Find(body, value)) > 0
	}
	brought := p.broughtBy(has)
	isTheOthers := holdsAny(other, brought) && slices.ContainsFunc(other, names)
	return slices.ContainsFunc(half, names) || (holdsAny(half, brought) && !isTheOthers)
}

// broughtBy returns the ids of the statements with which a version first had something.
func (p splitPast) broughtBy(has func(*store.Entry) bool) map[string]bool {
	brought := map[string]bool{}
	for _, version := range p.versions {
		before := p.lineage.Predecessors(version.ID)
		if closed := p.lineage.Find(version.Continues); len(before) == 0 && closed != nil {
			before = p.lineage.Predecessors(closed.ID)
		}
		if !has(version) || slices.ContainsFunc(before, has) {
			continue
		}
		earlier := statementIDs(before...)
		for id := range statementIDs(version) {
			brought[id] = brought[id] || !earlier[id]
		}
	}
	return brought
}

func statementIDs(entries ...*store.Entry) map[string]bool {
	ids := map[string]bool{}
	for _, entry := range entries {
		for _, statement := range account.Of(&entry.Memory) {
			ids[statement.Origin.ID] = true
		}
	}
	return ids
}

func holdsAny(story account.Account, ids map[string]bool) bool {
	return slices.ContainsFunc(story, func(statement account.Statement) bool { return ids[statement.Origin.ID] })
}
