package console

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/writer"
)

var relearnDays = []int{30, 90, 365}

var errNotReadAgain = refuse(http.StatusServiceUnavailable, "the messages could not be read again just now, and nothing was changed. "+
	"Try again; if it goes on, tell whoever runs the server, whose log has the cause")

// Periods are the days that can be read again.
func (morePage) Periods() []int { return relearnDays }

func (c *console) canRelearn() bool {
	return c.services.Model != nil && c.services.Settings.Source.IsSet()
}

// relearn writes nothing. It makes a plan, which is read and applied like any other.
func (c *console) relearn(v *visit) (answer, error) {
	farmer, err := c.farmerOf(v.Context(), v.PathValue("handle"))
	if err != nil {
		return nil, err
	}
	plan, cause := c.readAgain(v, farmer)
	if cause == nil {
		return redirect(v, "/plans/"+c.plans.put(&upload{plan: plan})), nil
	}
	page, _ := c.more(v) // if that fails too, the cause gets a page of its own
	return page, cause
}

func (c *console) readAgain(v *visit, farmer string) (*writer.Plan, error) {
	if !c.canRelearn() {
		return nil, fault.Input("this server has no model, or cannot fetch chats; ask whoever runs it")
	}
	days, _ := strconv.Atoi(typed(v, "days"))
	if !slices.Contains(relearnDays, days) {
		return nil, fault.Input("choose how far back to read")
	}
	plan := new(writer.Plan)
	summary, err := c.services.Relearn(v.Context(), dreamer.Options{Farmers: []string{farmer}, Days: days, DryRun: true, Plan: plan})
	if err != nil {
		c.log.Error("console", "route", v.Pattern, "cause", err.Error())
		return nil, errNotReadAgain
	}
	if summary.TurnsNew == 0 {
		return nil, fault.Input("no message of the last %d days can be read again; only those that a run has read can be", days)
	}
	return plan, nil
}
