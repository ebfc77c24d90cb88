package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer"
)

// kindConsolidated records which memories a farmer had when he was last looked at.
const kindConsolidated store.Kind = "consolidated"

// Consolidate has the model propose merges of memories that may be fragments of one matter, and sends
// those through the writer. It skips farmers who have not changed since it last looked, or whose learning is off.
func (e *Engine) Consolidate(ctx context.Context, job Job) (Result, error) {
	job.Proposer = propose.Pipeline
	r := e.runOf(job)
	r.result.Job = runs.JobConsolidate
	r.publish()
	err := r.open(ctx, e.checkConsolidate)
	if err == nil {
		err = r.consolidateAll(ctx)
	}
	err = r.end(ctx, err)
	return r.result, err
}

func (e *Engine) checkConsolidate(job Job) error {
	if e.parts.Model == nil {
		return fault.Input("consolidate needs a model: set DREAMER_BASE_URL and DREAMER_MODEL")
	}
	return e.check(job)
}

func (r *run) consolidateAll(ctx context.Context) (err error) {
	farmers := slices.Compact(slices.Sorted(slices.Values(r.job.Farmers)))
	if len(farmers) == 0 {
		farmers, err = r.farmersWithSeveralMemories(ctx)
		if err != nil {
			return interruptedOr(ctx, err)
		}
	}
	r.result.Farmers = len(farmers)
	return r.forEach(ctx, farmers, r.consolidate)
}

func (e *Engine) farmersWithSeveralMemories(ctx context.Context) ([]string, error) {
	counts := map[string]int{}
	err := e.parts.Store.Scan(ctx, store.Filter{NotTypes: store.InternalTypes(), CurrentOnly: true}, func(p store.Point) error {
		header, err := store.DecodeHeader(p)
		counts[header.Farmer]++
		return err
	})
	maps.DeleteFunc(counts, func(farmer string, count int) bool { return count < 2 || farmer == "" })
	return slices.Sorted(maps.Keys(counts)), err
}

func consolidatedKey(farmer string) store.Key {
	return store.Key{Kind: kindConsolidated, Farmer: farmer}
}

func (r *run) consolidate(ctx context.Context, report *FarmerReport) error {
	view, err := memory.Load(ctx, r.parts.Store, report.Farmer, false)
	if err != nil {
		return err
	}
	seen, _, err := store.Lookup[string](ctx, r.parts.Store, consolidatedKey(report.Farmer))
	if err != nil {
		return err
	}
	if seen == fingerprint(view) || !propose.HasFragments(view.Current()) {
		return nil
	}
	settings, err := r.parts.Writer.Settings(ctx, report.Farmer)
	if err != nil || !settings.Learning {
		return err
	}
	session, err := r.begin(ctx, report.Farmer, nil)
	if err != nil {
		return err
	}
	err = r.merge(ctx, session, report)
	return errors.Join(err, session.Close())
}

func (r *run) merge(ctx context.Context, session *writer.Session, report *FarmerReport) error {
	if err := r.start(ctx, r.parts.Now()); err != nil {
		return err
	}
	draft := session.Draft(nil)
	problem := r.withinBudget(ctx, draft, func(ctx context.Context, draft *writer.Draft) error {
		return propose.Merges(ctx, r.proposerParts(), draft)
	})
	_, err := r.commitOrBlock(ctx, draft, problem, report)
	if err != nil || problem != nil || r.job.DryRun {
		return err
	}
	record, err := store.NewRecord(consolidatedKey(report.Farmer), fingerprint(draft.View()))
	if err != nil {
		return err
	}
	return r.parts.Store.PutRecords(context.WithoutCancel(ctx), []store.Record{record})
}

// fingerprint changes whenever the farmer's current memories do.
func fingerprint(view *memory.View) string {
	var ids strings.Builder
	for _, entry := range view.Current() {
		ids.WriteString(entry.ID)
	}
	return store.DeriveID(ids.String())
}
