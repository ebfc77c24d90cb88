package source_test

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

	"github.com/amulmemory/amul-memory/internal/source"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
	"github.com/amulmemory/amul-memory/schema"
)

func TestOrder(t *testing.T) {
	turns := TurnsUpTo(60)
	for i := range turns {
		turns[i].Time, turns[i].Session = Morning.Add(time.Duration(i/12)*time.Nanosecond), fmt.Sprint("s", i%12)
	}
	want, _ := ReadAll(t, source.FromSlice(turns, time.UTC), source.Query{})
	Equal(t, slices.IsSortedFunc(want, func(a, b schema.Turn) int { return a.Time.Compare(b.Time) }), true)
	for seed := range uint64(10) {
		rand.New(rand.NewPCG(seed, 2)).Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
		ExpectTurns(t, source.FromSlice(turns, time.UTC), source.Query{}, want...)
	}
	// Within a session, turns of one instant stay as they were listed.
	for i := range turns {
		turns[i].Time, turns[i].Farmer, turns[i].Session = Morning, "ramesh", "s"
	}
	ExpectTurns(t, source.FromSlice(turns, time.UTC), source.Query{}, turns...)
}

func TestTextInMemoryOrInAFile(t *testing.T) {
	want := TurnsUpTo(300)
	for i := range want {
		want[i].Assistant = strings.Repeat("a\x00", 10*i)
	}
	twice := slices.Concat(want, want)
	rand.New(rand.NewPCG(3, 3)).Shuffle(len(twice), func(i, j int) { twice[i], twice[j] = twice[j], twice[i] })
	for _, cache := range []int{1, 512, source.CacheKiB} {
		turns, err := source.CollectInto(t.Context(), openedDB(t, cache), source.FromSlice(twice, time.UTC), source.Query{})
		if err != nil {
			t.Fatal(err)
		}
		Equal(t, turns.Tally().String(), "600 traces: 300 turns, 300 repeated")
		Equal(t, turns.Len(), 300)
		Equal(t, Listed(t, turns), want)
		Equal(t, turns.Farmers(), []string{"9000000700", "9000000701", "9000000702"})
		var readers sync.WaitGroup
		for _, farmer := range append(turns.Farmers(), "nobody") {
			readers.Go(func() {
				got, err := turns.Of(farmer)
				if err != nil ||
					!slices.Equal(
						got,
						slices.DeleteFunc(slices.Clone(want), func(turn schema.Turn) bool { return turn.Farmer != farmer }),
					) {
					t.Errorf("Of(%s) gives %d turns, %v", farmer, len(got), err)
				}
			})
		}
		readers.Wait()
		if runtime.GOOS == "linux" {
			Equal(t, len(namelessFiles(t)) > 0, cache != source.CacheKiB)
		}
		Equal(t, []error{turns.Close(), turns.Close()}, []error{nil, nil})
		Equal(t, namelessFiles(t), nil)
	}

	full := openedDB(t, 1)
	Equal(t, full.Exec("PRAGMA max_page_count = 10"), nil)
	_, err := source.CollectInto(t.Context(), full, source.FromSlice(want, time.UTC), source.Query{})
	ExpectError(t, err, "set TMPDIR")
}

func openedDB(t *testing.T, cache int) *source.TurnDB {
	db, err := source.OpenTurnDB(cache)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// namelessFiles lists the open files that have no name on Linux, and fails if one is not private.
func namelessFiles(t *testing.T) (files []string) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		if !strings.HasSuffix(target, "(deleted)") {
			continue
		}
		info, err := os.Stat(descriptor)
		if err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v, %v", target, info, err)
		}
		files = append(files, target)
	}
	return files
}

func TestManyIDsStayApart(t *testing.T) {
	many := make([]schema.Turn, 20000)
	for i := range many {
		many[i] = schema.Turn{ID: fmt.Sprint(i), Farmer: "f", Session: "s", Time: Morning, User: "u"}
	}
	turns, err := source.Collect(t.Context(), source.FromSlice(many, time.UTC), source.Query{})
	Equal(t, err, nil)
	Equal(t, turns.Len(), len(many))
}

func TestOneIDOnTwoTurns(t *testing.T) {
	for differ, change := range map[string]func(*schema.Turn){
		"texts":    func(turn *schema.Turn) { turn.Assistant += "!" },
		"farmers":  func(turn *schema.Turn) { turn.Farmer = "ramesh" },
		"times":    func(turn *schema.Turn) { turn.Time = turn.Time.Add(time.Hour) },
		"sessions": func(turn *schema.Turn) { turn.Session = "other" },
	} {
		first := TurnAt(0)
		first.ID = first.Farmer + "-1"
		second := first
		change(&second)
		ExpectBadInput(t, source.FromSlice([]schema.Turn{first, second}, time.UTC), source.Query{}, "different "+differ)
	}
}
