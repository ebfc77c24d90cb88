package source

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/schema"
)

type (
	trace  = langfusetest.Trace
	object = map[string]any
)

func chatTrace(change func(*trace)) trace {
	t := langfusetest.FromTurn(turnAt(0))
	change(&t)
	return t
}

// v1Trace is turn 0 in the bot's turn.v1 shape, with metadata laid over; nil removes a key.
func v1Trace(metadata object) trace {
	return chatTrace(func(t *trace) {
		t.Name, t.UserID, t.Input, t.Observations = "turn", "+919000000700", turnAt(0).User, nil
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
		"a step":           {trace: chatTrace(func(t *trace) { t.Name = "Moderation" }), skip: SkipOtherName},
		"an old step":      {trace: chatTrace(func(t *trace) { t.Input = object{"text": "પાડી"} }), skip: SkipNoQuestion},
		"a tool's output":  {trace: chatTrace(func(t *trace) { t.Output = object{"success": true} }), skip: SkipNoAnswer},
		"aborted":          {trace: chatTrace(func(t *trace) { t.Output = nil }), skip: SkipNoAnswer},
		"no user":          {trace: chatTrace(func(t *trace) { t.UserID = "" }), skip: SkipAnonymous},
		"anonymous":        {trace: chatTrace(func(t *trace) { t.UserID = "anonymous" }), skip: SkipAnonymous},
		"guest":            {trace: chatTrace(func(t *trace) { t.UserID = "anon-0c0ffee9000000700" }), skip: SkipAnonymous},
		"a token's subject": {trace: chatTrace(func(t *trace) { t.UserID = "7b0e1c52-0000-4000-8000-009000000700" }),
			skip: SkipUnverified},
		"doctor": {trace: chatTrace(func(t *trace) { t.Metadata["persona"] = "doctor" }), skip: SkipOtherPersona},
		"doctor by input": {trace: chatTrace(func(t *trace) { t.Input = object{"query": "Dose?", "persona": "doctor"} }),
			skip: SkipOtherPersona},
		"doctor by tag": {trace: chatTrace(func(t *trace) { t.Tags = []string{"a", "persona:doctor"} }),
			skip: SkipOtherPersona},
		"v1 doctor":      {trace: v1Trace(object{"amul.persona": "doctor"}), skip: SkipOtherPersona},
		"v1 declined":    {trace: v1Trace(object{"amul.outcome": "moderation_rejected"}), skip: SkipUnsuccessful},
		"v1 no outcome":  {trace: v1Trace(object{"amul.outcome": nil}), skip: SkipUnsuccessful},
		"v1 unverified":  {trace: v1Trace(object{"amul.farmer_id": nil}), skip: SkipUnverified},
		"v1 no pipeline": {trace: v1Trace(object{"amul.pipeline": nil}), skip: SkipOtherChannel},
		"voice":          {trace: v1Trace(object{"amul.pipeline": "telephony"}), skip: SkipOtherChannel},
		"voice switched on": {trace: v1Trace(object{"amul.pipeline": "telephony"}),
			settings: config.Source{Channels: []string{"web", " Voice"}}},
		"voice, unverified": {
			trace:    v1Trace(object{"amul.pipeline": "telephony", "amul.farmer_id": nil}),
			settings: config.Source{Channels: []string{"voice"}}, skip: SkipUnverified,
		},
		"web switched off": {trace: v1Trace(nil), settings: config.Source{Channels: []string{"whatsapp"}},
			skip: SkipOtherChannel},
		"chosen environment": {trace: v1Trace(nil),
			settings: config.Source{Environments: []string{"staging", "Chat-Production "}}},
		"another environment": {trace: v1Trace(nil), settings: config.Source{Environments: []string{"staging"}},
			skip: SkipOtherEnvironment},
	} {
		t.Run(name, func(t *testing.T) {
			want, skipped := []schema.Turn{turnAt(0)}, map[string]int(nil)
			if c.skip != "" {
				want, skipped = nil, map[string]int{c.skip: 1}
			}
			eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
				cfg := langfusetest.New(t, api, c.trace).Config()
				cfg.Channels, cfg.Environments = c.settings.Channels, c.settings.Environments
				equal(t, expectTurns(t, connect(t, cfg), Query{}, want...).Skipped, skipped)
			})
			s := settings(t, nil)
			s.Source = c.settings
			equal(t, expectTurns(t, NewFile("-", strings.NewReader(jsonLines(t, c.trace)), s), Query{}, want...).Skipped, skipped)
		})
	}
}

func TestTextThatLooksLikeJSONStaysExact(t *testing.T) {
	for _, said := range []string{"2", "0", "007", "340111222333", "12345678901234567890123", "4.50", "true", "[ok",
		`say "hi"`, " two\nlines "} {
		want := turnAt(0)
		want.User, want.Assistant = said, said
		sent := v1Trace(nil)
		sent.Input, sent.Output = said, said
		eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
			expectTurns(t, connect(t, langfusetest.New(t, api, sent).Config()), Query{}, want)
		})
	}
}

func TestLongTurnIsCutAndCounted(t *testing.T) {
	long, longest := turnAt(0), turnAt(1)
	long.User, long.Assistant = strings.Repeat("ગાય 4650 ", 1000), strings.Repeat("ભેંસ ", 4000)
	longest.User, longest.Assistant = strings.Repeat("ક", schema.MaxUserChars), strings.Repeat("ક", schema.MaxAssistantChars)
	eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, langfusetest.FromTurn(long), langfusetest.FromTurn(longest))
		got, tally := readAll(t, connect(t, server.Config()), Query{})
		equal(t, tally.String(), "2 traces: 2 turns (1 cut to the length limit)")
		equal(t, got[1], longest)
		if utf8.RuneCountInString(got[0].User) > schema.MaxUserChars ||
			utf8.RuneCountInString(got[0].Assistant) > schema.MaxAssistantChars {
			t.Error("the cut turn is still over the limit")
		}
		if !strings.HasSuffix(got[0].User, "ગાય…") && !strings.HasSuffix(got[0].User, "4650…") {
			t.Error("the question was not cut at a word")
		}
		// What was read is a valid turns file.
		expectTurns(t, piped(t, jsonLines(t, got...)), Query{}, got...)
	})
}

func TestMappingReadsAnotherBot(t *testing.T) {
	mapping := saved(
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
		Time:      morning,
		User:      "second",
		Assistant: strings.Repeat("long ", 60),
	}
	sent := func(id, name string, ok bool, tags ...string) trace {
		return trace{
			ID: id, Name: name, Time: morning, UserID: "service", Tags: tags,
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
			sent("d", OwnTraceName, true),
			langfusetest.FromTurn(turnAt(1)),
		)
		cfg := server.Config()
		cfg.Mapping = mapping
		l := connect(t, cfg)
		expectTurns(t, l, Query{}, want, turnAt(1))
		expectTurns(t, l, Query{Farmers: []string{"ramesh-7"}}, want)
		tally, err := l.Latest(t.Context(), 10)
		equal(t, err, nil)
		equal(t, tally.String(), "5 traces: 2 turns, 2 ruled out by the mapping, 1 other names")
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
		_, err := NewLangfuse(config.Source{BaseURL: "http://127.0.0.1", Mapping: saved(t, "mapping.json", content)})
		expectError(t, err, "LANGFUSE_MAPPING", "mapping.json", cause)
		equal(t, errors.Is(err, fault.ErrInput), true)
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
	wantTally := expectTurns(t, piped(t, read("traces-page.json")), Query{}, want...)
	t.Log(wantTally)
	eachAPI(t, withTraceText, func(t *testing.T, api langfusetest.API) {
		server := langfusetest.New(t, api, page.Data...)
		server.MaxPage = 3
		expectTurns(t, connect(t, server.Config()), Query{}, want...)
		server.Ignored = []string{"name", "filter", "orderBy", "toTimestamp", "isRootObservation"}
		equal(t, expectTurns(t, connect(t, server.Config()), Query{}, want...), wantTally)
	})
}
