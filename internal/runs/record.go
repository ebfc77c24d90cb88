// Package runs keeps the record of past runs, in the store's bookkeeping. A record holds counts
// and kinds of reason, and nothing of any farmer.
package runs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

const kindRun store.Kind = "run"

// Ending says how a run ended.
type Ending string

// The endings. A run that was killed stays Unfinished.
const (
	Unfinished Ending = "unfinished"
	Done       Ending = "done"
	Partial    Ending = "partial"
	Failed     Ending = "failed"
)

// EndingOf returns the ending of a run that returned err.
func EndingOf(err error) Ending {
	switch {
	case err == nil:
		return Done
	case errors.Is(err, fault.ErrPartial):
		return Partial
	}
	return Failed
}

// NewID returns the id of a run that started then.
func NewID(started time.Time) string {
	return started.UTC().Format("20060102T150405Z") + "-" + strings.ToLower(rand.Text()[:6])
}

// The jobs that read no turns of their own.
const (
	JobConsolidate = "consolidate"
	JobApply       = "apply"
	JobRelearn     = "relearn"
)

// Run is the record of one run.
type Run struct {
	ID string `json:"id"`
	// Job is the proposer, [JobConsolidate], [JobApply] or [JobRelearn].
	Job string `json:"job"`
	// Model and PromptHash say what proposed, and under which policy. Model is empty if none did, and both are in format 1.
	Model      string `json:"model,omitempty"`
	PromptHash string `json:"prompt_hash,omitempty"`

	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended,omitzero"`
	Ending   Ending    `json:"ending"`
	Reverted time.Time `json:"reverted,omitzero"`
	// Cause says why the run failed or ended early. It holds no chat text, farmer or key.
	Cause string `json:"cause,omitempty"`
	// Collapsed is whether the run read far fewer turns than the nights before it.
	Collapsed bool `json:"collapsed"`
	// Parked counts the turns that the run gave up on.
	Parked int `json:"parked"`
	// ParkedInAll, unless nil, counts the store's parked turns when the run ended, whichever run parked them.
	ParkedInAll *int `json:"parked_in_all,omitempty"`
	// Outage is whether the model or the embedder was down for some batch.
	Outage bool `json:"outage,omitempty"`
	// Unreached is a digest of the farmer at whom a relearn stopped early. The next one starts with him.
	Unreached string `json:"unreached,omitempty"`
	// Alive is the last pulse of a run that has not ended. See [KeepAlive].
	Alive time.Time `json:"alive,omitzero"`

	Farmers   int `json:"farmers"`
	TurnsRead int `json:"turns_read"`
	TurnsNew  int `json:"turns_new"`
	TurnsLeft int `json:"turns_left"`
	Accepted  int `json:"accepted"`
	Rejected  int `json:"rejected"`
	Held      int `json:"held"`
	Blocked   int `json:"blocked"`

	// Batches counts those that reached a proposer.
	Batches          int `json:"batches"`
	ModelCalls       int `json:"model_calls"`
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	// Reasons counts the proposals that were not accepted, by their code. In records of format 1 the keys are prose.
	Reasons map[string]int `json:"reasons,omitempty"`
	// LagSeconds is how long the oldest new turn had waited when the run reached it.
	LagSeconds float64 `json:"lag_seconds"`
	// ReadSeconds is how long it took to read the turns and order the farmers.
	ReadSeconds float64 `json:"read_seconds,omitempty"`
}

// Learns reports whether the run's job is to read new turns.
func (r *Run) Learns() bool {
	return r.Job != JobConsolidate && r.Job != JobApply && r.Job != JobRelearn
}

// Clone returns a copy that later counting leaves alone.
func (r *Run) Clone() Run {
	clone := *r
	clone.Reasons = maps.Clone(r.Reasons)
	return clone
}

// Save stores the record, in place of any earlier one of that run.
func Save(ctx context.Context, state store.State, run Run) error {
	record, err := store.NewRecord(store.Key{Kind: kindRun, Name: run.ID}, run)
	if err != nil {
		return fmt.Errorf("record the run: %w", err)
	}
	if err := state.PutRecords(ctx, []store.Record{record}); err != nil {
		return fmt.Errorf("record the run: %w", err)
	}
	return nil
}

// Find returns the record of one run.
func Find(ctx context.Context, state store.State, id string) (run Run, found bool, err error) {
	return store.Lookup[Run](ctx, state, store.Key{Kind: kindRun, Name: id})
}

// List returns the runs, newest first.
func List(ctx context.Context, state store.State) ([]Run, error) {
	var runs []Run
	err := state.ScanRecords(ctx, kindRun, "", func(r store.Record) error {
		run, err := store.Decode[Run](r)
		runs = append(runs, run)
		return err
	})
	slices.SortFunc(runs, func(a, b Run) int { return b.Started.Compare(a.Started) })
	return runs, err
}
