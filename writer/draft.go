package writer

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Draft gathers the proposals on one batch of turns. Call [Draft.Check] as often as needed, then
// [Draft.Finish] and [Draft.Commit]; or [Draft.Block] if the batch could not be checked.
type Draft struct {
	session *Session
	// refusal, if set, is why the draft can do no more.
	refusal error
	// base is the farmer's revision when the draft was started.
	base string
	// seed is what the ids derive from; at is the time of writing.
	seed string
	at   time.Time
	// plannedRevision, if set, is the revision by which an older plan knows this draft.
	plannedRevision string
	// author is who vouches for the proposals.
	author author

	turns []schema.Turn
	// earlier is the turn just before the first, masked, if the batch starts in mid-conversation.
	earlier *schema.Turn
	// planted holds, for each turn, the sentences that were cut from it, and secrets what was masked in any.
	planted [][]string
	secrets []string
	cuts    cuts
	// mentioned gives the figures of all the turns.
	mentioned func() figure.Set

	items  []*item
	rounds int

	// view is the session's, with the items in effect laid over it. touched holds the versions
	// that they made or retired, and made the ids of the former, in order.
	view           *memory.View
	touched        map[string]*store.Entry
	made           []string
	profileChanged bool
	// contents holds the rows that the model described, by version.
	contents map[string][]schema.ContentsRow
	change   *journal.Change
}

type author int

const (
	byProposer author = iota
	// byApproval is a held proposal that a person let through: it may read like an instruction, or like private life.
	byApproval
	// byStaff is a person's own text: it rests on no turn.
	byStaff
)

// Draft starts on a batch of the farmer's turns, which it masks. With no turns, the draft
// takes only merges, which need no evidence because they add no words to an account.
// If the session cannot take the batch, the draft does nothing, and [Draft.Finish] says why.
func (s *Session) Draft(batch []schema.Turn) *Draft {
	if err := s.checkBatch(batch); err != nil {
		return &Draft{refusal: err}
	}
	d := s.newDraft(make([]schema.Turn, len(batch)), s.writer.journal.Now())
	ids := []string{s.farmer, s.state.Record.Revision}
	for i, turn := range batch {
		cleaned := guard.CleanTurn(turn, s.previous[turn.ID].Assistant)
		d.turns[i] = cleaned.Turn
		d.planted[i] = cleaned.Planted
		d.secrets = append(d.secrets, distinct(cleaned.Secrets, squeezed)...)
		d.turns[i].Farmer = s.farmer
		ids = append(ids, turn.ID)
	}
	d.seed = text.Digest(ids...)
	if len(batch) > 0 {
		d.takeEarlier(s.previous[batch[0].ID])
	}
	for i := range d.turns {
		d.turns[i] = d.withoutSecretsIn(d.turns[i])
		for n, sentence := range d.planted[i] {
			d.planted[i][n] = d.withoutSecrets(sentence)
		}
		if s.marks[d.turns[i].ID].State == journal.TurnRejected {
			continue // they were held when the turn was first read
		}
		for _, sentence := range atMostAFew(d.planted[i]) {
			d.holdSentence(sentence, []schema.Citation{{Turn: i + 1, Quote: sentence}})
		}
	}
	d.cutEarlier()
	return d
}

func (s *Session) checkBatch(batch []schema.Turn) error {
	switch {
	case s == nil || s.state == nil:
		return errNoSession
	case s.refusal != nil:
		return s.refusal
	case !allOf(s.farmer, batch):
		return errOtherFarmer
	case slices.ContainsFunc(batch, s.isRemoved):
		return fault.Input("a turn belongs to what a person had removed; draft only the turns that Pending gives")
	case slices.ContainsFunc(batch, func(turn schema.Turn) bool { return s.pruned.Turns.Has(turn.ID) }):
		return fault.Input("a turn was learned, and retain has since closed it; draft only the turns that Pending gives")
	}
	return nil
}

var (
	errNoDraft   = fault.Input("this Draft was not started; get one from Session.Draft")
	errCommitted = fault.Input("the draft is committed; start another")
	errOvertaken = fault.Input("another draft was committed after this one was started; start it again")
)

// usable returns why the draft can do no more, if it cannot.
func (d *Draft) usable() error {
	switch {
	case d == nil:
		return errNoDraft
	case d.refusal != nil:
		return d.refusal
	case d.session == nil:
		return errNoDraft
	case d.session.refusal != nil:
		return d.session.refusal
	case d.base != d.session.state.Record.Revision:
		return errOvertaken
	}
	return nil
}

func (s *Session) newDraft(masked []schema.Turn, at time.Time) *Draft {
	d := &Draft{
		session:  s,
		base:     s.state.Record.Revision,
		at:       at,
		turns:    masked,
		planted:  make([][]string, len(masked)),
		contents: map[string][]schema.ContentsRow{},
	}
	d.mentioned = sync.OnceValue(func() figure.Set {
		var said []string
		for _, turn := range d.turns {
			said = append(said, turn.User, turn.Assistant)
		}
		return figure.Mentioned(said...)
	})
	d.reset()
	return d
}

func (d *Draft) reset() {
	d.view = d.session.state.View.Clone()
	d.touched = map[string]*store.Entry{}
	d.made = nil
	d.profileChanged = false
}

// View returns the farmer's memories with this draft laid over them, for the packages of this module.
func (d *Draft) View() *memory.View {
	if d == nil || d.view == nil {
		return memory.Of(noPoints{}, "", nil, schema.Profile{})
	}
	return d.view
}

// noPoints is the store behind the view of a draft that was refused.
type noPoints struct{}

func (noPoints) Get(context.Context, []string, bool) ([]store.Point, error) { return nil, nil }

func (noPoints) Scan(context.Context, store.Filter, func(store.Point) error) error { return nil }

// rebuild lays the items that still stand over a fresh view, after some were withdrawn.
func (d *Draft) rebuild() {
	d.reset()
	for _, it := range d.items {
		if it.inEffect() {
			_ = d.decide(it) // one that built on a withdrawn item is rejected, and says so
		}
	}
}

// put lays a version over the view.
func (d *Draft) put(entry *store.Entry) {
	d.view.Put(entry)
	d.touched[entry.ID] = entry
}

func (d *Draft) results() []schema.Result {
	results := make([]schema.Result, len(d.items))
	for i, it := range d.items {
		results[i] = it.Result
		if entry := d.touched[it.ID]; entry != nil && it.Result.Outcome == schema.Accepted {
			results[i].After = &entry.Memory
		}
	}
	return results
}
