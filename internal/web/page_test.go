package web

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/amulmemory/amul-memory/internal/web/webtest"
)

const markup = `ગાય <script>alert(1)</script> "><img src=x onerror=alert(2)>`

var samplePages = MustPages(fstest.MapFS{
	"part_nav.html": {Data: []byte(`{{define "nav"}}<nav>shared</nav>{{end}}`)},
	"broken.html":   {Data: []byte(`{{define "title"}}{{end}}{{define "main"}}half {{.Missing}}{{end}}`)},
	"sample.html": {Data: []byte(`{{define "title"}}{{.Text}}{{end}}{{define "main"}}{{template "said" .Text}}
		<input type="checkbox" data-key="x"><textarea data-key="/"></textarea>
		{{.Bars.SVG}}{{.Interval.SVG}}{{.Columns.SVG}}{{end}}`)},
}, "*.html", nil)

var sample = struct {
	Text     string
	Bars     Bars
	Interval Interval
	Columns  Columns
}{
	markup,
	Bars{Title: markup, Bars: []Bar{{"<b>", "1", 1, Warn}, {"b", "4", 4, Good}}},
	Interval{Title: markup, Estimate: 0.5, Low: -0.5, High: 1, Reach: 1},
	Columns{markup, []string{"Monday", "Tuesday"}, []Series{{"kept", Accent, []float64{1, 6}}, {"<i>", Bad, []float64{0, 2}}}},
}

func TestPagesInChromium(t *testing.T) {
	b := webtest.Start(t)
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{file}", Assets())
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		if err := samplePages.Render(w, http.StatusOK, "sample.html", sample); err != nil {
			t.Error(err)
		}
	})
	server := httptest.NewServer(Guard(LoopbackOnly, mux))
	defer server.Close()
	content, err := samplePages.File("sample.html", sample)
	file := filepath.Join(t.TempDir(), "page.html")
	if err != nil || os.WriteFile(file, content, 0o600) != nil {
		t.Fatal("could not save the page: ", err)
	}
	for _, url := range []string{"file://" + file, server.URL} {
		b.Open(url)
		b.Look("charts")
		if got := b.Text(".said:lang(gu)") + b.Text("nav"); got != markup+"shared" ||
			webtest.Eval[int](b, `document.querySelectorAll("main :is(script, img, b, i)").length`) > 0 {
			t.Errorf("%s shows %q, or has made elements of text", url, got)
		}
	}
	b.Press("x/x")
	if got := webtest.Eval[string](
		b,
		`document.querySelector("input").checked + document.querySelector("textarea").value`,
	); got != "truex" {
		t.Errorf("keys gave %q; a shortcut should work once, and be a letter in a text field", got)
	}
}

func TestChartsScaleToTheirValues(t *testing.T) {
	page, err := samplePages.File("sample.html", sample)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`class="warn" y="21" width="25.00%"`,
		`x1="25.00%" x2="100.00%"`, `cx="75.00%"`,
		`class="accent" x="55.00%" y="25.00%" width="40.00%" height="75.00%"`,
		`class="bad" x="55.00%" y="0.00%" width="40.00%" height="25.00%"`,
	} {
		if !bytes.Contains(page, []byte(want)) {
			t.Errorf("no %s in the charts", want)
		}
	}
	if empty, err := (Bars{Bars: []Bar{{}}}).SVG(); err != nil || strings.Contains(string(empty), "NaN") {
		t.Errorf("a chart of zeros gave %s, %v", empty, err)
	}
}

func TestRenderSendsNoHalfPage(t *testing.T) {
	w := httptest.NewRecorder()
	if err := samplePages.Render(w, http.StatusOK, "broken.html", sample); err == nil || w.Code != 500 ||
		strings.Contains(w.Body.String(), "half") {
		t.Errorf("got %v, %d, %s", err, w.Code, w.Body)
	}
}

func TestGuard(t *testing.T) {
	form := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ParseForm() != nil {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}
	})
	for _, c := range []struct {
		hosts                             Hosts
		method, host, header, value, body string
		want                              int
	}{
		{LoopbackOnly, "GET", "localhost:80", "", "", "", 200},
		{LoopbackOnly, "GET", "other.test", "", "", "", 403},
		{LoopbackOnly, "GET", "127.0.0.1.other.test", "", "", "", 403},
		{LoopbackOnly, "POST", "[::1]:80", "Sec-Fetch-Site", "same-origin", "", 200},
		{LoopbackOnly, "POST", "127.0.0.1:80", "Sec-Fetch-Site", "same-site", "", 403},
		{LoopbackOnly, "POST", "127.0.0.1:80", "", "", strings.Repeat("x", MaxFormBytes+1), 413},
		{AnyHost, "POST", "office.test", "Origin", "http://office.test", "", 200},
		{AnyHost, "POST", "office.test", "Origin", "http://other.test", "", 403},
	} {
		r, w := httptest.NewRequest(c.method, "/", strings.NewReader(c.body)), httptest.NewRecorder()
		r.Host, r.Header = c.host, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, c.header: {c.value}}
		Guard(c.hosts, form).ServeHTTP(w, r)
		if w.Code != c.want || !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s %s with %s gave %d and %v, want %d", c.method, c.host, c.value, w.Code, w.Header(), c.want)
		}
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	formulas := []string{"=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\u200b=1", "\tx", "＝1"}
	plain := []string{"ગાય, \"ભેંસ\"\n- દૂધ", "a=b", "", " 12 "}
	var out bytes.Buffer
	if err := WriteCSV(&out, [][]string{formulas, plain, {strings.Repeat("દૂધ ", 10_000)}}); err != nil {
		t.Fatal(err)
	}
	content, marked := strings.CutPrefix(out.String(), "\ufeff")
	reader := csv.NewReader(strings.NewReader(content))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err != nil || !marked {
		t.Fatalf("byte-order mark %v, error %v", marked, err)
	}
	if got, want := strings.Join(rows[0], "|"), "'"+strings.Join(formulas, "|'"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := strings.Join(rows[1], "|"), strings.Join(plain, "|"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if n := len([]rune(rows[2][0])); n > maxCellChars {
		t.Errorf("a cell has %d characters", n)
	}
}
