package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

// pythonTurns are three that the collection's source_traces name, one of them only on a retired version, and a new one.
const pythonTurns = `{"id":"py-1","farmer":"9000000001","time":"2026-08-05T06:30:00Z",` +
	`"user":"My milk payment for August has not come","assistant":"I see."}
{"id":"py-2","farmer":"9000000001","time":"2026-08-06T06:30:00Z","user":"My buffalo has a fever","assistant":"I see."}
{"id":"py-3","farmer":"9000000001","time":"2026-08-09T06:30:00Z",` +
	`"user":"My buffalo has recovered from the fever","assistant":"I see."}
{"id":"go-1","farmer":"9000000001","time":"2026-09-01T06:30:00Z","user":"I sold my cow Gauri yesterday","assistant":"I see."}
`

type pythonPoint struct {
	ID      any                  `json:"id"`
	Payload map[string]any       `json:"payload"`
	Vector  map[string][]float32 `json:"vector"`
}

// pythonCollection stores invented points as the Python service did: over REST, with no indexes and no state collection.
func pythonCollection(t *testing.T) (*shell, *qdranttest.Server, []pythonPoint) {
	t.Helper()
	server := qdranttest.New(t)
	sh := newShell(
		t,
		server.Vars(false),
		map[string]string{"QDRANT_COLLECTION": "python", "EMBED_MODEL": "builtin", "MEMORY_CHUNK_MAX_CHARS": "80"},
	)
	file, err := os.ReadFile("testdata/python_points.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var points []pythonPoint
	for line := range bytes.Lines(file) {
		point := pythonPoint{Vector: map[string][]float32{}}
		if err := json.Unmarshal(line, &point); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"headline", "expanded"} {
			if text, has := point.Payload[name]; has || point.Payload["type"] == "memory_chunk" {
				point.Vector[name], _ = embed.Builtin().Query(t.Context(), fmt.Sprint(text))
			}
		}
		points = append(points, point)
	}
	put := func(path string, body map[string]any) {
		encoded, _ := json.Marshal(body)
		req, _ := http.NewRequest(http.MethodPut, sh.vars["QDRANT_URL"]+"/collections/python"+path, bytes.NewReader(encoded))
		req.Header.Set("Content-Type", "application/json")
		resp, err := http.DefaultClient.Do(req)
		if err != nil || resp.StatusCode != http.StatusOK {
			t.Fatalf("PUT %s: %v, %v", path, resp, err)
		}
		_ = resp.Body.Close()
	}
	vector := map[string]any{"size": len(points[0].Vector["headline"]), "distance": "Cosine"}
	put("", map[string]any{"vectors": map[string]any{"headline": vector, "expanded": vector}})
	put("/points?wait=true", map[string]any{"points": points})
	return sh, server, points
}

// holdsWithChunks checks that every field of the points is stored as it was, and that each current memory has chunks.
func holdsWithChunks(sh *shell, points []pythonPoint) {
	sh.t.Helper()
	stored := map[string]map[string]any{}
	for _, line := range sh.run(exitDone, "export").lines() {
		stored[fmt.Sprint(line["id"])] = line["payload"].(map[string]any)
	}
	for _, point := range points {
		got := stored[fmt.Sprint(point.ID)]
		for name, value := range point.Payload {
			if !strings.HasPrefix(name, "chunk") && !reflect.DeepEqual(got[name], value) {
				sh.t.Errorf("point %v: %s is %v, want %v", point.ID, name, got[name], value)
			}
		}
		if chunks, _ := got["chunks"].([]any); got["expanded"] != nil && got["superseded_at"] == nil && len(chunks) == 0 {
			sh.t.Errorf("point %v has no chunks", point.ID)
		}
	}
}

func learnsOnlyTheNewTurn(sh *shell) {
	sh.t.Helper()
	summary := sh.run(exitDone, "run", "--turns-file", sh.write("turns.jsonl", pythonTurns), "--extractive", "--force", "--json").
		last()
	if summary["turns_new"] != 1.0 || summary["accepted"] != 1.0 {
		sh.t.Errorf("got %v", summary)
	}
	sh.run(exitDone, "check")
}

func readsThePythonMemories(sh *shell) {
	sh.t.Helper()
	sh.run(exitDone, "list", "--farmer", "9000000001").has("August is late", "recovered").lacks("has a fever", "py-3")
	sh.run(exitDone, "search", "--farmer", "9000000001", "society secretary").has("told her to wait")
	sh.run(exitDone, "profile", "--farmer", "9000000001").has("Ashaben")
	sh.run(exitDone, "check")
}

func TestAPythonCollectionInPlace(t *testing.T) {
	sh, server, points := pythonCollection(t)
	writes := server.Writes()
	if readsThePythonMemories(sh); server.Writes() != writes {
		t.Error("reading wrote")
	}
	sh.run(exitDone, "reindex").has("Gave chunks to 2 versions").lacks("switch")
	holdsWithChunks(sh, points)
	readsThePythonMemories(sh)
	writes = server.Writes()
	if sh.run(exitDone, "reindex").has("0 versions"); server.Writes() != writes {
		t.Error("a reindex with nothing to do wrote")
	}
	learnsOnlyTheNewTurn(sh)
}

func TestAPythonCollectionLearnsAsItIs(t *testing.T) {
	sh, _, _ := pythonCollection(t)
	learnsOnlyTheNewTurn(sh)
}

func TestAPythonCollectionCopied(t *testing.T) {
	sh, server, points := pythonCollection(t)
	before := sh.run(exitDone, "export").stdout
	sh.run(exitInput, "reindex", "--to", "python").has("itself")
	sh.run(exitInput, "reindex", "--to", " ").has("--to is empty")
	sh.run(exitDone, "reindex", "--to", "next").has("Copied 4 versions", "QDRANT_COLLECTION=next")
	if again := sh.run(exitDone, "reindex", "--to", "next", "--json").last(); again["changed"] != 0.0 || again["farmers"] != 2.0 {
		t.Errorf("got %v", again)
	}
	if names := server.CollectionNames(); sh.run(exitDone, "export").stdout != before ||
		!slices.Equal(names, []string{"next", "next_state", "python"}) {
		t.Errorf("the original changed; the collections are %v", names)
	}
	sh.vars["QDRANT_COLLECTION"] = "next"
	holdsWithChunks(sh, points)
	readsThePythonMemories(sh)
	learnsOnlyTheNewTurn(sh)
}
