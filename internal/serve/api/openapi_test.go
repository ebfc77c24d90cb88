package api

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/web"
)

func TestOpenAPIDescribesTheRoutesAndTheirAnswers(t *testing.T) {
	s := newSite(t)
	spec := s.expect(200, "", "GET /openapi.json")
	operations := map[string]gjson.Result{}
	for path, item := range spec.Get("paths").Map() {
		for method, operation := range item.Map() {
			if method != "parameters" {
				operations[strings.ToUpper(method)+" "+path] = operation
			}
		}
	}
	conforms := func(what string, schema gjson.Result, value string) {
		t.Helper()
		whole := strings.ReplaceAll(
			`{"allOf":[`+schema.Raw+`],"$defs":`+spec.Get("components.schemas").Raw+`}`,
			"#/components/schemas/",
			"#/$defs/",
		)
		var parsed jsonschema.Schema
		if !schema.Exists() || json.Unmarshal([]byte(whole), &parsed) != nil {
			t.Fatalf("%s has no schema", what)
		}
		resolved, err := parsed.Resolve(nil)
		if err == nil {
			err = resolved.Validate(gjson.Parse(value).Value())
		}
		if err != nil {
			t.Errorf("%s: %v", what, err)
		}
	}
	const answer, content = "responses.200.content.application/json.schema", ".content.application/json.schema"
	conforms("health", operations["GET /health"].Get(answer), s.expect(200, "", "GET /health").Raw)
	conforms("an error", spec.Get("components.responses.Error"+content), s.expect(401, "", everyRead["GET /keys"]).Raw)

	// The first round turns reply use on, and the second off.
	routes := []string{"GET /health", "GET /openapi.json"}
	for _, enabled := range []string{"true", "false"} {
		calls := maps.Clone(everyRead)
		calls["PUT /settings"] = "PUT " + base + `/settings {"memory_enabled":` + enabled + `}`
		for _, route := range new(server).routes() {
			name, call := route.method+" "+farmerPath+route.path, calls[route.method+" "+route.path]
			routes = append(routes, name)
			conforms(name, operations[name].Get(answer), s.expect(200, adminToken, call).Raw)
			if parts := strings.SplitN(call, " ", 3); len(parts) == 3 {
				conforms(name+"'s body", operations[name].Get("requestBody"+content), parts[2])
			}
			if onlyAdmin := operations[name].Get("security").Raw == `[{"admin":[]}]`; onlyAdmin != (route.role > web.Reader) {
				t.Errorf("%s is described with another token", name)
			}
		}
	}
	slices.Sort(routes)
	if described := slices.Sorted(maps.Keys(operations)); !slices.Equal(described, slices.Compact(routes)) {
		t.Errorf("described %v, served %v", described, routes)
	}
}
