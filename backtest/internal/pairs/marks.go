package pairs

import (
	"fmt"
	"strings"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
)

// Bearing says whether a farmer's earlier turns bear on his question.
type Bearing string

// A pair is unmarked if no model gave a readable mark before it was answered.
const (
	Unmarked  Bearing = ""
	Related   Bearing = "related"
	Unrelated Bearing = "unrelated"
)

// Aside is why a pair takes no part.
type Aside string

// The server kept refusing the pair, or its farmer has had something removed or has opted out.
const (
	Refused Aside = "refused"
	Removed Aside = "removed"
)

// LeftOutFolder holds a file for each farmer who left the cohort. They are not in the index, so that
// a review can add one without owning the folder.
const LeftOutFolder = "left-out"

// BearingFile names a pair's frozen [Bearing].
func BearingFile(number int) string { return fmt.Sprintf("marks/%04d.json", number) }

// AsideFile names a pair's frozen [Aside].
func AsideFile(number int) string { return fmt.Sprintf("aside/%04d.json", number) }

// LeftOutFile names the [Aside] of all the pairs of the farmer with that label.
func LeftOutFile(label string) string {
	return LeftOutFolder + "/" + strings.ReplaceAll(label, " ", "-") + ".json"
}

// Pending reports whether the pair still waits for an answer.
func (p Pair) Pending() bool { return p.Aside == "" && !p.Answered() }

func (p *Pair) readMarks(d *frozen.Dir) error {
	if _, err := d.Thaw(BearingFile(p.Number), &p.Bearing); err != nil {
		return err
	}
	if _, err := d.Thaw(AsideFile(p.Number), &p.Aside); err != nil {
		return err
	}
	_, err := d.Read(LeftOutFile(p.Farmer), &p.Aside)
	return err
}
