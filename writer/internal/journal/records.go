package journal

import (
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// The kinds of bookkeeping that the writer keeps.
const (
	KindTurn     store.Kind = "turn"
	KindFarmer   store.Kind = "farmer"
	KindJournal  store.Kind = "journal"
	KindHeld     store.Kind = "held"
	KindDecision store.Kind = "decision"
	// KindCopied is the bookkeeping of a copy that reindex made. It is not copied on.
	KindCopied store.Kind = "copied"
	// Erasure marks and leases outlive an erasure, so their keys hold a digest and not the farmer's id.
	KindErasure store.Kind = "erasure"
	KindLease   store.Kind = "lease"
)

// Key names the farmer's journal.
func Key(farmer string) store.Key { return store.Key{Kind: KindJournal, Farmer: farmer} }

// TurnKey names a [TurnMark].
func TurnKey(farmer, turn string) store.Key {
	return store.Key{Kind: KindTurn, Farmer: farmer, Name: turn}
}

// HeldKey names a proposal that waits for a person.
func HeldKey(farmer, id string) store.Key { return store.Key{Kind: KindHeld, Farmer: farmer, Name: id} }

// FarmerKey names a [FarmerRecord].
func FarmerKey(farmer string) store.Key { return store.Key{Kind: KindFarmer, Farmer: farmer} }

// ErasureKey names an [ErasureMark].
func ErasureKey(farmer string) store.Key {
	return store.Key{Kind: KindErasure, Name: text.Digest(farmer)}
}

func leaseKey(farmer string) store.Key { return store.Key{Kind: KindLease, Name: text.Digest(farmer)} }

// TurnState says whether a turn is read again.
type TurnState string

// The states of a turn.
const (
	TurnDone TurnState = "done"
	// TurnRejected is done, but a proposal that cited it broke a rule.
	TurnRejected TurnState = "rejected"
	TurnPending  TurnState = "pending"
	// TurnParked was blocked in BlocksBeforeParking runs.
	TurnParked TurnState = "parked"
	// TurnForgotten supported something that a person removed. It is never read again.
	TurnForgotten TurnState = "forgotten"
)

// BlocksBeforeParking is how many runs may be blocked on a turn.
const BlocksBeforeParking = 3

// TurnMark records what became of one turn. It holds none of the turn's text.
type TurnMark struct {
	State  TurnState `json:"state"`
	Time   time.Time `json:"time,omitzero"`
	RunID  string    `json:"run_id,omitempty"`
	Reason string    `json:"reason,omitempty"`
	// Versions are those that were made from it.
	Versions []string `json:"versions,omitempty"`
	// Blocks counts the runs that were blocked on it, outages aside.
	Blocks int `json:"blocks,omitempty"`
	// Cuts are the places of what a model named as private.
	Cuts []Cut `json:"cuts,omitempty"`
	// Model and PromptHash name what read it. A worker's need not be those of the run's record.
	Model      string `json:"model,omitempty"`
	PromptHash string `json:"prompt_hash,omitempty"`
	// Earlier, without its versions, is the mark that a relearn replaced. It has no state if there was none.
	Earlier *TurnMark `json:"earlier,omitempty"`
	// RecordedAt is when it was read. A mark without it has neither Fields nor Unaccepted.
	RecordedAt time.Time `json:"recorded_at,omitzero"`
	// Fields are those of the standing record that it gave a value.
	Fields     []string     `json:"fields,omitempty"`
	Unaccepted []Unaccepted `json:"unaccepted,omitempty"`
}

// FarmerRecord is rewritten by every change to a farmer.
type FarmerRecord struct {
	// Revision is the id of the last change. The next change's ids derive from it.
	Revision string `json:"revision"`
	// Inherited is set if another program wrote some of the memories, and so left no turn marks.
	Inherited bool     `json:"inherited,omitempty"`
	Removed   Removals `json:"removed,omitempty"`
	// Former are the numbers that he has moved from. The digests of his earlier removals are made with them.
	Former []string `json:"former,omitempty"`
	// Replaced holds, by field of the standing record, the value before the current one.
	Replaced map[string]ReplacedValue `json:"replaced,omitempty"`
	// Decided holds the turns behind the held proposals that people have decided.
	Decided []string `json:"decided_turns,omitempty"`
}

type decision = Decision

// Decision records that a person decided something, and when. It holds no removed text.
type Decision struct {
	Action string    `json:"action"`
	Ref    string    `json:"ref"`
	At     time.Time `json:"at"`
}

// ReplacedValue is what a field of the standing record held before the run that last set it.
type ReplacedValue struct {
	RunID    string            `json:"run_id"`
	Value    string            `json:"value,omitempty"`
	Evidence []schema.Evidence `json:"evidence,omitempty"`
	// At is when it was replaced, and Older holds the values before it, newest first.
	At    time.Time       `json:"recorded_at,omitzero"`
	Older []ReplacedValue `json:"older,omitempty"`
}

// AddMarks adds, by turn, those of the records that are marks.
func AddMarks(marks map[string]TurnMark, records ...store.Record) error {
	for _, record := range records {
		if record.Kind != KindTurn {
			continue
		}
		mark, err := store.Decode[TurnMark](record)
		if err != nil {
			return err
		}
		marks[record.Name] = mark
	}
	return nil
}
