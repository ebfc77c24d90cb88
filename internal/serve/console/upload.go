package console

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/writer"
)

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
	plan, err = c.writer.Untick(v.Context(), plan, nil) // so that nobody reads through what cannot be applied
	if err != nil {
		return c.page(v, "upload.html", nil), err
	}
	return redirect(v, "/plans/"+c.plans.put(plan)), nil
}

// readUpload keeps the file in memory, so that no copy is left on the disk.
func readUpload(v *visit) (*writer.Plan, error) {
	content, err := firstPart(v.Request)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		cause := fmt.Sprintf("the file is over %d MB; plan fewer farmers or days at a time, or use dreamer apply", maxPlanBytes>>20)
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
