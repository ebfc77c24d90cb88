package recall

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// story is three versions of one matter, linked only backwards, as the earlier service linked them.
func story() []schema.Memory {
	statements := []string{
		"2026-03-03: The payment has not come.", "2026-04-09: A ticket was raised.", "2026-05-20: The payment came.",
	}
	var versions []schema.Memory
	for i, headline := range []string{"Payment missing", "Payment ticket raised", "Payment received"} {
		m := remembered(headline, headline, statements[:i+1]...)
		if i > 0 {
			m.PreviousVersion, versions[i-1].SupersededAt = versions[i-1].ID, today
		}
		versions = append(versions, m)
	}
	return versions
}

func TestRetiredReferenceLeadsToItsSuccessor(t *testing.T) {
	versions := story()
	fragment := remembered("fragment", "Money late", "2026-03-20: Money is late.")
	fragment.SupersededAt, fragment.MergedInto = today, versions[1].ID
	r := newFixture(t, append(versions, fragment)...).reply()

	for _, ref := range []string{versions[0].ID, fragment.ID, " " + strings.ToUpper(versions[1].ID)} {
		if reading := must(r.Read(t.Context(), ref, nil))(t); reading.Entry.ID != versions[2].ID || !reading.Redirected {
			t.Errorf("%s led to %q, redirected %v", ref, reading.Entry.Headline, reading.Redirected)
		}
	}
	for limit, want := range map[int]string{
		0: "Payment missing; Money late; Payment ticket raised; Payment received",
		4: "Payment missing; Money late; Payment ticket raised; Payment received",
		2: "Payment ticket raised; Payment received",
	} {
		history, truncated, err := r.History(t.Context(), versions[0].ID, limit)
		if err != nil || headlines(history) != want || truncated != (limit == 2) {
			t.Errorf("limit %d: %q, truncated %v, %v", limit, headlines(history), truncated, err)
		}
	}
}

func TestAsOfGoesByTheTimeOfTheTurns(t *testing.T) {
	versions := story()
	f := newFixture(t, versions...)
	f.put(must(store.EncodeProfile(farmer, schema.Profile{
		Values: map[string]string{"name_used": "Ramesh", "usual_topics": "fodder", "language_register": "undated"},
		Evidence: map[string][]schema.Evidence{
			"name_used": {{Time: day("2026-03-01")}}, "usual_topics": {{Time: day("2026-03-01")}, {Time: day("2026-06-01")}},
		},
	}, nil))(t))

	for date, want := range map[string]string{
		"2026-03-02": "",
		"2026-03-03": "Payment missing",
		"2026-05-19": "Payment ticket raised",
		"2026-07-01": "Payment received",
	} {
		if got := headlines(f.replyAsOf(date).Current()); got != want {
			t.Errorf("as of %s: %q, want %q", date, got, want)
		}
	}
	r := f.replyAsOf("2026-04-10")
	if profile := r.VisibleProfile(); len(profile) != 1 || profile["name_used"] != "Ramesh" {
		t.Errorf("standing record: %v", profile)
	}
	if _, err := r.Read(t.Context(), versions[2].ID, nil); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a later version was readable: %v", err)
	}
	if history, _, err := r.History(t.Context(), versions[0].ID, 0); err != nil ||
		headlines(history) != "Payment missing; Payment ticket raised" {
		t.Errorf("history: %q, %v", headlines(history), err)
	}
	if hits := must(r.SearchPassages(t.Context(), Query{Text: "payment", Mode: Dense}))(t); len(hits) != 1 ||
		hits[0].Entry.ID != versions[1].ID {
		t.Errorf("retired chunks were not searched: %+v", hits)
	}
}

func TestForgottenMemoryIsOutOfEveryReplyRead(t *testing.T) {
	for name, hiddenBy := range map[string]string{"by a decision": "decision-1", "by another program": ""} {
		t.Run(name, func(t *testing.T) {
			versions := story()
			versions[2].SupersededAt, versions[2].HiddenBy = today, hiddenBy
			f := newFixture(t, append(versions, remembered("kept", "Shed roof", "2026-01-01: The roof leaks."))...)
			learning := f.engine.Over(must(memory.Load(t.Context(), f.store, farmer, true))(t), today)

			for _, r := range []*Recall{f.reply(), f.replyAsOf("2026-04-10"), f.replyAsOf("2026-06-10"), learning} {
				if got := headlines(r.Current()); got != "Shed roof" {
					t.Errorf("current: %q", got)
				}
				for _, version := range versions {
					_, readErr := r.Read(t.Context(), version.ID, nil)
					_, _, historyErr := r.History(t.Context(), version.ID, 0)
					_, searchErr := r.Passages(t.Context(), "payment", version.ID, 3)
					for _, err := range []error{readErr, historyErr, searchErr} {
						if !errors.Is(err, store.ErrNotFound) {
							t.Errorf("%s: %v", version.Headline, err)
						}
					}
				}
			}
			r := f.operator()
			if last := must(r.Resolve(t.Context(), versions[0].ID))(t); last.ID != versions[2].ID || r.IsCurrent(last) {
				t.Errorf("the operator got %q", last.Headline)
			}
		})
	}
}

func TestAnotherFarmersMemoryIsUnknown(t *testing.T) {
	theirs, own := remembered("theirs", "Theirs", "2026-01-01: Secret."), remembered("own", "Own", "2026-02-01: Mine.")
	theirs.Farmer, own.PreviousVersion = "farmer-b", theirs.ID
	r := newFixture(t, theirs, own).operator()
	if _, err := r.Read(t.Context(), theirs.ID, nil); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("read: %v", err)
	}
	if history, _, err := r.History(t.Context(), own.ID, 0); err != nil || headlines(history) != "Own" {
		t.Errorf("history: %q, %v", headlines(history), err)
	}
	if _, err := r.List(t.Context(), Listing{Cursor: theirs.ID}); !errors.Is(err, fault.ErrInput) {
		t.Errorf("cursor: %v", err)
	}
}

func TestMiddleOfAWrite(t *testing.T) {
	long := "2026-03-03: " + strings.Repeat("The borewell pump keeps failing. ", 35)
	old := remembered("old", "Trouble", long, "2026-03-04: "+strings.Repeat("The mechanic never came. ", 40))
	next := remembered("next", "Trouble again", long, "2026-03-04: "+strings.Repeat("The mechanic never came. ", 40),
		"2026-03-09: A transformer was replaced.")
	next.PreviousVersion = old.ID
	f := newFixture(t, old)
	f.put(f.points(next)[0])
	r := f.reply()

	if got := headlines(r.Current()); got != "Trouble again" {
		t.Fatalf("current: %q", got)
	}
	for _, c := range []struct {
		query Query
		chunk int
	}{{Query{Text: "transformer"}, 2}, {Query{Text: "borewell pump", Mode: Dense}, 1},
		{Query{Text: "borewell", MemoryRef: old.ID}, 1}} {
		if hits := must(r.SearchPassages(t.Context(), c.query))(t); hits[0].Entry.ID != next.ID ||
			hits[0].ChunkNumber != c.chunk || hits[0].Score < 0.5 {
			t.Errorf("%+v: chunk %d of %q, score %.2f", c.query, hits[0].ChunkNumber, hits[0].Entry.Headline, hits[0].Score)
		}
	}
}

func TestLinksInACircleLoseNothing(t *testing.T) {
	a, b := remembered("a", "A", "2026-01-01: One."), remembered("b", "B", "2026-01-02: Two.")
	a.PreviousVersion, b.PreviousVersion, a.Continues, b.Continues = b.ID, a.ID, b.ID, a.ID
	r := newFixture(t, a, b).reply()
	if history, _, err := r.History(t.Context(), b.ID, 0); err != nil || headlines(history) != "A; B" ||
		headlines(r.Current()) != "A; B" {
		t.Errorf("history %q, current %q, %v", headlines(history), headlines(r.Current()), err)
	}
	if hits := must(r.Passages(t.Context(), "two", "", 1))(t); len(hits) != 1 {
		t.Errorf("hits: %v", hits)
	}
}

func TestPlannedWritesAreRead(t *testing.T) {
	versions := story()
	stored := versions[0]
	stored.SupersededAt = schema.Memory{}.SupersededAt
	f := newFixture(t, stored)
	view := must(memory.Load(t.Context(), f.store, farmer, true))(t)
	versions[1].SupersededAt = stored.SupersededAt
	view.Put(&store.Entry{Memory: versions[1]})
	view.Put(&store.Entry{Memory: versions[0]})
	if hits := must(f.engine.Over(view, today).Passages(t.Context(), "ticket", stored.ID, 3))(t); len(hits) != 1 ||
		hits[0].Entry.ID != versions[1].ID {
		t.Errorf("hits: %+v", hits)
	}
}

func TestEarlierPartCarriesTheLatestHeadline(t *testing.T) {
	first := remembered("first", "Loan refused", "2026-01-01: The manager wanted a guarantor.")
	second := remembered("second", "Loan granted", "2026-02-01: It was granted.")
	second.Continues, second.Status = first.ID, schema.StatusResolved
	r := newFixture(t, first, second).reply()
	row := HitRows(must(r.Passages(t.Context(), "guarantor", "", 1))(t))[0]
	if row.ID != first.ID || row.Headline != "Loan granted" || row.Status != schema.StatusResolved {
		t.Errorf("row: %+v", row)
	}
	if block := must(r.Context(t.Context(), Query{Text: "guarantor"}))(t); headlines(block.Memories) != "Loan granted" {
		t.Errorf("context: %q", headlines(block.Memories))
	}
}

func TestReplyUseOffGivesNoContent(t *testing.T) {
	m := remembered("m", "Payment missing", "2026-03-03: The payment has not come.")
	m.Metadata = schema.Metadata{"month": []byte(`"March"`)}
	for _, flag := range []string{`false`, `"true"`, `null`} {
		f := newFixture(t, m)
		f.put(must(store.EncodeProfile(farmer, schema.Profile{Values: map[string]string{"name_used": "Ramesh"}}, nil))(t))
		f.putRaw(store.SettingsID(farmer), `{"type":"settings","farmer_id":"`+farmer+`","memory_enabled":`+flag+`}`)
		r := f.reply()
		_, readErr := r.Read(t.Context(), m.ID, nil)
		_, _, historyErr := r.History(t.Context(), m.ID, 0)
		sizes := []int{
			len(r.Current()), len(r.VisibleProfile()), len(must(r.Keys(t.Context()))(t)),
			len(must(r.List(t.Context(), Listing{}))(t).Entries),
			len(must(r.Passages(t.Context(), "payment", "", 3))(t)),
			len(must(r.Context(t.Context(), Query{Text: "payment"}))(t).Text),
		}
		if r.Enabled() || slices.Max(sizes) > 0 || !errors.Is(readErr, store.ErrNotFound) ||
			!errors.Is(historyErr, store.ErrNotFound) {
			t.Errorf("flag %s: enabled %v, sizes %v, %v, %v", flag, r.Enabled(), sizes, readErr, historyErr)
		}
		if len(f.operator().Current()) != 1 {
			t.Errorf("flag %s hid the memory from the operator", flag)
		}
	}
}

var errOutage = errors.New("out of reach")

type failingReader struct {
	store.Reader
	get, scan bool
}

func (f *failingReader) Get(ctx context.Context, ids []string, vectors bool) ([]store.Point, error) {
	if f.get {
		return nil, errOutage
	}
	return f.Reader.Get(ctx, ids, vectors)
}

func (f *failingReader) Scan(ctx context.Context, filter store.Filter, visit func(store.Point) error) error {
	if f.scan {
		return errOutage
	}
	return f.Reader.Scan(ctx, filter, visit)
}

func TestStoreOutageIsAnError(t *testing.T) {
	f := newFixture(t, story()...)
	for _, reader := range []*failingReader{{Reader: f.store, get: true}, {Reader: f.store, scan: true}} {
		if r, err := f.engine.ForReply(t.Context(), reader, farmer, Options{}); r != nil || !errors.Is(err, errOutage) {
			t.Errorf("got %v, %v", r, err)
		}
	}
	reader := &failingReader{Reader: f.store}
	r := must(f.engine.ForReply(t.Context(), reader, farmer, Options{}))(t)
	reader.scan = true
	if _, err := r.Read(t.Context(), story()[0].ID, nil); !errors.Is(err, errOutage) {
		t.Errorf("an outage passed for %v", err)
	}
}
