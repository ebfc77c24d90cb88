package source

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

func TestOrder(t *testing.T) {
	turns := turnsUpTo(60)
	for i := range turns {
		turns[i].Time, turns[i].Session = morning.Add(time.Duration(i/12)*time.Nanosecond), fmt.Sprint("s", i%12)
	}
	want, _ := readAll(t, FromSlice(turns), Query{})
	equal(t, slices.IsSortedFunc(want, func(a, b schema.Turn) int { return a.Time.Compare(b.Time) }), true)
	for seed := range uint64(10) {
		rand.New(rand.NewPCG(seed, 2)).Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
		expectTurns(t, FromSlice(turns), Query{}, want...)
	}
	// Within a session, turns of one instant stay as they were listed.
	for i := range turns {
		turns[i].Time, turns[i].Farmer, turns[i].Session = morning, "ramesh", "s"
	}
	expectTurns(t, FromSlice(turns), Query{}, turns...)
}

func TestTextInMemoryOrInAFile(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	want := turnsUpTo(300)
	for i := range want {
		want[i].Assistant = strings.Repeat("a", 20*i)
	}
	twice := slices.Concat(want, want)
	rand.New(rand.NewPCG(3, 3)).Shuffle(len(twice), func(i, j int) { twice[i], twice[j] = twice[j], twice[i] })
	for _, inMemory := range []int{1, 1000, 2 * spoolBlockSize, maxTextInMemory} {
		turns, err := collect(t.Context(), FromSlice(twice), Query{}, inMemory)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, turns.Tally().String(), "600 traces: 300 turns, 300 repeated")
		equal(t, turns.Len(), 300)
		equal(t, listed(t, turns), want)
		equal(t, turns.Farmers(), []string{"9000000700", "9000000701", "9000000702"})
		var readers sync.WaitGroup
		for _, farmer := range append(turns.Farmers(), "nobody") {
			readers.Go(func() {
				got, err := turns.Of(farmer)
				if err != nil || !slices.Equal(got, slices.DeleteFunc(slices.Clone(want), func(turn schema.Turn) bool { return turn.Farmer != farmer })) {
					t.Errorf("Of(%s) gives %d turns, %v", farmer, len(got), err)
				}
			})
		}
		readers.Wait()
		equal(t, turns.text.file != nil, inMemory != maxTextInMemory)
		if turns.text.file != nil && runtime.GOOS != "windows" {
			info, _ := turns.text.file.Stat()
			names, _ := os.ReadDir(scratch)
			if info.Mode().Perm() != 0o600 || len(names) > 0 {
				t.Errorf("the file has mode %v and the names %v", info.Mode(), names)
			}
		}
		equal(t, []error{turns.Close(), turns.Close()}, []error{nil, nil})
	}

	t.Setenv("TMPDIR", filepath.Join(scratch, "absent"))
	_, err := collect(t.Context(), FromSlice(want), Query{}, 1)
	expectError(t, err, "set TMPDIR")
}

// Among this many ids, some share their 32-bit hash.
func TestManyIDsStayApart(t *testing.T) {
	many := make([]schema.Turn, 200000)
	for i := range many {
		many[i] = schema.Turn{ID: fmt.Sprint(i), Farmer: "f", Session: "s", Time: morning, User: "u"}
	}
	turns, err := Collect(t.Context(), FromSlice(many), Query{})
	equal(t, err, nil)
	equal(t, turns.Len(), len(many))
}

func TestOneIDOnTwoTurns(t *testing.T) {
	for differ, change := range map[string]func(*schema.Turn){
		"texts":    func(turn *schema.Turn) { turn.Assistant += "!" },
		"farmers":  func(turn *schema.Turn) { turn.Farmer = "ramesh" },
		"times":    func(turn *schema.Turn) { turn.Time = turn.Time.Add(time.Hour) },
		"sessions": func(turn *schema.Turn) { turn.Session = "other" },
	} {
		first := turnAt(0)
		first.ID = first.Farmer + "-1"
		second := first
		change(&second)
		expectBadInput(t, FromSlice([]schema.Turn{first, second}), Query{}, "different "+differ)
	}
}
