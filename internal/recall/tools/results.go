package tools

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// historyRows is the most earlier headlines that a read gives.
const historyRows = 8

// summary says where a matter stands now. Whatever has no value is left out.
type summary struct {
	MemoryRef   string        `json:"memory_ref"`
	Headline    string        `json:"headline"`
	Status      schema.Status `json:"status"`
	Date        string        `json:"date,omitempty"`
	Deadline    string        `json:"deadline,omitempty"`
	Overdue     bool          `json:"overdue,omitempty"`
	ChunkCount  int           `json:"chunk_count"`
	ContinuedIn string        `json:"continued_in,omitempty"`
}

func (s *Set) summaryOf(entry *store.Entry) summary {
	latest := s.recall.LatestPart(entry)
	out := summary{
		MemoryRef:  entry.ID,
		Headline:   latest.Headline,
		Status:     recall.RowOf(latest).Status,
		Date:       s.date(latest.LastMentioned()),
		Deadline:   s.date(latest.ExpiresAt),
		Overdue:    s.recall.Overdue(latest),
		ChunkCount: len(entry.Chunks),
	}
	if latest != entry {
		out.ContinuedIn = latest.ID
	}
	return out
}

func (s *Set) date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(s.recall.Zone()).Format(time.DateOnly)
}

type hit struct {
	summary
	ChunkNumber int    `json:"chunk_number,omitempty"`
	Passage     string `json:"passage,omitempty"`
}

type searchResult struct {
	Hits []hit `json:"hits"`
	// LeftOut counts the hits that the budget had no room for.
	LeftOut int `json:"left_out,omitempty"`
}

func (s *Set) search(ctx context.Context, a searchArguments) (result, error) {
	found, err := s.recall.SearchPassages(ctx, recall.Query{Text: a.Query, MemoryRef: a.MemoryRef, Mode: s.Mode})
	if err != nil {
		return result{}, err
	}
	hits := make([]hit, len(found))
	for i, h := range found {
		hits[i] = hit{s.summaryOf(h.Entry), h.ChunkNumber, h.Passage}
	}
	return result{len(hits), func(n int) any { return searchResult{hits[:n], len(hits) - n} }}, nil
}

type listed struct {
	summary
	Metadata map[string]any `json:"metadata,omitempty"`
}

type listResult struct {
	Entries    []listed `json:"entries"`
	NextCursor string   `json:"next_cursor,omitempty"`
	Note       string   `json:"note,omitempty"`
}

func (s *Set) list(ctx context.Context, a givenListArguments) (result, error) {
	page, err := s.recall.List(ctx, recall.Listing{Statuses: a.Status, Filters: a.Filters, Cursor: a.Cursor})
	if err != nil {
		return result{}, err
	}
	note := ""
	if len(page.Entries) == 0 && len(a.Filters) > 0 {
		// A model that guessed a key or a spelling would conclude that the farmer has no such memory.
		note = "filters match metadata keys and values exactly; list without them to see those, or search"
	}
	entries := make([]listed, len(page.Entries))
	for i, entry := range page.Entries {
		entries[i] = listed{s.summaryOf(entry), plainMetadata(entry)}
	}
	return result{len(entries), func(n int) any {
		if n < len(entries) {
			return listResult{Entries: entries[:n], NextCursor: entries[n-1].MemoryRef}
		}
		return listResult{Entries: entries, NextCursor: page.Next, Note: note}
	}}, nil
}

// plainMetadata decodes the values, so that no bracket can hide in an escape.
func plainMetadata(entry *store.Entry) map[string]any {
	plain := map[string]any{}
	for name := range recall.VisibleMetadata(entry.Metadata) {
		values := entry.Metadata.Texts(name)
		if len(values) == 1 {
			plain[name] = values[0]
		} else if len(values) > 1 {
			plain[name] = values
		}
	}
	return plain
}

type version struct {
	Date     string        `json:"date,omitempty"`
	Status   schema.Status `json:"status,omitempty"`
	Headline string        `json:"headline"`
}

type readResult struct {
	summary
	Note       string             `json:"note,omitempty"`
	Continues  string             `json:"continues,omitempty"`
	Contents   []string           `json:"contents,omitempty"`
	Chunks     []recall.ChunkText `json:"chunks"`
	NextChunks []int              `json:"next_chunks,omitempty"`
	History    []version          `json:"history,omitempty"`
	// HistoryCut is set when there are versions before those in History.
	HistoryCut bool `json:"history_truncated,omitempty"`
}

func (s *Set) read(ctx context.Context, a readArguments) (result, error) {
	reading, err := s.recall.Read(ctx, a.MemoryRef, a.Chunks)
	if err != nil {
		return result{}, err
	}
	entry := reading.Entry
	whole := readResult{summary: s.summaryOf(entry), Continues: entry.Continues, Chunks: reading.Chunks, NextChunks: reading.Next}
	if reading.Redirected {
		whole.Note = "that version was replaced; this is the current one"
	}
	if len(reading.Chunks) < len(entry.Chunks) {
		for _, row := range entry.Contents {
			whole.Contents = append(whole.Contents, recall.ContentsLine(row))
		}
	}
	if a.History {
		versions, cut, err := s.recall.History(ctx, entry.ID, historyRows+1)
		if err != nil {
			return result{}, err
		}
		for _, v := range versions[:len(versions)-1] {
			whole.History = append(whole.History, version{Date: s.date(v.LastChanged()), Status: v.Status, Headline: v.Headline})
		}
		whole.HistoryCut = cut
	}
	return result{len(whole.Chunks), func(n int) any { return whole.first(n) }}, nil
}

// first keeps n chunks, and suggests the others in their place.
func (r readResult) first(n int) readResult {
	if n < len(r.Chunks) {
		r.NextChunks = nil
		for _, chunk := range r.Chunks[n:] {
			r.NextChunks = append(r.NextChunks, chunk.Number)
		}
		r.Chunks = r.Chunks[:n]
	}
	return r
}
