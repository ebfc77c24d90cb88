package account

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/chunking"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// LayOut cuts m's account into chunks and gives it a contents page. Of several chunks, a row whose text
// one of before has already keeps its description, and any other opens with its first words.
func LayOut(m *schema.Memory, limits schema.Limits, before []*store.Entry) {
	described := map[string]string{}
	for _, entry := range before {
		if len(entry.Chunks) < 2 {
			continue
		}
		for i, covered := range RowTexts(&entry.Memory) {
			described[covered] = entry.Contents[i].Text
		}
	}
	m.Chunks = chunking.Split(m.Account, limits.Chunk)
	m.Contents = nil
	for _, group := range chunking.Group(len(m.Chunks), schema.MaxContentsRows) {
		m.Contents = append(m.Contents, schema.ContentsRow{StartChunk: group.First, EndChunk: group.Last})
	}
	if len(m.Chunks) == 1 {
		m.Contents[0].Text = beyondHeadline(m, limits.ContentsRow)
		return
	}
	for i, covered := range RowTexts(m) {
		m.Contents[i].Text = text.Clip(described[covered], limits.ContentsRow)
		if m.Contents[i].Text == "" {
			m.Contents[i].Text = OpeningWords(covered, limits)
		}
	}
}

// OpeningWords is the contents row of a text that no model has described.
func OpeningWords(covered string, limits schema.Limits) string {
	return text.Clip(OneLine(text.Clip(covered, 2*limits.ContentsRow)), limits.ContentsRow)
}

// RowTexts returns the part of the account that each contents row covers.
func RowTexts(m *schema.Memory) []string {
	passages := m.Passages()
	texts := make([]string, len(m.Contents))
	for i, row := range m.Contents {
		if row.StartChunk >= 1 && row.StartChunk <= row.EndChunk && row.EndChunk <= len(passages) {
			texts[i] = strings.Join(passages[row.StartChunk-1:row.EndChunk], "")
		}
	}
	return texts
}

// WithRows returns a copy of entry with the given contents page.
func WithRows(entry *store.Entry, rows []schema.ContentsRow) *store.Entry {
	next := *entry
	next.Contents = slices.Clone(rows)
	return &next
}
