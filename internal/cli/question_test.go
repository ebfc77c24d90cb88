package cli

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/serve/api"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// flatEmbedder gives every text the same vector, so only its words can rank a memory. It keeps what it was sent.
type flatEmbedder struct {
	mu    sync.Mutex
	texts []string
}

func (e *flatEmbedder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	var data []map[string]any
	for i, text := range gjson.GetBytes(body, "input").Array() {
		e.texts = append(e.texts, text.Str)
		data = append(data, map[string]any{"index": i, "embedding": []float32{1, 0}})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}

func (e *flatEmbedder) take() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	texts := e.texts
	e.texts = nil
	return texts
}

func TestAQuestionIsMaskedForTheEmbedderAlone(t *testing.T) {
	const (
		farmer   = "9000000001"
		question = "This is 919000000001. Whose is 9876543210?"
		masked   = "This is [phone]. Whose is [phone]?"
	)
	embedder := new(flatEmbedder)
	server := httptest.NewServer(embedder)
	defer server.Close()
	sh := newShell(t, map[string]string{"EMBED_BASE_URL": server.URL, "EMBED_MODEL": "flat", "MEMORY_INTERNAL_TOKEN": "read"})
	// Only another program could have stored these numbers. The one that is asked for is neither the oldest nor the newest.
	var export strings.Builder
	for i, words := range []string{"The vet: 9811111111.", "The technician: 9876543210.", "The secretary: 9822222222."} {
		n := string(rune('1' + i))
		export.WriteString(`{"id":"00000000-0000-4000-8000-00000000000` + n + `","payload":{"farmer_id":"` + farmer + `",` +
			`"headline":"` + words + `","expanded":"` + words + `","source_ts":"2026-09-0` + n + `T00:00:00Z"}}` + "\n")
	}
	sh.run(exitDone, "import", sh.write("export.jsonl", export.String()))

	for name, ask := range map[string]func() string{
		"search":  func() string { return sh.run(exitDone, "search", question, "--farmer", farmer, "--json").stdout },
		"context": func() string { return sh.run(exitDone, "context", question, "--farmer", farmer).stdout },
		"serve":   func() string { return sh.searchOverHTTP(farmer, question) },
		"mcp":     func() string { return sh.searchOverMCP(farmer, question) },
	} {
		embedder.take()
		answer := ask()
		sent := embedder.take()
		if !slices.Contains(sent, masked) || strings.ContainsAny(strings.Join(sent, ""), "0123456789") {
			t.Errorf("%s sent the embedder %q", name, sent)
		}
		before, _, found := strings.Cut(answer, "The technician")
		if !found || strings.Contains(before, "The vet") || strings.Contains(before, "The secretary") {
			t.Errorf("%s did not rank by the number as it was asked: %s", name, answer)
		}
	}
}

func (sh *shell) searchOverHTTP(farmer, question string) string {
	settings, err := config.From(sh.vars)
	if err != nil {
		sh.t.Fatal(err)
	}
	services, err := wire.Open(sh.t.Context(), settings)
	if err != nil {
		sh.t.Fatal(err)
	}
	defer services.Close()
	access, err := web.NewAccess(settings.Memory)
	if err != nil {
		sh.t.Fatal(err)
	}
	mux := http.NewServeMux()
	api.Routes(mux, apiServices(services), access, slog.New(slog.DiscardHandler))
	request := httptest.NewRequest(http.MethodPost, "/memory/"+farmer+"/search", strings.NewReader(`{"query":"`+question+`"}`))
	request.Header.Set("Authorization", "Bearer read")
	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, request)
	return answer.Body.String()
}

func (sh *shell) searchOverMCP(farmer, question string) string {
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	a := &app{stdin: stdin, stdout: stdout, stderr: io.Discard, variables: func() (map[string]string, error) { return sh.vars, nil }}
	var serving sync.WaitGroup
	serving.Go(func() {
		a.execute(sh.t.Context(), []string{"mcp", "--farmer", farmer})
		_ = stdin.Close()
		_ = stdout.Close()
	})
	defer serving.Wait()
	transport := &sdk.IOTransport{Reader: fromServer, Writer: toServer}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(sh.t.Context(), transport, nil)
	if err != nil {
		sh.t.Fatal(err)
	}
	defer session.Close()
	call := &sdk.CallToolParams{Name: "search_memories", Arguments: map[string]string{"query": question}}
	result, err := session.CallTool(sh.t.Context(), call)
	if err != nil {
		sh.t.Fatal(err)
	}
	return result.Content[0].(*sdk.TextContent).Text
}
