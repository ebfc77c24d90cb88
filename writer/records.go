package writer

import (
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
)

// The kinds of bookkeeping that the writer keeps.
const (
	kindTurn     store.Kind = "turn"
	kindFarmer   store.Kind = "farmer"
	kindJournal  store.Kind = "journal"
	kindHeld     store.Kind = "held"
	kindDecision store.Kind = "decision"
	// Erasure marks and leases outlive an erasure, so their keys hold a digest and not the farmer's id.
	kindErasure store.Kind = "erasure"
	kindLease   store.Kind = "lease"
)

func turnKey(farmer, turn string) store.Key {
	return store.Key{Kind: kindTurn, Farmer: farmer, Name: turn}
}
func heldKey(farmer, id string) store.Key { return store.Key{Kind: kindHeld, Farmer: farmer, Name: id} }
func farmerKey(farmer string) store.Key   { return store.Key{Kind: kindFarmer, Farmer: farmer} }
func journalKey(farmer string) store.Key  { return store.Key{Kind: kindJournal, Farmer: farmer} }
func erasureKey(farmer string) store.Key {
	return store.Key{Kind: kindErasure, Name: text.Digest(farmer)}
}
func leaseKey(farmer string) store.Key { return store.Key{Kind: kindLease, Name: text.Digest(farmer)} }

type turnState string

const (
	turnDone turnState = "done"
	// turnRejected is done, but a proposal that cited it broke a rule.
	turnRejected turnState = "rejected"
	turnPending  turnState = "pending"
	// turnParked was blocked in blocksBeforeParking runs.
	turnParked turnState = "parked"
	// turnForgotten supported something that a person removed. It is never read again.
	turnForgotten turnState = "forgotten"
)

const blocksBeforeParking = 3

// turnMark records what became of one turn. It holds none of the turn's text.
type turnMark struct {
	State  turnState `json:"state"`
	Time   time.Time `json:"time,omitzero"`
	RunID  string    `json:"run_id,omitempty"`
	Reason string    `json:"reason,omitempty"`
	// Versions are those that were made from it.
	Versions []string `json:"versions,omitempty"`
	// Blocks counts the runs that were blocked on it, outages aside.
	Blocks int `json:"blocks,omitempty"`
}

// farmerRecord is rewritten by every change to a farmer.
type farmerRecord struct {
	// Revision is the id of the last change. The next change's ids derive from it.
	Revision string `json:"revision"`
	// Inherited is set if another program wrote some of the memories, and so left no turn marks.
	Inherited bool      `json:"inherited,omitempty"`
	Removed   []removal `json:"removed,omitempty"`
	// Replaced holds, by field of the standing record, the value before the current one.
	Replaced map[string]replacedValue `json:"replaced,omitempty"`
}

// removal lets us know removed text again in an earlier turn, without keeping it.
type removal struct {
	At      time.Time `json:"at"`
	Digests []string  `json:"digests"`
}

// erasureMark keeps an erased farmer's earlier turns from being learned again.
type erasureMark struct {
	// Until is the time of the last turn that is skipped.
	Until        time.Time   `json:"until"`
	StopLearning bool        `json:"stop_learning,omitempty"`
	Decided      []time.Time `json:"decided"`
}

func (e erasureMark) covers(turn time.Time) bool {
	return e.StopLearning || (!e.Until.IsZero() && !turn.After(e.Until))
}

// decision records that a person decided something, and when. It holds no removed text.
type decision struct {
	Action string    `json:"action"`
	Ref    string    `json:"ref"`
	At     time.Time `json:"at"`
}
