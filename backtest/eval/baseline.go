package eval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

const maxReportBytes = 64 << 20

// The verdicts on a change. A cost is only ever changed.
const (
	verdictBetter  = "better"
	verdictWorse   = "worse"
	verdictChanged = "changed"
)

// Change is a figure, or one farmer's label, that differs from the baseline.
type Change struct {
	// Verdict is "better", "worse" or "changed".
	Verdict string `json:"verdict"`
	// Figure is a figure's JSON name, or "cost". For a label it is empty, and the next three are as in a miss.
	Figure string `json:"figure,omitempty"`
	Farmer string `json:"farmer,omitempty"`
	Label  string `json:"label,omitempty"`
	Value  string `json:"value,omitempty"`
	Before string `json:"before"`
	After  string `json:"after"`

	name string
}

func (c Change) String() string {
	return fmt.Sprintf("%s: %s: %s → %s", c.Verdict, c.name, c.Before, c.After)
}

// baseline is a saved report. One of an earlier release lacks some fields, and those are not compared.
type baseline struct {
	Report
	fields map[string]json.RawMessage
}

func readBaseline(path string, labels []farmerLabels) (*baseline, error) {
	content, err := textfile.Read(path, maxReportBytes)
	if err != nil {
		return nil, err
	}
	b := new(baseline)
	if err := b.decode(content); err != nil {
		return nil, fault.Input("--baseline %s is not a whole report: %w; save one with dreamer eval --json > FILE", path, err)
	}
	if err := b.checkLabels(labels); err != nil {
		return nil, fault.Input("--baseline %s is a report of %w; give the same --turns-file, --expect and --farmer, "+
			"or score the earlier export again with --learned", path, err)
	}
	return b, nil
}

func (b *baseline) decode(content []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(content))
	for number := 1; ; number++ {
		var record json.RawMessage
		err := decoder.Decode(&record)
		if errors.Is(err, io.EOF) {
			return b.checkWhole()
		}
		if err != nil {
			return fmt.Errorf("record %d is not JSON", number)
		}
		if err := b.add(record); err != nil {
			return fmt.Errorf("record %d %w", number, err)
		}
	}
}

func (b *baseline) add(record json.RawMessage) error {
	var line struct {
		Kind string `json:"kind"`
		Miss
	}
	if json.Unmarshal(record, &line) != nil {
		return errors.New("is not a miss or a summary")
	}
	switch line.Kind {
	case "change":
	case "miss":
		b.Misses = append(b.Misses, line.Miss)
	case "summary":
		if b.fields != nil {
			return errors.New("is a second summary")
		}
		err := errors.Join(json.Unmarshal(record, &b.fields), json.Unmarshal(record, &b.Report))
		if err != nil || !b.has("facts_kept") {
			return errors.New("does not hold eval's figures")
		}
	default:
		return errors.New("is not a miss or a summary")
	}
	return nil
}

func (b *baseline) has(key string) bool { return b.fields[key] != nil }

// checkWhole refuses a report that has lost lines, since a label without a miss passes for met.
func (b *baseline) checkWhole() error {
	if b.fields == nil {
		return errors.New("it has no summary")
	}
	listed := map[string]int{}
	for _, miss := range b.Misses {
		listed[miss.Label]++
	}
	for _, figure := range b.figures() {
		if figure.miss != "" && b.has(figure.key) && listed[figure.miss] != figure.misses {
			return fmt.Errorf("it lists %d %s misses, and its summary counts %d", listed[figure.miss], figure.miss, figure.misses)
		}
	}
	return nil
}

func (b *baseline) checkLabels(all []farmerLabels) error {
	now := reportOn(all)
	switch {
	case b.Farmers != now.Farmers || b.Turns != now.Turns:
		return fmt.Errorf("other farmers or turns (farmers: %d, not %d; turns: %d, not %d)",
			b.Farmers, now.Farmers, b.Turns, now.Turns)
	case b.LabelsDigest == now.LabelsDigest:
		return nil
	case b.LabelsDigest != "":
		return errors.New("other labels, farmers or turns")
	}
	// With no digest, the counts and the misses are all there is to go by.
	counts := func(r Report) [5]int {
		return [5]int{r.Facts, r.Secrets, r.RoutineTurns, r.UsefulTurns, r.Questions}
	}
	if counts(b.Report) != counts(now) {
		return errors.New("other labels")
	}
	values := map[string][]string{}
	for _, labels := range all {
		own := slices.Concat(labels.keep, labels.never, labels.routine, labels.useful)
		for _, question := range labels.questions {
			own = append(own, question.q)
		}
		values[labels.farmer] = own
	}
	for _, miss := range b.Misses {
		if !slices.Contains(values[miss.Farmer], miss.Value) {
			return errors.New("other labels or farmers")
		}
	}
	return nil
}

// changes compares the figures, and then the labels. It never returns nil.
func (b *baseline) changes(r Report) []Change {
	changes := []Change{}
	compared := map[string]bool{}
	earlier := b.figures()
	for i, after := range r.figures() {
		before := earlier[i]
		if !b.has(after.key) {
			continue
		}
		compared[after.miss] = true
		// A share of the memories would worsen when two right ones are merged, so faults go by their count.
		gain := after.part*before.whole - before.part*after.whole
		if after.fault {
			gain = before.part - after.part
		}
		if gain != 0 {
			changes = append(changes, Change{
				Verdict: verdictOf(gain), Figure: after.key, Before: before.String(), After: after.String(), name: after.name,
			})
		}
	}
	changed := func(figure, name, before, after string) {
		if before != after {
			changes = append(changes, Change{
				Verdict: verdictChanged, Figure: figure, Before: before, After: after, name: name,
			})
		}
	}
	if b.has("held") {
		changed("held", "Proposals held for a person", strconv.Itoa(b.Held), strconv.Itoa(r.Held))
	}
	if b.Proposer != "" && r.Proposer != "" {
		changed("cost", "Cost a turn", b.cost(), r.cost())
	}
	return append(changes, labelChanges(b.Misses, r.Misses, compared)...)
}

func verdictOf(gain int) string {
	if gain > 0 {
		return verdictBetter
	}
	return verdictWorse
}

// milderMiss maps the lesser way to miss a label to the worse one.
var milderMiss = map[string]string{missStatus: missMatter, missHeld: missNever}

func labelChanges(before, after []Miss, compared map[string]bool) []Change {
	type label struct{ farmer, kind, value string }
	type outcome struct {
		weight int
		detail string
	}
	var order []label
	outcomes := map[label]*[2]outcome{}
	for side, misses := range [][]Miss{before, after} {
		for _, miss := range misses {
			if !compared[miss.Label] {
				continue
			}
			key := label{miss.Farmer, miss.Label, miss.Value}
			weight := 2
			if worse, isMilder := milderMiss[miss.Label]; isMilder {
				key.kind = worse
				weight = 1
			}
			if outcomes[key] == nil {
				outcomes[key] = new([2]outcome)
				order = append(order, key)
			}
			found := &outcomes[key][side]
			found.weight += weight
			found.detail = cmp.Or(found.detail, miss.Detail)
		}
	}
	var changes []Change
	for _, key := range order {
		was := outcomes[key][0]
		is := outcomes[key][1]
		if was.weight != is.weight {
			changes = append(changes, Change{
				Verdict: verdictOf(was.weight - is.weight), Farmer: key.farmer, Label: key.kind, Value: key.value,
				Before: cmp.Or(was.detail, "met"), After: cmp.Or(is.detail, "met"),
				name: fmt.Sprintf("%s: %s “%s”", key.farmer, key.kind, key.value),
			})
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Verdict, b.Verdict) })
	return changes
}

// worseError is nil unless something got worse.
func worseError(changes []Change) error {
	var figures, labels int
	for _, change := range changes {
		switch {
		case change.Verdict != verdictWorse:
		case change.Figure != "":
			figures++
		default:
			labels++
		}
	}
	if figures+labels == 0 {
		return nil
	}
	return fmt.Errorf("worse than the baseline in %s and %s", text.Count(figures, "figure"), text.Count(labels, "label"))
}
