package recall

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// The live bot's default limits.
const (
	botMemories     = 3
	botContentsRows = 5
	botKeys         = 8
	botKeyValues    = 4
)

// The headings say what the bot's own do, in our words and at about their length, since they count against the budget.
const (
	botStandingHeading = "What earlier conversations say of this farmer:"
	botMemoriesHeading = "These are only the nearest few memories. To list or count matters, call list_memories.\n" +
		"They come from earlier conversations and may not bear on this one. Things may have changed since, so check with " +
		"the farmer before you rely on one. Weigh the dates yourself. A deadline or a withdrawal period that has passed " +
		"does not show that the matter is settled, and a status is only what was last recorded:"
	botKeysHeading = "Other details that are stored for this farmer, by which you can look up:"
	botOmission    = "(There was no room for all that was found. More is stored than is shown here.)"
)

// AsBot returns what the live bot puts in its prompt for a question: the standing record, the three
// memories whose headline vectors are nearest, however far, and the metadata keys. It holds no account.
func (r *Recall) AsBot(ctx context.Context, question string) (Block, error) {
	asked, err := r.ask(ctx, Query{Text: question, Mode: Dense})
	if err != nil {
		return Block{}, err
	}
	keys, err := r.Keys(ctx)
	if err != nil {
		return Block{}, err
	}
	keys = keys[:min(len(keys), botKeys)]

	block := Block{Memories: r.nearestHeadlines(asked.vector)}
	block.Failure = r.botFailure(block.Memories)
	if block.Failure != "" {
		block.Memories = nil
	}
	profile := r.VisibleProfile()
	for omitted := false; len(profile) > 0 || len(block.Memories) > 0; omitted = true {
		text := botText(profile, block.Memories, keys, omitted)
		switch {
		case utf8.RuneCountInString(text) <= ContextChars:
			block.Text = text
			return block, nil
		case len(keys) > 0:
			keys = keys[:len(keys)-1]
		case len(block.Memories) > 0:
			block.Memories = block.Memories[:len(block.Memories)-1]
			block.Dropped++
		default:
			return block, nil
		}
	}
	return block, nil
}

// nearestHeadlines takes the memories as they are stored: the bot neither mends a layout nor follows a continued account.
func (r *Recall) nearestHeadlines(query []float32) []*store.Entry {
	var entries []*store.Entry
	closeness := map[*store.Entry]float32{}
	for _, entry := range slices.Backward(r.view.Current()) {
		vector := entry.HeadlineVector
		if retired := r.retiredVectors.Load(); retired != nil && !entry.Current() {
			vector = (*retired)[entry.Summary()]
		}
		if vector != nil {
			entries = append(entries, entry)
			closeness[entry] = embed.Cosine(query, vector)
		}
	}
	slices.SortStableFunc(entries, func(a, b *store.Entry) int { return cmp.Compare(closeness[b], closeness[a]) })
	return entries[:min(len(entries), botMemories)]
}

// botFailure says why the bot's search fails on these hits, if it does. One bad hit costs it all of them.
func (r *Recall) botFailure(hits []*store.Entry) string {
	for _, hit := range hits {
		if !r.comparable(hit) {
			return fmt.Sprintf("memory %s was embedded by %q and the question by %q; copy the store with dreamer reindex --to",
				hit.ID, hit.EmbedModel, r.engine.embedder.Name())
		}
		if len(hit.Chunks) > 0 && !coversAccount(&hit.Memory) {
			return fmt.Sprintf("the chunks of memory %s do not cover its account; run dreamer check", hit.ID)
		}
	}
	return ""
}

func botText(profile map[string]string, memories []*store.Entry, keys []Key, omitted bool) string {
	var standingLines, memoryLines, keyLines, sections []string
	for _, name := range slices.Sorted(maps.Keys(profile)) {
		standingLines = append(standingLines, prompt.Line(strings.ReplaceAll(name, "_", " ")+": "+profile[name]))
	}
	for _, entry := range memories {
		memoryLines = append(memoryLines, botMemory(entry))
	}
	for _, key := range keys {
		keyLines = append(keyLines, botKey(key))
	}
	add := func(heading string, lines []string) {
		if len(lines) > 0 {
			sections = append(sections, heading+"\n- "+strings.Join(lines, "\n- "))
		}
	}
	add(botStandingHeading, standingLines)
	add(botMemoriesHeading, memoryLines)
	add(botKeysHeading, keyLines)
	if omitted {
		sections = append(sections, botOmission)
	}
	return strings.Join(sections, "\n\n")
}

func botMemory(e *store.Entry) string {
	line := fmt.Sprintf("[memory_ref: %s] %s", e.ID, prompt.Line(e.Headline))
	note := func(format string, value any) { line += " [" + prompt.Line(fmt.Sprintf(format, value)) + "]" }
	if status := statusOf(e); status != schema.StatusNone {
		note("status: %s", status)
	}
	note("last mentioned: %s", botTime(e.LastMentioned()))
	if !e.FirstSaid.IsZero() && !e.FirstSaid.Equal(e.LastSaid) {
		note("first mentioned: %s", botTime(e.FirstSaid))
	}
	if !e.ExpiresAt.IsZero() {
		note("end date, as recorded: %s", botTime(e.ExpiresAt))
	}
	if e.TimesRaised > 1 {
		note("raised in %d conversations", e.TimesRaised)
	}
	note("%d chunks", max(len(e.Chunks), 1))
	for _, row := range e.Contents[:min(len(e.Contents), botContentsRows)] {
		line += fmt.Sprintf("\n  Chunks %d-%d: %s", row.StartChunk, row.EndChunk, prompt.Line(row.Text))
	}
	return line
}

// botTime gives a time as it is stored, which is how the bot shows it.
func botTime(t time.Time) string {
	if t.IsZero() {
		return "unknown"
	}
	return t.Format(time.RFC3339Nano)
}

func botKey(key Key) string {
	line := strings.TrimPrefix(key.FilterPath, filterPrefix)
	if key.Description != "" {
		line += " (" + key.Description + ")"
	}
	return prompt.Line(line + ", at present: " + strings.Join(key.Values[:min(len(key.Values), botKeyValues)], ", "))
}
