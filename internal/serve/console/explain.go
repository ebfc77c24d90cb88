package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
)

// modelError marks a failure as the model's.
type modelError struct{ error }

func (e modelError) Unwrap() error { return e.error }

// explain puts an error into words for the page, and returns its status.
func (c *console) explain(v *visit, err error) int {
	v.Problem = sentence(plain(err.Error()))
	refusal, refused := errors.AsType[*web.Refusal](err)
	stale, isStale := errors.AsType[staleError](err)
	switch {
	case refused:
		v.Outage = refusal.Status == http.StatusServiceUnavailable
		return refusal.Status
	case isStale:
		v.Changes = stale.changes
		return http.StatusConflict
	case errors.Is(err, store.ErrNotFound):
		v.Problem = "There is no such memory. It may have been forgotten, or the link may be cut short."
		return http.StatusNotFound
	case settingName.MatchString(err.Error()): // the fault is the server's, not the visitor's
	case errors.Is(err, fault.ErrInput):
		return http.StatusUnprocessableEntity
	case errors.Is(err, fault.ErrPartial):
		return http.StatusConflict
	}
	c.log.Error("console", "route", v.Pattern, "cause", err.Error())
	v.Outage = true
	v.Problem = outageWords(err)
	return http.StatusServiceUnavailable
}

// outageWords leaves a service's own words to the log.
func outageWords(err error) string {
	service := "the store of memories or its search service"
	if _, isModel := errors.AsType[modelError](err); isModel {
		service = "the model"
	}
	fate := "is out of reach or out of order"
	if errors.Is(err, context.DeadlineExceeded) {
		fate = "did not answer in time"
	}
	return "This could not be done just now, because " + service + " " + fate +
		". Try again; if it goes on, tell whoever runs the server, whose log has the cause."
}

// pageWords rewords what the writer and the runs say to someone at a command line.
var pageWords = strings.NewReplacer(
	"make one with run --dry-run --plan FILE", "ask whoever runs the server for one",
	"make a new one with run --dry-run --plan FILE", "ask whoever runs the server for a new one",
	", without --text", "",
	"what show prints", "the story",
	"as show prints them", "as the story has them",
	"see held list", "see the page Held",
	"; see settings", "; switch it on first",
	"change it with correct", "open that one to correct it",
	", and that it comes first", "",
	"the deadline or metadata", "the deadline or details",
	"its metadata", "its details",
	"run it again", "send it again",
	"another run or command", "a run or another person",
	" turns", " messages",
	"embedder", "search service",
	"its headline", "its summary",
	"its account", "its story",
)

var (
	settingName = regexp.MustCompile(`\b(DREAMER|MEMORY|QDRANT|MARQO|EMBED|LANGFUSE)_[A-Z]`)
	// technical finds a flag, a command, a key, an id or JSON.
	technical  = regexp.MustCompile(`--[a-z]|\bdreamer\b|\bsee (doctor|list|the run)|\w_\w|[{}]|\b[0-9a-f]{8}-[0-9a-f]{4}-|(?i:json)`)
	seeMemory  = regexp.MustCompile(`; see show \S+`)
	memoryByID = regexp.MustCompile(`^memory [0-9a-f-]{36}`)
	clauses    = regexp.MustCompile(`^(?s)(.*)(?:[;:,] | \()`)
)

// plain returns a message in the words of the pages. It ends before the first clause that is for a command line.
func plain(message string) string {
	message = seeMemory.ReplaceAllString(pageWords.Replace(message), "")
	message = memoryByID.ReplaceAllString(message, "another memory")
	at := technical.FindStringIndex(message)
	if at == nil {
		return message
	}
	before := ""
	if match := clauses.FindStringSubmatch(message[:at[0]]); match != nil {
		before = match[1]
	}
	return cmp.Or(before, "something is wrong") + "; whoever runs the server can find out more"
}
