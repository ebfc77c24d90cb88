package langfuse_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
	"github.com/amulmemory/amul-memory/schema"
)

type (
	trace  = langfusetest.Trace
	object = map[string]any
)

func chatTrace(change func(*trace)) trace {
	t := langfusetest.FromTurn(TurnAt(0))
	change(&t)
	return t
}

// v1Trace is turn 0 in the bot's turn.v1 shape, with metadata laid over; nil removes a key.
func v1Trace(metadata object) trace {
	return chatTrace(func(t *trace) {
		t.Name, t.UserID, t.Input, t.Observations = "turn", "+919000000700", TurnAt(0).User, nil
		t.Metadata = object{
			"amul.persona":   "farmer",
			"amul.outcome":   "success",
			"amul.pipeline":  "webapp",
			"amul.farmer_id": "9000000700",
		}
		maps.Copy(t.Metadata, metadata)
	})
}

func TestWhichTracesAreTurns(t *testing.T) {
	for name, c := range map[string]struct {
		trace    trace
		settings config.Source
		skip     string
	}{
		"chat":             {trace: chatTrace(func(*trace) {})},
		"default pipeline": {trace: chatTrace(func(t *trace) { t.Name, t.UserID = "chat.default", "+919000000700" })},
		"no metadata":      {trace: chatTrace(func(t *trace) { t.Metadata, t.UserID = nil, "09000000700" })},
		"a new channel":    {trace: chatTrace(func(t *trace) { t.Metadata["channel"] = "app" })},
		"turn.v1":          {trace: v1Trace(nil)},
		"nested metadata":  {trace: v1Trace(object{"amul.farmer_id": nil, "amul": object{"farmer_id": 9000000700}})},
		"a step":           {trace: chatTrace(func(t *trace) { t.Name = "Moderation" }), skip: source.SkipOtherName},
		"an old step":      {trace: chatTrace(func(t *trace) { t.Input = object{"text": "પાડી"} }), skip: source.SkipNoQuestion},
		"a tool's output":  {trace: chatTrace(func(t *trace) { t.Output = object{"success": true} }), skip: source.SkipNoAnswer},
		"aborted":          {trace: chatTrace(func(t *trace) { t.Output = nil }), skip: source.SkipNoAnswer},
		"no user":          {trace: chatTrace(func(t *trace) { t.UserID = "" }), skip: source.SkipAnonymous},
		"anonymous":        {trace: chatTrace(func(t *trace) { t.UserID = "anonymous" }), skip: source.SkipAnonymous},
		"guest": {trace: chatTrace(func(t *trace) { t.UserID = "anon-0c0ffee9000000700" }),
			skip: source.SkipAnonymous},
		"a token's subject": {trace: chatTrace(func(t *trace) { t.UserID = "7b0e1c52-0000-4000-8000-009000000700" }),
			skip: source.SkipUnverified},
		"doctor": {trace: chatTrace(func(t *trace) { t.Metadata["persona"] = "doctor" }), skip: source.SkipOtherPersona},
		"doctor by input": {trace: chatTrace(func(t *trace) { t.Input = object{"query": "Dose?", "persona": "doctor"} }),
			skip: source.SkipOtherPersona},
		"doctor by tag": {trace: chatTrace(func(t *trace) { t.Tags = []string{"a", "persona:doctor"} }),
			skip: source.SkipOtherPersona},
		"v1 doctor":      {trace: v1Trace(object{"amul.persona": "doctor"}), skip: source.SkipOtherPersona},
		"v1 declined":    {trace: v1Trace(object{"amul.outcome": "moderation_rejected"}), skip: source.SkipUnsuccessful},
		"v1 no outcome":  {trace: v1Trace(object{"amul.outcome": nil}), skip: source.SkipUnsuccessful},
		"v1 unverified":  {trace: v1Trace(object{"amul.farmer_id": nil}), skip: source.SkipUnverified},
		"v1 no pipeline": {trace: v1Trace(object{"amul.pipeline": nil}), skip: source.SkipOtherChannel},
		"voice":          {trace: v1Trace(object{"amul.pipeline": "telephony"}), skip: source.SkipOtherChannel},
		"voice switched on": {trace: v1Trace(object{"amul.pipeline": "telephony"}),
			settings: config.Source{Channels: []string{"web", " Voice"}}},
		"voice, unverified": {
			trace:    v1Trace(object{"amul.pipeline": "telephony", "amul.farmer_id": nil}),
			settings: config.Source{Channels: []string{"voice"}}, skip: source.SkipUnverified,
		},
		"web switched off": {trace: v1Trace(nil), settings: config.Source{Channels: []string{"whatsapp"}},
			skip: source.SkipOtherChannel},
		"chosen environment": {trace: v1Trace(nil),
			settings: config.Source{Environments: []string{"staging", "Chat-Production "}}},
		"another environment": {trace: v1Trace(nil), settings: config.Source{Environments: []string{"staging"}},
			skip: source.SkipOtherEnvironment},
	} {
		t.Run(name, func(t *testing.T) {
			want, skipped := []schema.Turn{TurnAt(0)}, map[string]int(nil)
			if c.skip != "" {
				want, skipped = nil, map[string]int{c.skip: 1}
			}
			eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
				cfg := langfusetest.New(t, api, c.trace).Config()
				cfg.Channels, cfg.Environments = c.settings.Channels, c.settings.Environments
				Equal(t, ExpectTurns(t, connect(t, cfg), source.Query{}, want...).Skipped, skipped)
			})
			s := Settings(t, nil)
			s.Source = c.settings
			Equal(
				t,
				ExpectTurns(t, file.New("-", strings.NewReader(JsonLines(t, c.trace)), s), source.Query{}, want...).Skipped,
				skipped,
			)
		})
	}
}

func TestTextThatLooksLikeJSONStaysExact(t *testing.T) {
	for _, said := range []string{"2", "0", "007", "340111222333", "12345678901234567890123", "4.50", "true", "[ok",
		`say "hi"`, " two\nlines "} {
		want := TurnAt(0)
		want.User, want.Assistant = said, said
		sent := v1Trace(nil)
		sent.Input, sent.Output = said, said
		eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
			ExpectTurns(t, connect(t, langfusetest.New(t, api, sent).Config()), source.Query{}, want)
		})
	}
}

func TestLongTurnIsCutAndCounted(t *testing.T) {
	long, longest := TurnAt(0), TurnAt(1)
	long.User, long.Assistant = strings.Repeat("ગાય 4650 ", 1000), strings.Repeat("ભેંસ ", 4000)
	longest.User, longest.Assistant = strings.Repeat("ક", schema.MaxUserChars), strings.Repeat("ક", schema.MaxAssistantChars)
	eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, langfusetest.FromTurn(long), langfusetest.FromTurn(longest))
		got, tally := ReadAll(t, connect(t, server.Config()), source.Query{})
		Equal(t, tally.String(), "2 traces: 2 turns (1 cut to the length limit)")
		Equal(t, got[1], longest)
		if utf8.RuneCountInString(got[0].User) > schema.MaxUserChars ||
			utf8.RuneCountInString(got[0].Assistant) > schema.MaxAssistantChars {
			t.Error("the cut turn is still over the limit")
		}
		if !strings.HasSuffix(got[0].User, "ગાય…") && !strings.HasSuffix(got[0].User, "4650…") {
			t.Error("the question was not cut at a word")
		}
		// What was read is a valid turns file.
		ExpectTurns(t, piped(t, JsonLines(t, got...)), source.Query{}, got...)
	})
}

func TestMappingReadsAnotherBot(t *testing.T) {
	mapping := Saved(
		t,
		"mapping.json",
		"\ufeff"+`{"Names": ["support", "dreamer.run"], "question": "input.messages.-1.content", "answer": "metadata.reply.text",
		"user": "metadata.account", "session": "metadata.thread",
		"require": {"metadata.ok": ["true"]}, "refuse": {"tags": ["test"]}}`,
	)
	want := schema.Turn{
		ID:        "a",
		Farmer:    "ramesh-7",
		Session:   "12",
		Time:      Morning,
		User:      "second",
		Assistant: strings.Repeat("long ", 60),
	}
	sent := func(id, name string, ok bool, tags ...string) trace {
		return trace{
			ID: id, Name: name, Time: Morning, UserID: "service", Tags: tags,
			Input:    object{"messages": []object{{"content": "first"}, {"content": "second"}}},
			Metadata: object{"account": "ramesh-7", "thread": 12, "ok": ok, "reply": object{"text": want.Assistant}},
		}
	}
	eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(
			t,
			api,
			sent("a", "support", true),
			sent("b", "support", false),
			sent("c", "support", true, "test"),
			sent("d", source.OwnTraceName, true),
			langfusetest.FromTurn(TurnAt(1)),
		)
		cfg := server.Config()
		cfg.Mapping = mapping
		l := connect(t, cfg)
		ExpectTurns(t, l, source.Query{}, want, TurnAt(1))
		ExpectTurns(t, l, source.Query{Farmers: []string{"ramesh-7"}}, want)
		tally, err := l.Latest(t.Context(), 10)
		Equal(t, err, nil)
		Equal(t, tally.String(), "5 traces: 2 turns, 2 ruled out by the mapping, 1 other names")
	})
}

func TestBadMapping(t *testing.T) {
	const paths = `"question": "input", "answer": "output", "user": "userId"`
	for content, cause := range map[string]string{
		"[\n{\n\"names\": [x]}]":                                    "line 3",
		`[{"names": ["a"], "anwser": "x", ` + paths + `}]`:          `unknown field "anwser"`,
		`[{"names": ["a"], "question": "input"}]`:                   "entry 1: names, question, answer and user",
		`[{"names": ["a"], "session": "meta.x", ` + paths + `}]`:    `"meta.x" must start with`,
		`[{"names": ["a"], "require": {"tags": 3}, ` + paths + `}]`: "require",
	} {
		_, err := langfuse.New(config.Source{BaseURL: "http://127.0.0.1", Mapping: Saved(t, "mapping.json", content)})
		ExpectError(t, err, "LANGFUSE_MAPPING", "mapping.json", cause)
		Equal(t, errors.Is(err, fault.ErrInput), true)
	}
}

func TestSharedSample(t *testing.T) {
	dir := os.Getenv("DREAMER_SHARED_DIR")
	if dir == "" {
		t.Skip("set DREAMER_SHARED_DIR to the folder that holds samples/langfuse")
	}
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(dir, "samples", "langfuse", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	var page struct{ Data []trace }
	if err := json.Unmarshal([]byte(read("traces-page.json")), &page); err != nil {
		t.Fatal(err)
	}
	var want []schema.Turn
	for line := range strings.Lines(read("expected-turns.jsonl")) {
		want = append(want, schema.Turn{})
		if err := json.Unmarshal([]byte(line), &want[len(want)-1]); err != nil {
			t.Fatal(err)
		}
	}
	wantTally := ExpectTurns(t, piped(t, read("traces-page.json")), source.Query{}, want...)
	t.Log(wantTally)
	eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, page.Data...)
		server.MaxPage = 3
		ExpectTurns(t, connect(t, server.Config()), source.Query{}, want...)
		server.Ignored = []string{"name", "filter", "orderBy", "toTimestamp", "isRootObservation"}
		Equal(t, ExpectTurns(t, connect(t, server.Config()), source.Query{}, want...), wantTally)
	})
}

func TestSettingsReachAFile(t *testing.T) {
	s := Settings(
		t,
		map[string]string{
			"MEMORY_TIMEZONE":       "Africa/Nairobi",
			"LANGFUSE_ENVIRONMENTS": "chat-production, staging",
			"LANGFUSE_CHANNELS":     "web, voice",
		},
	)
	local := object{"id": "a", "farmer": "ramesh", "session": "s", "time": "2026-09-14 06:01", "user": "hi"}
	elsewhere := chatTrace(func(t *trace) { t.Environment = "chat-development" })
	content := JsonLines[any](t, local, v1Trace(object{"amul.pipeline": "telephony"}), elsewhere)
	tally := ExpectTurns(t, file.New("-", strings.NewReader(content), s), source.Query{},
		TurnAt(0), schema.Turn{ID: "a", Farmer: "ramesh", Session: "s", Time: Morning.Add(time.Minute), User: "hi"})
	Equal(t, tally.String(), "3 traces: 2 turns, 1 other environments")
}
