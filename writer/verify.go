package writer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Problem is a broken invariant.
type Problem struct {
	Farmer string `json:"farmer"`
	// Ref is the id of the point or turn at fault.
	Ref  string `json:"ref"`
	What string `json:"problem"`
	// Mendable is set if the right state can be derived, and Mended once it has been written.
	Mendable bool `json:"mendable"`
	Mended   bool `json:"mended"`
}

// Verify checks the invariants and the chunk layout: of one farmer, or with "" of all. It calls
// report for each problem, and returns the number of farmers seen. Without repair it only reads,
// so a write in progress may show as a problem. With repair it mends what can be derived.
func (w *Writer) Verify(ctx context.Context, farmer string, repair bool, report func(Problem)) (farmers int, err error) {
	stock, err := w.inventory(ctx, schema.FarmerID(farmer))
	if err != nil {
		return 0, err
	}
	for _, point := range stock.points {
		if header, err := store.DecodeHeader(point); err != nil || header.IsMemory() || header.Type == store.TypeChunk {
			report(Problem{Ref: point.ID, What: "it has no farmer_id, so no farmer can find it"})
		}
	}
	var inUse error
	for _, farmer := range stock.farmers {
		found, err := w.examine(ctx, farmer)
		if err != nil {
			return farmers, err
		}
		problems := found.problems
		if repair && found.mendable() {
			if problems, err = w.repair(ctx, farmer, problems); errors.Is(err, ErrInUse) {
				inUse = err
			} else if err != nil {
				return farmers, err
			}
		}
		for _, problem := range problems {
			report(problem)
		}
		farmers++
	}
	return farmers, inUse
}

// repair mends a farmer, and returns the problems that he had and has, marking those that are gone.
func (w *Writer) repair(ctx context.Context, farmer string, had []Problem) ([]Problem, error) {
	var left []Problem
	err := w.withFarmer(ctx, farmer, func(s *Session) error {
		const rounds = 4 // mending links can bring a fork to light, and so on
		for round := 0; ; round++ {
			found, err := w.examine(ctx, farmer)
			if err != nil {
				return err
			}
			if left = found.problems; !found.mendable() || round == rounds {
				return nil
			}
			if err := s.mend(ctx, found); err != nil {
				return err
			}
		}
	})
	if err != nil {
		return had, err
	}
	had = slices.DeleteFunc(had, func(p Problem) bool { return slices.Contains(left, p) })
	for i := range had {
		had[i].Mended = true
	}
	return append(had, left...), nil
}

// mend writes the first sort of repair that is due: links, then layouts, then forks.
func (s *Session) mend(ctx context.Context, found *examination) error {
	if err := s.writer.documentKeys(ctx, found.undocumented); err != nil {
		return err
	}
	c := &change{Retire: found.retire, Restore: found.restore, DeleteChunks: found.orphans}
	switch {
	case len(c.Retire)+len(c.Restore)+len(c.DeleteChunks) > 0:
	case len(found.relayOut) > 0:
		if err := s.layOutAgain(ctx, c, found.relayOut); err != nil {
			return err
		}
	case len(found.forks) > 0:
		d := s.Draft(nil)
		d.author = byStaff
		for _, heads := range found.forks {
			d.Check(schema.Proposals{Memories: []schema.Proposal{{Replaces: heads}}})
		}
		if err := errors.Join(s.parts.Fit.CheckEmbedder(ctx), d.Finish(ctx)); err != nil {
			return err
		}
		c = d.change
	default:
		return nil
	}
	return s.decide(ctx, "repair", "", c)
}

// layOutAgain adds to c the derived parts of entries afresh: chunks, contents ranges, session count and vectors. No text changes.
func (s *Session) layOutAgain(ctx context.Context, c *change, entries []*store.Entry) error {
	if err := s.parts.Fit.CheckEmbedder(ctx); err != nil {
		return err
	}
	var sound []*store.Entry
	for _, entry := range entries {
		next := &store.Entry{Memory: entry.Memory, Payload: entry.Payload}
		if len(entry.Chunks) == 0 || layoutFault(entry) != "" {
			layOut(&next.Memory, s.parts.Settings.Limits, nil)
		} else if chunkPointFault(entry) == "" {
			sound = append(sound, entry)
		}
		next.EmbedModel, next.TimesRaised = s.parts.Embedder.Name(), max(next.TimesRaised, len(next.Sessions), 1)
		c.rewrite(entry, next)
	}
	if err := s.embed(ctx, c.entries, sound); err != nil {
		return fmt.Errorf("lay out again: %w", err)
	}
	return nil
}
