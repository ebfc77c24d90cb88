package langfuse_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
	"github.com/amulmemory/amul-memory/schema"
)

func noise(n int, name string) (traces []trace) {
	for i := range n {
		traces = append(
			traces,
			trace{
				ID:     fmt.Sprint(name, i),
				Name:   name,
				Time:   Morning.Add(time.Duration(i) * time.Second),
				Input:  object{"query": "x"},
				Output: "y",
			},
		)
	}
	return traces
}

func ignoreTurns(schema.Turn) error { return nil }

// Each seed draws a server that ignores some parameters, a page size, many ties, and traces that
// arrive between requests with times old and new.
func TestPagingNeitherSkipsNorDoubles(t *testing.T) {
	parameters := []string{
		"name",
		"filter",
		"orderBy",
		"fromTimestamp",
		"toTimestamp",
		"fromStartTime",
		"toStartTime",
		"isRootObservation",
		"traceId",
		"limit",
	}
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 1))
		api, instants := langfusetest.APIs[seed%3], 1+random.IntN(30)
		draw := func(n int) trace {
			turn := TurnAt(n)
			turn.ID, turn.Time = fmt.Sprintf("%03d-%d",
				random.IntN(1000), n), Morning.Add(
				time.Duration(random.IntN(instants+2)-1)*time.Millisecond,
			)
			return langfusetest.FromTurn(turn)
		}
		q := source.Query{From: Morning, Until: Morning.Add(time.Duration(instants-1) * time.Millisecond)}
		server := langfusetest.New(t, api, noise(3, "suggestions")...)
		var want []string
		for n := range 16 {
			sent := draw(n)
			if server.Add(sent); !sent.Time.Before(q.From) && !sent.Time.After(q.Until) {
				want = append(want, sent.ID)
			}
		}
		server.MaxPage = 1 + random.IntN(7)
		for _, name := range parameters {
			if seed%2 == 1 && random.IntN(4) == 0 {
				server.Ignored = append(server.Ignored, name)
			}
		}
		server.Before = func(number int, _ http.ResponseWriter, _ *http.Request) bool {
			// A server that keeps no order can hide an old trace behind a new one from any reader.
			if number%2 == 0 && number < 20 && !slices.Contains(server.Ignored, "orderBy") {
				server.Add(draw(100 + number))
			}
			return false
		}
		times := map[string]int{}
		tally, err := connect(t, server.Config()).Read(t.Context(), q, func(turn schema.Turn) error {
			if times[turn.ID]++; times[turn.ID] > 1 || turn.Time.Before(q.From) || turn.Time.After(q.Until) {
				return fmt.Errorf("%s is doubled or outside the period", turn.ID)
			}
			return nil
		})
		CheckSum(t, tally)
		if skipped := slices.DeleteFunc(want, func(id string) bool { return times[id] == 1 }); err != nil || len(skipped) > 0 {
			t.Errorf("seed %d, %s ignoring %v: skipped %v, error %v", seed, api, server.Ignored, skipped, err)
		}
	}
}

func TestLateArrivalInThePartAlreadyRead(t *testing.T) {
	eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
		turns := TurnsUpTo(12)
		server := langfusetest.New(t, api, langfusetest.FromTurns(slices.Delete(slices.Clone(turns), 10, 11))...)
		server.MaxPage = 4
		arrived := false
		server.Before = func(int, http.ResponseWriter, *http.Request) bool {
			if !arrived && server.Served() >= 8 {
				server.Add(langfusetest.FromTurn(turns[10]))
				arrived = true
			}
			return false
		}
		ExpectTurns(t, connect(t, server.Config()), source.Query{Until: turns[11].Time}, turns...)
	})
}

func TestExpiryWhilePagingHidesNothing(t *testing.T) {
	turns := TurnsUpTo(12)
	server := langfusetest.New(t, langfusetest.V3, langfusetest.FromTurns(turns)...)
	server.MaxPage = 4
	server.Before = func(int, http.ResponseWriter, *http.Request) bool {
		if server.Served() == 4 {
			server.Remove(turns[11].ID, turns[0].ID)
		}
		return false
	}
	ExpectTurns(t, connect(t, server.Config()), source.Query{}, turns[1:]...)
}

func TestOnlyTurnsAreDownloaded(t *testing.T) {
	eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
		turns := TurnsUpTo(450)
		staging := langfusetest.FromTurn(TurnAt(999))
		staging.Environment = "staging"
		server := langfusetest.New(
			t,
			api,
			slices.Concat(langfusetest.FromTurns(turns), noise(2000, "suggestions"), []trace{staging})...)
		cfg := server.Config()
		cfg.Environments = []string{"chat-production"}
		Equal(t, ExpectTurns(t, connect(t, cfg), source.Query{}, turns...).String(), "450 traces: 450 turns")
		if requests := server.Requests(); len(requests) > 8 || slices.ContainsFunc(requests, isLaterPage) {
			t.Errorf("requests: %v", requests)
		}
	})
}

func isLaterPage(request *url.URL) bool { return request.Query().Get("page") > "1" }

func TestEverySpellingOfAPhone(t *testing.T) {
	eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, langfusetest.FromTurn(TurnAt(1)))
		var want []schema.Turn
		for i, prefix := range []string{"", "+91", "91", "0", "0091", "091", "+910", "910", "+"} {
			sent := langfusetest.FromTurn(TurnAt(3 * i))
			sent.UserID = prefix + sent.UserID
			server.Add(sent)
			want = append(want, TurnAt(3*i))
		}
		l, q := connect(t, server.Config()), source.Query{Farmers: []string{"+91 90000 00700", "9000000700"}}
		Equal(t, ExpectTurns(t, l, q, want...).String(), "9 traces: 9 turns")
		server.Ignored = []string{"userId"}
		Equal(t, ExpectTurns(t, l, q, want...).String(), "10 traces: 9 turns, 1 of other farmers")

		for i := range langfuse.MaxFarmersByUser {
			q.Farmers = append(q.Farmers, fmt.Sprint(9000000800+i))
		}
		before := len(server.Requests())
		ExpectTurns(t, l, q, want...)
		if made := len(server.Requests()) - before; made > 20 {
			t.Errorf("%d requests for %d farmers", made, len(q.Farmers))
		}
	})
}

func TestNoTurnSaysWhy(t *testing.T) {
	eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, slices.Concat(noise(380, "chat.v3"), noise(32, "chat.default"))...)
		tally := ExpectTurns(t, connect(t, server.Config()), source.Query{})
		Equal(t, tally.String(), "412 traces: 380 other names, 32 anonymous")
		ExpectError(t, errors.New(tally.Advice()), "LANGFUSE_MAPPING", `"chat.v3"`)
		Equal(t, ExpectTurns(t, connect(t, server.Config()), source.Query{From: Morning.AddDate(0, 0, 1)}).String(), "0 traces")
	})
}

func TestLatest(t *testing.T) {
	eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, slices.Concat(langfusetest.FromTurns(TurnsUpTo(4)[1:]), noise(30, "suggestions"))...)
		l := connect(t, server.Config())
		for _, server.MaxPage = range []int{2, 1000} {
			tally, err := l.Latest(t.Context(), 5)
			Equal(t, err, nil)
			Equal(t, tally.String(), "5 traces: 3 turns, 2 other names")
		}
		Equal(t, strings.HasSuffix(l.Route(), "traces"), api == langfusetest.V3)
	})
}

func TestByIDAcrossAnUpgrade(t *testing.T) {
	turns := TurnsUpTo(4)
	turns[2].ID = "a/b?c#d e"
	server := langfusetest.New(t, langfusetest.V3, slices.Concat(langfusetest.FromTurns(turns), noise(1, "suggestions"))...)
	l := connect(t, server.Config())
	for _, api := range slices.Concat(langfusetest.APIs, []langfusetest.API{langfusetest.V4}) {
		server.Become(api)
		var got []schema.Turn
		tally, err := l.ByID(
			t.Context(),
			[]string{turns[2].ID, "gone", "", turns[0].ID, "suggestions0", turns[0].ID},
			func(turn schema.Turn) error {
				got = append(got, turn)
				return nil
			},
		)
		Equal(t, err, nil)
		Equal(t, got, []schema.Turn{turns[2], turns[0]})
		Equal(t, tally.String(), "5 traces: 2 turns, 2 not found, 1 other names")
	}
}

func TestTextFromSteps(t *testing.T) {
	type steps = []langfusetest.Observation
	asked := langfusetest.Observation{Name: "query_pretranslation", Input: object{"text": TurnAt(0).User}, Output: "English"}
	piece := func(text string) langfusetest.Observation {
		return langfusetest.Observation{Name: "stream_translation", Input: object{"text": "English"}, Output: text}
	}
	run := langfusetest.Run{History: []string{"earlier", "answer"}, Question: TurnAt(0).User, Answer: TurnAt(0).Assistant}
	for name, c := range map[string]struct {
		trace trace
		skip  string
	}{
		"pieces of the answer": {trace: chatTrace(func(t *trace) { t.Observations = steps{asked, piece("સર"), piece("સ.")} })},
		"untranslated": {trace: chatTrace(func(t *trace) {
			t.Observations, t.Metadata = nil,
				object{"source_lang": "en", "target_lang": "en"}
		}).WithRun(run)},
		"broken off": {trace: chatTrace(func(t *trace) {
			t.Observations = steps{asked, {Name: "Amul AI Agent"},
				piece("સર")}
		}), skip: source.SkipNoAnswer},
		"only a translation": {trace: chatTrace(func(t *trace) { t.Observations = nil }).WithRun(run), skip: source.SkipNoText},
		"no steps":           {trace: chatTrace(func(t *trace) { t.Observations = nil }), skip: source.SkipNoText},
	} {
		t.Run(name, func(t *testing.T) {
			got, tally := ReadAll(t, connect(t, langfusetest.New(t, langfusetest.V4Direct, c.trace).Config()), source.Query{})
			if c.skip == "" {
				Equal(t, got, []schema.Turn{TurnAt(0)})
			} else {
				Equal(t, tally.Skipped, map[string]int{c.skip: 1})
			}
			Equal(t, strings.Contains(tally.Advice(), "root observation"), c.skip == source.SkipNoText)
		})
	}
}

func TestFailureIsNeverAnEmptyResult(t *testing.T) {
	wrongSettings := []string{"forbidden", "redirect", "another service", "a sign-in page", "other JSON", "other rows"}
	for name, c := range map[string]struct {
		status      int
		body, cause string
	}{
		"outage":          {503, "9000000700", "unavailable"},
		"rate limit":      {429, "", "unavailable"},
		"forbidden":       {403, "", "LANGFUSE_SECRET_KEY"},
		"bad request":     {400, "userId 9000000700", "400 Bad Request"},
		"redirect":        {302, "", "final address"},
		"another service": {404, "", "neither"},
		"a sign-in page":  {200, "<html>", "sign-in page"},
		"other JSON":      {200, `{"status": "OK"}`, "not that of Langfuse"},
		"other rows":      {200, `{"data": [1]}`, "not that of Langfuse"},
		"cut off":         {200, `{"data": [`, "cut off"},
		"too deep":        {200, `{"data":` + strings.Repeat("[", 1<<20), "nested deeper"},
		"too large":       {200, strings.Repeat(" ", 3<<20), "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
				server := langfusetest.New(t, api)
				server.Before = func(_ int, w http.ResponseWriter, r *http.Request) bool {
					if api == langfusetest.V4 && !strings.Contains(r.URL.Path, "/v2/") {
						w.WriteHeader(http.StatusGone)
						return true
					}
					w.WriteHeader(c.status)
					_, _ = io.WriteString(w, c.body)
					return true
				}
				l := connect(t, server.Config())
				l.HTTP().MaxReply = 2 << 20
				_, err := l.Read(t.Context(), source.Query{Farmers: []string{"9000000700"}}, ignoreTurns)
				ExpectError(t, err, c.cause)
				Equal(t, errors.Is(err, retry.ErrUnavailable), c.cause == "unavailable")
				Equal(t, errors.Is(err, fault.ErrInput), slices.Contains(wrongSettings, name))
				_, err = l.ByID(t.Context(), []string{"a"}, ignoreTurns)
				ExpectError(t, err, c.cause)
			})
		})
	}
}

func TestWrongKeyIsNotTriedAgain(t *testing.T) {
	server := langfusetest.New(t, langfusetest.V3)
	cfg := server.Config()
	cfg.SecretKey = "sk-lf-test-wrong"
	_, err := connect(t, cfg).Latest(t.Context(), 1)
	ExpectError(t, err, "401", "LANGFUSE_PUBLIC_KEY")
	Equal(t, len(server.Requests()), 1)
}

func TestNoServerSet(t *testing.T) {
	_, err := langfuse.New(config.Source{})
	ExpectError(t, err, "LANGFUSE_BASE_URL", "--turns-file")
	Equal(t, errors.Is(err, fault.ErrInput), true)
}

func TestPassingFaultsAreRiddenOut(t *testing.T) {
	eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, langfusetest.FromTurns(TurnsUpTo(9))...)
		server.MaxPage = 4
		server.Before = func(number int, w http.ResponseWriter, _ *http.Request) bool {
			if number%3 != 0 {
				w.Header().Set("Retry-After", "0.001")
				w.WriteHeader([]int{429, 502}[number%2])
			}
			return number%3 != 0
		}
		ExpectTurns(t, connect(t, server.Config()), source.Query{}, TurnsUpTo(9)...)
	})
}

func TestLargePagesAreAskedForInSmallerOnes(t *testing.T) {
	turns := TurnsUpTo(40)
	for i := range turns {
		turns[i].Assistant, turns[i].Time = strings.Repeat("a", 10+100*i), turns[min(i, 5)].Time
		turns[i].Farmer = turns[0].Farmer
	}
	eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
		l := connect(t, langfusetest.New(t, api, langfusetest.FromTurns(turns)...).Config())
		l.HTTP().MaxReply = 20000
		got, _ := ReadAll(t, l, source.Query{})
		slices.SortFunc(got, func(a, b schema.Turn) int { return strings.Compare(a.ID, b.ID) })
		Equal(t, got, turns)
	})
}

func TestServerThatCannotPage(t *testing.T) {
	eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, langfusetest.FromTurns(TurnsUpTo(9))...)
		server.MaxPage, server.Ignored = 2, []string{"page", "cursor", "toTimestamp"}
		_, err := connect(t, server.Config()).Read(t.Context(), source.Query{}, ignoreTurns)
		ExpectError(t, err, "same page")
	})
}

func TestQuestionOfBracketsDoesNotStopItsPage(t *testing.T) {
	odd := v1Trace(nil)
	odd.Input = strings.Repeat("[", 3000) + strings.Repeat("]", 3000)
	eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
		ExpectTurns(t, connect(t, langfusetest.New(t, api, odd, langfusetest.FromTurn(TurnAt(1))).Config()), source.Query{}, TurnAt(1))
	})
}

func TestRequestsArePaced(t *testing.T) {
	server := langfusetest.New(t, langfusetest.V3)
	cfg := server.Config()
	cfg.RequestsPerMinute = 1
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, err := connect(t, cfg).Read(ctx, source.Query{}, ignoreTurns)
	ExpectError(t, err, "deadline")
	Equal(t, len(server.Requests()), 1)
}

func TestReadingStopsWhenAsked(t *testing.T) {
	stop := errors.New("stop")
	sources := map[string]source.Source{
		"slice": source.FromSlice(TurnsUpTo(3), time.UTC),
		"file":  file.New(Saved(t, "turns.jsonl", JsonLines(t, TurnsUpTo(3)...)), nil, Settings(t, nil)),
	}
	for _, api := range langfusetest.APIs {
		sources[string(api)] = connect(t, langfusetest.New(t, api, langfusetest.FromTurns(TurnsUpTo(3))...).Config())
	}
	for name, src := range sources {
		if tally, err := src.Read(t.Context(), source.Query{}, func(schema.Turn) error { return stop }); !errors.Is(err, stop) ||
			tally.Turns != 1 {
			t.Errorf("%s after a failed yield: %v, %v", name, tally, err)
		}
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(stop)
		if _, err := src.Read(ctx, source.Query{}, ignoreTurns); !errors.Is(err, stop) || errors.Is(err, fault.ErrInput) {
			t.Errorf("%s when cancelled: %v", name, err)
		}
	}
}
