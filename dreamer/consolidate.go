package dreamer

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

//go:embed prompts/consolidate.txt
var consolidateTemplate string

// merges is the model's answer: proposals with no words for an account.
type merges struct {
	Memories []struct {
		Replaces []string `json:"replaces"`
		Headline string   `json:"headline"`
	} `json:"memories"`
}

var mergeTool = llm.ToolFor[merges](proposeTool.Name, "Propose merges.")

const (
	// kindConsolidated records which memories a farmer had when he was last looked at.
	kindConsolidated store.Kind = "consolidated"
	// fragmentsPerCall and fragmentChars bound one prompt.
	fragmentsPerCall = 12
	fragmentChars    = 300
	// fragmentGap is the longest silence between two memories that are only possibly one matter.
	fragmentGap = 60 * 24 * time.Hour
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
	view, err := memory.Load(ctx, db, report.Farmer, false)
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
		var refs shortRefs
		maxTokens := min(maxAnswerTokens, r.services.Settings.Model.ContextTokens/5)
		answer, err := llm.Ask[merges](ctx, r.services.Model, r.mergeBrief(group, &refs), mergeTool, maxTokens, nil)
		if err != nil {
			return err
		}
		var proposals schema.Proposals
		for _, merge := range answer.Memories {
			proposals.Memories = append(proposals.Memories, schema.Proposal{Replaces: merge.Replaces, Headline: merge.Headline})
		}
		draft.Check(refs.expand(proposals))
	}
	return nil
}

func versionsName(view *memory.View) string {
	var ids strings.Builder
	for _, entry := range view.Current() {
		ids.WriteString(entry.ID)
	}
	return store.DeriveID(ids.String())
}

// fragments groups the memories that may belong together, with related ones in the same prompt.
// The parts of a continued account are left out: they are apart because they are too long for one.
func fragments(current []*store.Entry) [][]*store.Entry {
	var groups [][]*store.Entry
	for _, entry := range current {
		if entry.ContinuedIn == "" {
			groups = append(groups, []*store.Entry{entry})
		}
	}
	// The likely pairs come first, so that doubtful ones cannot crowd them out of a prompt.
	groups = gather(gather(groups, likelyOneMatter), possiblyOneMatter)
	groups = slices.DeleteFunc(groups, func(group []*store.Entry) bool { return len(group) < 2 })
	return gather(groups, func(_, _ *store.Entry) bool { return true })
}

// gather joins the groups that have a related pair between them, as far as a prompt has room.
func gather(left [][]*store.Entry, related func(a, b *store.Entry) bool) (groups [][]*store.Entry) {
	for len(left) > 0 {
		group := left[0]
		left = left[1:]
		for i := 0; i < len(group); i++ {
			left = slices.DeleteFunc(left, func(other []*store.Entry) bool {
				joins := len(group)+len(other) <= fragmentsPerCall && slices.ContainsFunc(other, func(e *store.Entry) bool { return related(group[i], e) })
				if joins {
					group = append(group, other...)
				}
				return joins
			})
		}
		groups = append(groups, group)
	}
	return groups
}

func likelyOneMatter(a, b *store.Entry) bool {
	return matter.Related(matter.Cached(&a.Memory), matter.Cached(&b.Memory)) >= matter.Likely
}

var (
	schemes = lexicon.Named("scheme")
	outlays = lexicon.Named("project", "purchase")
)

// possiblyOneMatter leaves to the model what the word lists cannot settle, among memories of about the
// same time: a weak likeness, a subject that they do not know, or an outlay and a way to pay for it.
func possiblyOneMatter(a, b *store.Entry) bool {
	x, y := matter.Cached(&a.Memory), matter.Cached(&b.Memory)
	if matter.Apart(x, y) || a.FirstSaid.Sub(b.LastSaid) > fragmentGap || b.FirstSaid.Sub(a.LastSaid) > fragmentGap {
		return false
	}
	return matter.Related(x, y) > 0 || x.Topics().Empty() || y.Topics().Empty() ||
		x.Has(schemes) && y.Has(outlays) || y.Has(schemes) && x.Has(outlays)
}

func (d *Dreamer) mergeBrief(group []*store.Entry, refs *shortRefs) []llm.Message {
	var b strings.Builder
	for _, entry := range group {
		b.WriteString(d.memoryBlock(refs.of(entry.ID), entry, fragmentChars))
	}
	return []llm.Message{{Role: llm.System, Content: render(consolidateTemplate, d.services.Settings)}, {Role: llm.User, Content: b.String()}}
}
