package file

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
	"github.com/amulmemory/amul-memory/schema"
)

type object = map[string]any

var twoTurns = []schema.Turn{
	{ID: "a", Farmer: "9000000700", Session: "s", Time: Morning, User: "ભેંસ, \"ગૌરી\";\nબીમાર છે", Assistant: "સરસ."},
	{ID: "b", Farmer: "9000000700", Session: "s", Time: Morning.Add(time.Minute), User: "2", Assistant: "હા"},
}

func piped(t testing.TB, content string) source.Source {
	return New("-", strings.NewReader(content), Settings(t, nil))
}

func csvOf(t testing.TB, separator rune, rows ...[]string) string {
	t.Helper()
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma = separator
	if err := w.WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func gzipped(t testing.TB, content string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, content); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return packed.String()
}

// savedForms are twoTurns in each form that a file may take.
func savedForms(t testing.TB) map[string]string {
	a, b := twoTurns[0], twoTurns[1]
	lines := JsonLines(t, a, b)
	array, _ := json.MarshalIndent(twoTurns, "", "  ")
	sheet := func(separator rune, header ...string) string {
		return csvOf(t, separator, header,
			[]string{"a", "+91 90000 00700", "s", "2026-09-14 08:30", a.User, a.Assistant},
			[]string{"b", "9000000700.0", "s", "14/09/2026 8:31 AM", b.User, b.Assistant})
	}
	header := []string{"id", "farmer", "session", "time", "user", "assistant"}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sheet('\t', header...))
	quote := func(value any) string { return strings.TrimSpace(JsonLines(t, value)) }
	input := func(turn schema.Turn) string { return quote(object{"query": turn.User}) }
	const blobTime = "2006-01-02 15:04:05.000000"
	exported := func(turn schema.Turn) object {
		return object{
			"id":        turn.ID,
			"timestamp": turn.Time,
			"name":      "chat.translation",
			"userId":    "91" + turn.Farmer,
			"sessionId": "s",
			"input":     object{"query": turn.User},
			"output":    turn.Assistant,
		}
	}
	blob := func(turn schema.Turn) object {
		return object{
			"id":         turn.ID,
			"timestamp":  turn.Time.Format(blobTime),
			"name":       "chat.default",
			"user_id":    turn.Farmer,
			"session_id": "s",
			"input":      input(turn),
			"output":     quote(turn.Assistant),
		}
	}
	button := func(turn schema.Turn) []string {
		return []string{turn.ID, quote(turn.Time), "turn", turn.Farmer, "s", "[]", turn.User, turn.Assistant,
			`{"amul.persona":"farmer","amul.outcome":"success","amul.pipeline":"whatsapp","amul.farmer_id":9000000700}`}
	}
	event := func(turn schema.Turn, id, parent, name, input, output string) object {
		return object{
			"id":                    id,
			"trace_id":              turn.ID,
			"parent_observation_id": parent,
			"name":                  name,
			"trace_name":            "chat.translation",
			"start_time":            turn.Time.Format(blobTime),
			"user_id":               turn.Farmer,
			"session_id":            "s",
			"input":                 input,
			"output":                output,
		}
	}
	page, _ := json.MarshalIndent(object{"_note": "x", "data": []object{exported(b), exported(a)}, "meta": object{"page": 1}}, "", " ")
	return map[string]string{
		"JSON Lines":       lines,
		"Windows":          "\ufeff\r\n" + strings.TrimSpace(strings.ReplaceAll(lines, "\n", "\r\n\r\n")),
		"joined, repeated": "\ufeff" + JsonLines(t, b) + "\ufeff" + lines,
		"keys and numbers": JsonLines(t, a) + `{"ID": "b", "Farmer": 919000000700, "Session ID": "s", "TIME": 1789354860000, ` +
			`"User": 2, "Assistant": "હા", "x": [{}], "answer": "a label"}`,
		"array": string(array),
		"gzip":  gzipped(t, JsonLines(t, a)) + gzipped(t, JsonLines(t, b)),
		"CSV":   sheet(',', header...),
		"CSV from Excel": strings.ReplaceAll(
			"\ufeffsep=;\n[Draft] Chats, by time;;\n\n"+sheet(
				';',
				"Id",
				"Farmer ID",
				"Session",
				" Time",
				"USER",
				"Assistant",
			)+";;;;;\n",
			"\n",
			"\r\n",
		),
		"CSV from a Mac": strings.ReplaceAll(sheet(',', append(header, "Answer")...), "\n", "\r"),
		"CSV joined":     sheet(',', header...) + "\ufeff" + sheet(',', header...),
		"CSV with spaces": "id, farmer, session, time, user, assistant\nb, 9000000700, s, 1789354860, 2, હા\n" +
			`a, 9000000700, s, 1789354800, "ભેંસ, ""ગૌરી"";` + "\nબીમાર છે\", સરસ.",
		"CSV with Date Time": sheet(',', "id", "Mobile", "session", "Date Time", "user", "assistant"),
		"CSV with Date":      sheet(',', "id", "farmer", "session", "Date", "user", "assistant", "Phone"),
		"CSV with the clock apart": csvOf(t, ',', []string{"id", "Phone", "session", "Date", "Time", "user", "assistant"},
			[]string{"a", a.Farmer, "s", "14-Sep-26", "8:30 AM", a.User, a.Assistant},
			[]string{"b", b.Farmer, "s", "a note", "2026-09-14 08:31", b.User, b.Assistant}),
		"UTF-16 with tabs": wide,
		"export as JSON":   quote([]object{exported(a), exported(b)}),
		"export as CSV": csvOf(
			t,
			',',
			[]string{"id", "timestamp", "name", "userId", "sessionId", "tags", "input", "output", "metadata"},
			button(a),
			button(b),
		),
		"blob of traces": gzipped(t, JsonLines(t, blob(a), blob(b))),
		"saved pages":    string(page) + "\n" + string(page),
		"blob of observations": JsonLines(t,
			event(a, "a2", "a1", "Moderation", `{"query": "not the question"}`, "valid"),
			event(b, "b2", "b1", "Amul AI Agent", "", quote(object{"response": b.Assistant})),
			event(a, "a1", "t-a", "chat.translation", `{"query": "not the trace's"}`, "nor this"),
			event(b, "b1", "", "chat.translation", "", ""),
			event(a, "t-a", "", "chat.translation", input(a), a.Assistant),
			event(b, "b3", "b1", "query_pretranslation", `{"text": "2"}`, "two")),
	}
}

func TestEveryFormGivesTheSameTurns(t *testing.T) {
	for name, content := range savedForms(t) {
		t.Run(name, func(t *testing.T) {
			ExpectTurns(t, New(Saved(t, "turns", content), nil, Settings(t, nil)), source.Query{}, twoTurns...)
			ExpectTurns(
				t,
				New("-", iotest.OneByteReader(strings.NewReader(content)), Settings(t, nil)),
				source.Query{},
				twoTurns...)
		})
	}
}

func TestEmptyFiles(t *testing.T) {
	for _, content := range []string{"", "\n\r\n", "\ufeff", "[]", `{"data": [], "meta": {}}`, "farmer,time,user\n",
		gzipped(t, "")} {
		Equal(t, ExpectTurns(t, piped(t, content), source.Query{}).String(), "0 traces")
	}
}

func TestMalformedFileNamesLineAndField(t *testing.T) {
	good := JsonLines(t, TurnAt(0)) + "\n"
	with := func(key string, value any) string {
		row := object{"id": "x", "farmer": "9000000700", "time": Morning, "user": "ભેંસ"}
		row[key] = value
		return good + JsonLines(t, row) + good
	}
	sheet := "Title\nfarmer,time,user\n9000000700,2026-09-14,\"ભેંસ\nગાય\"\n"
	for name, c := range map[string]struct{ content, want string }{
		"prose":             {"ભેંસ\n" + good, "line 1: this is neither JSON nor CSV"},
		"a stray line":      {good + "ભેંસ\n", "line 3: this is not valid JSON"},
		"a missing comma":   {good + `{"user": "ભેંસ" "id": 1}`, "line 3: this is not valid JSON"},
		"a cut line":        {good + `{"user": "ભેંસ` + "\n" + good, "line 3: "},
		"far into a page":   {"{\"data\": [\n\n{\"a\": NaN}]}", "line 1: the JSON that starts here breaks at line 3"},
		"a cut array":       {"\n[" + good, "line 2: the JSON that starts here is never closed"},
		"another file":      {`{"name": "x", "version": 2}`, `line 1: field "farmer" is missing`},
		"no user":           {with("user", nil), `line 3: field "user" is missing`},
		"a list":            {with("assistant", []string{"ભેંસ"}), `line 3: field "assistant" must be text`},
		"no farmer":         {with("farmer", " "), `line 3: field "farmer" is empty`},
		"a farmer's escape": {with("farmer", "a\x1b[2J"), `line 3: field "farmer" is not an id`},
		"a rounded phone":   {with("farmer", json.RawMessage("9.1E+09")), `line 3: field "farmer" is 9.1E+09`},
		"text for a time":   {with("time", "ભેંસ"), `line 3: field "time" is not a time`},
		"an ambiguous date": {with("time", "03/04/2026"), `line 3: field "time" is ambiguous: 03/04/2026`},
		"a key twice":       {with("USER", "other"), `line 3: field "USER" is there twice`},
		"one id, two texts": {with("id", TurnAt(0).ID),
			`line 3: field "id": "t0000" is the id of two turns with different texts`},
		"a long question": {with("user", strings.Repeat("ભેંસ", 2000)+"?"),
			`line 3: field "user" has 8001 characters, over the limit of 8000`},
		"a long answer":    {with("assistant", strings.Repeat("a", 16001)), `line 3: field "assistant" has 16001`},
		"another encoding": {good + "{\"user\": \"caf\xe9\"}", "line 3: the text is not UTF-8"},
		"in an array":      {"[\n" + strings.TrimSpace(good) + ",\n\n {\n\"user\": 1}]", `line 4: field "farmer" is missing`},
		"in a page": {"{\n\"data\": [\n" + strings.TrimSpace(good) + ",\n{\"user\": 1}]}",
			`line 4: field "farmer" is missing`},
		"a missing column":  {"\nid,farmer,user\n", `line 2: the header has no column "time"`},
		"a column twice":    {"farmer,time,user,User\n", `line 1: columns "user" and "User"`},
		"an unquoted comma": {sheet + "9000000700,2026-09-14,ભેંસ, ગાય\n", "line 5: the row has 4 cells and the header 3"},
		"an open quote":     {sheet + "9000000700,2026-09-14,\"ભેંસ\nmore\n", "line 5: extraneous or missing"},
		"a rounded cell":    {sheet + "9.19E+11,2026-09-14,ભેંસ\n", `line 5: field "farmer" is 9.19E+11`},
		"a rounded export":  {"id,name,timestamp,userId\na,turn,2026-09-14,9.19E+11\n", `line 2: field "userId" is 9.19E+11`},
		"letters lost": {sheet + "9000000700,2026-09-14,?? ?? ગાય ?? ?? ??\n9000000700,2026-09-14,why?? when?? how??\n" +
			"9000000700,2026-09-14,???? 2 ????? ??\n", "line 7: the question's letters have become question marks"},
		"letters misread": {sheet + "9000000700,2026-09-14,àª—àª¾àª¯\n", "line 5: the question's letters are garbled"},
		"a cut gzip":      {gzipped(t, good+good)[:60], "gzip file is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			ExpectBadInput(t, New(Saved(t, "chats.txt", c.content), nil, Settings(t, nil)), source.Query{}, "chats.txt: ", c.want)
		})
	}
	ExpectBadInput(t, New("absent.jsonl", nil, Settings(t, nil)), source.Query{}, "absent.jsonl")
	ExpectBadInput(t, New(".", nil, Settings(t, nil)), source.Query{}, "directory")
}

// endless repeats a byte for ever, so a limit that does not hold is a test that does not end.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimits(t *testing.T) {
	for start, c := range map[string]struct {
		fill endless
		want string
	}{
		`{"user": "`:           {'a', "limit of 16 MiB"},
		`{"x": `:               {'[', "limit of 100 levels"},
		"no header":            {'a', "limit of 16 MiB"},
		"farmer,time,user\n\"": {'a', "limit of 16 MiB"},
		"farmer,time,user\n":   {',', "limit of"},
	} {
		ExpectBadInput(
			t,
			New("-", io.MultiReader(strings.NewReader(start), c.fill), Settings(t, nil)),
			source.Query{},
			"standard input: line ",
			c.want,
		)
	}
	bomb := strings.Repeat(gzipped(t, strings.Repeat(" ", 1<<20)), 200)
	ExpectBadInput(t, piped(t, bomb), source.Query{}, "200 times its size")

	nested := func(levels int) source.Source {
		return piped(
			t,
			strings.Replace(JsonLines(t, TurnAt(0)), "{", `{"x":`+strings.Repeat("[", levels-1)+strings.Repeat("]", levels-1)+",", 1),
		)
	}
	ExpectTurns(t, nested(maxNesting), source.Query{}, TurnAt(0))
	ExpectBadInput(t, nested(maxNesting+1), source.Query{}, "nested deeper")
}

func TestQueryOnAFile(t *testing.T) {
	turns := TurnsUpTo(7)
	guest, silent := TurnAt(1), TurnAt(2)
	guest.ID, guest.Farmer, silent.ID, silent.User = "guest", "Anonymous", "silent", " "
	content := JsonLines(t, append(slices.Clone(turns), guest, silent, turns[3])...)
	q := source.Query{Farmers: []string{"+919000000700"}, From: turns[3].Time, Until: turns[6].Time}
	Equal(t, ExpectTurns(t, piped(t, content), q, turns[3], turns[6]).String(),
		"10 traces: 2 turns, 3 outside the period, 2 of other farmers, 1 anonymous, 1 repeated, 1 without a question")
	ExpectTurns(t, source.FromSlice(turns, time.UTC), q, turns[3], turns[6])

	q.Until = turns[4].Time
	ExpectBadInput(t, piped(t, content), q, `line 6: field "time"`, "--until")
}

func TestMissingIDAndSessionAreStable(t *testing.T) {
	rows := []string{
		"9000000700,2026-09-14 00:10,first\n",
		"9000000700,2026-09-14 23:50,second\n",
		"9000000700,2026-09-15 00:10,second\n",
		"9000000701,2026-09-15 00:10,second\n",
	}
	got, _ := ReadAll(t, piped(t, "farmer,time,user\n"+strings.Join(rows, "")), source.Query{})
	Equal(t, len(got), 4)
	// Turns are marked done by these ids, so they must never change from one release to the next.
	Equal(t, got[0].ID+" "+got[0].Session, "0b7900a70097ecfc26769a70c9851d5c 2026-09-14-c3db")
	Equal(t, []bool{got[0].Session == got[1].Session, got[1].Session == got[2].Session}, []bool{true, false})
	ExpectTurns(t, piped(t, "farmer,time,user\n"+rows[3]+rows[2]+rows[1]+rows[2]+"0"+rows[0]), source.Query{}, got...)
}

func TestFarmerAsSaved(t *testing.T) {
	for _, cell := range []string{"9000000700", " 90000 00700", "'09000000700", `="9000000700"`, "9,00,00,00,700",
		"9000000700.00", "9.000000700E+09", "૯૦૦૦૦૦૦૭૦૦", "\u200e+91 ９０００００0700"} {
		got, _ := ReadAll(
			t,
			piped(t, csvOf(t, ',', []string{"farmer", "time", "user"}, []string{cell, "2026-09-14", "hi"})),
			source.Query{},
		)
		Equal(t, got[0].Farmer, "9000000700")
	}
	for _, id := range []string{"ramesh-7", "12e45", "007", "1.0", "+14155550100", "રમેશ"} {
		got, _ := ReadAll(t, piped(t, JsonLines(t, object{"farmer": id, "time": Morning, "user": "hi"})), source.Query{})
		Equal(t, got[0].Farmer, id)
	}
}

// Whatever the bytes, a file is refused as bad input or gives turns that read back the same.
func FuzzFile(f *testing.F) {
	for _, content := range savedForms(f) {
		f.Add(content)
	}
	s := Settings(f, nil)
	f.Fuzz(func(t *testing.T, content string) {
		turns, err := source.Collect(t.Context(), New("-", strings.NewReader(content), s), source.Query{})
		if err != nil {
			Equal(t, errors.Is(err, fault.ErrInput), true)
			return
		}
		CheckSum(t, turns.Tally())
		got := Listed(t, turns)
		for _, turn := range got {
			if turn.ID == "" || turn.Session == "" || source.IsAnonymous(turn.Farmer) || !source.HasText(turn.User) ||
				!utf8.ValidString(turn.User+turn.Assistant) {
				t.Errorf("bad turn %+v", turn)
			}
		}
		ExpectTurns(t, New("-", strings.NewReader(JsonLines(t, got...)), s), source.Query{}, got...)
	})
}
