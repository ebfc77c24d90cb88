package tracing

import "encoding/json"

// export is an OTLP/HTTP request in its JSON form, with the few fields that we fill.
type export struct {
	ResourceSpans []resourceSpans `json:"resourceSpans"`
}

type resourceSpans struct {
	Resource struct {
		Attributes []attribute `json:"attributes"`
	} `json:"resource"`
	ScopeSpans []scopeSpans `json:"scopeSpans"`
}

type scopeSpans struct {
	Scope struct {
		Name string `json:"name"`
	} `json:"scope"`
	Spans []span `json:"spans"`
}

type span struct {
	TraceID    string      `json:"traceId"`
	ID         string      `json:"spanId"`
	Parent     string      `json:"parentSpanId,omitempty"`
	Name       string      `json:"name"`
	Start      int64       `json:"startTimeUnixNano,string"`
	End        int64       `json:"endTimeUnixNano,string"`
	Attributes []attribute `json:"attributes"`
}

type attribute struct {
	Key   string `json:"key"`
	Value struct {
		Text string `json:"stringValue"`
	} `json:"value"`
}

func textAttribute(key, value string) attribute {
	a := attribute{Key: key}
	a.Value.Text = value
	return a
}

func jsonAttribute(key string, value any) attribute {
	encoded, _ := json.Marshal(value) // strings and whole numbers cannot fail
	return textAttribute(key, string(encoded))
}

func exportOf(events []event) export {
	const service = "dreamer"
	var scope scopeSpans
	scope.Scope.Name = service
	for _, e := range events {
		scope.Spans = append(scope.Spans, spanOf(e))
	}
	resource := resourceSpans{ScopeSpans: []scopeSpans{scope}}
	resource.Resource.Attributes = []attribute{textAttribute("service.name", service)}
	return export{[]resourceSpans{resource}}
}

// spanOf makes a trace its own root span. Langfuse v4 keeps no trace apart from its spans, so each
// names the trace, user and session.
func spanOf(e event) span {
	root := e.trace.ID[:16]
	s := span{TraceID: e.trace.ID, ID: root, Name: e.trace.Name, Start: e.trace.Timestamp.UnixNano(), End: e.end.UnixNano(),
		Attributes: []attribute{
			textAttribute("langfuse.trace.name", e.trace.Name), textAttribute("user.id",
				e.trace.UserID), textAttribute("session.id", e.trace.SessionID),
		}}
	g := e.generation
	if g == nil {
		s.Attributes = append(s.Attributes, jsonAttribute("langfuse.observation.output", e.trace.Output))
		return s
	}
	s.ID = g.ID
	s.Parent = root
	s.Name = g.Name
	s.Start = g.StartTime.UnixNano()
	s.Attributes = append(s.Attributes,
		textAttribute("langfuse.observation.type", "generation"),
		textAttribute("langfuse.observation.model.name", g.Model),
		jsonAttribute("langfuse.observation.input", g.Input),
		jsonAttribute("langfuse.observation.output", g.Output),
		jsonAttribute("langfuse.observation.usage_details", map[string]int{"input": g.Usage.Input, "output": g.Usage.Output}))
	if g.Level != "" {
		s.Attributes = append(s.Attributes,
			textAttribute("langfuse.observation.level",
				string(g.Level)), textAttribute("langfuse.observation.status_message", g.StatusMessage))
	}
	return s
}
