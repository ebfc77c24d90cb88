package console

import (
	"crypto/rand"
	"maps"
	"net/url"
	"path"
)

// The fields that forms share. templates/part_form.html writes them.
const (
	fieldVersion = "version"
	fieldReason  = "reason"
	// fieldFrom is the address of the form's page.
	fieldFrom = "from"
	// fieldSure confirms a removal.
	fieldSure = "sure"
	// fieldAgain asks to see the form again, and not to carry it out.
	fieldAgain = "again"
)

type box struct{ Label, Text string }

// boxes labels each field that people type in, for showing what was typed where its form cannot be shown.
var boxes = []struct{ field, label string }{
	{"text", "What is right"},
	{"wrong", "The wrong words"},
	{"headline", "New summary"},
	{"rest", "Summary of the rest"},
	{"fact", "The fact"},
	{"deadline", "Deadline"},
	{"detail", "A detail"},
	{"values", "Its value"},
	{"value", "New value"},
	{"number", "The new phone number"},
	{"words", "The words to remove"},
	{"question", "The question"},
	{fieldReason, "Reason"},
}

// formView is one form on a page.
type formView struct {
	Action  string
	Version string
	From    string
	// Once tells this showing of the form from any other.
	Once string
	// Typed is empty unless this is the form that came back.
	Typed url.Values
}

// FormTo returns the form that is sent to action, about a subject of that version.
func (v *visit) FormTo(action string, shown version) formView {
	view := formView{Action: action, Version: shown.String(), From: v.Address(), Once: rand.Text()}
	if len(v.Typed) == 0 || path.Base(action) != path.Base(v.URL.Path) {
		return view
	}
	view.Typed = v.Typed
	// A newer version counts as seen only once the page has said what changed.
	if v.Changes == nil {
		view.Version = v.Typed.Get(fieldVersion)
	}
	return view
}

// Boxes returns what was typed, under its labels.
func (v *visit) Boxes() (filled []box) {
	for _, b := range boxes {
		if words := typed(v, b.field); words != "" {
			filled = append(filled, box{b.label, words})
		}
	}
	return filled
}

// Carried returns the fields that were sent, but for those named, for a page that sends them again.
func (v *visit) Carried(except ...string) url.Values {
	fields := maps.Clone(v.Typed)
	for _, name := range except {
		fields.Del(name)
	}
	return fields
}
