package qdrant

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

// once runs act ahead of the next such call.
func once(server *qdranttest.Server, call string, act func() error) {
	var done atomic.Bool
	server.Before(func(got string) error {
		if got != call || done.Swap(true) {
			return nil
		}
		return act()
	})
}

func TestOnlyARealNotFoundIsMissing(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		for _, c := range []struct{ answer, kind error }{
			{status.Error(codes.Internal, "Collection `x` doesn't exist!"), retry.ErrUnavailable},
			{status.Error(codes.Unavailable, "restarting"), retry.ErrUnavailable},
			{status.Error(codes.Unimplemented, "<html>collection was not found</html>"), fault.ErrInput},
			{status.Error(codes.PermissionDenied, "key s3cret may not"), fault.ErrInput},
			{status.Error(codes.NotFound, "Not found: shard 0"), nil},
		} {
			server := qdranttest.NewWith(t, qdranttest.Options{Key: "s3cret"})
			cfg := settings(t, server.Vars(grpc))
			s := opened(t, cfg)
			server.Before(func(call string) error {
				if call == "Collections/Create" {
					return nil
				}
				return c.answer
			})
			_, openErr := open(t.Context(), cfg, quickPolicy)
			_, getErr := s.Get(t.Context(), []string{"1"}, false)
			_, recordsErr := s.Records(t.Context(), []store.Key{leaseKey})
			scanErr := s.Scan(t.Context(), store.Filter{}, func(store.Point) error { return nil })
			for _, err := range []error{
				openErr, getErr, recordsErr, scanErr, s.Create(t.Context(), 2),
				s.Mutator().Delete(t.Context(), []string{"1"}),
			} {
				if fails(t, err, c.kind, "amul_memory"); strings.Contains(err.Error(), "s3cret") {
					t.Errorf("%q shows the key", err)
				}
			}
			if names := server.CollectionNames(); len(names) > 0 {
				t.Errorf("after %v, %v were created", c.answer, names)
			}
		}
	})
}

func TestAnotherServerAtTheAddress(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
	}{{404, ""}, {404, `{"detail":"Collection not found"}`}, {200, "<html>Sign in</html>"}, {200, `{}`}, {200, `{"result":{}}`},
		{302, ""}} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			io.WriteString(w, c.body) //nolint:errcheck // the client reports it
		}))
		_, err := Open(t.Context(), settings(t, map[string]string{"QDRANT_URL": server.URL}))
		fails(t, err, fault.ErrInput, "check QDRANT_URL")
		server.Close()
	}
}

func TestStoppedServerIsAnOutage(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		server := qdranttest.New(t)
		server.Stop()
		_, err := open(t.Context(), settings(t, server.Vars(grpc)), quickPolicy)
		fails(t, err, retry.ErrUnavailable, "127.0.0.1")
	})
}

func TestPassingFaultsAreRetried(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		server := qdranttest.New(t)
		s := created(t, settings(t, server.Vars(grpc)))
		for i, code := range []codes.Code{codes.Unavailable, codes.Internal, codes.ResourceExhausted, codes.DeadlineExceeded} {
			once(server, "Points/Upsert", func() error { return status.Error(code, "later") })
			points, ids := numbered(i+1, `{}`)
			must(t, s.Mutator().Put(t.Context(), points))
			if got := scanned(t, s, store.Filter{}); !slices.Equal(got, ids) {
				t.Errorf("after %s, found %v", code, got)
			}
		}
	})
}

func TestStrictRefusals(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		server := qdranttest.New(t)
		s := created(t, settings(t, server.Vars(grpc)))
		points, _ := numbered(2, `{}`)
		once(server, "Points/Upsert", func() error {
			return status.Error(codes.InvalidArgument, "Bad request: Max points count limit of 1 reached!")
		})
		fails(t, s.Mutator().Put(t.Context(), points), fault.ErrInput, "strict mode", "Max points count")

		once(server, "Points/Upsert", func() error {
			return status.Error(codes.ResourceExhausted,
				"Write rate limit exceeded, request larger than rate limiter capacity, please try to split your request")
		})
		before := server.Writes()
		if must(t, s.Mutator().Put(t.Context(), points)); server.Writes()-before != 2 {
			t.Errorf("two points went in %d requests, want one each", server.Writes()-before)
		}
	})
}

func TestUnfinishedWriteFails(t *testing.T) {
	for _, state := range []string{"acknowledged", "wait_timeout", ""} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost { // the read before the write
				fmt.Fprint(w, `{"result": []}`)
				return
			}
			fmt.Fprintf(w, `{"result": {"status": %q, "config": {}}, "status": "ok"}`, state)
		}))
		s := opened(t, settings(t, map[string]string{"QDRANT_URL": server.URL}))
		fails(t, s.PutRecords(t.Context(), []store.Record{lease("a")}), retry.ErrUnavailable, "did not finish")
		server.Close()
	}
}

func TestCollectionDroppedBetweenPages(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		s := created(t, settings(t, qdranttest.NewWith(t, qdranttest.Options{Strict: qdranttest.Strict{MaxLimit: 1}}).Vars(grpc)))
		points, _ := numbered(2, `{}`)
		must(t, s.Mutator().Put(t.Context(), points))
		fails(t, s.Scan(t.Context(), store.Filter{}, func(store.Point) error { return s.Drop(t.Context()) }), nil,
			"does not exist")
	})
}

func TestAnUpdateBetweenPagesHidesNothing(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		s := created(t, settings(t, qdranttest.NewWith(t, qdranttest.Options{Strict: qdranttest.Strict{MaxLimit: 1}}).Vars(grpc)))
		points, ids := numbered(3, `{"farmer_id":"f"}`)
		must(t, s.Mutator().Put(t.Context(), points[1:]))
		var found []string
		must(t, s.Scan(t.Context(), store.Filter{Farmer: "f", CurrentOnly: true}, func(p store.Point) error {
			if found = append(found, p.ID); len(found) > 1 {
				return nil
			}
			// The successor lands behind the cursor, and its predecessor retires ahead of it.
			must(t, s.Mutator().Put(t.Context(), points[:1]))
			return s.Mutator().Patch(t.Context(), ids[2:], []byte(`{"superseded_at":"2026-09-01T00:00:00Z"}`))
		}))
		if len(found) != 2 || found[1] != ids[0] {
			t.Errorf("found %v of %v", found, ids)
		}
	})
}

func TestHungWriteEndsWithItsContext(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		server := qdranttest.New(t)
		s := created(t, settings(t, server.Vars(grpc)))
		ctx, cancel := context.WithCancelCause(t.Context())
		once(server, "Points/Upsert", func() error {
			cancel(errWriteDeadline)
			<-t.Context().Done()
			return nil
		})
		fails(t, s.PutRecords(ctx, []store.Record{lease("a")}), retry.ErrUnavailable, "did not end")
	})
}

func TestServerWithoutConditionalWritesOnlyReads(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		server := qdranttest.NewWith(t, qdranttest.Options{Version: "1.15.3"})
		cfg := settings(t, server.Vars(grpc))
		raw(t, cfg, http.MethodPut, "/collections/amul_memory", memoryLayout)
		raw(t, cfg, http.MethodPut, "/collections/amul_memory/points", `{"points": [{"id": 1, "vector": {}}]}`)
		s, before := opened(t, cfg), server.Writes()
		fails(t, s.Create(t.Context(), 2), fault.ErrInput, "1.15.3", "conditional writes", "upgrade")
		_, err := s.Swap(t.Context(), "", lease("a"))
		fails(t, err, fault.ErrInput, "conditional writes")
		if got := scanned(t, s, store.Filter{}); len(got) != 1 || server.Writes() != before {
			t.Errorf("found %v, with %d writes", got, server.Writes()-before)
		}
	})
}

func TestSwapOnEveryWritableVersion(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		for _, options := range []qdranttest.Options{
			{Version: "1.15.4"}, {Version: "1.16.3-dev"}, {Version: "1.16.0", HideVersion: true}, {Version: "1.17.0"},
			{Version: "2.0.0"},
		} {
			server := qdranttest.NewWith(t, options)
			s := created(t, settings(t, server.Vars(grpc)))
			overtake := func(old, next string) {
				once(server, "Points/Upsert", func() error {
					_, err := s.Swap(t.Context(), old, lease(next))
					return err
				})
			}
			swaps(t, s, "gone", "a", false) // a filtered upsert alone would insert it
			overtake("", "b")
			swaps(t, s, "", "a", false)
			overtake("b", "c")
			swaps(t, s, "b", "a", false)
			swaps(t, s, "c", "d", true)
			swaps(t, s, "c", "d", true)
		}
	})
}
