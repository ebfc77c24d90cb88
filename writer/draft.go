package writer

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Draft gathers the proposals on one batch of turns. Call [Draft.Check] as often as needed, then
// [Draft.Finish] and [Draft.Commit]; or [Draft.Block] if the batch could not be checked.
type Draft struct {
	session *Session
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
	change   *change
}

type author int

const (
	byProposer author = iota
	// byApproval is a held proposal that a person let through: it may read like an instruction.
	byApproval
	// byStaff is a person's own text: it rests on no turn.
	byStaff
)

// Draft starts on a batch of the farmer's turns, which it masks. With no turns, the draft
// takes only merges, which need no evidence because they add no words to an account.
func (s *Session) Draft(batch []schema.Turn) *Draft {
	d := s.newDraft(make([]schema.Turn, len(batch)), s.writer.now())
	ids := []string{s.farmer, s.record.Revision}
	for i, turn := range batch {
		cleaned := guard.CleanTurn(turn, s.previous[turn.ID].Assistant)
		d.turns[i], d.planted[i], d.secrets = cleaned.Turn, cleaned.Planted, append(d.secrets, distinct(cleaned.Secrets, squeezed)...)
		d.turns[i].Farmer, ids = s.farmer, append(ids, turn.ID)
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
		if s.marks[d.turns[i].ID].State == turnRejected {
			continue // they were held when the turn was first read
		}
		for _, sentence := range atMostAFew(d.planted[i]) {
			d.holdSentence(sentence, []schema.Citation{{Turn: i + 1, Quote: sentence}})
		}
	}
	return d
}

// takeEarlier masks the turn before the batch. One that a person had removed stays unread.
func (d *Draft) takeEarlier(turn schema.Turn) {
	s := d.session
	if turn.ID == "" || s.isRemoved(turn) {
		return
	}
	cleaned := guard.CleanTurn(turn, s.previous[turn.ID].Assistant)
	d.secrets = append(d.secrets, distinct(cleaned.Secrets, squeezed)...)
	d.earlier = new(d.withoutSecretsIn(cleaned.Turn))
	d.earlier.Farmer = s.farmer
}

func (s *Session) newDraft(masked []schema.Turn, at time.Time) *Draft {
	d := &Draft{session: s, at: at, turns: masked, planted: make([][]string, len(masked)), contents: map[string][]schema.ContentsRow{}}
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
	d.view, d.touched, d.made, d.profileChanged = d.session.view.Clone(), map[string]*store.Entry{}, nil, false
}

// Turns returns the batch as a proposer may see it: secrets masked, a person's illness and planted instructions cut.
func (d *Draft) Turns() []schema.Turn { return d.turns }

// Earlier returns the turn just before the batch, masked, or nil. It explains the first turn, and cannot be cited.
func (d *Draft) Earlier() *schema.Turn { return d.earlier }

// earlierTurn is the index of the turn before the batch.
const earlierTurn = -1

func (d *Draft) turn(at int) schema.Turn {
	if at == earlierTurn {
		return *d.earlier
	}
	return d.turns[at]
}

// turnBefore returns the index of the turn that a turn follows in its session.
func (d *Draft) turnBefore(at int) (before int, found bool) {
	for before = at - 1; before >= 0; before-- {
		if d.turns[before].Session == d.turns[at].Session {
			return before, true
		}
	}
	return earlierTurn, d.earlier != nil && d.earlier.Session == d.turns[at].Session
}

// questionBefore returns the index of the turn before, if the assistant asked something in it.
func (d *Draft) questionBefore(at int) (before int, found bool) {
	before, found = d.turnBefore(at)
	return before, found && strings.Contains(d.turn(before).Assistant, "?")
}

// IsSmallTalk reports whether the batch holds only greetings, none of which answers a question.
func (d *Draft) IsSmallTalk() bool {
	for at, turn := range d.turns {
		if !text.IsSmallTalk(turn.User) || d.mayBeConsent(at) {
			return false
		}
	}
	return true
}

// mayBeConsent reports whether an "ok" may have accepted an offer: it follows a question, and the answer gives a reference.
func (d *Draft) mayBeConsent(at int) bool {
	_, asked := d.questionBefore(at)
	return asked && slices.ContainsFunc(figure.Claims(d.turns[at].Assistant), func(f figure.Figure) bool { return f.Kind == figure.Identifier })
}

// View returns the farmer's memories with this draft laid over them, for the packages of this module.
func (d *Draft) View() *memory.View { return d.view }

// withPlanted returns the farmer's words in a turn, with the sentences that were cut as planted.
func (d *Draft) withPlanted(at int) string {
	return strings.Join(append([]string{d.turns[at].User}, d.planted[at]...), "\n")
}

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
