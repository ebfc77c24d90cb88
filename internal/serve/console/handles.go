package console

import (
	"context"
	"net/http"

	"github.com/amulmemory/amul-memory/internal/web"
)

func (c *console) handleOf(farmer string) string {
	handle := c.services.Settings.Pseudonym(farmer)
	c.handles.Store(handle, farmer)
	return handle
}

func (c *console) farmerURL(farmer string) string { return "/farmers/" + c.handleOf(farmer) }

func (c *console) farmerOf(ctx context.Context, handle string) (string, error) {
	if farmer, known := c.handles.Load(handle); known && web.CallerOf(ctx).Covers(farmer.(string)) {
		return farmer.(string), nil
	}
	// With MEMORY_PSEUDONYM_KEY, a link from before the server started still holds.
	lists, err := c.lists(ctx)
	if err != nil {
		return "", err
	}
	for _, farmer := range lists.Farmers {
		if c.services.Settings.Pseudonym(farmer.ID) == handle {
			return farmer.ID, nil
		}
	}
	return "", refuse(http.StatusNotFound, "this link to a farmer no longer works; find the farmer again under Farmers")
}
