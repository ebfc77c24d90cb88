package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/writer"
)

// upload is a plan that the server keeps for a while.
type upload struct {
	plan *writer.Plan
	// LeftOut and Proposals are set for what is left of another plan. Proposals is the address at which it was unticked.
	LeftOut   []proposalRow
	Proposals string
}

func (c *console) planForm(v *visit) (answer, error) { return c.page(v, "upload.html", nil), nil }

func (c *console) uploadPlan(v *visit) (answer, error) {
	plan, err := readUpload(v)
	if err != nil {
		return c.page(v, "upload.html", nil), err
	}
	if !coversPlan(v.Context(), plan) {
		const cause = "this plan has farmers whom your key does not cover; ask for a plan of your own farmers"
		return c.page(v, "upload.html", nil), refuse(http.StatusForbidden, cause)
	}
	plan, err = c.asItStands(v.Context(), plan)
	if err != nil {
		return c.page(v, "upload.html", nil), err
	}
	return redirect(v, "/plans/"+c.plans.put(&upload{plan: plan})), nil
}

// asItStands rejects what can no longer be applied, so that nobody reads through it.
func (c *console) asItStands(ctx context.Context, plan *writer.Plan) (*writer.Plan, error) {
	state, err := c.applicationOf(ctx, plan)
	if err != nil || state.Whole() {
		return plan, err
	}
	if err := c.promptly(ctx, c.services.Fit.CheckEmbedder); err != nil {
		return nil, err
	}
	return c.writer.Untick(ctx, plan, nil)
}

func (c *console) uploaded(v *visit) (*upload, error) {
	kept, found := c.plans.get(v.PathValue("key"))
	if !found || !coversPlan(v.Context(), kept.plan) {
		return nil, refuse(http.StatusNotFound, "the server no longer has this plan; choose its file again")
	}
	return kept, nil
}

func (c *console) dropPlansOf(farmer string) {
	c.plans.dropIf(func(kept *upload) bool { return slices.Contains(kept.plan.Farmers(), farmer) })
}

// withPlan shows a page of the plan that the address names, unless that plan is gone or applied.
func (c *console) withPlan(v *visit, show func(*upload, application) (answer, error)) (answer, error) {
	kept, err := c.uploaded(v)
	if err != nil {
		return c.page(v, "upload.html", nil), err
	}
	state, err := c.applicationOf(v.Context(), kept.plan)
	if err != nil {
		return nil, err
	}
	if state.Whole() {
		return c.page(v, "applied.html", state), nil
	}
	return show(kept, state)
}

// readUpload keeps the file in memory, so that no copy is left on the disk.
func readUpload(v *visit) (*writer.Plan, error) {
	content, err := firstPart(v.Request)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		cause := fmt.Sprintf("the file is over %d MB; plan fewer farmers or days at a time", maxPlanBytes>>20)
		return nil, refuse(http.StatusRequestEntityTooLarge, cause)
	}
	if err != nil || len(content) == 0 {
		return nil, fault.Input("no file arrived, or it is empty; choose a plan file")
	}
	plan := new(writer.Plan)
	return plan, plan.UnmarshalJSON(content)
}

func firstPart(r *http.Request) ([]byte, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	file, err := parts.NextPart()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(textfile.Decode(file))
}
