package sqlite

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
)

// format1 makes a file as the first release did, with deleted text on its free pages.
func format1(t *testing.T) string {
	path := newPath(t)
	must(t, os.WriteFile(path, nil, 0o600))
	runSQL(t, path, fmt.Sprintf(`PRAGMA journal_mode = WAL; PRAGMA secure_delete = off; %s
		INSERT INTO settings VALUES (2); PRAGMA application_id = %d; PRAGMA user_version = 1;
		INSERT INTO points VALUES (1, '1', '', 'memory', 1, '{"run_id":"r","superseded_at":"then"}', zeroblob(8), NULL);
		INSERT INTO records VALUES ('turn', 'f', 't', '', CAST('{"state":"pending","run_id":"r"}' AS BLOB));
		INSERT INTO records VALUES ('journal', 'f', '', '', CAST('%s' AS BLOB));
		DELETE FROM records WHERE kind = 'journal';`, tables, applicationID, strings.Repeat("ERASED ", 50000)))
	return path
}

func TestFormat1IsReadAsItIsAndMigratedByAWriter(t *testing.T) {
	ctx := t.Context()
	path := format1(t)
	s := open(t, path)
	findsAll := func() {
		t.Helper()
		found := count(t, s, store.Filter{RunID: "r"})
		for _, filter := range []store.MarkFilter{{RunID: "r"}, {States: []string{"pending"}}} {
			must(t, s.ScanMarks(ctx, filter, func(store.Record) error {
				found++
				return nil
			}))
		}
		if found != 3 {
			t.Errorf("the three look-ups found %d", found)
		}
	}
	holdsDeletedText := func() bool {
		return bytes.Contains(slices.Concat(readFile(t, path), readFile(t, path+"-wal")), []byte("ERASED"))
	}
	before := readFile(t, path)
	findsAll()
	if !bytes.Equal(before, readFile(t, path)) || !holdsDeletedText() {
		t.Fatal("reading changed the file, or there is nothing to scrub")
	}

	must(t, s.Create(ctx, 2))
	findsAll()
	if differences, err := s.Differences(ctx); err != nil || len(differences) != 1 {
		t.Errorf("before the first scrub it differs by %q, %v", differences, err)
	}
	must(t, s.Mutator().Scrub(ctx))
	findsAll()
	if holdsDeletedText() {
		t.Error("what format 1 deleted is still there")
	}
	if differences, err := s.Differences(ctx); err != nil || len(differences) != 0 {
		t.Errorf("after it, it differs by %q, %v", differences, err)
	}
	for _, want := range []int{1, 0} {
		if dropped, err := s.Align(ctx); err != nil || dropped != want {
			t.Errorf("Align dropped %d vectors, %v; want %d", dropped, err, want)
		}
	}
}

func TestRunsAndStatesAreFoundByIndex(t *testing.T) {
	readers := created(t, newPath(t)).file.Load().readers
	for query, index := range map[string]string{scanRun: "points_run", marksOfState: "marks_state", marksOfRun: "marks_run"} {
		plan, err := collect(t.Context(), readers, func(rows *sql.Rows) (step string, err error) {
			err = rows.Scan(new(int), new(int), new(int), &step)
			return step, err
		}, `EXPLAIN QUERY PLAN `+query, make([]any, 9)...)
		must(t, err)
		if text := strings.Join(plan, "; "); !strings.Contains(text, index) || strings.Contains(text, "TEMP B-TREE") {
			t.Errorf("want %s and no sorting, got %s", index, text)
		}
	}
}
