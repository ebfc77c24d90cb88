package intake

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	// kindSeen holds pages of digests of trace ids, named "scope/edition/page". A watermark names the edition that
	// goes with it, so both change at once. A page that is lost only has its traces read again.
	kindSeen store.Kind = "seen"

	digestSize     = 8
	digestsPerPage = 16 << 10
	// arrivalTime is how far behind the newest trace another may still lack its text.
	arrivalTime = time.Hour
)

// seenTraces are the traces that a run has met, whether or not they were turns.
type seenTraces struct {
	traces []seenTrace
	newest time.Time
}

type seenTrace struct {
	digest     uint64
	unix       int64
	incomplete bool
}

func digestOf(id string) uint64 {
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])
}

func (s *seenTraces) add(trace langfuse.Listed, incomplete bool) {
	s.traces = append(s.traces, seenTrace{digest: digestOf(trace.ID), unix: trace.Time.Unix(), incomplete: incomplete})
	s.newest = later(s.newest, trace.Time)
}

// digestSet is sorted.
type digestSet []uint64

func (d digestSet) has(id string) bool {
	_, found := slices.BinarySearch(d, digestOf(id))
	return found
}

// digests leaves out the traces before from, and those that may be half-way in.
func (s *seenTraces) digests(from time.Time) digestSet {
	arriving := s.newest.Add(-arrivalTime).Unix()
	var set digestSet
	for _, trace := range s.traces {
		mayGrow := trace.incomplete && trace.unix >= arriving
		if trace.unix >= from.Unix() && !mayGrow {
			set = append(set, trace.digest)
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (w watermark) seenPrefix() string { return w.Scope + "/" + w.Seen + "/" }

func readSeen(ctx context.Context, state store.State, mark watermark) (digestSet, error) {
	var set digestSet
	err := state.ScanRecords(ctx, kindSeen, "", func(r store.Record) error {
		if !strings.HasPrefix(r.Name, mark.seenPrefix()) {
			return nil
		}
		page, err := store.Decode[seenPage](r)
		for ; len(page.Digests) >= digestSize; page.Digests = page.Digests[digestSize:] {
			set = append(set, binary.BigEndian.Uint64(page.Digests))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read which traces are known: %w", err)
	}
	slices.Sort(set)
	return set, nil
}

type seenPage struct {
	Digests []byte `json:"digests"`
}

// saveSeen stores the edition that the next watermark names.
func (in *Intake) saveSeen(ctx context.Context) error {
	number := 0
	for digests := range slices.Chunk(in.seen.digests(in.next.LateFrom), digestsPerPage) {
		var page seenPage
		for _, digest := range digests {
			page.Digests = binary.BigEndian.AppendUint64(page.Digests, digest)
		}
		key := store.Key{Kind: kindSeen, Name: fmt.Sprint(in.next.seenPrefix(), number)}
		if err := put(ctx, in.parts.Store, key, page); err != nil {
			return fmt.Errorf("note which traces are known: %w", err)
		}
		number++
	}
	return nil
}

// dropOtherSeen removes the editions of a watermark's scope that it does not name.
func dropOtherSeen(ctx context.Context, state store.State, mark watermark) error {
	var keys []store.Key
	err := state.ScanRecords(ctx, kindSeen, "", func(r store.Record) error {
		if strings.HasPrefix(r.Name, mark.Scope+"/") && !strings.HasPrefix(r.Name, mark.seenPrefix()) {
			keys = append(keys, r.Key)
		}
		return nil
	})
	if err != nil || len(keys) == 0 {
		return err
	}
	return state.DeleteRecords(ctx, keys)
}
