package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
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
	if err != nil {
		return fmt.Errorf("save the plan: %w", err)
	}
	if err := os.WriteFile(path, append(content, '\n'), 0o600); err != nil {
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
