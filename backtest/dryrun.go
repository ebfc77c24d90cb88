package backtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// dryRunOptions shapes a [dryRun].
type dryRunOptions struct {
	// Work is an experiment's folder, or a new one. dryRun takes its lock.
	Work string
	// Turns are what "gate" and "batch-sizes" read; with none they read invented ones. "policy" always reads its own.
	Turns []schema.Turn
}

// DryRunReport is what a preset found. Its JSON form holds each proposal and model call.
type DryRunReport struct {
	Preset string `json:"preset"`
	Model  string `json:"model"`
	// Passed and Failed count the invented examples, which have a right answer. Unfinished parts are neither.
	Passed     int `json:"passed"`
	Failed     int `json:"failed"`
	Unfinished int `json:"unfinished"`
	// Reused counts the parts that an earlier run had finished.
	Reused int `json:"reused"`

	parts []dryRunResult
}

// dryRun is [RunPreset] on the given services and turns.
func dryRun(ctx context.Context, services *wire.Services, preset string, o dryRunOptions) (report DryRunReport, err error) {
	preset = strings.ReplaceAll(preset, "_", "-")
	parts, err := dryRunParts(ctx, preset, o.Turns)
	switch {
	case err != nil:
		return report, err
	case services.Model == nil:
		return report, fault.Input("%s tests a model, and none is set: set DREAMER_BASE_URL and DREAMER_MODEL", preset)
	case o.Work == "":
		return report, fault.Input("%s needs --work, a folder for its results", preset)
	}
	dir, err := frozen.Own(o.Work)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	report = DryRunReport{Preset: preset, Model: services.Model.Name()}
	err = inScratchStore(ctx, services.Settings, func(scratch *wire.Services) error {
		scratch.Model, scratch.Embedder, scratch.Now = services.Model, services.Embedder, services.Now
		for _, part := range parts {
			if err := report.runPart(ctx, scratch, dir, part); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && report.Unfinished > 0 {
		err = fault.Partial("%d of %d parts could not be checked; run %s again to try only those", report.Unfinished, len(parts), preset)
	}
	return report, err
}

func (r *DryRunReport) runPart(ctx context.Context, services *wire.Services, dir *frozen.Dir, part dryRunPart) error {
	key, err := part.key(services)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("dry-runs/%s/%s.json", r.Preset, key)
	var result dryRunResult
	if _, err := dir.Read(name, &result); err != nil {
		return err
	}
	if result.Finished {
		r.Reused++
	} else {
		if result, err = part.run(ctx, services); err != nil {
			return err
		}
		if err := dir.Save(name, result); err != nil {
			return err
		}
	}
	result.Name, result.File = part.name, name
	switch {
	case !result.Finished:
		r.Unfinished++
	case result.Verdict == verdictPass:
		r.Passed++
	case result.Verdict == verdictFail:
		r.Failed++
	}
	r.parts = append(r.parts, result)
	return nil
}

// programChecksum stands for the prompts and the checks, which are both built in.
var programChecksum = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(path)
	return frozen.Checksum(program), err
})

// key names all that a part's result depends on, so that a stale verdict is never reused.
func (p dryRunPart) key(services *wire.Services) (string, error) {
	program, err := programChecksum()
	if err != nil {
		return "", fmt.Errorf("identify this program: %w", err)
	}
	s, model := services.Settings, services.Settings.Model
	inputs, err := json.Marshal([]any{
		program, model.BaseURL, model.Name, model.ContextTokens, model.ReasoningEffort, model.ToolsInPrompt,
		s.Embedder.MarqoIndex, s.Embedder.Model, s.Limits, s.Profile, s.Memory.Timezone, p.batchSize, p.turns,
	})
	return frozen.Checksum(inputs)[:16], err
}

// MarshalJSON adds the parts to the counts.
func (r DryRunReport) MarshalJSON() ([]byte, error) {
	type counts DryRunReport
	return json.Marshal(struct {
		counts
		Parts []dryRunResult `json:"parts"`
	}{counts(r), r.parts})
}

// String gives a line for each part with its decisions under it, and then the totals for each batch size.
func (r DryRunReport) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s, with %s. Dry run: nothing is stored.\n\n", r.Preset, r.Model)
	var sizes []int
	bySize := map[int][]dryRunResult{}
	for _, part := range r.parts {
		lead := part.Name
		if part.Verdict != "" {
			lead = part.Verdict + "  " + lead
		}
		fmt.Fprintf(&out, "%s: %s\n", lead, dryRunTotals(part))
		for _, line := range part.lines() {
			fmt.Fprintf(&out, "      %s\n", strings.Join(strings.Fields(line), " "))
		}
		if bySize[part.BatchSize] == nil {
			sizes = append(sizes, part.BatchSize)
		}
		bySize[part.BatchSize] = append(bySize[part.BatchSize], part)
	}
	for _, size := range sizes {
		fmt.Fprintf(&out, "\nIn all, at a cap of %d: %s", size, dryRunTotals(bySize[size]...))
	}
	out.WriteString("\n")
	if r.Passed+r.Failed > 0 {
		fmt.Fprintf(&out, "%d passed, %d failed. ", r.Passed, r.Failed)
	}
	fmt.Fprintf(&out, "%d unfinished, %d reused. The model's answers are in the work folder, under dry-runs/%s.", r.Unfinished, r.Reused, r.Preset)
	return out.String()
}
