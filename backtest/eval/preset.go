package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/schema"
)

// PresetOptions shapes [RunPreset].
type PresetOptions struct {
	// Work is the folder for the results: an experiment's, or a new one.
	Work string
	// Turns are what "gate" and "batch-sizes" read; with none they read invented ones. "policy" reads the policy's cases.
	Turns []schema.Turn
	// Profile, if set, replaces the standing record's fields of the settings.
	Profile *schema.ProfileFields
}

// RunPreset runs "policy", "gate" or "batch-sizes": an eval for each part of it, whose labels are built in.
//
// Each part's result is saved in the work folder, masked, and is reused while the program, the model and the
// turns stay the same. A failed example is a result; the error is [dreamer.ErrPartial] if a part is unfinished.
func RunPreset(ctx context.Context, variables map[string]string, preset string, o PresetOptions) (_ PresetReport, err error) {
	settings, err := config.From(variables)
	if err != nil {
		return PresetReport{}, err
	}
	if o.Profile != nil {
		settings.Profile = *o.Profile
	}
	preset = strings.ReplaceAll(preset, "_", "-")
	parts, err := presetParts(ctx, preset, settings.Policy.Cases(), o.Turns)
	if err != nil {
		return PresetReport{}, err
	}
	if !settings.Model.IsSet() {
		return PresetReport{}, fault.Input("%s tests a model, and none is set: set DREAMER_BASE_URL and DREAMER_MODEL", preset)
	}
	if o.Work == "" {
		return PresetReport{}, fault.Input("%s needs --work, a folder for its results", preset)
	}
	dir, err := frozen.Own(o.Work)
	if err != nil {
		return PresetReport{}, err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()

	run := presetRun{settings: settings, model: llm.New(settings.Model), dir: dir}
	report := PresetReport{Preset: preset, Model: settings.Model.Name}
	for _, part := range parts {
		result, reused, err := run.resultOf(ctx, preset, part)
		if err != nil {
			return report, err
		}
		report.add(result, reused)
	}
	if report.Unfinished > 0 {
		return report, fault.Partial("%d of %d parts could not be checked; run %s again to try only those",
			report.Unfinished, len(parts), preset)
	}
	return report, nil
}

// presetRun is one call of [RunPreset]. Its parts share a client, which learns what the server refuses.
type presetRun struct {
	settings *config.Settings
	model    *llm.Client
	dir      *frozen.Dir
}

// resultOf evaluates a part, unless an earlier run finished it.
func (r presetRun) resultOf(ctx context.Context, preset string, part presetPart) (result partResult, reused bool, err error) {
	key, err := part.key(r.settings)
	if err != nil {
		return result, false, err
	}
	file := fmt.Sprintf("dry-runs/%s/%s.json", preset, key)
	if _, err := r.dir.Read(file, &result); err != nil {
		return result, false, err
	}
	reused = result.Finished
	if !reused {
		err = r.dir.Resumable(ctx, "calls/"+preset+"-"+key, func(ctx context.Context) (err error) {
			result, err = r.evaluate(ctx, part)
			return err
		})
		if err != nil {
			return result, false, err
		}
		if err := r.dir.Save(file, result); err != nil {
			return result, false, err
		}
	}
	result.Name = part.name
	result.File = file
	return result, reused, nil
}

// programChecksum stands for the checks, which are built in.
var programChecksum = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(path)
	return frozen.Checksum(program), err
})

// key names all that a part's result depends on, so that a stale verdict is never reused.
func (p presetPart) key(s *config.Settings) (string, error) {
	program, err := programChecksum()
	if err != nil {
		return "", fmt.Errorf("identify this program: %w", err)
	}
	inputs, err := json.Marshal([]any{
		program, s.Model.BaseURL, s.Model.Name, s.Model.ContextTokens, s.Model.ReasoningEffort, s.Model.ToolsInPrompt,
		s.Embedder.MarqoIndex, s.Embedder.Model, s.Limits, s.Profile, s.Memory.Timezone, p.batchSize, p.labels.turns,
		s.Policy.Digest(), p.labels.useful, p.labels.never,
	})
	return frozen.Checksum(inputs)[:16], err
}
