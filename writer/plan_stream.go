package writer

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

var errStreamed = fault.Input("this plan was streamed, and keeps nothing; apply what it wrote with ApplyFrom")

// StreamPlan returns a plan that writes each farmer to out as he is finished, and keeps none.
// What it writes is whole after [Plan.Close], and is read by [Writer.ApplyFrom] or [Plan.UnmarshalJSON].
func StreamPlan(out io.Writer) *Plan {
	stream := &planStream{out: bufio.NewWriter(out)}
	stream.printf("{\n \"plan_format\": %d,\n \"farmers\": [", planFormat)
	return &Plan{file: planFile{Format: planFormat}, stream: stream}
}

// Reserve keeps a farmer's place in a plan from [StreamPlan] until done is called, so that farmers who are planned
// side by side are written in the order of their places. It does nothing to any other plan.
func (p *Plan) Reserve(farmer string) (done func()) {
	if p == nil || p.stream == nil {
		return func() {}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	stream := p.stream
	own := &place{farmer: schema.FarmerID(farmer)}
	stream.places = append(stream.places, own)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		own.done = true
		for len(stream.places) > 0 && stream.places[0].done {
			for _, planned := range stream.places[0].planned {
				stream.write(planned)
			}
			stream.places = slices.Delete(stream.places, 0, 1)
		}
	}
}

// Close ends a plan from [StreamPlan], and returns the first error of its writes. It does nothing to any other plan.
func (p *Plan) Close() error {
	if p == nil || p.stream == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	stream := p.stream
	if stream.closed {
		return stream.err
	}
	stream.closed = true
	stream.printf("\n ],\n \"store\": %s,\n", stream.encode(p.file.Store))
	stream.printf(" \"embedder\": %s,\n", stream.encode(p.file.Embedder))
	stream.printf(" \"checksum\": %s\n}\n", stream.encode(p.file.checksumOf(stream.digests)))
	stream.note(stream.out.Flush())
	return stream.err
}

// planStream writes a plan's JSON form, and remembers its first error.
type planStream struct {
	out     *bufio.Writer
	places  []*place
	digests []string
	closed  bool
	err     error
}

// place holds a farmer until those before him are written.
type place struct {
	farmer  string
	planned []farmerPlan
	done    bool
}

func (s *planStream) add(farmer farmerPlan) {
	for _, place := range s.places {
		if place.farmer == farmer.Farmer {
			place.planned = append(place.planned, farmer)
			return
		}
	}
	s.write(farmer)
}

func (s *planStream) write(farmer farmerPlan) {
	digest, err := farmer.digest()
	s.note(err)
	if len(s.digests) > 0 {
		s.printf(",")
	}
	s.digests = append(s.digests, digest)
	s.printf("\n  %s", s.encode(farmer))
}

func (s *planStream) encode(value any) []byte {
	content, err := json.MarshalIndent(value, "  ", " ")
	s.note(err)
	return content
}

func (s *planStream) printf(format string, args ...any) {
	_, err := fmt.Fprintf(s.out, format, args...)
	s.note(err)
}

func (s *planStream) note(err error) {
	if s.err == nil && err != nil {
		s.err = fmt.Errorf("save the plan: %w", err)
	}
}
