package console

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

// Neither box is filled in with what is stored, so a form that comes back stale cannot undo another person's edit.

func deadlineOf(v *visit) (string, error) {
	day := typed(v, "deadline")
	switch {
	case !v.Typed.Has("no-deadline"):
		return day, nil
	case day != "":
		return "", fault.Input("nothing was written; either give a new deadline or remove it")
	}
	return schema.None, nil
}

// detailOf reads the one detail that a form sets or removes. It is nil for none.
func detailOf(v *visit) (schema.Metadata, error) {
	name := typed(v, "detail")
	remove := v.Typed.Has("no-detail")
	values := slices.DeleteFunc(strings.Split(typed(v, "values"), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	var value json.RawMessage
	var err error
	switch {
	case name == "" && !remove && len(values) == 0:
		return nil, nil
	case name == "":
		return nil, fault.Input("nothing was written; type the name of the detail")
	case remove && len(values) > 0:
		return nil, fault.Input("nothing was written; either give the detail a value or remove it")
	case remove:
		value, err = json.Marshal(schema.None)
	case len(values) == 0:
		return nil, fault.Input("nothing was written; type the value of the detail")
	case len(values) == 1:
		value, err = json.Marshal(values[0])
	default:
		value, err = json.Marshal(values)
	}
	return schema.Metadata{name: value}, err
}
