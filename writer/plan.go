package writer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

const (
	planFormat = 2
	remakePlan = "make one with run --dry-run --plan FILE"
)

var (
	errNoPlan = fault.Input("no plan is given")
	errEdited = fault.Input("the plan was edited or damaged after it was checked; %s", remakePlan)
)

// Plan is what a dry run would write. It is opaque; its JSON form is versioned, holds masked text
// only, and can be applied by a later release. The zero value is an empty plan.
type Plan struct {
	mu   sync.Mutex
	file planFile
	// stream, if set, gets the farmers in place of file.
	stream *planStream
}

type planFile struct {
	Format int `json:"plan_format"`
	// Store and Embedder are those that the plan was made for.
	Store    string       `json:"store"`
	Embedder string       `json:"embedder"`
	Farmers  []farmerPlan `json:"farmers"`
	// Checksum shows an edit. It is no signature: Apply runs the checks in code again whatever it says.
	Checksum string `json:"checksum"`
}

type farmerPlan struct {
	Farmer string `json:"farmer"`
	proposer
	// Base is the farmer's fingerprint when he was planned.
	Base  string `json:"base"`
	Steps []step `json:"steps"`
	// Relearn is set, in place of Steps, by a new reading of done turns.
	Relearn *relearnPlan `json:"relearn,omitempty"`
}

// batches returns the steps that name the farmer's turns.
func (p farmerPlan) batches() []step {
	if p.Relearn != nil {
		return p.Relearn.Reading
	}
	return p.Steps
}

// resultsUpTo returns the decisions that are carried out once that many of the batches are written.
func (p farmerPlan) resultsUpTo(batches int) []schema.Result {
	if p.Relearn != nil && batches > 0 {
		return p.Relearn.results()
	}
	return resultsOf(p.Steps[:batches])
}

// replaying returns the options under which the plan's steps come to what they did.
func (p farmerPlan) replaying(dryRun bool) Options {
	return Options{RunID: p.RunID, Model: p.Model, PromptHash: p.PromptHash, DryRun: dryRun, NoModel: true}
}

// step is one committed draft: enough to make it again without a model, and what must come of that.
type step struct {
	Seed     string    `json:"seed"`
	Revision string    `json:"revision"`
	At       time.Time `json:"at"`
	// Turns are masked, and keep their text only where a proposal that stands rests on them. So does Earlier.
	Earlier  *schema.Turn                    `json:"earlier_turn,omitempty"`
	Turns    []schema.Turn                   `json:"turns"`
	Items    []*item                         `json:"proposals"`
	Contents map[string][]schema.ContentsRow `json:"contents,omitempty"`
	Versions []schema.Memory                 `json:"versions"`
	// Cuts are what the marks record, by turn.
	Cuts map[string][]journal.Cut `json:"cuts,omitempty"`
}

func (st step) allTurns() []schema.Turn {
	if st.Earlier == nil {
		return st.Turns
	}
	return append([]schema.Turn{*st.Earlier}, st.Turns...)
}

func (p *Plan) add(farmer farmerPlan) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stream != nil {
		p.stream.add(farmer)
		return
	}
	p.file.Farmers = append(p.file.Farmers, farmer)
}

// sorted returns the plan with its farmers in a stable order.
func (p *Plan) sorted() planFile {
	if p == nil {
		return planFile{Format: planFormat}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	file := p.file
	file.Format = cmp.Or(file.Format, planFormat)
	file.Farmers = slices.SortedStableFunc(
		slices.Values(file.Farmers),
		func(a, b farmerPlan) int { return strings.Compare(a.Farmer, b.Farmer) },
	)
	return file
}

// Results returns the decision on each proposal, farmer by farmer.
func (p *Plan) Results() []schema.Result {
	var results []schema.Result
	for _, farmer := range p.sorted().Farmers {
		results = append(results, farmer.resultsUpTo(len(farmer.batches()))...)
	}
	return results
}

func resultsOf(steps []step) []schema.Result {
	var results []schema.Result
	for _, st := range steps {
		for _, it := range st.Items {
			result := it.Result
			if i := slices.IndexFunc(st.Versions, func(m schema.Memory) bool { return m.ID == it.ID }); i >= 0 {
				result.After = &st.Versions[i]
			}
			results = append(results, result)
		}
	}
	return results
}

// digest is of the content, not the bytes, so that a plan survives an editor's line ends, spacing, escapes and key order.
func (p farmerPlan) digest() (string, error) {
	content, err := rawjson.Canonical(p)
	return text.Digest(string(content)), err
}

func (p farmerPlan) isHollow() bool {
	return p.Farmer == "" || slices.Contains(p.items(), nil) || (p.Relearn != nil && (len(p.Steps) > 0 || p.Relearn.isHollow()))
}

func (f planFile) checksumOf(farmerDigests []string) string {
	return text.Digest(append([]string{strconv.Itoa(f.Format), f.Store, f.Embedder}, farmerDigests...)...)
}

func (f planFile) each(visit func(farmerPlan) error) error {
	for _, farmer := range f.Farmers {
		if err := visit(farmer); err != nil {
			return err
		}
	}
	return nil
}

// MarshalJSON returns the plan's versioned JSON form.
func (p *Plan) MarshalJSON() ([]byte, error) {
	if p != nil && p.stream != nil {
		return nil, errStreamed
	}
	file := p.sorted()
	var digests []string
	for _, farmer := range file.Farmers {
		digest, err := farmer.digest()
		if err != nil {
			return nil, err
		}
		digests = append(digests, digest)
	}
	file.Checksum = file.checksumOf(digests)
	return json.Marshal(file)
}

// UnmarshalJSON reads what [Plan.MarshalJSON] or [StreamPlan] wrote, in this release or an earlier one.
func (p *Plan) UnmarshalJSON(content []byte) error {
	if p == nil {
		return errNoPlan
	}
	reader, err := readPlan(bytes.NewReader(content))
	if err != nil {
		return err
	}
	file := reader.head
	err = reader.each(func(farmer farmerPlan) error {
		file.Farmers = append(file.Farmers, farmer)
		return nil
	})
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.file = file
	return nil
}
