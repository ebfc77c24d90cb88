package engine

import (
	"context"
	"math"
	"sync"

	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// Estimate is what a run would take. The fields are those that dreamer.Estimate documents.
type Estimate struct {
	Farmers          int
	Turns            int
	Batches          int
	Calls            int
	PromptTokens     int
	CompletionTokens int
	Hours            *float64
	PastRuns         int
}

// Estimate counts the work of a job, and prices it at the pace of past runs. It calls no model and writes nothing.
func (e *Engine) Estimate(ctx context.Context, job Job) (Estimate, error) {
	job.DryRun = true
	r := e.runOf(job)
	if err := r.open(ctx, checkOptions); err != nil {
		return Estimate{}, err
	}
	work, err := r.divide(ctx)
	if err != nil {
		return Estimate{}, interruptedOr(ctx, err)
	}
	defer work.turns.Close()
	reading := r.elapsed()
	ready := func(farmer string) ([]schema.Turn, error) {
		_, turns, err := work.turns.ShareOf(farmer)
		return turns, err
	}
	var load workload
	err = r.survey(ctx, r.job.sample(work.farmers), ready, func(_ int, session *writer.Session) { load.add(r, session) })
	if err != nil {
		return Estimate{}, interruptedOr(ctx, err)
	}
	past, err := runs.List(ctx, e.parts.Store)
	if err != nil {
		return Estimate{}, interruptedOr(ctx, err)
	}
	estimate := forecast(load.batches, runs.PaceOf(past, r.result.Job, r.result.Model), r.job.usesModel())
	estimate.Farmers = load.farmers
	estimate.Turns = load.turns
	if estimate.Hours != nil {
		*estimate.Hours += reading.Hours()
	}
	if estimate.PromptTokens == 0 && r.job.usesModel() {
		opening := propose.OpeningTokens(e.proposerParts(), r.job.Proposer, r.job.Instructions)
		estimate.PromptTokens = load.batches*opening + callsPerBatch*load.turnTokens
	}
	return estimate, nil
}

// forecast prices a number of batches, whose turns have been read.
func forecast(batches int, pace runs.Pace, usesModel bool) Estimate {
	estimate := Estimate{Batches: batches, PastRuns: pace.Runs}
	if pace.Runs == 0 {
		if usesModel {
			estimate.Calls = batches * callsPerBatch
		}
		return estimate
	}
	scale := float64(batches) / float64(pace.Batches)
	scaled := func(count int) int { return int(math.Round(scale * float64(count))) }
	estimate.Calls = scaled(pace.Calls)
	estimate.PromptTokens = scaled(pace.PromptTokens)
	estimate.CompletionTokens = scaled(pace.CompletionTokens)
	estimate.Hours = new(scale * pace.Learning.Hours())
	return estimate
}

// workload counts pending turns, in the batches that a run would make of them.
type workload struct {
	mu         sync.Mutex
	farmers    int
	turns      int
	batches    int
	turnTokens int
}

func (w *workload) add(r *run, session *writer.Session) {
	retried, fresh := session.Pending()
	w.addBatches(r, session, retried, r.job.retryBatchSize())
	w.addBatches(r, session, fresh, r.job.BatchSize)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.farmers++
	w.turns += len(retried) + len(fresh)
}

func (w *workload) addBatches(r *run, session *writer.Session, turns []schema.Turn, size int) {
	for len(turns) > 0 {
		batch := r.nextBatch(turns, size)
		turns = turns[len(batch):]
		if session.Draft(batch).IsSmallTalk() {
			continue
		}
		tokens := 0
		for _, turn := range batch {
			tokens += text.EstimateTokens(turn.User) + text.EstimateTokens(turn.Assistant)
		}
		w.mu.Lock()
		w.batches++
		w.turnTokens += tokens
		w.mu.Unlock()
	}
}
