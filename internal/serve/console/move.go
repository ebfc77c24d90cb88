package console

import (
	"context"
	"net/http"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func (c *console) move(v *visit, about subject) (change, error) {
	from := about.farmer
	to := schema.FarmerID(typed(v, "number"))
	if to == "" {
		return change{}, fault.Input("nothing was moved; type the new number")
	}
	// Before the store is asked, so that the answer is the same whether or not somebody has that number.
	if !v.Caller.Covers(to) {
		return change{}, refuse(http.StatusForbidden, "nothing was moved, because your key does not cover the new number; "+
			"check it, or ask someone whose key covers both")
	}
	do := func(ctx context.Context) (outcome, error) {
		_, err := c.writer.MoveFarmer(ctx, from, to, false)
		if err == nil {
			c.dropPlansOf(from) // or they would outlast an erasure under the new number
		}
		notice := "Everything of farmer " + c.label(from) + " is now under this number."
		return outcome{event: "moved", notice: notice, next: c.farmerURL(to), others: []string{to}}, err
	}
	return change{preview: func(ctx context.Context) (preview, error) { return c.previewMove(ctx, from, to) }, do: do, slow: true}, nil
}

func (c *console) previewMove(ctx context.Context, from, to string) (preview, error) {
	moved, err := c.writer.MoveFarmer(ctx, from, to, true)
	if err != nil {
		return preview{}, err
	}
	if moved.Already {
		return preview{}, fault.Input("the farmer has moved to that number already")
	}
	names, err := c.names(ctx, to)
	there := countsInWords(moved.Joined)
	if names[to] != "" {
		there = append(there, "The farmer there is called "+names[to])
	}
	var left []string
	for _, field := range moved.FieldsLeft {
		left = append(left, keyWords(field))
	}
	shown := preview{
		Question: "Move farmer " + from + " to " + to + "?",
		Note:     "The old number will read as empty.",
		Button:   "Move to the new number",
		Lists: []previewList{
			{"What moves", countsInWords(moved.Moved)},
			{"What the new number has already", there},
			{"Not taken along, because the new number has a later value or no room", left},
			{"For both numbers", []string{"Use in replies will be " + onOrOff(moved.ReplyUse), "Learning will be " + onOrOff(moved.Learning)}},
		},
	}
	if len(there) > 0 {
		shown.Warning = "The new number is in use. Go on only if it is the same person: the two are joined, and cannot be parted again."
	}
	return shown, err
}

func onOrOff(on bool) string {
	if on {
		return "on."
	}
	return "off."
}

// countsInWords leaves out what there is none of.
func countsInWords(n writer.Erased) (parts []string) {
	add := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, count(n, noun)+rest)
		}
	}
	add(n.Memories, "memory", " in use")
	add(n.Versions-n.Memories, "earlier or hidden version", "")
	add(n.Fields, "field", " of the standing record")
	add(n.Held, "held proposal", "")
	add(n.TurnMarks, "note", " of what became of a message")
	return parts
}
