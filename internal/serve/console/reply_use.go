package console

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

func replyUseVersion(on bool) version { return version{"Use in replies is now " + onOrOff(on)} }

func (c *console) replyUseSubject(v *visit) (subject, error) {
	farmer, err := c.farmerOf(v.Context(), v.PathValue("handle"))
	read := func(ctx context.Context) (version, error) {
		on, err := store.ReplyUse(ctx, c.services.Store, farmer)
		return replyUseVersion(on), err
	}
	return subject{farmer: farmer, version: read}, err
}

func (c *console) setReplyUse(v *visit, about subject) (change, error) {
	choice := typed(v, "use")
	done := outcome{event: "reply-" + choice, next: address(c.farmerURL(about.farmer), v.query)}
	switch choice {
	case "on":
		done.notice = c.assistant() + " uses the memories of farmer " + c.label(about.farmer) + " in replies again."
	case "off":
		done.notice = c.assistant() + " no longer uses the memories of farmer " + c.label(about.farmer) + " in replies."
	default:
		return change{}, fault.Input("choose on or off")
	}
	do := func(ctx context.Context) (outcome, error) {
		return done, c.writer.SetReplyUse(ctx, about.farmer, choice == "on")
	}
	return change{do: do}, nil
}
