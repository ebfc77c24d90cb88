package dreamer

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/matter"
	"github.com/amulmemory/amul-memory/internal/overlay"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

//go:embed prompts/consolidate.txt
var consolidateTemplate string

var mergeAnswer = llm.Tool{Name: proposeTool.Name, Description: "Propose merges.", Parameters: json.RawMessage(
	`{"type":"object","properties":{"memories":{"type":"array","items":{"type":"object","properties":{` +
		`"replaces":{"type":"array","items":{"type":"string"}},"headline":{"type":"string"}},"required":["replaces","headline"]}}},"required":["memories"]}`)}

const (
	// kindConsolidated records which memories a farmer had when he was last looked at.
	kindConsolidated store.Kind = "consolidated"
	// fragmentsPerCall and fragmentChars bound one prompt.
	fragmentsPerCall = 12
	fragmentChars    = 300
)

// Consolidate finds memories that may be fragments of one matter, has the model propose merges, and
// sends those through the writer. It skips farmers who have not changed since it last looked. Of the
// options it heeds Farmers, DryRun, Plan, the budgets, Report and Log.
func (d *Dreamer) Consolidate(ctx context.Context, options Options) (Summary, error) {
	if d.services.Model == nil {
		return Summary{}, fault.Input("consolidate needs a model: set DREAMER_BASE_URL and DREAMER_MODEL")
	}
	options.Proposer = Pipeline
	r, err := d.newRun(ctx, options)
	if err != nil {
		return Summary{}, err
	}
	farmers := slices.Compact(slices.Sorted(slices.Values(r.options.Farmers)))
	if len(farmers) == 0 {
		if farmers, err = d.farmersWithSeveralMemories(ctx); err != nil {
			return r.summary, interruptedOr(ctx, err)
		}
	}
	r.summary.Farmers = len(farmers)
	r.record.Job = "consolidate"
	err = r.forEach(ctx, farmers, r.consolidate)
	return r.summary, r.end(ctx, err)
}

func (d *Dreamer) farmersWithSeveralMemories(ctx context.Context) ([]string, error) {
	counts := map[string]int{}
	err := d.services.Store.Scan(ctx, store.Filter{NotTypes: store.InternalTypes(), CurrentOnly: true}, func(p store.Point) error {
		header, err := store.DecodeHeader(p)
		counts[header.Farmer]++
		return err
	})
	maps.DeleteFunc(counts, func(farmer string, count int) bool { return count < 2 || farmer == "" })
	return slices.Sorted(maps.Keys(counts)), err
}

func (r *run) consolidate(ctx context.Context, report *FarmerReport) (err error) {
	db, key := r.services.Store, store.Key{Kind: kindConsolidated, Farmer: report.Farmer}
	view, err := overlay.Load(ctx, db, report.Farmer, false)
	if err != nil {
		return err
	}
	seen, _, err := store.Lookup[string](ctx, db, key)
	if err != nil || seen == versionsName(view) || len(fragments(view.Current())) == 0 {
		return err
	}
	session, err := r.begin(ctx, report.Farmer, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	if err := r.start(ctx, r.services.Now()); err != nil {
		return err
	}
	draft := session.Draft(nil)
	problem := r.withinBudget(ctx, draft, r.proposeMerges)
	if _, err := r.settle(ctx, draft, problem, report); err != nil || problem != nil || r.options.DryRun {
		return err
	}
	record, err := store.NewRecord(key, versionsName(draft.View()))
	if err != nil {
		return err
	}
	return db.PutRecords(context.WithoutCancel(ctx), []store.Record{record})
}

func (r *run) proposeMerges(ctx context.Context, draft *writer.Draft) error {
	for _, group := range fragments(draft.View().Current()) {
		proposals, err := r.askForProposals(ctx, r.mergeBrief(group), mergeAnswer, min(maxAnswerTokens, r.services.Settings.Model.ContextTokens/5))
		if err != nil {
			return err
		}
		draft.Check(schema.Proposals{Memories: proposals.Memories})
	}
	return nil
}

func versionsName(view *overlay.View) string {
	var ids strings.Builder
	for _, entry := range view.Current() {
		ids.WriteString(entry.ID)
	}
	return store.DeriveID(ids.String())
}

// fragments groups the memories that may belong together, with related ones in the same prompt.
// The parts of a continued account are left out: they are apart because they are too long for one.
func fragments(current []*store.Entry) [][]*store.Entry {
	left := slices.DeleteFunc(slices.Clone(current), func(e *store.Entry) bool { return e.ContinuedIn != "" })
	var prompts [][]*store.Entry
	for len(left) > 0 {
		group := []*store.Entry{left[0]}
		left = left[1:]
		for i := 0; i < len(group); i++ {
			left = slices.DeleteFunc(left, func(other *store.Entry) bool {
				related := len(group) < fragmentsPerCall && matter.Related(matter.Cached(&group[i].Memory), matter.Cached(&other.Memory)) >= matter.Likely
				if related {
					group = append(group, other)
				}
				return related
			})
		}
		switch last := len(prompts) - 1; {
		case len(group) < 2:
		case last >= 0 && len(prompts[last])+len(group) <= fragmentsPerCall:
			prompts[last] = append(prompts[last], group...)
		default:
			prompts = append(prompts, group)
		}
	}
	return prompts
}

func (d *Dreamer) mergeBrief(group []*store.Entry) []llm.Message {
	var b strings.Builder
	for _, entry := range group {
		b.WriteString(d.memoryBlock(entry, entry.Headline+" Account: "+text.Clip(entry.Account, fragmentChars)))
	}
	return []llm.Message{{Role: llm.System, Content: render(consolidateTemplate, d.services.Settings)}, {Role: llm.User, Content: b.String()}}
}
