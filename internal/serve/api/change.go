package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/writer"
)

// manner is part of the body of every change.
type manner struct {
	DryRun bool   `json:"dry_run"`
	Reason string `json:"reason"`
}

func (m manner) how() manner { return m }

type changeBody interface{ how() manner }

// outcome is part of the answer to a change.
type outcome struct {
	flag
	DryRun bool `json:"dry_run"`
}

func (r *request) outcome(how manner) outcome { return outcome{flag{r.enabled}, how.DryRun} }

// changes makes a route of a person's decision. It refuses a field that it does not know: a mistyped dry_run would write.
// Staff decide whether or not replies may use the memories, so the flag is only reported.
func changes[T changeBody](s *server, example string, decide func(context.Context, *request, T) (any, error)) handler {
	return func(ctx context.Context, r *request) (any, error) {
		body, err := decode[T](r, example)
		if err != nil {
			return nil, err
		}
		if err := checkFields[T](r.body); err != nil {
			return nil, err
		}
		r.enabled, err = store.ReplyUse(ctx, s.reader, r.farmer)
		if err != nil {
			return nil, err
		}
		return r.carryOut(ctx, body.how(), func(ctx context.Context) (any, error) { return decide(ctx, r, body) })
	}
}

// carryOut runs a change under the caller's name and reason, even if the client hangs up.
func (r *request) carryOut(ctx context.Context, how manner, do func(context.Context) (any, error)) (any, error) {
	if r.URL.RawQuery != "" {
		return nil, fault.Input("nothing was done, because this route takes no query string; put dry_run and the rest in the JSON body")
	}
	ctx, err := audit.As(ctx, r.caller.Name, cmp.Or(how.Reason, r.Header.Get(reasonHeader)))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), workTime, fmt.Errorf("no answer in %s", workTime))
	defer cancel()
	return do(ctx)
}

// fieldsOf names the fields that a body of type T may have.
func fieldsOf[T any]() []string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if !field.Anonymous {
			names = append(names, field.Tag.Get("json"))
		}
	}
	return names
}

// checkFields takes a body that has been decoded. A null would pass for a field left out, and so could widen a removal.
func checkFields[T any](body []byte) error {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(body, &given) // only an empty body fails
	known := fieldsOf[T]()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return fault.Input("nothing was done, because this route has no field %.40q; it takes %s", name, strings.Join(known, ", "))
		}
		if string(given[name]) == "null" {
			return fault.Input("nothing was done, because %s is null; give it a value, or leave it out", name)
		}
	}
	return nil
}

// removal is the manner of a change that cannot be undone.
type removal struct {
	manner
	Confirm bool `json:"confirm"`
}

func (r removal) check() error {
	if r.Confirm || r.DryRun {
		return nil
	}
	return fault.Input(`nothing was removed; this cannot be undone, so send "confirm": true, or "dry_run": true to see what would go`)
}

// staleRef refuses a decision on a version that others have replaced. A split leaves two.
type staleRef struct{ current []string }

func (e *staleRef) Error() string {
	return "nothing was done, because that memory has changed since this version; read " +
		strings.Join(e.current, " or ") + ", and name that if the change still holds"
}

// onCurrent returns a context under which the writer decides only if the memory in the path has no later version.
func (s *server) onCurrent(ctx context.Context, r *request) context.Context {
	return writer.Expecting(ctx, r.farmer, func() error {
		lineage, err := memory.LoadLineage(ctx, s.reader, r.farmer)
		if err != nil {
			return err
		}
		starts := lineage.Halves(r.ref())
		if len(starts) == 0 {
			starts = lineage.Later(r.ref())
		}
		var stale staleRef
		for _, start := range starts {
			current := lineage.Current(start.ID)
			if current == nil {
				continue
			}
			if current.ID == r.ref() {
				return nil
			}
			if !slices.Contains(stale.current, current.ID) {
				stale.current = append(stale.current, current.ID)
			}
		}
		if len(stale.current) == 0 { // it is unknown or hidden, and the writer says which
			return nil
		}
		return &stale
	})
}

// inOurWords replaces the commands and flags that the writer's refusals name.
var inOurWords = strings.NewReplacer(
	"; see list", "; GET /entries lists them",
	"; see settings", "; PUT /learning turns it on",
	"; see held list", "; decide that on the console's Held page",
	"without --text", "without text",
	"as show prints them", "as the account has them",
	"what show prints", "the account",
)

// refused words the failure of a decision that needs the embedder. The writer calls a refused key or
// a wrong model bad input, so the client is blamed only if the embedder works.
func (s *server) refused(ctx context.Context, err error) error {
	if statusOf(err) != http.StatusBadRequest {
		return reworded(err)
	}
	if err := s.services.Fit.CheckEmbedder(ctx); err != nil {
		return outage(err)
	}
	if _, err := s.services.Embedder.Query(ctx, "milk"); err != nil {
		return outage(err)
	}
	return reworded(err)
}

func reworded(err error) error {
	if !errors.Is(err, fault.ErrInput) {
		return err
	}
	return &web.Refusal{Status: statusOf(err), Cause: inOurWords.Replace(err.Error())}
}

// writerOutage is [outage] for a change that has no input left to refuse.
func writerOutage(err error) error {
	if errors.Is(err, writer.ErrInUse) {
		return err
	}
	return outage(err)
}
