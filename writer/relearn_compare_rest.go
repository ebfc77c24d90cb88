package writer

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// compareFields compares the standing records. Their fields share one limit, so they change together or not at all.
func (c *comparison) compareFields() {
	old := c.stored.state.View.Profile()
	read := c.reading.state.View.Profile()
	values := map[string]string{}
	maps.Copy(values, old.Values)
	maps.Copy(values, read.Values)
	var differences []difference
	total := 0
	for _, field := range slices.Sorted(maps.Keys(values)) {
		result := c.compareField(field, old, read)
		switch result.Action {
		case schema.ActionProfile, schema.ActionReword:
			total += utf8.RuneCountInString(read.Values[field])
		case schema.ActionDrop:
		default:
			total += utf8.RuneCountInString(old.Values[field])
		}
		if result.Action != "" {
			differences = append(differences, difference{Result: result, Field: field, Ties: []string{"profile"}})
		}
	}
	for _, d := range differences {
		if total > c.stored.parts.Profile.MaxTotalChars && d.Result.Action != schema.ActionKeep {
			d.Result.Outcome = schema.Rejected
			d.Result.Code = schema.CodeShape
			d.Result.Reason = "the standing record has no room for the new values beside those that stay"
		}
		c.add(d)
	}
}

// compareField returns a result with no action if there is nothing to say.
func (c *comparison) compareField(field string, old, read schema.Profile) schema.Result {
	was := old.Values[field]
	is := read.Values[field]
	wasSaid := newestTime(old.Evidence[field])
	isSaid := newestTime(read.Evidence[field])
	result := schema.Result{Headline: field + ": " + is, Evidence: read.Evidence[field]}
	switch {
	case text.Fold(was) == text.Fold(is), was != "" && !c.openFields[field] && !isSaid.After(wasSaid):
		return schema.Result{}
	case was == "":
		result.Action = schema.ActionProfile
	case !c.mayDrop && isSaid.Before(wasSaid):
		return schema.Result{Action: schema.ActionKeep, Headline: field + ": " + was, Reason: onlyByAPlan}
	case is == "":
		const reason = "the new reading does not have this field of the standing record"
		return schema.Result{Action: schema.ActionDrop, Headline: field + ": " + was, Reason: reason, Evidence: old.Evidence[field]}
	default:
		result.Action = schema.ActionReword
		result.Reason = fmt.Sprintf("replaces %q in the standing record", was)
	}
	return result
}

// compareHeld adds what the new reading holds for a person, aimed at the memories as they will be stored.
func (c *comparison) compareHeld() {
	for _, d := range c.drafts {
		for _, it := range d.items {
			if it.Result.Outcome != schema.Held || !newestTime(it.Result.Evidence).After(c.decidedUntil) {
				continue
			}
			record := d.heldRecordOf(it)
			record.Item.Result.Replaces = nil
			held := difference{Result: record.Item.Result, held: &record}
			if it.Memory != nil {
				record.Item.Memory = new(*it.Memory)
				record.Item.Memory.Replaces, held.Ties = c.storedRefs(it.Memory.Replaces)
			}
			if it.Forget != nil {
				held.before = c.hiddenBy(it.ID)
				if len(held.before) == 0 { // it is enough not to add the memory
					continue
				}
				record.Item.Forget.Memory = held.before[0].ID
				for _, entry := range held.before {
					record.Item.Result.Replaces = append(record.Item.Result.Replaces, entry.ID)
				}
			}
			c.add(held)
		}
	}
}

// storedRefs turns the refs of the reading into those of the store, and also returns the matters that they name.
func (c *comparison) storedRefs(refs []string) (stored, matters []string) {
	for _, ref := range refs {
		current := c.made.Current(ref)
		switch {
		case current != nil && c.storedAs[current.ID] != "":
			stored = append(stored, c.storedAs[current.ID])
			matters = append(matters, c.matters[current.MatterID])
		case c.stays[ref] != "":
			stored = append(stored, ref)
		}
	}
	return stored, matters
}

// hiddenBy returns the stored memories whose new reading a wish to forget has hidden.
func (c *comparison) hiddenBy(wish string) (entries []*store.Entry) {
	for _, entry := range c.newest {
		if entry.HiddenBy == wish {
			entries = append(entries, c.predecessorsOf(entry)...)
		}
	}
	return entries
}
