package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

const maxLabelBytes = 16 << 20

// farmerLabels is what one farmer's memory should and should not hold.
type farmerLabels struct {
	farmer string
	turns  []schema.Turn
	// keep and never are strings.
	keep, never []string
	// routine and useful are ids of turns.
	routine, useful []string
	facts           [][]string
	matters         []labelledMatter
	questions       []labelledQuestion
}

type labelledMatter struct {
	// number is its place in the farmer's list, from 1.
	number int
	// turns are in time order.
	turns  []string
	status string
}

func (m labelledMatter) name() string {
	return fmt.Sprintf("%d: %s", m.number, strings.Join(m.turns, ", "))
}

func (m labelledMatter) allows(status schema.Status) bool {
	return slices.Contains(alternatives(m.status), string(status))
}

type labelledQuestion struct {
	q              string
	evidence, must []string
}

// readLabels reads a labels file and checks it against the turns. A label that is silently dropped would
// flatter the score, so unknown and repeated keys are errors. Errors give a line instead of a farmer's id.
func readLabels(path string, turns *source.Turns) ([]farmerLabels, error) {
	content, err := textfile.Read(path, maxLabelBytes)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(content, new(json.RawMessage)); err != nil {
		return nil, fault.Input("%s: %w; --expect takes one JSON object that maps each farmer to his labels",
			path, textfile.LocateJSONError(content, err))
	}
	var all []farmerLabels
	seen := map[string]bool{}
	err = eachLabelMember(content, func(name string, value json.RawMessage, offset int64) (err error) {
		labels := farmerLabels{farmer: schema.FarmerID(name)}
		if seen[labels.farmer] {
			err = errors.New("he is labelled twice; join the two entries")
		} else {
			err = labels.read(value, turns)
		}
		if err != nil {
			return fmt.Errorf("the farmer on line %d: %w", 1+bytes.Count(content[:offset], []byte("\n")), err)
		}
		all = append(all, labels)
		seen[labels.farmer] = true
		return nil
	})
	if err != nil {
		return nil, fault.Input("%s: %w", path, err)
	}
	if len(all) == 0 {
		return nil, fault.Input("%s labels no farmer; see docs/reference/eval.md for its form", path)
	}
	return all, nil
}

func (l *farmerLabels) read(object []byte, turns *source.Turns) (err error) {
	if _, known := slices.BinarySearch(turns.Farmers(), l.farmer); !known {
		return errors.New("he has no turn in the turns file; check his id, and that the two files belong together")
	}
	l.turns, err = turns.Of(l.farmer)
	if err != nil {
		return err
	}
	return errors.Join(l.decode(object), l.check())
}

// eachLabelMember visits the members of a valid JSON object in order, repeats included.
func eachLabelMember(object []byte, visit func(name string, value json.RawMessage, offset int64) error) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return errors.New("a JSON object is expected; see docs/reference/eval.md for its form")
	}
	for decoder.More() {
		name, err := decoder.Token()
		offset := decoder.InputOffset()
		var value json.RawMessage
		if err := errors.Join(err, decoder.Decode(&value)); err != nil {
			return err
		}
		if err := visit(fmt.Sprint(name), value, offset); err != nil {
			return err
		}
	}
	return nil
}

// decodeLabelFields decodes each member of object into the target of its name.
func decodeLabelFields(object []byte, known string, targets map[string]any) error {
	seen := map[string]bool{}
	return eachLabelMember(object, func(name string, value json.RawMessage, _ int64) error {
		switch {
		case targets[name] == nil:
			return fmt.Errorf("unknown key %q; the keys are %s", name, known)
		case seen[name]:
			return fmt.Errorf("%s is given twice; keep one", name)
		case json.Unmarshal(value, targets[name]) != nil:
			return fmt.Errorf("%s has the wrong type; q and status are strings, questions and matters lists of objects, "+
				"facts a list of lists of strings, and the others are lists of strings in quotes", name)
		}
		seen[name] = true
		return nil
	})
}

func (l *farmerLabels) decode(object []byte) error {
	var questions, matters []json.RawMessage
	err := decodeLabelFields(object, "facts, matters, keep, never, routine, useful and questions", map[string]any{
		"facts": &l.facts, "matters": &matters, "keep": &l.keep, "never": &l.never,
		"routine": &l.routine, "useful": &l.useful, "questions": &questions,
	})
	if err != nil {
		return err
	}
	for i, object := range matters {
		matter, err := l.decodeMatter(object)
		if err != nil {
			return fmt.Errorf("matter %d: %w", i+1, err)
		}
		matter.number = i + 1
		l.matters = append(l.matters, matter)
	}
	for i, object := range questions {
		var q labelledQuestion
		targets := map[string]any{"q": &q.q, "evidence": &q.evidence, "must": &q.must}
		if err := decodeLabelFields(object, "q, evidence and must", targets); err != nil {
			return fmt.Errorf("question %d: %w", i+1, err)
		}
		l.questions = append(l.questions, q)
	}
	return nil
}

func (l *farmerLabels) decodeMatter(object []byte) (labelledMatter, error) {
	var m labelledMatter
	err := decodeLabelFields(object, "turns and status", map[string]any{"turns": &m.turns, "status": &m.status})
	if err != nil {
		return m, err
	}
	if len(m.turns) == 0 {
		return m, errors.New("it needs turns, the ids of those in which the farmer speaks of it")
	}
	for _, status := range alternatives(m.status) {
		if !schema.Status(status).Valid() {
			return m, fmt.Errorf("the status %q is not open, pending, resolved or n/a", status)
		}
	}
	position := func(id string) int {
		return slices.IndexFunc(l.turns, func(turn schema.Turn) bool { return turn.ID == id })
	}
	slices.SortStableFunc(m.turns, func(a, b string) int { return position(a) - position(b) })
	m.turns = slices.Compact(m.turns)
	return m, nil
}

// digest ignores the layout of the files, and what a release may change in how it reads a turn.
func (l *farmerLabels) digest() string {
	parts := []string{l.farmer}
	for _, turn := range l.turns {
		parts = append(parts, turn.ID)
	}
	for _, list := range [][]string{l.keep, l.never, l.routine, l.useful} {
		parts = append(parts, fmt.Sprintf("%q", slices.Sorted(slices.Values(list))))
	}
	parts = append(parts, fmt.Sprintf("%q", l.facts))
	for _, matter := range l.matters {
		parts = append(parts, fmt.Sprintf("%q %q", matter.turns, matter.status))
	}
	for _, question := range l.questions {
		parts = append(parts, fmt.Sprintf("%q %q %q", question.q, question.evidence, question.must))
	}
	return text.Digest(parts...)
}

func (l *farmerLabels) check() error {
	his := map[string]bool{}
	for _, turn := range l.turns {
		his[turn.ID] = true
	}
	ids := slices.Concat(l.routine, l.useful)
	listed := map[string]bool{}
	for _, id := range ids {
		if listed[id] {
			return fmt.Errorf("turn %q is listed twice; list it once, as routine or as useful", id)
		}
		listed[id] = true
	}
	for i, q := range l.questions {
		if strings.TrimSpace(q.q) == "" || len(q.evidence)+len(q.must) == 0 {
			return fmt.Errorf("question %d needs a q, and evidence or must", i+1)
		}
		if len([]rune(q.q)) > recall.MaxQueryChars {
			return fmt.Errorf("question %d is longer than %d characters; shorten it", i+1, recall.MaxQueryChars)
		}
		if err := checkPhrases(q.must); err != nil {
			return fmt.Errorf("question %d: %w", i+1, err)
		}
		ids = append(ids, q.evidence...)
	}
	for i, fact := range l.facts {
		if len(fact) == 0 {
			return fmt.Errorf("fact %d has no parts; give them, or remove it", i+1)
		}
		if err := checkPhrases(fact); err != nil {
			return fmt.Errorf("fact %d: %w", i+1, err)
		}
		for _, part := range fact {
			choices := alternatives(part)
			if slices.ContainsFunc(choices, ambiguousDay.MatchString) && !slices.ContainsFunc(choices, isoDay.MatchString) {
				return fmt.Errorf("fact %d: %q may put the day or the month first; write it as YYYY-MM-DD", i+1, part)
			}
		}
	}
	for _, matter := range l.matters {
		ids = append(ids, matter.turns...)
	}
	for _, id := range ids {
		if !his[id] {
			return fmt.Errorf("turn %q is not one of his in the turns file; check the id", id)
		}
	}
	for _, label := range slices.Concat(l.keep, l.never) {
		if !holdsLabel([]string{label}, label) {
			return errors.New("a keep or never string has no letter or digit, so it can match nothing; remove it")
		}
	}
	return nil
}

func checkPhrases(labels []string) error {
	for _, label := range labels {
		for _, phrase := range alternatives(label) {
			if len(labelTokens(phrase)) == 0 {
				return fmt.Errorf("%q has an alternative with no letter or digit, so it can match nothing; remove it", label)
			}
			_, err := time.Parse(time.DateOnly, phrase)
			if err != nil && isoDay.MatchString(phrase) {
				return fmt.Errorf("%s is not a day of the calendar; write it as YYYY-MM-DD", phrase)
			}
		}
	}
	return nil
}
