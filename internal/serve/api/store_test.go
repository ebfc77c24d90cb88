package api

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/schema"
)

type renamed struct{ embed.Embedder }

func (renamed) Name() string { return "another" }

type refusing struct{ embed.Embedder }

func (refusing) Query(context.Context, string) ([]float32, error) {
	return nil, fault.Input("the embedding server refused the key")
}

// A refused key is bad input to the operator, and must not pass for the client's.
func TestAFailingStoreOrEmbedderIs503(t *testing.T) {
	qdrant := qdranttest.New(t)
	s := newSite(t, qdrant.Vars(false))
	unavailable := func(s *site, call string) {
		t.Helper()
		if answer := s.expect(503, adminToken, call); answer.Get("memory_enabled").Raw != "false" || len(answer.Map()) != 2 {
			t.Errorf("%s gave %s", call, answer.Raw)
		}
	}
	services := open(t, qdrant.Vars(false))
	services.Embedder = refusing{services.Embedder}
	unavailable(siteOf(t, services), everyRead["POST /search"])

	for _, failing := range []string{"Points/Scroll", "Points/Get"} {
		qdrant.Before(func(call string) error {
			if call == failing {
				return status.Error(codes.Unauthenticated, "Invalid API key or JWT")
			}
			return nil
		})
		for route, call := range everyRead {
			if route != "GET /settings" || failing == "Points/Get" {
				unavailable(s, call)
			}
		}
	}
	unavailable(s, "PUT "+base+`/settings {"memory_enabled":false}`)
	if got := s.expect(503, "", "GET /health").Raw; got != `{"status":"unavailable"}` {
		t.Errorf("health is %s", got)
	}
}

func TestAMatterIsThereOnceBetweenAnyTwoWrites(t *testing.T) {
	qdrant := qdranttest.New(t)
	s := newSite(t, qdrant.Vars(false))
	var looks atomic.Int64
	qdrant.Before(func(call string) error {
		if !strings.Contains(call, "Upsert") && !strings.Contains(call, "Payload") && !strings.Contains(call, "Delete") {
			return nil
		}
		looks.Add(1)
		for call, rows := range map[string]string{
			"GET " + base + "/entries":         "entries",
			everyRead["POST /search"]:          "hits",
			everyRead["POST /search_expanded"]: "hits",
		} {
			if found := s.expect(200, readToken, call).Get(rows + `.#(headline%"August*")#`).Array(); len(found) != 1 {
				t.Errorf("%s gave the matter %d times", call, len(found))
			}
		}
		s.expect(200, readToken, "POST "+base+"/entries/"+payment+"/read")
		return nil
	})
	w, current := open(t, qdrant.Vars(false)).Writer(), payment
	for i, said := range []string{"The bonus is missing from the August payment", "The secretary promised the August bonus"} {
		turn := schema.Turn{
			ID:      fmt.Sprint(i),
			Farmer:  farmer,
			Session: "s",
			Time:    time.Date(2026, 9, 10+i, 0, 0, 0, 0, time.UTC),
			User:    said,
		}
		plan, err := w.Plan(t.Context(), []schema.Turn{turn}, schema.Proposals{Memories: []schema.Proposal{
			{
				Replaces: []string{
					current,
				},
				Headline: "August payment lacks the bonus.",
				Account:  said + ".",
				Evidence: []schema.Citation{{Turn: 1, Quote: said}},
			},
		}})
		must(t, err)
		results, err := w.Apply(t.Context(), plan)
		if must(t, err); results[0].Outcome != schema.Accepted {
			t.Fatal(results[0].Reason)
		}
		current = results[0].Ref
	}
	if looks.Load() < 8 {
		t.Errorf("looked only %d times", looks.Load())
	}
}
