package langfuse_test

import (
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
)

// connect returns a reader of the server that waits next to nothing between tries.
func connect(t testing.TB, cfg config.Source) *langfuse.Reader {
	t.Helper()
	l, err := langfuse.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	l.HTTP().Policy.FirstWait = time.Millisecond
	return l
}

func eachAPI(t *testing.T, apis []langfusetest.API, test func(*testing.T, langfusetest.API)) {
	for _, api := range apis {
		t.Run(string(api), func(t *testing.T) { test(t, api) })
	}
}

// withTraceText are the servers that keep a trace's own input and output.
var withTraceText = []langfusetest.API{langfusetest.V3, langfusetest.V4}

func piped(t testing.TB, content string) source.Source {
	return file.New("-", strings.NewReader(content), Settings(t, nil))
}
