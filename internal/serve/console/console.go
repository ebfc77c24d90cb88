// Package console shows programme staff what is remembered and why, and lets them put it right.
//
// Every page needs a sign-in, and shows only the farmers of its key. Every change is a POST that goes through
// the writer. A farmer's whole id is in no list, address or log, and a key that only reads never sees it.
package console

import (
	"cmp"
	"context"
	"embed"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/engine/explain"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/writer"
)

//go:embed templates console.css
var files embed.FS

// Services is what the console works with.
type Services struct {
	Settings *config.Settings
	Store    store.Reader
	// State holds the records of runs, and the audit trail.
	State  store.State
	Recall *recall.Engine
	Writer *writer.Writer
	// Fit checks that the embedder suits the store.
	Fit *fit.Checker
	// Model is nil if none is set.
	Model *llm.Client
	// Explain says what became of turns, and Relearn reads them again.
	Explain func(context.Context, explain.Question) (explain.Answer, error)
	Relearn func(context.Context, dreamer.Options) (dreamer.Summary, error)
	Now     func() time.Time
	// WorkTime bounds an ordinary request. Zero is 20 seconds.
	WorkTime time.Duration
}

type console struct {
	services Services
	engine   *recall.Engine
	writer   *writer.Writer
	access   web.Access
	log      *slog.Logger
	pages    web.Pages
	workTime time.Duration

	index *index
	// handles maps each pseudonym that a page has linked to back to its farmer.
	handles  sync.Map
	sessions *cache[web.Hash]
	plans    *cache[*upload]
	erasures *cache[writer.Receipt]
	lookups  *cache[lookup]
	receipts *receipts
}

// Routes adds the console's pages to mux. A path that mux does not know gets a page if a browser asks for it,
// and otherwise goes to notFound. Work in the background ends with ctx.
func Routes(ctx context.Context, mux *http.ServeMux, services Services, access web.Access, log *slog.Logger, notFound http.Handler) {
	c := &console{
		services: services,
		engine:   services.Recall,
		writer:   services.Writer,
		access:   access,
		log:      log,
		index:    &index{life: ctx, services: services, log: log},
		sessions: newCache[web.Hash](maxSessions, sessionTime, services.Now),
		plans:    newCache[*upload](maxPlans, planTime, services.Now),
		erasures: newCache[writer.Receipt](maxErasures, erasureTime, services.Now),
		lookups:  newCache[lookup](maxLookups, lookupTime, services.Now),
		receipts: &receipts{now: services.Now, byKey: map[string]*receipt{}},
		workTime: cmp.Or(services.WorkTime, workTime),
	}
	c.pages = web.MustPages(files, "templates/*.html", c.funcs())
	c.mount(mux, notFound)
}
