package langfusetest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (s *Server) listTraces(query url.Values, request int) (object, int) {
	limit, ok := s.limit(query, 100)
	if !ok {
		return nil, http.StatusBadRequest
	}
	var matches []*Trace
	for i := range s.traces {
		if t := &s.traces[i]; allows(query, "name", t.Name) && passes(query, t, t.Time, "fromTimestamp", "toTimestamp") {
			matches = append(matches, t)
		}
	}
	switch query.Get("orderBy") {
	case "id.asc":
		slices.SortFunc(matches, func(a, b *Trace) int { return strings.Compare(a.ID, b.ID) })
	case "timestamp.desc":
		if request%2 == 0 {
			slices.Reverse(matches)
		}
		slices.SortStableFunc(matches, func(a, b *Trace) int { return b.Time.Compare(a.Time) })
	case "":
		// The order in which they were added stands for a server that orders in some way of its own.
	default:
		return nil, http.StatusBadRequest
	}
	page, _ := strconv.Atoi(query.Get("page"))
	page = max(page, 1)
	data := []object{}
	for _, t := range matches[min((page-1)*limit, len(matches)):min(page*limit, len(matches))] {
		data = append(data, t.render(wants(query, "io") || !query.Has("fields")))
	}
	s.served += len(data)
	meta := object{"page": page, "limit": limit, "totalItems": len(matches), "totalPages": (len(matches) + limit - 1) / limit}
	return object{"data": data, "meta": meta}, http.StatusOK
}

func (t *Trace) render(withText bool) object {
	rendered := object{
		"id":           t.ID,
		"name":         t.Name,
		"timestamp":    timestamp(t.Time),
		"userId":       orNull(t.UserID),
		"sessionId":    orNull(t.SessionID),
		"environment":  t.Environment,
		"tags":         t.Tags,
		"input":        nil,
		"output":       nil,
		"metadata":     object{},
		"observations": []string{},
	}
	if withText {
		rendered["input"], rendered["output"], rendered["metadata"] = parsed(t.Input), parsed(t.Output), parsedMetadata(t.Metadata, nil)
	}
	return rendered
}

// parsedMetadata cuts long values, unless isWhole is nil or accepts the key.
func parsedMetadata(metadata map[string]any, isWhole func(key string) bool) object {
	const maxChars = 200
	rendered := object{}
	for key, value := range metadata {
		if chars := []rune(stored(value)); len(chars) > maxChars && isWhole != nil && !isWhole(key) {
			value = string(chars[:maxChars])
		}
		rendered[key] = parsed(value)
	}
	return rendered
}

func (s *Server) oneTrace(id string) (object, int) {
	at := slices.IndexFunc(s.traces, func(t Trace) bool { return t.ID == id })
	if at < 0 {
		return nil, http.StatusNotFound
	}
	var observations []object
	for _, e := range s.traces[at].events(V3) {
		observations = append(observations, object{
			"id":                  e.id,
			"traceId":             id,
			"parentObservationId": orNull(e.parent),
			"name":                e.Name,
			"type":                cmp.Or(e.Type, "SPAN"),
			"startTime":           timestamp(e.start),
			"input":               parsed(e.Input),
			"output":              parsed(e.Output),
			"metadata":            parsedMetadata(e.Metadata, nil),
		})
	}
	reply := s.traces[at].render(true)
	reply["observations"] = observations
	return reply, http.StatusOK
}

// event is an observation with its place in a trace.
type event struct {
	Observation
	trace      *Trace
	id, parent string
	start      time.Time
	isRoot     bool
}

// position orders events: the list runs from the greatest down.
func (e event) position() string { return timestamp(e.start) + " " + e.trace.ID + " " + e.id }

func (t *Trace) events(api API) []event {
	root := event{
		Observation: Observation{Name: t.Name, Metadata: t.Metadata},
		trace:       t,
		id:          t.ID + "-root",
		start:       t.Time,
		isRoot:      true,
	}
	var events []event
	if api == V4 {
		added := root
		added.id = "t-" + t.ID
		added.Input = t.Input
		added.Output = t.Output
		events = append(events, added)
		root.parent = added.id
	}
	events = append(events, root)
	ids := map[string]string{"": root.id}
	for i, o := range t.Observations {
		e := event{
			Observation: o,
			trace:       t,
			id:          fmt.Sprintf("%s-%d", t.ID, i),
			parent:      ids[o.Parent],
			start:       t.Time.Add(time.Duration(i+1) * time.Millisecond),
		}
		events = append(events, e)
		ids[o.Name] = e.id
	}
	return events
}

func (s *Server) listObservations(query url.Values) (object, int) {
	limit, ok := s.limit(query, 1000)
	after, err := base64.StdEncoding.DecodeString(query.Get("cursor"))
	var filters []struct{ Type, Column, Operator, Value string }
	if !ok || err != nil || json.Unmarshal([]byte(cmp.Or(query.Get("filter"), "[]")), &filters) != nil {
		return nil, http.StatusBadRequest
	}
	for _, f := range filters {
		if f.Type != "string" || f.Column != "traceName" || f.Operator != "=" {
			return nil, http.StatusBadRequest
		}
		query.Set("traceName", f.Value)
	}
	var matches []event
	for i := range s.traces {
		t := &s.traces[i]
		if !allows(query, "traceName", t.Name) || !allows(query, "traceId", t.ID) {
			continue
		}
		for _, e := range t.events(s.api) {
			if allows(query, "isRootObservation", strconv.FormatBool(e.isRoot)) &&
				passes(query, t, e.start, "fromStartTime", "toStartTime") &&
				(len(after) == 0 || e.position() < string(after)) {
				matches = append(matches, e)
			}
		}
	}
	slices.SortFunc(matches, func(a, b event) int {
		return cmp.Or(b.start.Compare(a.start), strings.Compare(b.trace.ID+" "+b.id, a.trace.ID+" "+a.id))
	})
	data := []object{}
	meta := object{}
	if len(matches) > limit {
		matches = matches[:limit]
		meta["cursor"] = base64.StdEncoding.EncodeToString([]byte(matches[limit-1].position()))
	}
	for _, e := range matches {
		data = append(data, e.render(query))
	}
	s.served += len(data)
	return object{"data": data, "meta": meta}, http.StatusOK
}

func (e event) render(query url.Values) object {
	t := e.trace
	rendered := object{
		"id":                  e.id,
		"traceId":             t.ID,
		"parentObservationId": orNull(e.parent),
		"type":                cmp.Or(e.Type, "SPAN"),
		"startTime":           timestamp(e.start),
	}
	if wants(query, "basic") || !query.Has("fields") {
		rendered["name"], rendered["isRootObservation"] = e.Name, e.isRoot
		rendered["userId"], rendered["sessionId"], rendered["environment"] = t.UserID, t.SessionID, t.Environment
	}
	if wants(query, "trace_context") {
		rendered["traceName"], rendered["tags"] = t.Name, t.Tags
	}
	if wants(query, "io") {
		rendered["input"], rendered["output"] = stored(e.Input), stored(e.Output)
	}
	if wants(query, "metadata") {
		expanded := strings.Split(query.Get("expandMetadata"), ",")
		rendered["metadata"] = parsedMetadata(e.Metadata, func(key string) bool { return slices.Contains(expanded, key) })
	}
	return rendered
}
