package api

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// This file has what staff do to one memory.

type addition struct {
	Text     string          `json:"text"`
	Headline string          `json:"headline"`
	Status   schema.Status   `json:"status"`
	Deadline string          `json:"deadline"`
	Metadata schema.Metadata `json:"metadata"`
	manner
}

type correction struct {
	addition
	Corrects []string `json:"corrects"`
}

type forgetting struct {
	Text *string `json:"text"`
	removal
}

// version is a memory as a decision leaves it.
type version struct {
	Entry   recall.Row `json:"entry"`
	Account string     `json:"account"`
}

func versionOf(memory *schema.Memory) *version {
	return &version{recall.RowOf(&store.Entry{Memory: *memory}), memory.Account}
}

func (s *server) add(ctx context.Context, r *request, body addition) (any, error) {
	result, err := s.services.Writer.Add(ctx, r.farmer, writer.Addition{
		Text:     body.Text,
		Headline: body.Headline,
		Status:   body.Status,
		Deadline: body.Deadline,
		Metadata: body.Metadata,
		DryRun:   body.DryRun,
	})
	if err != nil {
		return nil, s.refused(ctx, err)
	}
	return written(r.outcome(body.manner), result), nil
}

func (s *server) correct(ctx context.Context, r *request, body correction) (any, error) {
	result, err := s.services.Writer.Correct(s.onCurrent(ctx, r), r.farmer, r.ref(), writer.Correction{
		Text:     body.Text,
		Headline: body.Headline,
		Corrects: body.Corrects,
		Status:   body.Status,
		Deadline: body.Deadline,
		Metadata: body.Metadata,
		DryRun:   body.DryRun,
	})
	if err != nil {
		return nil, s.refused(ctx, err)
	}
	return written(r.outcome(body.manner), result), nil
}

func written(how outcome, result schema.Result) any {
	return struct {
		outcome
		*version
		Note string `json:"note,omitempty"`
	}{how, versionOf(result.After), result.Reason}
}

func (s *server) forget(ctx context.Context, r *request, body forgetting) (any, error) {
	if err := body.check(); err != nil {
		return nil, err
	}
	what := writer.Forgetting{DryRun: body.DryRun}
	if body.Text != nil {
		if *body.Text == "" {
			return nil, fault.Input("nothing was removed; give some words of the statement in text, or leave it out to forget it all")
		}
		what.Words = *body.Text
	}
	removed, err := s.services.Writer.Remove(s.onCurrent(ctx, r), r.farmer, r.ref(), what)
	if err != nil && what.Words != "" {
		return nil, s.refused(ctx, err)
	}
	if err != nil {
		return nil, reworded(err)
	}
	var left *version
	if removed.After != nil {
		left = versionOf(removed.After)
	}
	removed.After = nil // it holds metadata that the API hides
	return struct {
		outcome
		Removed writer.Forgotten `json:"removed"`
		Left    *version         `json:"left"`
	}{r.outcome(body.manner), removed, left}, nil
}
