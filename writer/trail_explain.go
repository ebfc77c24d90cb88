package writer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Explain says what became of a turn, of which only the id is needed. If the store has never met it, known is false,
// and the caller must settle why. AnswerBefore is the answer before it in its session, which masking needs.
func (t *Trail) Explain(turn schema.Turn, answerBefore string) (explained Explanation, known bool) {
	mark, marked := t.marks[turn.ID]
	explained = explanationOf(turn.ID, mark)
	explained.Time = cmp.Or(turn.Time, mark.Time, t.quoted[turn.ID].time)
	cleaned := guard.CleanTurn(turn, answerBefore)
	masked := cleaned.Turn.User
	if t.showsChat && !wasCut(mark) {
		explained.Said = text.Clip(masked, maxSaidChars)
	}
	findings := slices.Concat(
		t.inMemories(turn.ID, mark),
		t.inProfile(turn.ID, mark),
		t.inHeld(turn.ID, mark),
		t.removed(turn.ID, mark),
		rejectionsOf(mark),
		unfinished(mark),
	)
	if len(findings) == 0 && t.pruned.Turns.Has(turn.ID) {
		const reason = "it was read; retention has since deleted its memory, or the record of what became of it"
		findings = []Finding{{Fate: FateRemoved, Code: "retention", Reason: reason}}
	}
	if !marked && len(findings) == 0 {
		barred, found := t.barred(turn)
		if found {
			explained.Settle(barred)
		}
		return explained, found
	}
	t.attribute(&explained)
	explained.conclude(findings, mark)
	_, private := guard.Private(turn.User)
	if masked != turn.User && (private || len(cleaned.Secrets) > 0) && explained.Fate != FateRemoved {
		const reason = "code masks a secret or private life in it, before any model reads it"
		explained.Settle(append(explained.Findings, Finding{Fate: FateCut, Code: "masked", Reason: reason})...)
	}
	return explained, true
}

func wasCut(mark journal.TurnMark) bool {
	return len(mark.Cuts) > 0 || (mark.Earlier != nil && wasCut(*mark.Earlier))
}

// mayShowChat is false once anything is removed or asked to be, since any other turn may repeat it.
func (t *Trail) mayShowChat() bool {
	if len(t.state.Left) > 0 { // the removals have moved with him
		return false
	}
	isWish := func(record heldRecord) bool { return record.Item.Forget != nil }
	for _, mark := range t.marks {
		if mark.State == journal.TurnForgotten {
			return false
		}
	}
	taken := len(t.removals) + len(t.pruned.Turns) + len(t.profile.StaffSet)
	return taken == 0 && t.state.Erasure.IsZero() && !slices.ContainsFunc(t.held, isWish)
}

// barred says why no run may read a turn that has no mark.
func (t *Trail) barred(turn schema.Turn) (Finding, bool) {
	erasure := t.state.Erasure
	move, moved := t.state.Left.Since(turn.Time)
	switch {
	case !turn.Time.IsZero() && (moved && move.IsErased() || turn.Time.Before(t.state.Left.Last().ErasedAt)):
		return Finding{Fate: FateRemoved, Code: "erased", Reason: "the farmer moved to another number, and was erased there"}, true
	case !turn.Time.IsZero() && moved && len(t.state.Record.Former) == 0:
		return Finding{Fate: FateNotRead, Code: "moved", Reason: "the farmer has moved to another number since; ask under that one"}, true
	case !turn.Time.IsZero() && erasure.Erases(turn.Time):
		return Finding{Fate: FateRemoved, Code: "erased", Reason: "the farmer was erased after it, so it is never read again"}, true
	case !turn.Time.IsZero() && erasure.WasOff(turn.Time):
		return Finding{Fate: FateNotRead, Code: "learning_off", Reason: "it was said while learning was off, so it is never read"}, true
	case !turn.Time.IsZero() && erasure.StopLearning:
		return Finding{Fate: FateNotRead, Code: "learning_off", Reason: "learning is off for this farmer"}, true
	}
	return Finding{}, false
}

// attribute takes from a statement or a held item what an older mark does not say.
func (t *Trail) attribute(e *Explanation) {
	take := func(origin proposer) {
		if e.Run == "" || e.Run == origin.RunID {
			e.Run = origin.RunID
			e.Model = cmp.Or(e.Model, origin.Model)
			e.Policy = cmp.Or(e.Policy, origin.PromptHash)
		}
	}
	for _, entry := range t.citing[e.Turn] {
		for _, statement := range statementsOn(entry, e.Turn) {
			take(proposer{RunID: statement.RunID, Model: statement.Model, PromptHash: statement.PromptHash})
		}
	}
	for _, record := range t.held {
		if quotesTurn(record.Item.Result.Evidence, e.Turn) {
			take(record.proposer)
		}
	}
}

func quotesTurn(evidence []schema.Evidence, turn string) bool {
	return slices.ContainsFunc(evidence, func(quote schema.Evidence) bool { return quote.Turn == turn })
}

func statementsOn(entry *store.Entry, turn string) []schema.Statement {
	return slices.DeleteFunc(slices.Clone(entry.Statements), func(statement schema.Statement) bool {
		return !slices.ContainsFunc(entry.Evidence, func(quote schema.Evidence) bool {
			return quote.Turn == turn && quote.Start >= statement.Start && quote.Start < statement.End
		})
	})
}

// inMemories follows the versions that rest on a turn to where they are now.
func (t *Trail) inMemories(turn string, mark journal.TurnMark) []Finding {
	if t.isForgotten(turn, mark) {
		return nil
	}
	var findings []Finding
	for _, entry := range t.citing[turn] {
		holds := quotesTurn(entry.Evidence, turn) || len(entry.Evidence) == 0
		switch {
		case !holds || t.lineage.Successor(entry.ID) != nil:
		case entry.Current():
			findings = append(findings, keptIn(entry, whereIn(entry, turn, mark)))
		case slices.ContainsFunc(t.held, func(record heldRecord) bool { return record.Item.ID == entry.HiddenBy }):
			reason := "its memory is hidden, since the farmer asked to have it forgotten; the wish waits in held as " + entry.HiddenBy
			findings = append(findings, Finding{Fate: FateHeld, Code: string(schema.CodeWish), Reason: reason, Ref: entry.HiddenBy})
		case entry.DroppedBy() != "":
			reason := "its memory was dropped by the plan of relearn " + entry.DroppedBy() + ", which a person applied"
			findings = append(findings, Finding{Fate: FateRemoved, Code: "dropped", Reason: reason})
		default:
			findings = append(findings, Finding{Fate: FateRemoved, Code: "dropped", Reason: "its memory was retired with no successor"})
		}
	}
	if _, cut := t.removals.SpansOf(turn); len(findings) > 0 || cut {
		return findings
	}
	for _, entry := range t.citing[turn] {
		current := t.lineage.Current(entry.ID)
		if current != nil && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Ref == current.ID }) {
			findings = append(findings, keptIn(current, "in the history of memory "+current.ID+", which no longer quotes it"))
		}
	}
	return findings
}

func keptIn(entry *store.Entry, where string) Finding {
	return Finding{Fate: FateKept, Reason: where, Ref: entry.ID, Headline: entry.Headline}
}

func whereIn(entry *store.Entry, turn string, mark journal.TurnMark) string {
	where := "in memory " + entry.ID
	moved := func(statement schema.Statement) bool {
		return statement.MatterID != "" && statement.MatterID != entry.MatterID
	}
	switch {
	case slices.ContainsFunc(statementsOn(entry, turn), moved):
		return where + ", to which a merge or a split has brought it"
	case len(mark.Versions) > 0 && !slices.Contains(mark.Versions, entry.ID):
		return where + ", a later version of the one that it made"
	}
	return where
}

func (t *Trail) inProfile(turn string, mark journal.TurnMark) []Finding {
	if t.isForgotten(turn, mark) {
		return nil
	}
	_, cut := t.removals.SpansOf(turn)
	fields := slices.Concat(mark.Fields, slices.Collect(maps.Keys(t.profile.Values)))
	slices.Sort(fields)
	var findings []Finding
	for _, field := range slices.Compact(fields) {
		finding := Finding{Fate: FateKept, Field: field}
		wasThere := slices.Contains(mark.Fields, field) || slices.ContainsFunc(t.state.Record.Replaced[field].History(),
			func(earlier journal.ReplacedValue) bool { return quotesTurn(earlier.Evidence, turn) })
		switch {
		case t.profile.Values[field] != "" && quotesTurn(t.profile.Evidence[field], turn):
			finding.Reason = "in the standing record, as " + field
			finding.Headline = field + ": " + t.profile.Values[field]
		case !wasThere || cut:
			continue
		case t.profile.Values[field] == "":
			finding.Fate = FateRemoved
			finding.Code = "cleared"
			finding.Reason = "it gave " + field + " in the standing record, which has since been emptied"
		case len(t.profile.Evidence[field]) == 0 && !t.profile.StaffSet[field].IsZero():
			finding.Code = "replaced"
			finding.Reason = "in the standing record, as " + field + ", until staff set that field"
		default:
			finding.Code = "replaced"
			finding.Reason = "in the standing record, as " + field + ", until a later value replaced it"
		}
		findings = append(findings, finding)
	}
	return findings
}

func (t *Trail) inHeld(turn string, mark journal.TurnMark) []Finding {
	var findings []Finding
	waiting := map[string]bool{}
	for _, record := range t.held {
		waiting[record.Item.ID] = true
		if result := record.Item.Result; quotesTurn(result.Evidence, turn) {
			reason := fmt.Sprintf("%s; it waits for a person in held, as %s", strings.TrimSuffix(result.Reason, "."), record.Item.ID)
			findings = append(findings, Finding{Fate: FateHeld, Code: string(result.Code), Reason: reason, Ref: record.Item.ID})
		}
	}
	for _, proposal := range mark.Unaccepted {
		if proposal.Held == "" || waiting[proposal.Held] {
			continue
		}
		was := "a proposal was held, because " + wordsFor(proposal.Code)
		switch t.decided[proposal.Held] {
		case "approve": // what it made is told where it is kept
		case "reject":
			findings = append(findings, Finding{Fate: FateRejected, Code: "by_person", Reason: was + ", and a person rejected it"})
		default:
			findings = append(findings, Finding{Fate: FateRemoved, Code: "dropped", Reason: was + ", and has since been dropped"})
		}
	}
	return findings
}

func (t *Trail) isForgotten(turn string, mark journal.TurnMark) bool {
	return mark.State == journal.TurnForgotten || t.removals.Forgets(turn)
}

func (t *Trail) removed(turn string, mark journal.TurnMark) []Finding {
	if t.isForgotten(turn, mark) {
		return []Finding{{Fate: FateRemoved, Code: "forgotten", Reason: "a person had what it said forgotten, and it is never read again"}}
	}
	if _, cut := t.removals.SpansOf(turn); cut {
		return []Finding{{Fate: FateRemoved, Code: "forgotten_in_part", Reason: "a person had some of its words forgotten"}}
	}
	return nil
}

func unfinished(mark journal.TurnMark) []Finding {
	why := cmp.Or(mark.Reason, "its batch could not be checked")
	switch mark.State {
	case journal.TurnPending:
		return []Finding{{Fate: FatePending, Reason: why + "; the next run that has it reads it again"}}
	case journal.TurnParked:
		reason := fmt.Sprintf("%s; %s were blocked on it, so it waits for run --retry-rejected", why, text.Count(mark.Blocks, "run"))
		return []Finding{{Fate: FateParked, Reason: reason}}
	}
	return nil
}
