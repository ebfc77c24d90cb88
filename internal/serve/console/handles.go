package console

import (
	"context"
	"net/http"
	"strings"

	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/web"
)

func (c *console) handleOf(farmer string) string {
	handle := c.services.Settings.Pseudonym(farmer)
	c.handles.Store(handle, farmer)
	return handle
}

// label shows the end of a farmer's number, and four letters that tell him from others whose numbers end alike.
func (c *console) label(farmer string) string {
	label := matters.Label(farmer)
	if label == farmer {
		return label
	}
	return label + "-" + c.markOf(farmer)
}

// markOf comes from the pseudonym, so it says nothing of the number. It has no digit, and spells no word.
func (c *console) markOf(farmer string) string {
	const (
		digits  = "0123456789abcdef"
		letters = "BCDFGHJKLMNPRSTV"
	)
	pseudonym := c.services.Settings.Pseudonym(farmer)
	return strings.Map(func(r rune) rune { return rune(letters[strings.IndexRune(digits, r)]) }, pseudonym[len(pseudonym)-4:])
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
