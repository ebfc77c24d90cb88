package review

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

const (
	reviewsFile  = "reviews.json"
	lockFile     = ".reviews.lock"
	maxFileBytes = 16 << 20
	maxReviewers = 100
	maxFaults    = 10
	lockPatience = 15 * time.Second
)

// record is a review as it stands in the file.
type record struct {
	entry
	line int
	raw  string
	// unknown holds the members that are not ours.
	unknown []member
}

type member struct{ key, raw string }

// readRecords returns the reviews in the file's order, each once. No file holds none.
func (s *Study) readRecords() ([]record, error) {
	path := s.path(reviewsFile)
	content, err := textfile.Read(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	records, err := parseRecords(content)
	if err != nil {
		return nil, fault.Input("%s: %w", path, err)
	}
	return records, nil
}

// reviewsBy returns one reviewer's reviews by pair.
func (s *Study) reviewsBy(who rater) (map[int]entry, error) {
	records, err := s.readRecords()
	own := map[int]entry{}
	for _, r := range records {
		if r.slot().rater == who {
			own[r.Pair] = r.entry
		}
	}
	return own, err
}

func parseRecords(content []byte) ([]record, error) {
	var records []record
	var faults []error
	seen := map[slot]record{}
	raters := map[rater]bool{}
	line := 1
	counted := 0
	err := eachItem(content, func(item gjson.Result, offset int) bool {
		line += bytes.Count(content[counted:offset], []byte("\n"))
		counted = offset
		r, wrong := parseRecord(item)
		r.line = line
		key := r.slot()
		switch earlier, repeated := seen[key]; {
		case len(wrong) > 0:
			faults = append(faults, fmt.Errorf("line %d: %s", line, strings.Join(wrong, "; ")))
		case !repeated:
			seen[key] = r
			raters[key.rater] = true
			records = append(records, r)
		case !sameReview(earlier.entry, r.entry) || len(r.unknown) > 0 && !slices.Equal(earlier.unknown, r.unknown):
			faults = append(faults,
				fmt.Errorf("line %d: %s reviewed pair %d differently on line %d; keep one of the two",
					line, r.Reviewer, r.Pair, earlier.line))
		}
		return len(faults) < maxFaults
	})
	if len(raters) > maxReviewers {
		faults = append(faults,
			fmt.Errorf("there are %d reviewers, and the limit is %d; give each person one name", len(raters), maxReviewers))
	}
	return records, errors.Join(append(faults, err)...)
}

func sameReview(a, b entry) bool {
	a.Reviewer = b.Reviewer
	return a == b
}

// eachItem visits the items of a list. Several lists, or reviews with no list around them, do as well.
func eachItem(content []byte, visit func(item gjson.Result, offset int) (more bool)) error {
	decoder := json.NewDecoder(bytes.NewReader(content))
	for more := true; more; {
		var raw json.RawMessage
		switch err := decoder.Decode(&raw); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("line %d: the file ends too early; close the last review with } and the list with ]",
				1+bytes.Count(bytes.TrimSpace(content), []byte("\n")))
		case err != nil:
			return fmt.Errorf("%w; JSON takes straight double quotes, commas between items but not after the last, "+
				"and no comments", textfile.LocateJSONError(content, err))
		}
		start := int(decoder.InputOffset()) - len(raw)
		if value := gjson.ParseBytes(raw); value.IsArray() {
			value.ForEach(func(_, item gjson.Result) bool {
				more = visit(item, start+item.Index)
				return more
			})
		} else {
			more = visit(value, start)
		}
	}
	return nil
}

func parseRecord(item gjson.Result) (r record, faults []string) {
	switch {
	case !item.IsObject():
		return r, []string{
			`this is not a review; write a list such as [{"pair": 1, "reviewer": "NAME", "winner": "A", "score_a": 4, ` +
				`"score_b": 2, "reason": ""}]`,
		}
	case !utf8.ValidString(item.Raw):
		return r, []string{"this is not UTF-8; save the file as UTF-8"}
	}
	r.raw = item.Raw
	values := map[string]string{}
	item.ForEach(func(key, value gjson.Result) bool {
		name, ours := fieldNamed(key.Str)
		switch earlier, repeated := values[name]; {
		case !ours:
			r.unknown = append(r.unknown, member{key.Str, key.Raw + ": " + value.Raw})
		case repeated && earlier != value.String():
			faults = append(faults, name+" is given twice; keep one")
		default:
			values[name] = value.String()
		}
		return len(faults) == 0
	})
	if len(faults) == 0 {
		r.entry, faults = readEntry(values)
	}
	return r, faults
}

// errChanged refuses to replace a review that its author has not seen.
var errChanged = errors.New("this review was changed elsewhere since the page was opened")

// save adds e, or puts it in place of the same reviewer's review of that pair if mayReplace agrees.
// Every other review keeps its text. A file that cannot be read is left alone.
func (s *Study) save(ctx context.Context, e entry, mayReplace func(old entry) bool) error {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(s.path(lockFile))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", s.path(reviewsFile), err)
	}
	defer func() { _ = lock.Close() }()

	records, err := s.readRecords()
	if err != nil {
		return err
	}
	key := e.slot()
	at := slices.IndexFunc(records, func(r record) bool { return r.Pair == e.Pair && r.slot() == key })
	switch {
	case at < 0:
		at = len(records)
		records = append(records, record{})
	case sameReview(records[at].entry, e):
		return nil
	case !mayReplace(records[at].entry):
		return errChanged
	}
	records[at].raw, err = format(e, records[at].unknown)
	if err != nil {
		return err
	}
	items := make([]string, len(records))
	for i, r := range records {
		items[i] = r.raw
	}
	content := []byte("[\n  " + strings.Join(items, ",\n  ") + "\n]\n")
	if len(content) > maxFileBytes {
		return fault.Input("%s would pass its limit of %d MiB; shorten the reasons", reviewsFile, maxFileBytes>>20)
	}
	if _, err := parseRecords(content); err != nil {
		return fault.Input("%s cannot take this review: %w", reviewsFile, err)
	}
	return s.write(reviewsFile, content)
}

func format(e entry, unknown []member) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return "", err
	}
	members := []string{strings.TrimSuffix(out.String(), "}\n")}
	for _, m := range unknown {
		members = append(members, m.raw)
	}
	return strings.Join(members, ",") + "}", nil
}

// doubts lists what was accepted but may be a slip of the pen.
func doubts(records []record) (notes []string) {
	told := map[string]bool{}
	for _, r := range records {
		for _, m := range r.unknown {
			if !told[m.key] && len(told) < maxFaults {
				told[m.key] = true
				notes = append(notes,
					fmt.Sprintf("%s line %d: %q is not a field of a review, and was not counted. "+
						"The flags are false_memory and privacy_slip.", reviewsFile, r.line, text.Clip(m.key, 30)))
			}
		}
	}
	var against []int
	for _, r := range records {
		if !r.ModelLabelled && (r.Winner == sideA && r.ScoreA < r.ScoreB || r.Winner == sideB && r.ScoreB < r.ScoreA) {
			against = append(against, r.Pair)
		}
	}
	slices.Sort(against)
	if len(against) > 0 {
		notes = append(notes,
			fmt.Sprintf("A reviewer gave the winner the lower score in %s. The winner was counted as written.",
				namePairs(slices.Compact(against))))
	}
	return notes
}
