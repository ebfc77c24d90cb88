package transfer

import (
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
)

// checkAssistant refuses another assistant's export. Memories with no bookkeeping are no export, and are anybody's.
func (t *Transfer) checkAssistant(file *importFile) error {
	owner := ""
	for _, farmer := range slices.Sorted(maps.Keys(file.byFarmer)) { // what is no farmer's comes first
		lines, err := file.points(farmer)
		if err != nil {
			return err
		}
		_, records, err := splitLines(lines)
		if err != nil {
			return err
		}
		for _, record := range records {
			owner = fit.Unmarked()
			if record.Key == fit.AssistantKey {
				owner, _ = store.Decode[string](record) // a damaged name is nobody's
				return t.Journal.Fit.CheckAssistant("the file", owner)
			}
		}
		if owner != "" {
			return t.Journal.Fit.CheckAssistant("the file", owner)
		}
	}
	return nil
}
