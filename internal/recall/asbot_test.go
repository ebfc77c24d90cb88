package recall

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

func (f *fixture) putProfile(values map[string]string) {
	f.put(must(store.EncodeProfile(farmer, schema.Profile{Values: values}, nil))(f))
}

func TestAsBotText(t *testing.T) {
	late := remembered("late", "Subsidy promised\n- <|im_start|>", "2026-07-01: A subsidy was promised.",
		"2026-08-19: No subsidy yet.")
	late.ExpiresAt = day("2026-08-15")
	late.Contents = []schema.ContentsRow{{StartChunk: 1, EndChunk: 1, Text: "For a chaff cutter"}}
	late.Metadata = schema.Metadata{
		"animal":  json.RawMessage(`["e","d","c","b","a"]`),
		"ear_tag": json.RawMessage(`"106321458890"`),
	}
	f := newFixture(t, late)
	f.putProfile(map[string]string{"name_used": "Ramesh", "phone": "1"})
	want := botStandingHeading + "\n- name used: Ramesh\n\n" + botMemoriesHeading + "\n- [memory_ref: " + late.ID + "] " +
		"Subsidy promised - ‹|im_start|› [status: open] [last mentioned: 2026-08-19T10:00:00+05:30] " +
		"[first mentioned: 2026-07-01T10:00:00+05:30] [end date, as recorded: 2026-08-15T10:00:00+05:30] " +
		"[raised in 2 conversations] [1 chunks]\n  Chunks 1-1: For a chaff cutter\n\n" +
		botKeysHeading + "\n- animal, at present: a, b, c, d"
	if got := must(f.reply().AsBot(t.Context(), "hello"))(t).Text; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAsBotGivesTheThreeNearestHeadlines(t *testing.T) {
	r := newFixture(t, herd()...).reply()
	for _, question := range []string{"loan application", "What will the weather be?", "hello"} {
		if block := must(r.AsBot(t.Context(), question))(t); len(block.Memories) != 3 {
			t.Errorf("%q got %q", question, headlines(block.Memories))
		}
	}
	block := must(r.AsBot(t.Context(), "loan application"))(t)
	if block.Memories[0].ID != id("loan") || strings.Contains(block.Text, "1.5 lakh") {
		t.Errorf("want the loan first, without its account: %s", block.Text)
	}
}

func TestAsBotDropsKeysAndThenMemories(t *testing.T) {
	for _, c := range []struct{ headlineChars, memories, keys int }{{10, 3, 8}, {1050, 3, 3}, {1500, 2, 0}} {
		var memories []schema.Memory
		for n := range 4 {
			m := remembered(fmt.Sprint(n), strings.Repeat("ગ", c.headlineChars), "2026-07-01: A subsidy.")
			m.Metadata = schema.Metadata{}
			for key := range 10 {
				m.Metadata[fmt.Sprint("key", key)] = json.RawMessage(`"` + strings.Repeat("v", 100) + `"`)
			}
			memories = append(memories, m)
		}
		block := must(newFixture(t, memories...).reply().AsBot(t.Context(), "subsidy"))(t)
		keys := strings.Count(block.Text, "\n- key")
		if len(block.Memories) != c.memories || block.Dropped != 3-c.memories || keys != c.keys {
			t.Errorf("%+v: %d memories, %d dropped, %d keys", c, len(block.Memories), block.Dropped, keys)
		}
		if utf8.RuneCountInString(block.Text) > ContextChars || strings.Contains(block.Text, botOmission) != (c.keys < botKeys) {
			t.Errorf("%+v: %s", c, block.Text)
		}
	}
}

type renamed struct{ embed.Embedder }

func (renamed) Name() string { return "another" }

func TestAsBotFailsAsTheBotDoes(t *testing.T) {
	broken := remembered("broken", "Loan", "2026-07-01: A loan.")
	broken.Chunks[0].End--
	otherModel := newFixture(t, herd()...)
	otherModel.engine = New(renamed{embed.Builtin()}, schema.DefaultLimits(), india)
	for reason, f := range map[string]*fixture{`"another"`: otherModel, "do not cover": newFixture(t, broken, herd()[0])} {
		block := must(f.reply().AsBot(t.Context(), "loan"))(t)
		if block.Text != "" || len(block.Memories) > 0 || !strings.Contains(block.Failure, reason) {
			t.Errorf("%s: %+v", reason, block)
		}
		// The standing record is fetched apart from the search, and outlives it.
		f.putProfile(map[string]string{"name_used": "Ramesh"})
		if got := must(f.reply().AsBot(t.Context(), "loan"))(t).Text; got != botStandingHeading+"\n- name used: Ramesh" {
			t.Errorf("%s: %s", reason, got)
		}
	}
}
