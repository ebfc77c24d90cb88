package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const maxPlanBytes = 256 << 20

// checkPlanPath finds out before any model call that the plan could not be saved.
func checkPlanPath(path string) error {
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fault.Input("--plan %s: there is no folder %s; make it first", path, filepath.Dir(path))
	}
	switch file, err := os.Stat(path); {
	case err == nil && file.IsDir():
		return fault.Input("--plan %s is a folder; name a file", path)
	case err == nil && file.Mode().IsRegular() && file.Size() > 0 && !holdsPlan(path):
		return fault.Input("--plan %s would overwrite a file that is not a plan; name another, or remove it first", path)
	}
	return nil
}

// holdsPlan also knows a plan that was edited or cut short, which may be replaced as any other.
func holdsPlan(path string) bool {
	content, err := textfile.Read(path, maxPlanBytes)
	return err == nil && bytes.Contains(content, []byte(`"plan_format"`))
}

func savePlan(path string, plan *writer.Plan) error {
	content, err := json.MarshalIndent(plan, "", " ")
	if err == nil {
		err = os.WriteFile(path, append(content, '\n'), 0o600)
	}
	if err != nil {
		return fmt.Errorf("save the plan: %w", err)
	}
	return nil
}

func readPlan(path string) (*writer.Plan, error) {
	content, err := textfile.Read(path, maxPlanBytes)
	if err != nil {
		return nil, err
	}
	plan := new(writer.Plan)
	if err := plan.UnmarshalJSON(content); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return plan, nil
}

func (a *app) applyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "apply FILE",
		Short:   "Write exactly what a saved dry run planned, with no model call",
		Example: "  dreamer run --dry-run --plan plan.json\n  dreamer apply plan.json",
		Args:    takes("a plan FILE"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			plan, err := readPlan(args[0])
			if err != nil {
				return err
			}
			results, err := services.Writer().Apply(ctx, plan)
			if err != nil && len(results) == 0 {
				return err
			}
			return errors.Join(err, a.showApplied(services, results))
		}),
	}
}

func (a *app) showApplied(services *wire.Services, results []schema.Result) error {
	view := &runView{app: a, zone: services.Settings.Zone}
	var summary dreamer.Summary
	counts := map[schema.Outcome]int{}
	for start, end := 0, 0; start < len(results); start = end {
		for ; end < len(results) && results[end].Farmer == results[start].Farmer; end++ {
			counts[results[end].Outcome]++
		}
		view.farmer(results[start].Farmer, results[start:end])
		summary.Farmers++
	}
	summary.Accepted, summary.Rejected, summary.Held = counts[schema.Accepted], counts[schema.Rejected], counts[schema.Held]
	switch {
	case a.json:
		return view.summary(summary)
	case len(results) == 0:
		a.say("The plan has no proposal that is not written already.")
	default:
		a.say("Applied the plan for %s: %d accepted, %d rejected, %d held.", text.Count(summary.Farmers, "farmer"), summary.Accepted, summary.Rejected, summary.Held)
	}
	return nil
}
