package console

import (
	"bytes"
	"context"
	"net/http"

	"github.com/amulmemory/amul-memory/writer"
)

// morePage has what is seldom done for a farmer.
type morePage struct {
	ID       string
	Handle   string
	Settings writer.FarmerSettings
	Record   []fieldRow
	// CanRelearn is false if the server has no model, or cannot fetch chats.
	CanRelearn      bool
	Version         version
	LearningVersion version
}

// moreForm is a form on that page, about a subject whose version read gives.
func (c *console) moreForm(read func(context.Context, string) (version, error), ask func(*visit, subject) (change, error)) handler {
	about := func(v *visit) (subject, error) {
		farmer, err := c.farmerOf(v.Context(), v.PathValue("handle"))
		return subject{farmer: farmer, version: func(ctx context.Context) (version, error) { return read(ctx, farmer) }}, err
	}
	return c.change(form{subject: about, read: ask, page: c.more})
}

func (c *console) more(v *visit) (answer, error) {
	ctx := v.Context()
	id, err := c.farmerOf(ctx, v.PathValue("handle"))
	if err != nil {
		return nil, err
	}
	page := morePage{ID: id, Handle: c.handleOf(id), CanRelearn: c.canRelearn()}
	page.Version, err = c.farmerVersion(ctx, id)
	if err != nil {
		return nil, err
	}
	page.Settings, err = c.writer.Settings(ctx, id)
	if err != nil {
		return nil, err
	}
	page.LearningVersion = version{learningFact(page.Settings.Learning)}
	page.Record, err = c.fieldRows(ctx, id)
	if err != nil {
		return nil, err
	}
	return c.page(v, "more.html", page), nil
}

// readableCopy gives the page that can be handed to the farmer. The writer records the download.
func (c *console) readableCopy(v *visit) (answer, error) {
	farmer, err := c.farmerOf(v.Context(), v.PathValue("handle"))
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	if err := c.writer.ExportReadable(v.Context(), &page, farmer); err != nil {
		return nil, err
	}
	name := "remembered-" + c.markOf(farmer) + "-" + c.written(c.services.Now(), "2006-01-02") + ".html"
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
		_, err := page.WriteTo(w)
		return err
	}, nil
}
