package recall

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/amulmemory/amul-memory/chunking"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
)

// conversation is a file of LoCoMo (Maharana et al., ACL 2024), with a memory for each session.
type conversation struct {
	name      string
	memories  []schema.Memory
	questions []labelledQuestion
	// summaries are the authors' own, one for each memory.
	summaries []string
}

type labelledQuestion struct {
	Question string
	Evidence []string
}

func readLoCoMo(t testing.TB) []conversation {
	shared := os.Getenv("DREAMER_SHARED_DIR")
	if shared == "" {
		t.Skip("skipped: DREAMER_SHARED_DIR does not name a folder with data/locomo/*.json")
	}
	var conversations []conversation
	for _, path := range must(filepath.Glob(filepath.Join(shared, "data", "locomo", "*.json")))(t) {
		conversations = append(conversations, readConversation(t, path))
	}
	if len(conversations) == 0 {
		t.Skip("skipped: DREAMER_SHARED_DIR has no data/locomo/*.json")
	}
	return conversations
}

func readConversation(t testing.TB, path string) conversation {
	file := decode[map[string]json.RawMessage](t, must(os.ReadFile(path))(t))
	c := conversation{name: strings.TrimSuffix(filepath.Base(path), ".json")}
	for _, q := range decode[[]labelledQuestion](t, file["qa"]) {
		if len(q.Evidence) > 0 {
			c.questions = append(c.questions, q)
		}
	}
	type turn struct {
		Speaker, Text string
		ID            string `json:"dia_id"`
	}
	for n := 1; file[fmt.Sprint("session_", n)] != nil; n++ {
		session := fmt.Sprint("session_", n)
		var lines []string
		for _, turn := range decode[[]turn](t, file[session]) {
			lines = append(lines, fmt.Sprintf("[%s] %s: %s", turn.ID, turn.Speaker, turn.Text))
		}
		held := must(time.ParseInLocation("3:04 pm on 2 January, 2006", decode[string](t, file[session+"_date_time"]), india))(t)
		c.summaries = append(c.summaries, decode[string](t, file[session+"_summary"]))
		account := strings.Join(lines, "\n")
		c.memories = append(c.memories, schema.Memory{
			ID: id(c.name + session), Farmer: farmer, Headline: fmt.Sprint("Session ", n), Account: account,
			FirstSaid: held, LastSaid: held, Chunks: chunking.Split(account, schema.DefaultLimits().Chunk),
		})
	}
	return c
}

func decode[T any](t testing.TB, data []byte) T {
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// chosenEmbedder is the one that the process's variables set, or the built-in one.
var chosenEmbedder = func(t testing.TB) embed.Embedder { return embed.New(must(env.ParseAs[config.Embedder]())(t)) }

// evidenceRecall sums, over questions, the share of the evidence that is in the first 3 and 10 passages.
type evidenceRecall struct{ questions, in3, in10 float64 }

func (e *evidenceRecall) add(q labelledQuestion, hits []Hit) {
	e.questions++
	for _, turn := range q.Evidence {
		for place, hit := range hits {
			if strings.Contains(hit.Passage, "["+turn+"]") {
				if e.in10 += 1 / float64(len(q.Evidence)); place < 3 {
					e.in3 += 1 / float64(len(q.Evidence))
				}
				break
			}
		}
	}
}

func (e evidenceRecall) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(e.questions, "questions")
	b.ReportMetric(e.in3/e.questions, "recall@3")
	b.ReportMetric(e.in10/e.questions, "recall@10")
}

// BenchmarkLoCoMo reports evidence recall. Run it with -benchtime 1x.
func BenchmarkLoCoMo(b *testing.B) {
	// The weights of the ranking were chosen on these conversations only.
	tunedOn := setOf([]string{"26", "41", "42"})
	conversations, embedder := readLoCoMo(b), chosenEmbedder(b)
	for _, set := range []string{"tuning", "unseen"} {
		b.Run(set, func(b *testing.B) {
			results := map[Mode]*evidenceRecall{Hybrid: {}, Keywords: {}, Dense: {}}
			for _, c := range conversations {
				if tunedOn[c.name] != (set == "tuning") {
					continue
				}
				r := newFixtureWith(b, storetest.InMemory(), embedder, c.memories...).reply()
				for _, q := range c.questions {
					for mode, result := range results {
						result.add(q, must(r.SearchPassages(b.Context(), Query{Text: q.Question, Limit: 10, Mode: mode}))(b))
					}
				}
			}
			for _, mode := range []Mode{Hybrid, Keywords, Dense} {
				b.Run(string(mode), results[mode].report)
			}
		})
	}
}

// BenchmarkHeadlineLookup reports the share of LoCoMo's evidence whose session is among the three memories
// that the live bot gets, and among the first three of a hybrid search. Run it with -benchtime 1x.
func BenchmarkHeadlineLookup(b *testing.B) {
	var questions, asBot, hybrid float64
	for _, c := range readLoCoMo(b) {
		for i := range c.memories {
			c.memories[i].Headline = c.summaries[i]
		}
		r := newFixtureWith(b, storetest.InMemory(), chosenEmbedder(b), c.memories...).reply()
		for _, q := range c.questions {
			var searched []*store.Entry
			for _, hit := range must(r.SearchSummaries(b.Context(), Query{Text: q.Question, Limit: botMemories}))(b) {
				searched = append(searched, hit.Entry)
			}
			questions++
			hybrid += q.shareIn(searched)
			asBot += q.shareIn(must(r.AsBot(b.Context(), q.Question))(b).Memories)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(questions, "questions")
	b.ReportMetric(asBot/questions, "as-bot")
	b.ReportMetric(hybrid/questions, "hybrid")
}

func (q labelledQuestion) shareIn(memories []*store.Entry) float64 {
	found := 0.0
	for _, turn := range q.Evidence {
		if slices.ContainsFunc(memories, func(e *store.Entry) bool { return strings.Contains(e.Account, "["+turn+"]") }) {
			found++
		}
	}
	return found / float64(len(q.Evidence))
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
