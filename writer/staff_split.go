package writer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Splitting is a person's word that one memory holds two matters.
type Splitting struct {
	// Statements are those to move out, numbered from 1 through all the parts of the account.
	Statements []int
	// Headline and Status are the new memory's; RestHeadline and RestStatus are for what stays.
	// A status that is empty is the one that the memory had when that half was last added to.
	Headline     string
	RestHeadline string
	Status       schema.Status
	RestStatus   schema.Status
	// SeenStatements, if set, is how many statements the person read. Any other count fails with [ErrChanged]:
	// forgetting some words, or correcting an earlier part, renumbers them and leaves the ref as it is.
	SeenStatements int
	// DryRun returns the two memories, and writes nothing.
	DryRun bool
}

// Halves are the two memories that a split leaves. Of an account in several parts, each is the last.
type Halves struct {
	Moved *schema.Memory `json:"moved"`
	Rest  *schema.Memory `json:"rest"`
}

// Split moves some statements, with their quotes, into a memory of their own. Only [Writer.Merge] joins the two again.
// The numbers belong to one version, so a ref that is no longer current fails with [ErrChanged].
func (w *Writer) Split(ctx context.Context, farmer, ref string, splitting Splitting) (halves Halves, err error) {
	if w.isZero() {
		return Halves{}, errNoWriter
	}
	moved := tidy(schema.Proposal{Headline: splitting.Headline, Status: splitting.Status})
	rest := tidy(schema.Proposal{Headline: splitting.RestHeadline, Status: splitting.RestStatus})
	if moved.Headline == "" || rest.Headline == "" {
		return halves, fault.Input("a split needs a headline for the statements that move, and one for the rest")
	}
	if err := checkStaffText(moved.Headline, rest.Headline); err != nil {
		return halves, err
	}
	if refused := cmp.Or(checkShape(moved, w.parts.Limits, w.parts.Zone), checkShape(rest, w.parts.Limits, w.parts.Zone)); refused != nil {
		return halves, notWritten(refused.reason)
	}
	err = w.withMemoryOrPreview(ctx, farmer, ref, splitting.DryRun, func(s *Session, lineage *memory.Lineage, ref string) error {
		entry, err := s.editable(lineage, ref, ref)
		if err != nil {
			return err
		}
		d := s.newStaffDraft()
		if err := d.checkWords(fieldsNamed("headline", moved.Headline, rest.Headline)); err != nil {
			return err
		}
		sp := &split{draft: d, lineage: lineage, parts: memory.InOrder(s.state.View.Current(), entry)}
		sp.id = store.DeriveID("amul-memory-split:" + text.Digest(s.farmer, s.state.Record.Revision, ref))
		if err := sp.divide(splitting); err != nil {
			return err
		}
		halves = sp.write(moved, rest)
		if err := s.parts.Fit.CheckEmbedder(ctx); err != nil {
			return err
		}
		if err := d.Finish(ctx); err != nil {
			return err
		}
		return s.state.Decide(ctx, "split", ref, d.change)
	})
	return halves, err
}

// split is a person's split, while its versions are built.
type split struct {
	id      string
	draft   *Draft
	lineage *memory.Lineage
	// parts are those of the account, the earliest first.
	parts []*store.Entry
	moved account.Account
	rest  account.Account
}

// whole returns the part that says where the matter stands.
func (sp *split) whole() *store.Entry { return sp.parts[len(sp.parts)-1] }

func (sp *split) divide(splitting Splitting) error {
	var story account.Account
	for _, part := range sp.parts {
		told := account.Of(&part.Memory)
		if len(told) != len(memory.Statements(part)) {
			return fault.Input("another program has changed that account, so its statements cannot be told apart")
		}
		story = append(story, told...)
	}
	if seen := splitting.SeenStatements; seen != 0 && seen != len(story) {
		return fmt.Errorf("%w; see show %s", ErrChanged, sp.whole().ID)
	}
	if len(story) < 2 {
		return fault.Input("that memory has one statement, so it cannot be split; use add for the other matter, then correct")
	}
	for _, number := range splitting.Statements {
		if number < 1 || number > len(story) {
			return fault.Input("there is no statement %d; show numbers them from 1 to %d", number, len(story))
		}
	}
	for i, statement := range story {
		if slices.Contains(splitting.Statements, i+1) {
			sp.moved = append(sp.moved, statement)
		} else {
			sp.rest = append(sp.rest, statement)
		}
	}
	if len(sp.moved) == 0 || len(sp.rest) == 0 {
		return fault.Input("name some of the %d statements to move, and leave at least one", len(story))
	}
	sp.moved = sp.moved.Joined(nil) // a late turn may stand in a later part than its date
	sp.rest = sp.rest.Joined(nil)
	return nil
}

// write lays both halves over the view. The draft writes the last version first, so the bot
// has the moved half before the rest, which is the old memory's successor.
func (sp *split) write(movedAs, restAs schema.Proposal) Halves {
	past := newSplitPast(sp.lineage, sp.whole())
	moved := sp.newHalf(movedAs, schema.Side{Split: sp.id, Moved: true}, past.standingOf(sp.moved, sp.rest, false))
	rest := sp.newHalf(restAs, schema.Side{Split: sp.id}, past.standingOf(sp.rest, sp.moved, true))
	moved.MatterID, rest.MatterID = sp.matterIDs(moved.ID, rest.ID)
	rest.Payload, _ = json.Marshal(store.UnknownFields(sp.whole().Payload)) // each value was just read as JSON
	sp.giveUnquoted(rest)
	for _, part := range sp.parts {
		moved.OtherLinks = append(moved.OtherLinks, schema.Link{Kind: schema.LinkSplitFrom, To: part.ID})
		rest.OtherLinks = append(rest.OtherLinks, schema.Link{Kind: schema.LinkRestOf, To: part.ID})
		sp.draft.put(journal.Relinked(part, journal.Relink{At: sp.draft.at, Successor: rest.ID}))
	}
	sp.addParts(rest, sp.rest)
	sp.addParts(moved, sp.moved)
	return Halves{Moved: &moved.Memory, Rest: &rest.Memory}
}

func (sp *split) newHalf(p schema.Proposal, side schema.Side, stood standing) *store.Entry {
	half := &store.Entry{Memory: schema.Memory{
		ID:           store.DeriveID(fmt.Sprintf("amul-memory-half:%s:%t", sp.id, side.Moved)),
		Headline:     p.Headline,
		Status:       cmp.Or(p.Status, stood.status),
		Metadata:     stood.metadata,
		StaffWroteAt: sp.draft.at,
		StaffSet:     sp.whole().StaffSet,
		Sides:        memory.JoinSides(sp.whole().Sides, []schema.Side{side}),
	}}
	for _, part := range sp.parts {
		half.StaffWroteAt = later(half.StaffWroteAt, part.LastChanged())
	}
	if half.Status != schema.StatusResolved {
		half.ExpiresAt = stood.deadline
	}
	return half
}

// matterIDs gives each half the matter that it began as, so that undoing a merge brings both back.
func (sp *split) matterIDs(movedID, restID string) (moved, rest string) {
	taken := map[string]bool{"": true}
	for _, entry := range sp.draft.view.Current() {
		taken[entry.MatterID] = taken[entry.MatterID] || !slices.Contains(sp.parts, entry)
	}
	take := func(story account.Account, otherwise ...string) string {
		var ids []string
		for _, statement := range story {
			ids = append(ids, statement.Origin.MatterID)
		}
		ids = append(ids, otherwise...)
		id := ids[slices.IndexFunc(ids, func(id string) bool { return !taken[id] })] // the last is new
		taken[id] = true
		return id
	}
	rest = take(sp.rest, sp.whole().MatterID, store.MatterID(restID))
	return take(sp.moved, store.MatterID(movedID)), rest
}

// giveUnquoted leaves with the rest the sources that no statement quotes, as those of another program's account.
func (sp *split) giveUnquoted(rest *store.Entry) {
	var quoted schema.Memory
	addSources(&quoted, slices.Concat(sp.moved, sp.rest))
	whole := sp.whole()
	rest.TimesRaised = max(whole.TimesRaised-len(whole.Sessions), 0)
	rest.Turns = slices.DeleteFunc(slices.Clone(whole.Turns), func(id string) bool { return slices.Contains(quoted.Turns, id) })
	rest.Sessions = slices.DeleteFunc(slices.Clone(whole.Sessions), func(id string) bool { return slices.Contains(quoted.Sessions, id) })
}

// addParts adds a half, after as many closed parts as its account needs.
func (sp *split) addParts(open *store.Entry, story account.Account) {
	d := sp.draft
	limits := d.session.parts.Limits
	pieces := inPieces(story, limits.Account)
	entries := make([]*store.Entry, len(pieces))
	entries[len(pieces)-1] = open
	for i := len(pieces) - 2; i >= 0; i-- {
		next := entries[i+1]
		until := pieces[i][len(pieces[i])-1].Time
		entries[i] = &store.Entry{Memory: schema.Memory{
			ID:           store.ClosedPartID(next.ID),
			MatterID:     open.MatterID,
			Headline:     d.closedHeadline(until, open.Headline),
			Status:       schema.StatusNone,
			Metadata:     open.Metadata,
			StaffWroteAt: open.StaffWroteAt,
			Sides:        open.Sides,
			ContinuedIn:  next.ID,
		}}
		next.Continues = entries[i].ID
	}
	for i, entry := range slices.Backward(entries) {
		addSources(&entry.Memory, slices.Concat(pieces[:i+1]...)) // a continuation counts from the first part
		d.addVersion(entry, pieces[i], nil)
	}
}

// inPieces cuts a story between statements, so that each piece keeps to the limit.
func inPieces(story account.Account, limit int) []account.Account {
	var pieces []account.Account
	start := 0
	for end := 1; end < len(story); end++ {
		if utf8.RuneCountInString(story[start:end+1].Text()) > limit {
			pieces = append(pieces, story[start:end])
			start = end
		}
	}
	return append(pieces, story[start:])
}

// addSources gives m the turns, sessions and times of what the farmer said in a story.
func addSources(m *schema.Memory, story account.Account) {
	for _, statement := range story {
		if statement.Origin.FromStaff {
			continue
		}
		m.FirstSaid = earliest(m.FirstSaid, statement.Time)
		m.LastSaid = later(m.LastSaid, statement.Time)
		for _, quote := range statement.Evidence {
			m.FirstSaid = earliest(m.FirstSaid, quote.Time)
			m.Turns = append(m.Turns, quote.Turn)
			m.Sessions = append(m.Sessions, quote.Session)
		}
	}
}

// earliest takes the zero time for unknown.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
