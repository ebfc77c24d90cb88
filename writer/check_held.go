package writer

import (
	"cmp"
	"slices"

	"github.com/amulmemory/amul-memory/schema"
)

// hold keeps an item for a person, whatever it rests on: approval checks that.
func (d *Draft) hold(it *item, why *refusal) {
	if it.gutted != nil {
		d.reject(it, it.gutted)
		return
	}
	g, _ := d.ground(it)
	it.Result = schema.Result{
		Farmer:   d.session.farmer,
		Outcome:  schema.Held,
		Code:     why.code,
		Reason:   why.reason,
		Ref:      it.ID,
		Evidence: g.evidence,
		Mended:   it.Result.Mended,
	}
	if it.Memory != nil {
		it.Result.Action = actionOf(len(it.Memory.Replaces))
		it.Result.Headline = it.Memory.Headline
		it.Result.Statement = cmp.Or(it.Memory.Account, it.Memory.Headline)
	} else {
		it.Result.Action = schema.ActionProfile
		it.Result.Headline = it.Profile.Field + ": " + it.Profile.Value
	}
	if refused := d.checkPrivate(it.fields()...); refused != nil {
		d.reject(it, refused)
	}
}

// holdUnmended gives a person what the scan refused and its proposer did not mend: word lists can be wrong about meaning.
func (d *Draft) holdUnmended() {
	for _, it := range d.items {
		if it.Result.Outcome == schema.Rejected && it.scanHit && !d.isRestated(it) {
			d.holdPrivate(it, it.Result.Reason)
		}
		it.scanHit = false
	}
}

// isRestated reports whether a later proposal on the same turn has taken an item's place.
func (d *Draft) isRestated(it *item) bool {
	return slices.ContainsFunc(d.items, func(later *item) bool {
		stands := later.Result.Outcome != schema.Rejected || later.scanHit
		sameTurn := slices.ContainsFunc(later.Turns, func(at int) bool { return slices.Contains(it.Turns, at) })
		return later.Round > it.Round && later.Result.Mended && stands && sameTurn
	})
}

// holdPrivate holds an item without its secrets and what was named. The words in doubt stay, for a person to read.
func (d *Draft) holdPrivate(it *item, reason string) {
	mask := func(prose string) string {
		prose = d.withoutSecrets(withSecretsMasked(prose))
		return withoutSpans(prose, d.cuts.telltalesIn(prose))
	}
	d.tidy(it) // its own copy
	if it.Memory != nil {
		reword(it.Memory, mask)
	} else {
		it.Profile.Value = mask(it.Profile.Value)
	}
	d.tidy(it)
	d.identify(it)
	d.hold(it, refuse(schema.CodePrivate, "%s", reason))
}
