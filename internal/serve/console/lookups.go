package console

import (
	"net/url"
	"time"
)

const (
	maxLookups = 500
	lookupTime = time.Hour
	// parameterLookup holds the key of a lookup.
	parameterLookup = "lookup"
)

// lookup is a form that only reads. The server keeps it, because an address must hold no number or question.
type lookup struct {
	caller string
	fields url.Values
}

// keepLookup gives the answer to a form an address, so that Back and a reload show it again.
func (c *console) keepLookup(show handler) handler {
	return func(v *visit) (answer, error) {
		page, err := show(v)
		if err != nil {
			return page, err
		}
		// The model is asked only at the press of its button.
		v.query.Set(parameterLookup, c.lookups.put(lookup{caller: v.Caller.Name, fields: v.Carried("answer")}))
		return page, nil
	}
}

// orLookup answers that address afresh, for the person who sent the form. Anyone else gets the blank page.
func (c *console) orLookup(blank, show handler) handler {
	return func(v *visit) (answer, error) {
		kept, found := c.lookups.get(v.query.Get(parameterLookup))
		if !found || kept.caller != v.Caller.Name {
			return blank(v)
		}
		v.Typed = kept.fields
		return show(v)
	}
}
