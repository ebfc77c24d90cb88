package mcp

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/recall/tools"
	"github.com/amulmemory/amul-memory/internal/wire"
)

const (
	farmer     = "9000000001"
	cow        = "00000000-0000-4000-8000-000000000001"
	neighbours = "00000000-0000-4000-8000-000000000002"
)

var everyCall = map[string]string{
	tools.Search: `{"query":"swollen udder"}`, tools.List: `{}`,
	tools.Read: `{"memory_ref":"` + cow + `"}`, contextTool: `{"query":"how is Gauri's udder?"}`,
}

// agent is the SDK's client on a server whose store is made after it starts.
type agent struct {
	*testing.T
	*sdk.ClientSession
	services *wire.Services
	elapsed  atomic.Int64
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newAgent(t *testing.T) *agent {
	settings, err := config.From(map[string]string{"MEMORY_DB": filepath.Join(t.TempDir(), "m.db")})
	must(t, err)
	a := &agent{T: t}
	a.services, err = wire.Open(t.Context(), settings)
	must(t, err)
	start := time.Now()
	a.services.Now = func() time.Time { return start.Add(time.Duration(a.elapsed.Load())) }
	near, far := sdk.NewInMemoryTransports()
	_, err = newServer(a.wired(), farmer).Connect(t.Context(), far, nil)
	must(t, err)
	a.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(a.Close(), a.services.Close())) })

	a.expect(contextTool, everyCall[contextTool], false, "Nothing")
	_, err = a.services.Writer().Import(t.Context(), strings.NewReader(
		`{"id":"`+cow+`","payload":{"farmer_id":"9000000001","headline":"Gauri has a swollen udder.","expanded":"`+strings.Repeat(
			"Gauri's udder is still swollen. ",
			170,
		)+`"}}
{"id":"`+neighbours+`","payload":{"farmer_id":"9000000002","headline":"Wants a loan.","expanded":"Wants a loan."}}`,
	))
	must(t, err)
	return a
}

func (a *agent) call(name, arguments string) (text string, failed bool) {
	result, err := a.CallTool(a.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		a.Errorf("%s: %v", name, err)
		return "", true
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func (a *agent) expect(name, arguments string, wantError bool, want string) string {
	a.Helper()
	text, failed := a.call(name, arguments)
	if failed != wantError || !strings.Contains(text, want) {
		a.Errorf("%s %s gave %.200s (error: %t), want %q", name, arguments, text, failed, want)
	}
	return text
}

func TestToolsReadOnlyTheirFarmer(t *testing.T) {
	a := newAgent(t)
	listed, err := a.ListTools(t.Context(), nil)
	if must(t, err); len(listed.Tools) != len(everyCall) {
		t.Errorf("there are %d tools", len(listed.Tools))
	}
	for _, tool := range listed.Tools {
		if _, named := tool.InputSchema.(map[string]any)["properties"].(map[string]any)["farmer"]; named ||
			!tool.Annotations.ReadOnlyHint {
			t.Errorf("%s takes a farmer, or is not marked read-only", tool.Name)
		}
		a.expect(tool.Name, everyCall[tool.Name], false, "Gauri has a swollen udder.")
	}
	a.expect(contextTool, `{"query":7}`, true, "must be")
	a.expect(contextTool, `{}`, true, "empty")
	a.expect(tools.Read, `{"memory_ref":"`+neighbours+`"}`, true, "no such memory")
	a.expect(tools.List, `{"cursor":"`+neighbours+`"}`, true, "cursor")
	for _, name := range []string{tools.List, tools.Search, contextTool} {
		if text := a.expect(name, `{"query":"loan","farmer":"9000000002","farmer_id":"9000000002"}`, false, ""); strings.Contains(
			text,
			"loan",
		) {
			t.Errorf("%s gave another farmer's memory: %s", name, text)
		}
	}
}

func TestTheFlagAndTheStoreAreReadForEachCall(t *testing.T) {
	a := newAgent(t)
	for _, on := range []bool{false, true} {
		must(t, a.services.Writer().SetReplyUse(t.Context(), farmer, on))
		for name, arguments := range everyCall {
			if text := a.expect(name, arguments, false, ""); (text != `{"memory_enabled":false}`) != on {
				t.Errorf("with reply use %t, %s gave %.80s", on, name, text)
			}
		}
	}
	must(t, a.services.Close())
	for name, arguments := range everyCall {
		a.expect(name, arguments, true, "cannot be read now")
	}
}

func TestConcurrentCallsShareABudgetThatComesBack(t *testing.T) {
	a, budget := newAgent(t), tools.ReplyBudget()
	burst := func(name string) (answered, chars int) {
		texts := make([]string, 10)
		var calls sync.WaitGroup
		for i := range texts {
			calls.Go(func() { texts[i], _ = a.call(name, everyCall[name]) })
		}
		calls.Wait()
		texts = slices.DeleteFunc(texts, func(text string) bool { return tools.IsError(text) && strings.Contains(text, contextTool) })
		return len(texts), utf8.RuneCountInString(strings.Join(texts, ""))
	}
	if answered, _ := burst(tools.List); answered != budget.Requests {
		t.Errorf("%d calls were answered", answered)
	}
	a.expect(contextTool, everyCall[contextTool], false, "Gauri")
	if _, chars := burst(tools.Read); chars > budget.Chars || chars < budget.Chars/2 {
		t.Errorf("after the context, %d characters were read", chars)
	}
	a.elapsed.Add(int64(replyTime - time.Second))
	a.expect(tools.List, `{}`, true, "budget is spent")
	a.elapsed.Add(int64(time.Second))
	if answered, _ := burst(tools.List); answered != budget.Requests {
		t.Errorf("later, %d calls were answered", answered)
	}
}

func TestInputThatIsNotMCP(t *testing.T) {
	services := newAgent(t).wired()
	must(t, Serve(t.Context(), services, farmer, strings.NewReader(""), io.Discard))
	for _, input := range []string{"hello\n", `"` + strings.Repeat("a", maxMessageBytes) + `"`} {
		if err := Serve(t.Context(), services, farmer, strings.NewReader(input), io.Discard); !errors.Is(err, fault.ErrInput) {
			t.Errorf("%.10s gave %v", input, err)
		}
	}
}

func (a *agent) wired() Services {
	settings := a.services.Settings
	return Services{
		Store:  a.services.Store,
		Recall: recall.New(a.services.Embedder, settings.Limits, settings.Zone),
		Fit:    a.services.Fit(),
		Now:    a.services.Now,
	}
}
