package cli

import (
	"encoding/json"
	"os"

	"github.com/amulmemory/amul-memory/writer"
)

func readPlan(path string) (*writer.Plan, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	plan := new(writer.Plan)
	return plan, plan.UnmarshalJSON(content)
}

func savePlan(path string, plan *writer.Plan) error {
	content, err := json.MarshalIndent(plan, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(content, '\n'), 0o600)
}
