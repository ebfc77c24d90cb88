package cohort

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

// chat reads turns such as "a1?": the session, the day, and ? for a question, . for a greeting or # for a phone number.
func chat(script string) (turns []schema.Turn) {
	words := map[byte]string{'?': "Why is my cow lame?", '.': "Namaste", '#': "9812345670"}
	for _, turn := range strings.Fields(script) {
		at := time.Date(2026, 3, int(turn[1]-'0'), 0, 0, 0, 0, time.UTC)
		turns = append(turns, schema.Turn{ID: turn, Session: turn[:1], Time: at, User: words[turn[2]], Assistant: "I see."})
	}
	return turns
}

func TestSplit(t *testing.T) {
	for script, want := range map[string]string{
		"a1? a2?":                     "",
		"a1? b2. b3#":                 "",
		"a1? b1?":                     "",
		"a1? b2?":                     "a1? | b2?/0",
		"a1? b2? c3?":                 "a1? b2? | c3?/0",
		"a1? b2? c3.":                 "a1? | b2?/0",
		"a1? b2? c2?":                 "a1? | b2?/0 c2?/0",
		"a1? b2? c3. c4# c5? c6? d7?": "a1? b2? | c5?/2 d7?/0",
		"a1? b2? a3?":                 "a1? | b2?/0",
		"a1? b2. c3? d4? b5?":         "a1? b2. | c3?/0 d4?/0",
	} {
		got := ""
		if farmer, eligible := split(chat(script)); eligible {
			for _, turn := range farmer.Training {
				got += turn.ID + " "
			}
			got += "|"
			for _, q := range farmer.Questions {
				got += fmt.Sprintf(" %s/%d%s", q.Turn.ID, len(q.Opening), q.Turn.Assistant)
			}
		}
		if got != want {
			t.Errorf("%q is split as %q, want %q", script, got, want)
		}
	}
}
