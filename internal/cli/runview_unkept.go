package cli

import (
	"cmp"
	"fmt"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/writer"
)

// unkeptTurn goes in the summary, so that every line before it is still a proposal.
type unkeptTurn struct {
	Farmer string      `json:"farmer"`
	Turn   string      `json:"turn"`
	Fate   writer.Fate `json:"fate"`
	Reason string      `json:"reason"`
}

// unkept lists the turns of which a dry run would keep nothing.
func (v *runView) unkept(report dreamer.FarmerReport) {
	if len(report.Unkept) == 0 {
		return
	}
	if v.json {
		for _, turn := range report.Unkept {
			unkept := unkeptTurn{Farmer: report.Farmer, Turn: turn.Turn, Fate: turn.Fate, Reason: turn.Reason}
			v.err = cmp.Or(v.err, v.keptNothing.add(unkept))
		}
		return
	}
	v.clearBar()
	if len(report.Results) == 0 {
		v.say("Farmer %s", oneLine(report.Farmer))
	}
	v.say("  Nothing kept of %s:", text.Count(len(report.Unkept), "turn"))
	for _, turn := range report.Unkept {
		line := fmt.Sprintf("%s, %s, %s: “%s”", turn.Turn, day(turn.Time, v.zone), turn.Fate.Words(), turn.Said)
		v.sayIndented("    ", "", oneLine(line))
	}
	v.say("")
}
