package console

import (
	"context"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// fieldRow is a field of the standing record, to be edited.
type fieldRow struct {
	// ProfileField is zero for a field that only an earlier policy defined, which can only be emptied.
	schema.ProfileField
	Field   string
	Value   string
	Version version
}

func fieldFact(field, value string) string {
	if value == "" {
		return keyWords(field) + " is now empty."
	}
	return keyWords(field) + " is now: " + value
}

func (c *console) recordOf(ctx context.Context, farmer string) (map[string]string, error) {
	view, err := memory.Load(ctx, c.services.Store, farmer, false)
	if err != nil {
		return nil, err
	}
	return view.Profile().Values, nil
}

func (c *console) fieldRows(ctx context.Context, farmer string) (rows []fieldRow, err error) {
	values, err := c.recordOf(ctx, farmer)
	defined := c.services.Settings.Profile.Fields
	fields := slices.AppendSeq(slices.Collect(maps.Keys(defined)), maps.Keys(values))
	slices.Sort(fields)
	for _, field := range slices.Compact(fields) {
		value := values[field]
		rows = append(rows, fieldRow{ProfileField: defined[field], Field: field, Value: value, Version: version{fieldFact(field, value)}})
	}
	return rows, err
}

func (c *console) fieldSubject(v *visit) (subject, error) {
	field := v.PathValue("field")
	farmer, err := c.farmerOf(v.Context(), v.PathValue("handle"))
	read := func(ctx context.Context) (version, error) {
		values, err := c.recordOf(ctx, farmer)
		return version{fieldFact(field, values[field])}, err
	}
	return subject{farmer: farmer, version: read}, err
}

func (c *console) editField(v *visit, about subject) (change, error) {
	field := v.PathValue("field")
	if v.Typed.Has("clear") {
		return c.clearField(about.farmer, field), nil
	}
	value := typed(v, "value")
	if value == "" {
		return change{}, fault.Input("nothing was written; type the new value, or choose Empty it")
	}
	do := func(ctx context.Context) (outcome, error) {
		edited, err := c.writer.SetProfile(ctx, about.farmer, field, value, writer.ProfileEdit{})
		notice := "The standing record of farmer " + c.label(about.farmer) + " is saved. " + fieldFact(field, edited.After)
		return outcome{event: "field set", notice: notice, next: c.farmerURL(about.farmer)}, err
	}
	return change{do: do}, nil
}

func (c *console) clearField(farmer, field string) change {
	look := func(ctx context.Context) (preview, error) {
		edited, err := c.writer.ClearProfile(ctx, farmer, field, writer.ProfileEdit{DryRun: true})
		return preview{
			Question: "Empty this field for farmer " + c.label(farmer) + "?",
			Removes:  true,
			Note:     "Its quotes go too. Only staff, or what the farmer says from now on, can fill it again.",
			Button:   "Empty it",
			Heading:  "What goes",
			Lists:    []previewList{{keyWords(field), []string{edited.Before}}},
		}, err
	}
	do := func(ctx context.Context) (outcome, error) {
		_, err := c.writer.ClearProfile(ctx, farmer, field, writer.ProfileEdit{})
		notice := "The standing record of farmer " + c.label(farmer) + " is saved. " + fieldFact(field, "")
		return outcome{event: "field cleared", notice: notice, next: c.farmerURL(farmer)}, err
	}
	return change{preview: look, do: do}
}
