package console

import (
	"strings"
)

// outcome is what came of a form.
type outcome struct {
	farmer string
	// notice is a key of [notices], for the page at next to show.
	notice string
	next   string
}

// notices are what a page says after a change. The address carries only the key, so a link cannot put words on a page.
var notices = map[string]string{
	"reply-on":  "Sarlaben uses this farmer's memories in her replies again.",
	"reply-off": "Sarlaben no longer uses this farmer's memories in her replies. She goes on learning.",
	"corrected": "The correction is saved. Sarlaben uses this version from now on.",
	"forgotten": "The memory is forgotten for good.",
	"removed":   "Those sentences are removed from every version.",
	"approved":  "Approved. It is now remembered.",
	"rejected":  "Rejected. Nothing of it is remembered.",
	"kept":      "The memory is in use again.",
}

// form is the handler of every form that changes one farmer. After a change it logs it, brings the lists up to date, and
// leads to a page that says it is done. After a refusal it shows the form's page again, with the cause and what was typed.
func (c *console) form(change func(*visit) (outcome, error), formPage handler) handler {
	return func(v *visit) (answer, error) {
		done, err := change(v)
		if err != nil {
			page, _ := formPage(v) // without it, the cause gets a page of its own
			return page, err
		}
		c.log.Info("console change", "outcome", done.notice, "farmer", c.services.Settings.Pseudonym(done.farmer))
		c.index.update(v.Context(), done.farmer)
		path, query, _ := strings.Cut(done.next, "?")
		return redirect(v, strings.TrimSuffix(path+"?done="+done.notice+"&"+query, "&")), nil
	}
}

func typed(v *visit, field string) string {
	return strings.TrimSpace(strings.ReplaceAll(v.PostFormValue(field), "\r\n", "\n"))
}
