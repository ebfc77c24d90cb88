package account

import (
	"maps"
	"slices"
	"time"
)

// Corrected marks each place where a statement said by the given time has any of the words, and
// returns the number of marks. The words stay: the bot may read that chunk alone.
func (a Account) Corrected(words []string, by time.Time, day, correction string) (Account, int) {
	marked := slices.Clone(a)
	count := 0
	for i, part := range marked {
		if part.Time.After(by) {
			continue
		}
		body, label := part.Body()
		marks := marksIn(body, words, day, correction)
		for _, at := range slices.Backward(slices.Sorted(maps.Keys(marks))) {
			body = body[:at] + marks[at] + body[at:]
		}
		count += len(marks)
		marked[i].Text = label + body
	}
	return marked, count
}

// marksIn returns the marks that a statement's body needs, by offset.
func marksIn(body string, words []string, day, correction string) map[int]string {
	earlier := correctionMark.FindAllStringIndex(body, -1)
	marks := map[int]string{}
	for _, wrong := range words {
		for _, span := range Find(body, wrong) {
			mark := " [corrected " + day
			if right := replacement(wrong, body, correction); right != "" {
				mark += ": " + withoutBracket.Replace(right)
			}
			marks[pastMarks(span.End, earlier)] = mark + "]"
		}
	}
	return marks
}

// pastMarks moves an offset past the marks that it is in or just before, so that marks stay flat and in date order.
func pastMarks(at int, marks [][]int) int {
	for _, mark := range marks {
		if at >= mark[0] && at < mark[1] {
			at = mark[1]
		}
	}
	return at
}

// replacement returns the figure, date or name that the correction puts in the place of the wrong
// words. It is "" unless there is just one that can be meant: the mark's date leads to the rest.
func replacement(wrong, body, correction string) string {
	var candidates []string
	for _, old := range detailsOf(wrong) {
		for _, given := range detailsOf(correction) {
			isNew := len(Find(body, given.Text)) == 0
			if given.sort == old.sort && isNew && !slices.Contains(candidates, given.Text) {
				candidates = append(candidates, given.Text)
			}
		}
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}
