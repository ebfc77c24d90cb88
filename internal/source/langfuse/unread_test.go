package langfuse_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
)

func TestAShortPageIsReadAgainOrStopsTheRun(t *testing.T) {
	for _, rows := range []string{"", JsonLines(t, langfusetest.FromTurn(TurnAt(2)))} {
		server := langfusetest.New(t, langfusetest.V3, langfusetest.FromTurns(TurnsUpTo(3))...)
		shortPages := 2
		server.Before = func(number int, w http.ResponseWriter, r *http.Request) bool {
			if shortPages == 0 || r.URL.Query().Get("name") != "chat.translation" {
				return false
			}
			shortPages--
			_, _ = fmt.Fprintf(w, `{"data": [%s], "meta": {"page": 1, "limit": 100, "totalItems": 3, "totalPages": 1}}`, rows)
			return true
		}
		ExpectTurns(t, connect(t, server.Config()), source.Query{}, TurnsUpTo(3)...)
		shortPages = 1000
		_, err := connect(t, server.Config()).Read(t.Context(), source.Query{}, ignoreTurns)
		Equal(t, errors.Is(err, fault.ErrPartial), true)
	}
}

func TestACountThatIsAlwaysTooHighCanBeIgnored(t *testing.T) {
	for _, excess := range []int{1, 100000} {
		honest := langfusetest.New(t, langfusetest.V3, langfusetest.FromTurns(TurnsUpTo(230))...)
		address, err := url.Parse(honest.Config().BaseURL)
		Equal(t, err, nil)
		proxy := httputil.NewSingleHostReverseProxy(address)
		proxy.ModifyResponse = func(answer *http.Response) error {
			var page struct {
				Data []json.RawMessage `json:"data"`
				Meta map[string]int    `json:"meta"`
			}
			if err := errors.Join(json.NewDecoder(answer.Body).Decode(&page), answer.Body.Close()); err != nil {
				return err
			}
			page.Meta["totalItems"] += excess
			page.Meta["totalPages"] = (page.Meta["totalItems"] + 99) / 100
			answer.Body = io.NopCloser(strings.NewReader(JsonLines(t, page)))
			answer.Header.Del("Content-Length")
			return nil
		}
		server := httptest.NewServer(proxy)
		t.Cleanup(server.Close)
		cfg := honest.Config()
		cfg.BaseURL = server.URL
		_, err = connect(t, cfg).Read(t.Context(), source.Query{}, ignoreTurns)
		ExpectError(t, err, "LANGFUSE_IGNORE_COUNTS")
		cfg.IgnoreCounts = true
		ExpectTurns(t, connect(t, cfg), source.Query{}, TurnsUpTo(230)...)
	}
}

func TestAPeriodThatTimesOutIsReadInParts(t *testing.T) {
	eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, langfusetest.FromTurns(TurnsUpTo(41))...)
		longest := 15 * time.Minute
		server.Before = func(_ int, w http.ResponseWriter, r *http.Request) bool {
			query := r.URL.Query()
			from, _ := time.Parse(time.RFC3339, query.Get("fromTimestamp")+query.Get("fromStartTime"))
			to, _ := time.Parse(time.RFC3339, query.Get("toTimestamp")+query.Get("toStartTime"))
			if to.Sub(from) <= longest {
				return false
			}
			w.WriteHeader(http.StatusUnprocessableEntity)
			return true
		}
		q := source.Query{From: Morning, Until: TurnAt(40).Time}
		ExpectTurns(t, connect(t, server.Config()), q, TurnsUpTo(41)...)
		longest = 0
		_, err := connect(t, server.Config()).Read(t.Context(), q, ignoreTurns)
		Equal(t, errors.Is(err, retry.ErrUnavailable), true)
	})
}

func TestEachSideIsTranslatedOrNotByItself(t *testing.T) {
	type step = langfusetest.Observation
	turn := TurnAt(0)
	for languages, steps := range map[string][]step{
		"en gu": {{Name: "agent", Input: turn.User, Output: "English"}, {Name: "post_translation", Output: turn.Assistant}},
		"gu en": {{Name: "pre_translation", Input: turn.User}, {Name: "agent", Input: "English", Output: turn.Assistant}},
		"en en": {{Name: "agent", Input: turn.User, Output: turn.Assistant}},
	} {
		asked, answered, _ := strings.Cut(languages, " ")
		sent := langfusetest.FromTurn(turn)
		sent.Metadata = object{"amul.source_lang": asked, "amul.target_lang": answered}
		sent.Observations = steps
		ExpectTurns(t, connect(t, langfusetest.New(t, langfusetest.V4Direct, sent).Config()), source.Query{}, turn)
	}
}

func TestCSVInWhichEveryCellIsJSON(t *testing.T) {
	turn := TurnAt(0)
	var content strings.Builder
	sheet := csv.NewWriter(&content)
	for _, row := range [][]any{
		{"id", "timestamp", "name", "userId", "sessionId", "input", "output", "metadata"},
		{turn.ID, turn.Time, "chat.default", turn.Farmer, turn.Session, object{"query": turn.User}, turn.Assistant, nil},
	} {
		var cells []string
		for _, value := range row {
			cell, _ := json.Marshal(value)
			cells = append(cells, string(cell))
		}
		Equal(t, sheet.WriteAll([][]string{cells}), nil)
	}
	ExpectTurns(t, file.New("-", strings.NewReader(content.String()), Settings(t, nil)), source.Query{}, turn)
}

func TestTheDownloadOfOneTrace(t *testing.T) {
	turn := TurnAt(0)
	whole := langfusetest.FromTurn(turn)
	bare := whole
	bare.Input = nil
	bare.Output = nil
	observations := []object{
		{"id": "a", "name": "chat.translation", "startTime": turn.Time},
		{"id": "b", "name": "pre_translation", "startTime": turn.Time, "parentObservationId": "a", "input": turn.User},
		{"id": "c", "name": "post_translation", "startTime": turn.Time, "parentObservationId": "a", "output": turn.Assistant},
	}
	for _, sent := range []trace{whole, bare} {
		content := JsonLines(t, object{"trace": sent, "observations": observations})
		ExpectTurns(t, file.New("-", strings.NewReader(content), Settings(t, nil)), source.Query{}, turn)
	}
}

func TestMessagesWithPartsAndTools(t *testing.T) {
	turn := TurnAt(0)
	parts := func(text string) []object { return []object{{"type": "image_url"}, {"type": "text", "text": text}} }
	sent := langfusetest.FromTurn(turn)
	sent.Input = object{"messages": []object{
		{"role": "user", "content": "earlier"},
		{"role": "user", "content": parts(turn.User)},
		{"role": "assistant", "content": "Let me look."},
		{"role": "tool", "content": "balance: 4650"},
	}}
	sent.Output = object{"content": parts(turn.Assistant)}
	for _, question := range []string{"input.messages.-1.content", "input.messages", "input", "input.messages.1.content"} {
		mapping := object{"names": []string{sent.Name}, "question": question, "answer": "output.content", "user": "userId"}
		settings := Settings(t, map[string]string{"LANGFUSE_MAPPING": Saved(t, "mapping.json", JsonLines(t, mapping))})
		ExpectTurns(t, file.New("-", strings.NewReader(JsonLines(t, sent)), settings), source.Query{}, turn)
	}
}
