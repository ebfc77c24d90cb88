package sqlite

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

func pointOf(farmer, name, text string) store.Point {
	payload := fmt.Sprintf(`{"type":"memory","farmer_id":%q,"expanded":%q}`, farmer, text)
	return store.Point{ID: store.DeriveID(farmer + name), Payload: json.RawMessage(payload)}
}

// created opens a store at path that holds one point of farmer "f".
func created(t testing.TB, path string) *Store {
	t.Helper()
	s := open(t, path)
	must(t, s.Create(t.Context(), 4))
	must(t, s.Mutator().Put(t.Context(), []store.Point{pointOf("f", "first", "")}))
	return s
}

func count(t testing.TB, s *Store, filter store.Filter) (n int) {
	t.Helper()
	must(t, s.Scan(t.Context(), filter, func(store.Point) error { n++; return nil }))
	return n
}

func wantFiles(t *testing.T, beside string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(beside))
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, want) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func runSQL(t *testing.T, path, script string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec(script)
	must(t, errors.Join(err, db.Close()))
}

func TestOnlyCreateMakesAFile(t *testing.T) {
	path, ctx := newPath(t), t.Context()
	s := open(t, path)
	count(t, s, store.Filter{})
	must(t, errors.Join(s.Mutator().Delete(ctx, []string{"1"}), s.Mutator().Scrub(ctx), s.DeleteIf(ctx, store.Key{}, "x")))
	if err := s.Mutator().Put(ctx, []store.Point{pointOf("f", "a", "")}); !errors.Is(err, errNotCreated) {
		t.Errorf("Put before Create: %v", err)
	}
	wantFiles(t, path)
}

func TestReadingChangesAndLeavesNothing(t *testing.T) {
	path := newPath(t)
	must(t, created(t, path).Close())
	wantFiles(t, path, "dreamer.db")
	before := readFile(t, path)

	s := open(t, path)
	if n := count(t, s, store.Filter{Farmer: "f"}); n != 1 {
		t.Errorf("found %d points after reopening", n)
	}
	must(t, s.Create(t.Context(), 4))
	must(t, s.Close())
	wantFiles(t, path, "dreamer.db")
	if !bytes.Equal(before, readFile(t, path)) {
		t.Error("reading changed the file")
	}
	if _, err := s.Get(t.Context(), []string{"1"}, false); !errors.Is(err, errClosed) {
		t.Errorf("Get after Close: %v", err)
	}
}

func TestSeesAStoreCreatedLater(t *testing.T) {
	for _, emptyFile := range []bool{false, true} {
		path := newPath(t)
		if emptyFile {
			must(t, os.WriteFile(path, nil, 0o644))
		}
		early := open(t, path)
		before := count(t, early, store.Filter{})
		created(t, path)
		if after := count(t, early, store.Filter{}); before != 0 || after != 1 {
			t.Errorf("found %d points before and %d after", before, after)
		}
		for _, suffix := range []string{"", "-wal", "-shm"} {
			info, err := os.Stat(path + suffix)
			must(t, err)
			if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("%s has mode %v", info.Name(), info.Mode())
			}
		}
	}
}

func TestAPathIsOnlyAPath(t *testing.T) {
	for _, name := range []string{"a b.db", "a?mode=memory", "a#b.db", "50%25.db", "સ્મૃતિ.db", ":memory:", "file:x.db"} {
		t.Chdir(t.TempDir())
		must(t, created(t, name).Close())
		wantFiles(t, name, name)
		described, err := open(t, name).Describe(t.Context())
		must(t, err)
		if !described.Exists || !filepath.IsAbs(described.Location) {
			t.Errorf("%s is described as %+v", name, described)
		}
	}
}

func TestRefusesWhatIsNotOurStore(t *testing.T) {
	for want, spoil := range map[string]func(path string){
		"not a SQLite database": func(path string) { must(t, os.WriteFile(path, []byte(`{"id":"t1"}`), 0o600)) },
		"another program's":     func(path string) { runSQL(t, path, `CREATE TABLE points (x)`) },
		"format 3, and this release reads up to 2": func(path string) {
			must(t, created(t, path).Close())
			runSQL(t, path, `PRAGMA user_version = 3`)
		},
	} {
		path := newPath(t)
		early := open(t, path)
		spoil(path)
		before := readFile(t, path)
		_, openErr := Open(path)
		for _, err := range []error{openErr, early.Create(t.Context(), 4)} {
			if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) ||
				!strings.Contains(err.Error(), "dreamer.db") {
				t.Errorf("got %v, want an input error with %q", err, want)
			}
		}
		wantFiles(t, path, "dreamer.db")
		if !bytes.Equal(before, readFile(t, path)) {
			t.Errorf("%s: the file was changed", want)
		}
	}
}

func TestRefusesABadPath(t *testing.T) {
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "absent", "x.db"): "absent does not exist",
		t.TempDir(): "is a folder",
	} {
		if _, err := Open(path); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an input error with %q", err, want)
		}
	}
}

func TestACutFileIsDamagedNotEmpty(t *testing.T) {
	path := newPath(t)
	must(t, created(t, path).Close())
	must(t, os.Truncate(path, 6000))
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestAFailedPutStoresNothing(t *testing.T) {
	s := created(t, newPath(t))
	for _, payload := range []string{``, `null`, `[1]`, `{"a":`} {
		if s.Mutator().Put(t.Context(), []store.Point{
			pointOf("f", "b", ""), {ID: "1", Payload: json.RawMessage(payload)},
		}) == nil {
			t.Errorf("Put took the payload %q", payload)
		}
	}
	if n := count(t, s, store.Filter{}); n != 1 {
		t.Errorf("found %d points", n)
	}
}

func TestFarmersWhoShareSlotsStayApart(t *testing.T) {
	a, b := "plumless", "buckeroo"
	first, _ := slots(a)
	if other, _ := slots(b); other != first {
		t.Fatal("these ids no longer collide")
	}
	s := created(t, newPath(t))
	must(t, s.Mutator().Put(t.Context(), []store.Point{pointOf(a, "1", ""), pointOf(b, "1", ""), pointOf(a, "2", "")}))
	if ofA, ofB := count(t, s, store.Filter{Farmer: a}), count(t, s, store.Filter{Farmer: b}); ofA != 2 || ofB != 1 {
		t.Errorf("found %d and %d points", ofA, ofB)
	}
}

// A farmer's reads and writes stay flat in the size of the store only while no plan reads or sorts a whole table.
func TestQueriesUseTheirIndexes(t *testing.T) {
	db := created(t, newPath(t)).file.Load().readers.db
	for query, want := range map[string]string{
		scanCurrent: "points_current (farmer=?)", scanFarmer: "(rowid>? AND rowid<?)", scanPage: "(rowid>?)",
		scanSingles: "points_single (type=? AND rowid>?)", getPoints: "(id=?)", putPoint: "(rowid>? AND rowid<?)",
		getRecords: "(kind=? AND farmer=? AND name=?)", kindPage: "(kind=? AND (farmer,name)>(?,?))",
		farmerPage: "(kind=? AND farmer=? AND name>?)", listKinds: "(kind>?)",
	} {
		rows, err := db.Query("EXPLAIN QUERY PLAN "+query, make([]any, 9)...)
		must(t, err)
		var plan string
		for rows.Next() {
			var step string
			must(t, rows.Scan(new(int), new(int), new(int), &step))
			plan += step + "\n"
		}
		must(t, errors.Join(rows.Err(), rows.Close()))
		if !strings.Contains(plan, want) || strings.Contains(plan, "TEMP B-TREE") || strings.Contains(plan, "SCAN points") ||
			strings.Contains(plan, "SCAN records") {
			t.Errorf("%s\nhas the plan\n%swant %s", query, plan, want)
		}
	}
}
