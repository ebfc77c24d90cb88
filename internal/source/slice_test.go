package source_test

import (
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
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
		turns := TurnsUpTo(3)
		spoil(&turns[2])
		ExpectBadInput(t, source.FromSlice(turns, time.UTC), source.Query{}, "Turns[2]: "+want)
	}
}

func TestASliceReadsLikeAFile(t *testing.T) {
	turns := TurnsUpTo(5)
	turns[0].Farmer = "'+91 90000 00700"
	turns[1].Farmer = "anonymous"
	turns[2].User = " "
	turns[3].ID = " padded "
	turns[4].ID = ""
	turns[4].Session = ""
	turns[4].Time = Morning.Add(17 * time.Hour) // the next day in India
	want, wantTally := ReadAll(t, file.New("-", strings.NewReader(JsonLines(t, turns...)), Settings(t, nil)), source.Query{})
	Equal(t, len(want), 3)
	Equal(t, ExpectTurns(t, source.FromSlice(turns, Settings(t, nil).Zone), source.Query{}, want...), wantTally)
}
