package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// decideForget hides a memory on the farmer's own words. Only a person removes it.
func (d *Draft) decideForget(it *item) *refusal {
	targets, refused := d.resolve("memory_ref", []string{it.Forget.Memory})
	if refused != nil {
		return refused
	}
	g, refused := d.ground(it)
	if refused != nil {
		return refused
	}
	if g.planted {
		return refuseForGood(schema.CodeOrder, "%s", holdAsOrder.reason)
	}
	if !slices.ContainsFunc(g.turns, func(at int) bool { return guard.AsksToForget(d.turns[at].User) }) {
		refused := d.ask(it, "This would hide that memory. Pass it only if the farmer asks to have it forgotten.",
			refuse(schema.CodeQuote, "its quote does not ask to forget anything").in("evidence", g.evidence[0].Quote))
		if refused != nil {
			return refused
		}
	}
	it.Result.Action = schema.ActionUpdate
	it.Result.Outcome = schema.Held
	it.Result.Code = schema.CodeWish
	it.Result.Reason = "the farmer asked to have it forgotten; it is hidden until a person decides"
	it.Result.Ref = it.ID
	it.Result.Headline = targets[0].Headline
	it.Result.Evidence = g.evidence
	for _, part := range memory.Parts(d.view.Current(), targets[0]) {
		it.Result.Replaces = append(it.Result.Replaces, part.ID)
		it.Result.Before = append(it.Result.Before, part.Memory)
		d.put(journal.Relinked(part, journal.Relink{At: d.at, HiddenBy: it.ID}))
	}
	return nil
}
