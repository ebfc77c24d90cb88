package api

import (
	"cmp"
	"context"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

var on = flag{Enabled: true}

// reading answers from the memories of a farmer whose reply use is on.
type reading func(context.Context, *recall.Recall, *request) (any, error)

func (s *server) reads(answer reading) handler {
	return s.forReply(false, answer)
}

func (s *server) searches(answer reading) handler {
	return s.forReply(true, answer)
}

// forReply is the one way to content, so no route can forget the flag.
func (s *server) forReply(vectors bool, answer reading) handler {
	return func(ctx context.Context, r *request) (any, error) {
		memories, err := s.engine.ForReply(ctx, s.reader, r.farmer, recall.Options{Now: s.services.Now(), NoVectors: !vectors})
		if err != nil || !memories.Enabled() {
			return flag{}, err
		}
		r.enabled = true
		// A store that was made after the start has not been held against the embedder yet.
		if vectors && len(memories.Current()) > 0 && !s.embedderFits.Load() {
			if err := s.services.Fit.CheckEmbedder(ctx); err != nil {
				return nil, outage(err)
			}
			s.embedderFits.Store(true)
		}
		return answer(ctx, memories, r)
	}
}

func (s *server) settings(ctx context.Context, r *request) (any, error) {
	enabled, err := store.ReplyUse(ctx, s.reader, r.farmer)
	return flag{enabled}, err
}

func profile(_ context.Context, memories *recall.Recall, _ *request) (any, error) {
	return struct {
		flag
		Profile map[string]string `json:"profile"`
	}{on, memories.VisibleProfile()}, nil
}

func metadataKeys(ctx context.Context, memories *recall.Recall, _ *request) (any, error) {
	found, err := memories.Keys(ctx)
	return struct {
		flag
		Keys []recall.Key `json:"keys"`
	}{on, found}, err
}

func hitsOf(search func(*recall.Recall, context.Context, recall.Query) ([]recall.Hit, error)) reading {
	return func(ctx context.Context, memories *recall.Recall, r *request) (any, error) {
		query, err := r.query()
		if err != nil {
			return nil, err
		}
		hits, err := search(memories, ctx, query)
		return struct {
			flag
			Hits []recall.HitRow `json:"hits"`
		}{on, recall.HitRows(hits)}, err
	}
}

func contextBlock(ctx context.Context, memories *recall.Recall, r *request) (any, error) {
	query, err := r.query()
	if err != nil {
		return nil, err
	}
	block, err := memories.Context(ctx, query)
	return struct {
		flag
		Context string `json:"context"`
		Dropped int    `json:"dropped"`
	}{on, block.Text, block.Dropped}, err
}

func entries(ctx context.Context, memories *recall.Recall, r *request) (any, error) {
	listing, err := r.listing()
	if err != nil {
		return nil, err
	}
	page, err := memories.List(ctx, listing)
	answer := struct {
		flag
		Entries   []recall.Row `json:"entries"`
		Next      *string      `json:"next_cursor"`
		Truncated bool         `json:"truncated"`
	}{flag: on, Entries: recall.Rows(page.Entries)}
	if page.Next != "" {
		answer.Next = &page.Next
		answer.Truncated = true
	}
	return answer, err
}

type chunkChoice struct {
	Numbers []int `json:"chunk_ids"`
}

// read gives the very version that is named, as the bot's own reader does, so that the rows of a
// history can be read and chunk numbers hold through an update. current_id leads to the successor.
func (s *server) read(ctx context.Context, memories *recall.Recall, r *request) (any, error) {
	chosen, err := decode[chunkChoice](r, `{"chunk_ids": [1, 2]}`)
	if err != nil {
		return nil, err
	}
	named, err := memories.Version(ctx, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	current, err := memories.Resolve(ctx, named.ID)
	if err != nil {
		return nil, err
	}
	alone := s.engine.Over(memory.Of(s.reader, r.farmer, []*store.Entry{named}, schema.Profile{}), s.services.Now())
	read, err := alone.Read(ctx, named.ID, chosen.Numbers)
	answer := struct {
		flag
		Entry        recall.Row         `json:"entry"`
		Current      bool               `json:"current"`
		CurrentID    string             `json:"current_id"`
		Chunks       []recall.ChunkText `json:"chunks"`
		Continuation *chunkChoice       `json:"continuation"`
	}{
		flag:      on,
		Entry:     recall.RowOf(named),
		Current:   named.ID == current.ID,
		CurrentID: current.ID,
		Chunks:    read.Chunks,
	}
	if len(read.Next) > 0 {
		answer.Continuation = &chunkChoice{read.Next}
	}
	return answer, err
}

func history(ctx context.Context, memories *recall.Recall, r *request) (any, error) {
	_, limit, err := r.parameters()
	if err != nil {
		return nil, err
	}
	versions, truncated, err := memories.History(ctx, r.PathValue("id"), cmp.Or(limit, recall.ListEntries))
	return struct {
		flag
		History   []recall.Row `json:"history"`
		Truncated bool         `json:"truncated"`
	}{on, recall.Rows(versions), truncated}, err
}
