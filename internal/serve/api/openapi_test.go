package api

import (
	"cmp"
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
	stale := s.expect(409, adminToken, "POST "+base+"/entries/"+oldPayment+`/forget {"dry_run":true}`)
	conforms("a conflict", spec.Get("components.responses.Stale"+content), stale.Raw)

	security := map[web.Role]string{web.Staff: `[{"staff":[]}]`, web.Admin: `[{"admin":[]}]`}
	routes := []string{"GET /health", "GET /openapi.json"}
	for _, enabled := range []string{"true", "false"} {
		s.expect(200, adminToken, "PUT "+base+`/settings {"memory_enabled":`+enabled+`}`)
		for _, route := range new(server).routes() {
			name := route.method + " " + farmerPath + route.path
			routes = append(routes, name)
			operation := operations[name]
			if operation.Get("security").Raw != security[route.role] {
				t.Errorf("%s is described with another role", name)
			}
			example := operation.Get("requestBody.content.application/json.example").Raw
			call := route.method + " " + base + strings.Replace(route.path, "{id}", cow, 1) + " " + example
			call = cmp.Or(everyRead[route.method+" "+route.path], call)
			if body := strings.SplitN(call+" ", " ", 3)[2]; strings.TrimSpace(body) != "" {
				conforms(name+"'s body", operation.Get("requestBody"+content), body)
			}
			if operation.Get("responses.200.content.text/html").Exists() {
				s.download(adminToken, call)
				continue
			}
			conforms(name, operation.Get(answer), s.expect(200, adminToken, call).Raw)
		}
	}
	for name, fields := range map[string][]string{
		"POST /memory/{farmer}/entries":              fieldsOf[addition](),
		"POST /memory/{farmer}/entries/{id}/correct": fieldsOf[correction](),
		"POST /memory/{farmer}/entries/{id}/forget":  fieldsOf[forgetting](),
		"PUT /memory/{farmer}/learning":              fieldsOf[learningSwitch](),
		"POST /memory/{farmer}/erase":                fieldsOf[erasing](),
	} {
		described := slices.Sorted(maps.Keys(operations[name].Get("requestBody" + content + ".properties").Map()))
		if !slices.Equal(described, slices.Sorted(slices.Values(fields))) {
			t.Errorf("%s is described with the fields %v, and takes %v", name, described, fields)
		}
	}
	slices.Sort(routes)
	if described := slices.Sorted(maps.Keys(operations)); !slices.Equal(described, slices.Compact(routes)) {
		t.Errorf("described %v, served %v", described, routes)
	}
}
