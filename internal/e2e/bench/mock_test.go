package bench

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/fnv"
	"io"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/wire"
)

const dimension = 1536

type object = map[string]any

// mock is the model and embedder for both dreamer and mem0. It keeps the opening words of every
// keepEvery-th turn of a batch, and counts what it is sent in the same way for both.
type mock struct {
	url       string
	keepEvery int
	latency   time.Duration
	// updates makes each proposal an update of the first memory that the prompt lists.
	updates bool
	// nights, if any, are answered as they were recorded, and their prompts are kept in sent.
	nights  []night
	tonight atomic.Pointer[night]
	sent    prompts

	calls, promptChars, answerChars, embedCalls, embedTexts, inFlight, mostInFlight atomic.Int64
}

func (m *mock) start(tb testing.TB) *mock {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer := m.chat
		if strings.HasSuffix(r.URL.Path, "/embeddings") {
			answer = m.embed
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer(body))
	}))
	tb.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

func (m *mock) vars(tb testing.TB, more map[string]string) map[string]string {
	vars := map[string]string{
		"DREAMER_BASE_URL": m.url,
		"DREAMER_MODEL":    "mock",
		"MEMORY_DB":        filepath.Join(tb.TempDir(), "bench.db"),
	}
	maps.Copy(vars, more)
	return vars
}

// withEmbedder has the mock embed too, over HTTP, as it must for mem0.
func (m *mock) withEmbedder() map[string]string {
	return map[string]string{"EMBED_BASE_URL": m.url, "EMBED_MODEL": "mock", "DREAMER_CONCURRENCY": "1"}
}

func (m *mock) open(tb testing.TB, more map[string]string) *dreamer.Dreamer {
	settings, err := config.From(m.vars(tb, more))
	if err != nil {
		tb.Fatal(err)
	}
	services, err := wire.Open(tb.Context(), settings)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = services.Close() })
	return dreamer.New(services)
}

// openReady has made the store already, as mem0's start-up does.
func (m *mock) openReady(tb testing.TB) *dreamer.Dreamer {
	d := m.open(tb, m.withEmbedder())
	if err := d.Writer().SetReplyUse(tb.Context(), "nobody", true); err != nil {
		tb.Fatal(err)
	}
	return d
}

var (
	ourTurn   = regexp.MustCompile(`(?s)<farmer>(.*?)</farmer>`)
	ourRef    = regexp.MustCompile(`<memory ref="([^"]+)"`)
	theirTurn = regexp.MustCompile(`(?m)^user: (.*)$`)
)

func (m *mock) chat(body []byte) object {
	now := m.inFlight.Add(1)
	defer m.inFlight.Add(-1)
	for most := m.mostInFlight.Load(); now > most && !m.mostInFlight.CompareAndSwap(most, now); most = m.mostInFlight.Load() {
	}
	defer time.Sleep(m.latency)
	var request chatRequest
	_ = json.Unmarshal(body, &request)
	instructions, rest := request.parts()
	if m.nights != nil {
		m.sent.add(instructions, rest)
	}
	content, _ := json.Marshal(m.answer(request))
	m.calls.Add(1)
	m.promptChars.Add(int64(utf8.RuneCountInString(instructions) + utf8.RuneCountInString(rest)))
	m.answerChars.Add(int64(utf8.RuneCount(content)))
	message := object{"role": "assistant", "content": string(content)}
	if request.Tools != nil {
		message = object{
			"role": "assistant",
			"tool_calls": []object{
				{"id": "1", "type": "function", "function": object{"name": "propose", "arguments": string(content)}},
			},
		}
	}
	return object{"choices": []object{{"finish_reason": "stop", "message": message}}}
}

type chatRequest struct {
	Messages []struct {
		Content string
		Calls   json.RawMessage `json:"tool_calls"`
	}
	Tools  json.RawMessage
	Format json.RawMessage `json:"response_format"`
}

func (r chatRequest) parts() (instructions, rest string) {
	for _, message := range r.Messages[1:] {
		rest += message.Content + string(message.Calls)
	}
	return string(r.Tools) + string(r.Format) + r.Messages[0].Content, rest
}

func (m *mock) answer(request chatRequest) any {
	last := request.Messages[len(request.Messages)-1].Content
	var items []object
	switch _, fresh, isMem0 := strings.Cut(last, "## New Messages\n"); {
	case isMem0:
		for i, fact := range m.facts(fresh) {
			items = append(items, object{"id": i, "text": fact, "attributed_to": "user"})
		}
		return object{"memory": items}
	case bytes.Contains(request.Format, []byte(`"judge"`)):
		for n := range strings.Count(last, "<proposal ") {
			items = append(items, object{"proposal": n + 1, "ok": true})
		}
		return object{"verdicts": items}
	case bytes.Contains(request.Format, []byte(`"describe"`)):
		for n := range strings.Count(last, "<group ") {
			items = append(items, object{"group": n + 1, "text": "Visits and treatment"})
		}
		return object{"rows": items}
	case len(request.Messages) > 2: // it mends nothing
		return object{"memories": items}
	case m.nights != nil:
		return m.tonight.Load().proposals(last)
	}
	for i, words := range m.kept(ourTurn, last) {
		item := object{"headline": words, "account": words, "evidence": []object{{"turn": i + 1, "quote": words}}}
		if ref := ourRef.FindStringSubmatch(last); m.updates && ref != nil {
			item["replaces"] = ref[1:]
		}
		items = append(items, item)
	}
	return object{"memories": items}
}

// facts are what mem0 is told to keep of its messages.
func (m *mock) facts(messages string) (facts []string) {
	if m.nights != nil {
		return factsFor(m.nights, messages)
	}
	for _, words := range m.kept(theirTurn, messages) {
		facts = append(facts, "User said that "+words)
	}
	return facts
}

// kept yields the place and opening words of the turns to keep. It goes by their text, so that any batching keeps the same ones.
func (m *mock) kept(turn *regexp.Regexp, prompt string) func(func(int, string) bool) {
	return func(yield func(int, string) bool) {
		for i, match := range turn.FindAllStringSubmatch(prompt, -1) {
			line, _, _ := strings.Cut(match[1], "\n")
			words := strings.Fields(line)
			opening := strings.Join(words[:min(len(words), 20)], " ")
			if len(words) > 2 && int(hash(opening)>>8)%m.keepEvery == 0 && !yield(i, opening) {
				return
			}
		}
	}
}

func hash(s string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(s))
	return h.Sum32()
}

func (m *mock) embed(body []byte) object {
	var request struct {
		Input    json.RawMessage
		Encoding string `json:"encoding_format"`
	}
	_ = json.Unmarshal(body, &request)
	texts := []string{""}
	if json.Unmarshal(request.Input, &texts[0]) != nil {
		_ = json.Unmarshal(request.Input, &texts)
	}
	m.embedCalls.Add(1)
	m.embedTexts.Add(int64(len(texts)))
	var data []object
	for i, text := range texts {
		vector, words := make([]float32, dimension), strings.Fields(text+" .")
		for _, word := range words {
			vector[hash(word)%dimension] += float32(1 / math.Sqrt(float64(len(words))))
		}
		item := object{"index": i, "embedding": vector}
		if request.Encoding == "base64" {
			raw, _ := binary.Append(nil, binary.LittleEndian, vector)
			item["embedding"] = base64.StdEncoding.EncodeToString(raw)
		}
		data = append(data, item)
	}
	return object{"data": data}
}

// measure reports the counts a turn, and the time of the median pass.
func (m *mock) measure(b *testing.B, turns int, pass func(*testing.B, *mock) time.Duration) {
	var took []time.Duration
	for range b.N {
		took = append(took, pass(b, m))
	}
	slices.Sort(took)
	m.reportPer(b, b.N*turns, "turn")
	b.ReportMetric(took[len(took)/2].Seconds()*1000/float64(turns), "ms/turn")
}

func (m *mock) reportPer(b *testing.B, count int, unit string) {
	totals := map[string]*atomic.Int64{
		"calls":        &m.calls,
		"prompt-chars": &m.promptChars,
		"answer-chars": &m.answerChars,
		"embed-calls":  &m.embedCalls,
		"embedded":     &m.embedTexts,
	}
	for name, total := range totals {
		b.ReportMetric(float64(total.Swap(0))/float64(count), name+"/"+unit)
	}
	b.ReportMetric(0, "ns/op")
}
