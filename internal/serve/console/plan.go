package console

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	maxPlanBytes = 64 << 20
	maxPlans     = 8
	planTime     = 8 * time.Hour
)

type planPage struct {
	application
	Key   string
	Rows  []proposalRow
	Pager pager
	Tally tally
	// Unticked lists indexes, apart from those of Rows. The form carries it from page to page.
	Unticked string
}

type proposalRow struct {
	schema.Result
	Index int
	// NewFarmer is set on a farmer's first row.
	NewFarmer bool
	Unticked  bool
	// Wish is set for a farmer's wish to have a memory forgotten.
	Wish bool
	// BuildsOn holds the numbers of the proposals that it builds on, and Stored the ids of the stored versions that it replaces.
	BuildsOn []int
	Stored   []string
}

// Number is how the page names the proposal.
func (r proposalRow) Number() int { return r.Index + 1 }

// Title says what it would do.
func (r proposalRow) Title() string {
	switch {
	case r.Wish:
		return "A wish to forget"
	case r.Outcome == schema.Rejected:
		return "Not kept"
	case r.Outcome == schema.Held:
		return "Hold for a person"
	}
	return actionTitles[r.Action]
}

// Removes is set if it takes something away, so that leaving it out keeps that.
func (r proposalRow) Removes() bool { return r.Wish || r.Action == schema.ActionDrop }

var actionTitles = map[schema.Action]string{
	schema.ActionCreate:  "New memory",
	schema.ActionUpdate:  "Add to a memory",
	schema.ActionMerge:   "Merge memories",
	schema.ActionProfile: "Standing record",
	schema.ActionReword:  "Replace with new wording",
	schema.ActionDrop:    "Drop this",
	schema.ActionKeep:    "Stays as it is",
}

type tally struct{ Farmers, Accepted, Held, Rejected int }

func tallyOf(results []schema.Result) (t tally) {
	for i, result := range results {
		if i == 0 || result.Farmer != results[i-1].Farmer {
			t.Farmers++
		}
		switch result.Outcome {
		case schema.Accepted:
			t.Accepted++
		case schema.Held:
			t.Held++
		case schema.Unchanged:
		default:
			t.Rejected++
		}
	}
	return t
}

func rowsOf(plan *writer.Plan, unticked map[int]bool) []proposalRow {
	results := plan.Results()
	buildsOn := plan.BuildsOn()
	rows := make([]proposalRow, len(results))
	planned := map[string]bool{}
	for i, result := range results {
		rows[i] = proposalRow{
			Result:    result,
			Index:     i,
			NewFarmer: i == 0 || result.Farmer != results[i-1].Farmer,
			Unticked:  unticked[i],
			Wish:      result.Code == schema.CodeWish,
		}
		for _, earlier := range buildsOn[i] {
			rows[i].BuildsOn = append(rows[i].BuildsOn, rows[earlier].Number())
		}
		rows[i].Stored = slices.DeleteFunc(slices.Clone(result.Replaces), func(id string) bool { return planned[id] })
		planned[result.Ref] = true
	}
	return rows
}

// untickedOf reads the form or the address. A browser sends only ticked boxes, so the form also names each box that it had.
func untickedOf(v *visit) (map[int]bool, error) {
	unticked := map[int]bool{}
	for _, field := range slices.Concat(strings.Fields(v.FormValue("unticked")), v.Typed["box"]) {
		index, err := strconv.Atoi(field)
		if err != nil {
			return nil, fault.Input("the form is damaged; open the plan again")
		}
		if !slices.Contains(v.Typed["keep"], field) {
			unticked[index] = true
		}
	}
	return unticked, nil
}

func listed(indexes map[int]bool) string {
	return strings.Trim(fmt.Sprint(slices.Sorted(maps.Keys(indexes))), "[]")
}

// plan shows a page of proposals, or leads on to the check or to signing in. It writes nothing.
func (c *console) plan(v *visit) (answer, error) {
	return c.withPlan(v, func(whole *upload, state application) (answer, error) {
		unticked, err := untickedOf(v)
		if err != nil {
			return nil, err
		}
		// In the address, the ticks outlast Back, a reload and signing in.
		v.query.Set("unticked", listed(unticked))
		switch {
		case v.Typed.Has("signin") && !v.Typed.Has(fieldAgain):
			return redirect(v, signInURL(v)), nil
		case v.Typed.Has("check"):
			var next answer
			next, err = c.check(v, whole, unticked)
			if err == nil {
				return next, nil
			}
		}
		page := planPage{application: state, Key: v.PathValue("key"), Tally: tallyOf(whole.plan.Results())}
		page.Rows, page.Pager = paged(v, rowsOf(whole.plan, unticked), rowsPerPage)
		for _, row := range page.Rows {
			delete(unticked, row.Index)
		}
		page.Unticked = listed(unticked)
		return c.page(v, "plan.html", page), err
	})
}
