package source

import (
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

func TestABadTurnIsNamedByItsIndex(t *testing.T) {
	for want, spoil := range map[string]func(*schema.Turn){
		`field "farmer" is empty`:           func(turn *schema.Turn) { turn.Farmer = " " },
		`field "farmer" is not an id`:       func(turn *schema.Turn) { turn.Farmer = "a\nb" },
		`field "farmer" is 9E+09`:           func(turn *schema.Turn) { turn.Farmer = "9E+09" },
		`field "time" is in the year 1,`:    func(turn *schema.Turn) { turn.Time = time.Time{} },
		`field "id" has 257 characters`:     func(turn *schema.Turn) { turn.ID = strings.Repeat("x", 257) },
		`field "user" has`:                  func(turn *schema.Turn) { turn.User = strings.Repeat("x", schema.MaxUserChars+1) },
		`field "assistant" is not UTF-8`:    func(turn *schema.Turn) { turn.Assistant = "\xff" },
		`field "id": "t0000" is the id of `: func(turn *schema.Turn) { turn.ID = "t0000" },
	} {
		turns := turnsUpTo(3)
		spoil(&turns[2])
		expectBadInput(t, FromSlice(turns), Query{}, "Turns[2]: "+want)
	}
}

func TestASliceReadsLikeAFile(t *testing.T) {
	turns := turnsUpTo(5)
	turns[0].Farmer = "'+91 90000 00700"
	turns[1].Farmer = "anonymous"
	turns[2].User = " "
	turns[3].ID = " padded "
	turns[4].ID = ""
	turns[4].Session = ""
	want, wantTally := readAll(t, piped(t, jsonLines(t, turns...)), Query{})
	equal(t, len(want), 3)
	equal(t, expectTurns(t, FromSlice(turns), Query{}, want...), wantTally)
}
