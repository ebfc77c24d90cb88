package file

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

// visitDownload reads the file that Langfuse's page of one trace saves: {"trace": …, "observations": […]}.
func visitDownload(line int, download gjson.Result, visit func(line int, r *fields.Row) error) error {
	var trace fields.Row
	if err := trace.Fill(download.Get("trace")); err != nil {
		return atLine(line, err)
	}
	observations := download.Get("observations").Array()
	hasText := fields.Unwrap(trace[fields.Input]).String() != ""
	if hasText || len(observations) == 0 {
		return visit(line, &trace)
	}
	// The text is on its observations, so the trace stands as their root.
	root := trace
	root[fields.TraceID] = trace[fields.ID]
	root[fields.Start] = trace[fields.Time]
	if err := visit(line, &root); err != nil {
		return err
	}
	for _, observation := range observations {
		var step fields.Row
		if err := step.Fill(observation); err != nil {
			return atLine(line, err)
		}
		step[fields.TraceID] = trace[fields.ID]
		if step.Label(fields.Parent) == "" {
			inheritFrom(&trace, &step)
		}
		if err := visit(line, &step); err != nil {
			return err
		}
	}
	return nil
}

// inheritFrom gives a root observation what only its trace says.
func inheritFrom(trace, root *fields.Row) {
	root[fields.TraceName] = trace[fields.Name]
	for _, c := range []fields.Column{fields.UserID, fields.Session, fields.Environment, fields.Tags, fields.Metadata} {
		if trace[c].String() != "" {
			root[c] = trace[c]
		}
	}
}

// decodeCells reads a row of Langfuse's CSV export in which every cell is JSON. Its id tells, being in quotation marks.
func decodeCells(r *fields.Row) {
	id := r[fields.ID].Str
	if r.Kind() == fields.TurnRow || !strings.HasPrefix(id, `"`) || !fields.IsJSON(id) {
		return
	}
	for c, cell := range r {
		switch {
		case cell.Str == "null":
			r[c].Str = ""
		case strings.HasPrefix(cell.Str, `"`) && fields.IsJSON(cell.Str):
			r[c].Str = gjson.Parse(cell.Str).Str
		}
	}
}
