package dreamer

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// SearchOptions shapes a search. The zero value gives the three best passages of all current memories.
type SearchOptions struct {
	// Limit is the most passages to give; zero is 3.
	Limit int
	// Memory, unless empty, is the id of the one memory to search.
	Memory string
	// AsOf, unless zero, reads what was current then, by the time of the turns.
	AsOf time.Time
}

// Hit is a passage that a search found.
type Hit struct {
	// Memory holds the passage, in the chunk of that number, from 1.
	Memory      schema.Memory
	ChunkNumber int
	Passage     string
	// Headline and Status say where the matter stands, also if Memory is the earlier part of a continued account.
	Headline string
	Status   schema.Status
	// Score orders the hits of one search, and means nothing beyond it.
	Score float64
}

// Search finds the passages of a farmer's memories that answer a query, best first. Like the command
// search it is for staff, and reads a farmer whose reply use is off. For a reply, use [Dreamer.Context].
func (d *Dreamer) Search(ctx context.Context, farmer, query string, options SearchOptions) ([]Hit, error) {
	memories, err := d.load(ctx, farmer, (*recall.Engine).ForOperator, recall.Options{AsOf: options.AsOf})
	if err != nil {
		return nil, err
	}
	found, err := memories.SearchPassages(ctx, recall.Query{Text: query, MemoryRef: options.Memory, Limit: options.Limit})
	if errors.Is(err, store.ErrNotFound) {
		return nil, fault.Input("%w", err)
	}
	if err != nil {
		return nil, err
	}
	var hits []Hit
	for _, hit := range found {
		hits = append(hits, Hit{
			Memory:      hit.Entry.Memory,
			ChunkNumber: hit.ChunkNumber,
			Passage:     hit.Passage,
			Headline:    hit.Latest.Headline,
			Status:      hit.Latest.Status,
			Score:       hit.Score,
		})
	}
	return hits, nil
}

// ListOptions shapes a listing. The zero value gives every current memory.
type ListOptions struct {
	// Statuses, unless empty, must hold the memory's.
	Statuses []schema.Status
	// Filters are metadata values that must all match exactly.
	Filters map[string]string
	// AsOf, unless zero, reads what was current then, by the time of the turns.
	AsOf time.Time
}

// List returns a farmer's current memories, newest first. Like the command list it is for staff, and
// reads a farmer whose reply use is off.
func (d *Dreamer) List(ctx context.Context, farmer string, options ListOptions) ([]schema.Memory, error) {
	memories, err := d.load(ctx, farmer, (*recall.Engine).ForOperator, recall.Options{AsOf: options.AsOf, NoVectors: true})
	if err != nil {
		return nil, err
	}
	filters := schema.Metadata{}
	for key, value := range options.Filters {
		filters[key], _ = json.Marshal(value) // a string cannot fail
	}
	page, err := memories.List(ctx, recall.Listing{Statuses: options.Statuses, Filters: filters, Limit: len(memories.Current())})
	if err != nil {
		return nil, err
	}
	return memoriesOf(page.Entries), nil
}

// ContextOptions shapes the context of a reply.
type ContextOptions struct {
	// AsBot gives what the live bot puts in its prompt: the three nearest headlines, and no account.
	AsBot bool
	// AsOf, unless zero, reads what was current then, by the time of the turns.
	AsOf time.Time
}

// ReplyContext is what a replying model is given of a farmer's memories.
type ReplyContext struct {
	// Enabled is false if the farmer's reply use is off. Nothing of his is given then.
	Enabled bool
	// Text goes into the prompt as it is. It may be empty.
	Text string
	// Memories are those that Text shows, best first. They hold more than a reply may be given.
	Memories []schema.Memory
	// BotFailure, with AsBot, says why the live bot's search would fail and give it no memory.
	BotFailure string
}

// Context returns what a reply to the farmer's question may be given. It heeds his reply-use flag.
func (d *Dreamer) Context(ctx context.Context, farmer, question string, options ContextOptions) (ReplyContext, error) {
	memories, err := d.load(ctx, farmer, (*recall.Engine).ForReply, recall.Options{AsOf: options.AsOf})
	if err != nil {
		return ReplyContext{}, err
	}
	var block recall.Block
	if options.AsBot {
		block, err = memories.AsBot(ctx, question)
	} else {
		block, err = memories.Context(ctx, recall.Query{Text: question})
	}
	if err != nil {
		return ReplyContext{}, err
	}
	return ReplyContext{
		Enabled:    memories.Enabled(),
		Text:       block.Text,
		Memories:   memoriesOf(block.Memories),
		BotFailure: block.Failure,
	}, nil
}

// loader is [recall.Engine.ForReply] or [recall.Engine.ForOperator].
type loader func(*recall.Engine, context.Context, store.Reader, string, recall.Options) (*recall.Recall, error)

func (d *Dreamer) load(ctx context.Context, farmer string, load loader, options recall.Options) (*recall.Recall, error) {
	if err := d.checkOpen(); err != nil {
		return nil, err
	}
	farmer = schema.FarmerID(farmer)
	if farmer == "" {
		return nil, fault.Input("the farmer is empty; give a phone number or id")
	}
	if !options.NoVectors {
		if err := d.fit.CheckEmbedder(ctx); err != nil {
			return nil, err
		}
	}
	return load(d.recall, ctx, d.store, farmer, options)
}

func memoriesOf(entries []*store.Entry) []schema.Memory {
	var memories []schema.Memory
	for _, entry := range entries {
		memories = append(memories, entry.Memory)
	}
	return memories
}
