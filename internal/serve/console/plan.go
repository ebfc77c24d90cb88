package console

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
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
	Key   string
	Rows  []proposalRow
	Pager pager
	Tally tally
	// Retry is set if applying it again may do more.
	Retry bool
	// Unticked lists indexes, apart from those of Rows if they have boxes. The form carries it from page to page.
	Unticked string
	// Rest is the key of the plan without them.
	Rest string
}

type proposalRow struct {
	schema.Result
	Index int
	// NewFarmer is set on a farmer's first row.
	NewFarmer bool
	Unticked  bool
	// BuildsOn holds the numbers of the proposals whose versions it replaces, and Stored the ids of the other versions.
	BuildsOn []int
	Stored   []string
}

// Number is how the page names the proposal.
func (r proposalRow) Number() int { return r.Index + 1 }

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
		default:
			t.Rejected++
		}
	}
	return t
}

func rowsOf(results []schema.Result, unticked map[int]bool) []proposalRow {
	rows := make([]proposalRow, len(results))
	makers := map[string]int{}
	for i, result := range results {
		rows[i] = proposalRow{
			Result:    result,
			Index:     i,
			NewFarmer: i == 0 || result.Farmer != results[i-1].Farmer,
			Unticked:  unticked[i],
		}
		for _, id := range result.Replaces {
			if number, planned := makers[id]; planned {
				rows[i].BuildsOn = append(rows[i].BuildsOn, number)
			} else {
				rows[i].Stored = append(rows[i].Stored, id)
			}
		}
		makers[result.Ref] = rows[i].Number()
	}
	return rows
}

// untickedOf reads the form. A browser sends only ticked boxes, so the form also names each box that it had.
func untickedOf(v *visit) (map[int]bool, error) {
	unticked := map[int]bool{}
	for _, field := range slices.Concat(strings.Fields(v.PostFormValue("unticked")), v.PostForm["box"]) {
		index, err := strconv.Atoi(field)
		if err != nil {
			return nil, fault.Input("the form is damaged; open the plan again")
		}
		if !slices.Contains(v.PostForm["keep"], field) {
			unticked[index] = true
		}
	}
	return unticked, nil
}

func listed(indexes map[int]bool) string {
	return strings.Trim(fmt.Sprint(slices.Sorted(maps.Keys(indexes))), "[]")
}

func (c *console) uploadedPlan(v *visit) (*writer.Plan, error) {
	plan, found := c.plans.get(v.PathValue("key"))
	if !found || !coversPlan(v.Context(), plan) {
		return nil, refuse(http.StatusNotFound, "the server no longer has this plan; choose its file again")
	}
	return plan, nil
}

// plan shows a page of proposals or, on "check", what unticking them comes to. It writes nothing.
func (c *console) plan(v *visit) (answer, error) {
	plan, err := c.uploadedPlan(v)
	if err != nil {
		return c.page(v, "upload.html", nil), err
	}
	unticked, err := untickedOf(v)
	if err != nil {
		return nil, err
	}
	results := plan.Results()
	page := planPage{Key: v.PathValue("key"), Tally: tallyOf(results)}
	if v.PostForm.Has("check") {
		var rest *writer.Plan
		rest, err = c.writer.Untick(v.Context(), plan, slices.Collect(maps.Keys(unticked)))
		if err == nil {
			left := rest.Results()
			page.Rows = slices.DeleteFunc(rowsOf(left, unticked), func(row proposalRow) bool {
				return row.Outcome == results[row.Index].Outcome
			})
			page.Tally = tallyOf(left)
			page.Unticked = listed(unticked)
			page.Rest = c.plans.put(rest)
			return c.page(v, "confirm.html", page), nil
		}
	}
	page.Rows, page.Pager = paged(v, rowsOf(results, unticked), rowsPerPage)
	for _, row := range page.Rows {
		delete(unticked, row.Index)
	}
	page.Unticked = listed(unticked)
	return c.page(v, "plan.html", page), err
}

func (c *console) applyPlan(v *visit) (answer, error) {
	plan, err := c.uploadedPlan(v)
	if err != nil {
		return c.page(v, "upload.html", nil), err
	}
	results, err := c.writer.Apply(v.Context(), plan)
	var farmers []string
	for _, result := range results {
		farmers = append(farmers, result.Farmer)
	}
	if len(farmers) > 0 {
		c.index.update(v.Context(), slices.Compact(farmers)...)
	}
	page := planPage{Key: v.PathValue("key"), Tally: tallyOf(results)}
	page.Retry = err != nil && !errors.Is(err, writer.ErrStale) && !errors.Is(err, fault.ErrInput)
	c.log.Info("console change", "outcome", "plan applied",
		"farmers", page.Tally.Farmers, "accepted", page.Tally.Accepted, "whole", err == nil)
	return c.page(v, "applied.html", page), err
}
