package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/observe/tracing"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
)

// latestTraces is how many of the source's traces are looked at.
const latestTraces = 100

type examination struct {
	settings *config.Settings
	embedder embed.Embedder
	// probe embeds one word, once. It is nil if the embedder's settings are wrong.
	probe func() ([]float32, error)
}

func newExamination(ctx context.Context, settings *config.Settings, groups []config.Group) *examination {
	e := &examination{settings: settings, embedder: embed.New(settings.Embedder)}
	if !slices.ContainsFunc(groups, func(g config.Group) bool { return g.Name == "embedder" && g.Err != nil }) {
		e.probe = sync.OnceValues(func() ([]float32, error) { return e.embedder.Query(ctx, "milk") })
	}
	return e
}

func (e *examination) group(ctx context.Context, group config.Group) []Finding {
	if group.Err != nil {
		return []Finding{wrongSettings(group.Name, group.Err)}
	}
	var off string
	var check func(context.Context) []Finding
	switch s := e.settings; group.Name {
	case "store":
		check = e.store
	case "embedder":
		check = e.embedding
		if !s.Embedder.IsSet() {
			off = "none is set, so a SQLite store gets the built-in one, which knows spelling and not meaning"
		}
	case "model":
		check = e.model
		if !s.Model.IsSet() {
			off = "without DREAMER_BASE_URL and DREAMER_MODEL, run needs --extractive"
		}
	case "source":
		check = e.source
		if !s.Source.IsSet() {
			off = "without LANGFUSE_BASE_URL and its keys, run needs --turns-file"
		}
	case "tracing":
		check = e.tracing
		if !s.Tracing.IsSet() {
			off = "without DREAMER_LANGFUSE_BASE_URL and its keys, runs are not traced"
		}
	}
	if off != "" {
		return []Finding{{Group: group.Name, Check: settingsCheck, Status: Off, Detail: off}}
	}
	findings := []Finding{ok(settingsCheck, "%s", cmp.Or(strings.Join(group.Set, ", "), "the defaults"))}
	if check != nil {
		findings = append(findings, check(ctx)...)
	}
	for i := range findings {
		findings[i].Group = group.Name
	}
	return findings
}

func ok(check, format string, args ...any) Finding {
	return Finding{Check: check, Status: OK, Detail: fmt.Sprintf(format, args...)}
}

// connection checks that a service answers and takes its key.
const connection = "connection"

func (e *examination) embedderAddress() string {
	if e.settings.Embedder.MarqoURL != "" {
		return "MARQO_URL"
	}
	return "EMBED_BASE_URL"
}

func (e *examination) embedding(context.Context) []Finding {
	vector, err := e.probe()
	if err != nil {
		return []Finding{failure(connection, err, e.embedderAddress())}
	}
	return []Finding{ok(connection, "%s gives %d dimensions", e.embedder.Name(), len(vector))}
}

func (e *examination) source(ctx context.Context) []Finding {
	langfuse, err := langfuse.New(e.settings.Source)
	if err != nil {
		return []Finding{failure("rules", err, "LANGFUSE_MAPPING and LANGFUSE_CHANNELS")}
	}
	tally, err := langfuse.Latest(ctx, latestTraces)
	if err != nil {
		return []Finding{failure(connection, err, "LANGFUSE_BASE_URL")}
	}
	turns := ok("turns", "the latest %s", tally)
	if advice := tally.Advice(); advice != "" || tally.Turns == 0 {
		turns.Status = Warning
		turns.Next = cmp.Or(advice, "check that the keys are those of the reply bot's project")
	}
	return []Finding{ok(connection, "it answers at %s", langfuse.Route()), turns}
}

func (e *examination) tracing(ctx context.Context) []Finding {
	project, err := tracing.Project(ctx, e.settings.Tracing)
	if err != nil {
		return []Finding{failure(connection, err, "DREAMER_LANGFUSE_BASE_URL")}
	}
	return []Finding{ok(connection, "the keys are those of project %.80q", project)}
}
