package console

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/amulmemory/amul-memory/writer"
)

// form is a way to change the store. Every one is served by [console.change], which gives it the same care:
//
//   - It carries the version of its subject. If that has changed, nothing is done, and the page comes back with what changed.
//   - Sent twice, it is done once.
//   - A removal, or a change that is hard to foresee, first shows what would happen.
//   - After a refusal, an outage or an ended sign-in, what was typed is still there.
//   - The next page names what was done, and the audit trail has the reason.
//
// A new form needs a row in [console.routes], a label in [boxes] for each box of text, and in its page:
//
//	{{with $.FormTo ACTION VERSION}}<form method="post" action="{{.Action}}">
//	<textarea name="text">{{.Typed.Get "text"}}</textarea>{{template "change" .}}<button>Save</button></form>{{end}}
//
// The last part of ACTION must differ between the forms of a page. Read VERSION before what the page shows, or from it.
type form struct {
	subject func(*visit) (subject, error)
	// read checks what was typed. It writes nothing.
	read func(*visit, subject) (change, error)
	// page holds the form.
	page handler
}

// subject is what a form is about.
type subject struct {
	// farmer is empty if the form is about several.
	farmer string
	// version reads how the subject stands at present.
	version func(context.Context) (version, error)
}

// change is what a form asks for.
type change struct {
	// preview, if set, is shown first, and the change waits for a yes.
	preview func(context.Context) (preview, error)
	// slow gives it slowTime.
	slow bool
	// do may outlive its request, so it must not use the visit.
	do func(context.Context) (outcome, error)
}

// outcome is what came of a change.
type outcome struct {
	// event is for the log, and holds nobody's words.
	event string
	// notice names what was done, on the page at next. It never quotes what was removed.
	notice string
	next   string
	// others are the farmers who were changed beside the subject's. They count after a failure too.
	others []string
}

var errStillSaving = refuse(http.StatusServiceUnavailable, "this is taking long, and it is not known yet whether it was saved; "+
	"wait a little, then send it again to find out. It is never done twice")

func (c *console) change(f form) handler {
	return func(v *visit) (answer, error) {
		about, asked, err := f.prepare(v)
		// Only now, because the first click of two may be what made this one stale.
		key := receiptKey(v)
		sent := c.receipts.find(key)
		switch {
		case sent != nil:
		case err != nil || v.Typed.Has(fieldAgain):
			return f.comeBack(v, err)
		case asked.preview != nil && !v.Typed.Has(fieldSure):
			return c.confirm(v, f, asked)
		default:
			ctx := context.WithoutCancel(v.Context()) // a browser drops the first request of a double click
			seen := v.Typed.Get(fieldVersion)
			sent = c.receipts.start(key, func() (outcome, []string, error) { return c.carryOut(ctx, about, seen, asked) })
		}
		select {
		case <-sent.finished:
		case <-v.Context().Done():
			return nil, errStillSaving
		}
		if sent.err != nil {
			return f.comeBack(v, sent.err)
		}
		return redirect(v, withParameter(sent.next, parameterDone, key)), nil
	}
}

func (f form) prepare(v *visit) (subject, change, error) {
	about, err := f.subject(v)
	if err != nil {
		return about, change{}, err
	}
	err = about.isAsSeen(v.Context(), v.Typed.Get(fieldVersion))
	if err != nil || v.Typed.Has(fieldAgain) {
		return about, change{}, err
	}
	asked, err := f.read(v, about)
	return about, asked, err
}

// comeBack shows the form's page again, with what was typed. If that page is gone, the cause gets one of its own.
func (f form) comeBack(v *visit, cause error) (answer, error) {
	v.Unsent = cause == nil
	v.failure = cause
	page, err := f.page(v)
	return page, cmp.Or(cause, err)
}

// carryOut makes the change, brings the lists up to date, and returns the farmers whom it may have touched.
func (c *console) carryOut(ctx context.Context, about subject, seen string, asked change) (outcome, []string, error) {
	limit := c.workTime * 3 / 4 // the rest is for showing the form again
	if asked.slow {
		limit = slowTime
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done, err := asked.do(writer.Expecting(ctx, about.farmer, func() error { return about.isAsSeen(ctx, seen) }))
	farmers := done.others
	log := c.log
	if about.farmer != "" {
		farmers = append(farmers, about.farmer)
		log = log.With("farmer", c.services.Settings.Pseudonym(about.farmer))
	}
	if err == nil || len(done.others) > 0 {
		log.Info("console change", "outcome", done.event, "farmers", len(farmers), "whole", err == nil)
		c.index.update(ctx, farmers...)
	}
	return done, farmers, err
}

func typed(v *visit, field string) string {
	return strings.TrimSpace(strings.ReplaceAll(v.Typed.Get(field), "\r\n", "\n"))
}
