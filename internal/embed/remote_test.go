package embed

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
)

var quick = retry.Policy{
	Service:   "the server",
	Tries:     2,
	FirstWait: time.Millisecond,
	Timeout:   time.Minute,
	Deadline:  time.Minute,
}

// call is a request in either protocol.
type call struct {
	path, key   string
	Content     []string `json:"content"`
	ContentType string   `json:"content_type"`
	Input       []string `json:"input"`
	Model       string   `json:"model"`
}

// server speaks both protocols. A text's vector is {its length, 1}, and not of unit length.
type server struct {
	url string
	// override, if it gives a status, answers instead.
	override func(call) (status int, body string)

	mu    sync.Mutex
	calls []call
}

func newServer(t *testing.T, override func(call) (int, string)) *server {
	s := &server{override: override}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func always(status int, body string) func(call) (int, string) {
	return func(call) (int, string) { return status, body }
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := call{path: r.URL.EscapedPath(), key: r.Header.Get("Authorization")}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if decoder.Decode(&c) != nil || slices.Contains(c.Input, "") {
		w.WriteHeader(http.StatusUnprocessableEntity)
		return
	}
	s.mu.Lock()
	s.calls = append(s.calls, c)
	s.mu.Unlock()
	if s.override != nil {
		if status, body := s.override(c); status != 0 {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
			return
		}
	}
	var embeddings, data []string
	for _, text := range c.Content {
		embeddings = append(embeddings, fmt.Sprintf("[%d,1]", len(text)))
	}
	for i, text := range slices.Backward(c.Input) {
		data = append(data, fmt.Sprintf(`{"index":%d,"embedding":[%d,1]}`, i, len(text)))
	}
	_, _ = fmt.Fprintf(w, `{"embeddings":[%s],"data":[%s]}`, strings.Join(embeddings, ","), strings.Join(data, ","))
}

func (s *server) marqo() Embedder {
	return newMarqo(config.Embedder{MarqoURL: s.url + "/", MarqoIndex: "vet/1", Dimension: 2}, quick)
}

func (s *server) openAI() Embedder {
	return newOpenAI(config.Embedder{BaseURL: s.url + "/v1/", Model: "e5", APIKey: "s3cret"}, quick)
}

// lengths undoes the server's embedding.
func lengths(t *testing.T, e Embedder, texts ...string) (found []int) {
	t.Helper()
	vectors, err := e.Documents(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range vectors {
		if math.Abs(math.Hypot(float64(v[0]), float64(v[1]))-1) > 1e-6 {
			t.Errorf("%v is not of unit length", v)
		}
		found = append(found, int(math.Round(float64(v[0]/v[1]))))
	}
	return found
}

func TestBatchesKeepTheirOrder(t *testing.T) {
	texts, want := []string{"", " \n"}, []int{len(blank), len(blank)}
	for n := 1; n <= 33; n++ {
		texts, want = append(texts, strings.Repeat("x", n)), append(want, n)
	}
	for _, connect := range []func(*server) Embedder{(*server).marqo, (*server).openAI} {
		s := newServer(t, nil)
		if got := slices.Concat(lengths(t, connect(s)), lengths(t, connect(s), texts...)); !slices.Equal(got, want) ||
			texts[0] != "" {
			t.Errorf("got %v, want %v", got, want)
		}
		var sizes []int
		for _, c := range s.calls {
			sizes = append(sizes, len(c.Content)+len(c.Input))
		}
		if !slices.Equal(sizes, []int{16, 16, 3}) {
			t.Errorf("the batches held %v texts", sizes)
		}
	}
}

func TestMarqoRequests(t *testing.T) {
	s := newServer(t, nil)
	e := s.marqo()
	lengths(
		t,
		e,
		"Gauri is ill.",
		"HTTPS://example.com/a b",
		"see photo.JPG",
		" /notes",
		"http://example.com/cow.png",
		"see http://example.com",
	)
	if _, err := e.Query(t.Context(), "data:image/png;base64,AA"); err != nil {
		t.Fatal(err)
	}
	want := `[{"/indexes/vet%2F1/embed" "" ["Gauri is ill." "link HTTPS://example.com/a b" "see photo.JPG ." "link  /notes" ` +
		`"link http://example.com/cow.png ." "see http://example.com"] "document" [] ""} ` +
		`{"/indexes/vet%2F1/embed" "" ["link data:image/png;base64,AA"] "query" [] ""}]`
	if got := fmt.Sprintf("%q", s.calls); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMarqoLeavesRoomForLiveSearches(t *testing.T) {
	var inFlight atomic.Int32
	e := newServer(t, func(call) (int, string) {
		defer inFlight.Add(-1)
		if n := inFlight.Add(1); n > marqoInFlight {
			t.Errorf("%d requests are in flight", n)
		}
		time.Sleep(5 * time.Millisecond)
		return 0, ""
	}).marqo()
	var group errgroup.Group
	for range 12 {
		group.Go(func() error { _, err := e.Query(t.Context(), "milk"); return err })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestPrefixesAreSentAndNamed(t *testing.T) {
	s := newServer(t, nil)
	e := New(
		config.Embedder{
			BaseURL:        s.url + "/v1",
			Model:          "e5",
			APIKey:         "s3cret",
			QueryPrefix:    "query:",
			DocumentPrefix: "passage: ",
		},
	)
	lengths(t, e, "a")
	if _, err := e.Query(t.Context(), "b"); err != nil {
		t.Fatal(err)
	}
	want := `[{"/v1/embeddings" "Bearer s3cret" [] "" ["passage: a"] "e5"} ` +
		`{"/v1/embeddings" "Bearer s3cret" [] "" ["query: b"] "e5"}]`
	if got := fmt.Sprintf("%q", s.calls); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if names := e.Name() + " " + s.openAI().Name(); names != "openai:e5?document=passage%3A+&query=query%3A+ openai:e5" {
		t.Errorf("the names are %s", names)
	}
}

func TestAQuestionIsMaskedBeforeItLeaves(t *testing.T) {
	s := newServer(t, nil)
	e := New(config.Embedder{BaseURL: s.url, Model: "e5"})
	if _, err := e.Query(t.Context(), "Is the bonus for tag 340111222333 paid? My mobile is 9876543210"); err != nil {
		t.Fatal(err)
	}
	if got := s.calls[0].Input[0]; got != "Is the bonus for tag 340111222333 paid? My mobile is [phone]" {
		t.Errorf("the embedder got %q", got)
	}
}

func TestDimension(t *testing.T) {
	s := newServer(t, nil)
	for _, c := range []struct {
		cfg         config.Embedder
		name        string
		size, calls int
	}{
		{config.Embedder{MarqoURL: s.url, MarqoIndex: "vet"}, "marqo:vet/doc-query", 1024, 0},
		{config.Embedder{BaseURL: s.url, Model: "e5", Dimension: 384}, "openai:e5", 384, 0},
		{config.Embedder{BaseURL: s.url, Model: "e5"}, "openai:e5", 2, 1},
	} {
		s.calls = nil
		e := New(c.cfg)
		for range 2 {
			if size, err := e.Dimension(t.Context()); err != nil || size != c.size || len(s.calls) != c.calls ||
				e.Name() != c.name {
				t.Errorf("%s gave %d and %v after %d calls, want %+v", e.Name(), size, err, len(s.calls), c)
			}
		}
		want := fmt.Sprintf("gives 2-dimension vectors, but EMBED_DIM is %d", c.size)
		if _, err := e.Query(t.Context(), "a"); c.size != 2 &&
			(!errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFailuresNameTheCauseAndNoText(t *testing.T) {
	marqo, openAI := (*server).marqo, (*server).openAI
	const echo = `{"message":"s3cret","detail":"s3cret","error":{"message":"s3cret"}}`
	for _, c := range []struct {
		connect    func(*server) Embedder
		status     int
		body, want string
		kind       error
	}{
		{marqo, 404, `{"code":"index_not_found","message":"s3cret"}`, "check MARQO_INDEX", fault.ErrInput},
		{marqo, 404, `<html>s3cret`, "MARQO_URL", fault.ErrInput},
		{marqo, 307, ``, "MARQO_URL", fault.ErrInput},
		{marqo, 422, echo, "refused by Marqo (422", nil},
		{marqo, 429, echo, "429", retry.ErrUnavailable},
		{marqo, 500, echo, "500", retry.ErrUnavailable},
		{marqo, 200, `<html>s3cret`, "no readable embeddings", nil},
		{marqo, 200, `{"embeddings":[[NaN,1],[1,1]]}`, "no readable embeddings", nil},
		{marqo, 200, `{"embeddings":[[1,1]]}`, "1 vectors for 2 texts", nil},
		{marqo, 200, `{"embeddings":[[1,1],[null,null]]}`, "not a number", nil},
		{openAI, 401, echo, "check EMBED_API_KEY", fault.ErrInput},
		{openAI, 404, `s3cret`, "check EMBED_MODEL", fault.ErrInput},
		{openAI, 400, echo, "is an embedding model", nil},
		{openAI, 501, echo, "--embeddings", fault.ErrInput},
		{openAI, 503, echo, "503", retry.ErrUnavailable},
		{openAI, 400, `{"error":{"message":"s3cret is too long"}}`, "even a short text", fault.ErrInput},
		{openAI, 200, `<html>s3cret`, "no readable embeddings", nil},
		{openAI, 200, ``, "no readable embeddings", nil},
		{openAI, 200, `{"data":[{"index":1,"embedding":[1]},{"index":1,"embedding":[1]}]}`, "numbered its vectors wrongly", nil},
		{openAI, 200, `{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`, "gave 1-dimension vectors and now gives 2",
			fault.ErrInput},
	} {
		_, err := c.connect(newServer(t, always(c.status, c.body))).Documents(t.Context(), []string{"s3cret", "b"})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%d %s gave %v, want %q", c.status, c.body, err, c.want)
		}
		for _, kind := range []error{fault.ErrInput, retry.ErrUnavailable} {
			if errors.Is(err, kind) != errors.Is(c.kind, kind) {
				t.Errorf("%v should be of kind %v", err, c.kind)
			}
		}
	}
}

func TestOnlyATextThatIsTooLongIsCut(t *testing.T) {
	for status, message := range map[int]string{
		500: "input (700 tokens) is too large to process. increase the physical batch size",
		400: "This model's maximum context length is 512 tokens.",
	} {
		e := newServer(t, func(c call) (int, string) {
			if slices.ContainsFunc(c.Input, func(text string) bool { return len(text) > 500 }) {
				return status, fmt.Sprintf(`{"error":{"message":%q}}`, message)
			}
			return 0, ""
		}).openAI()
		if got := lengths(t, e, "a", strings.Repeat("દ", 360), strings.Repeat("x", 500)); !slices.Equal(got, []int{1, 480, 500}) {
			t.Errorf("embedded texts of %v bytes", got)
		}
	}
}

func TestRealServer(t *testing.T) {
	url := os.Getenv("EMBED_TEST_URL")
	if url == "" {
		t.Skip("set EMBED_TEST_URL (and EMBED_TEST_MODEL) to try a real OpenAI-compatible server")
	}
	e := New(config.Embedder{BaseURL: url, Model: cmp.Or(os.Getenv("EMBED_TEST_MODEL"), "any")})
	vectors, err := e.Documents(
		t.Context(),
		[]string{"The milk payment is late.", "", strings.Repeat("ગાય ને તાવ છે. ", 600), "The cow has a fever."},
	)
	if err != nil {
		t.Fatal(err)
	}
	question, err := e.Query(t.Context(), "Which animal is sick?")
	if err != nil || Cosine(question, vectors[3]) <= Cosine(question, vectors[0]) {
		t.Errorf("the fever scores %v and the payment %v; error %v",
			Cosine(question, vectors[3]), Cosine(question, vectors[0]), err)
	}
}
