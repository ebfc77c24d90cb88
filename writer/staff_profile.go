package writer

import (
	"context"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// ProfileEdit shapes a person's change to the standing record.
type ProfileEdit struct {
	// Seen, if not nil, is the value that the person read, or "" for none. If it has changed, the edit fails with [ErrChanged].
	Seen *string
	// DryRun says what would change, and writes nothing.
	DryRun bool
}

// FieldChange is what an edit does to a field of the standing record. An empty field is "".
type FieldChange struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// SetProfile puts a person's value in a field of the standing record. Only a turn said after now may change it.
func (w *Writer) SetProfile(ctx context.Context, farmer, field, value string, edit ProfileEdit) (change FieldChange, err error) {
	if w.isZero() {
		return FieldChange{}, errNoWriter
	}
	p := schema.ProfileProposal{Field: keyName(field), Value: account.OneLine(value)}
	if p.Value == "" {
		return change, fault.Input("the value is empty; to empty the field, use profile clear")
	}
	if err := checkStaffText(p.Value); err != nil {
		return change, err
	}
	if refused := checkProfileBounds(p, w.parts.Profile, schema.Profile{}); refused != nil { // before a store is made
		return change, notWritten(refused.reason)
	}
	err = w.withAnyFarmer(ctx, farmer, edit.DryRun, func(s *Session) error {
		if refused := checkProfileBounds(p, w.parts.Profile, s.state.View.Profile()); refused != nil {
			return notWritten(refused.reason)
		}
		if err := s.newStaffDraft().checkWords(fieldsNamed("value", p.Value)); err != nil {
			return err
		}
		change, err = s.editProfile(ctx, "profile set", p, edit)
		return err
	})
	return change, err
}

// ClearProfile empties a field of the standing record. Only a turn said after now may fill it again.
func (w *Writer) ClearProfile(ctx context.Context, farmer, field string, edit ProfileEdit) (change FieldChange, err error) {
	if w.isZero() {
		return FieldChange{}, errNoWriter
	}
	p := schema.ProfileProposal{Field: keyName(field)}
	do := func(s *Session) error {
		current := s.state.View.Profile()
		_, defined := w.parts.Profile.Fields[p.Field]
		if !defined && current.Values[p.Field] == "" { // one that an earlier policy defined can still be cleared
			return notWritten(checkProfileBounds(p, w.parts.Profile, current).reason)
		}
		if s.state.Record.Revision == "" && len(current.Values)+len(s.state.View.Current()) == 0 {
			return errNothingStored
		}
		change, err = s.editProfile(ctx, "profile clear", p, edit)
		return err
	}
	if edit.DryRun {
		err = w.withPreview(ctx, farmer, do)
		return change, err
	}
	err = w.withStored(ctx, farmer, errNothingStored, do)
	return change, err
}

var errNothingStored = fault.Input("nothing is stored of this farmer; check the number")

func (s *Session) editProfile(ctx context.Context, action string, p schema.ProfileProposal, edit ProfileEdit) (FieldChange, error) {
	profile := cloneProfile(s.state.View.Profile())
	change := FieldChange{Field: p.Field, Before: profile.Values[p.Field], After: p.Value}
	if edit.Seen != nil && *edit.Seen != change.Before {
		return change, fmt.Errorf("%w; read the standing record again", ErrChanged)
	}
	// A person has the last word, whatever the clocks say.
	at := later(s.staffTime(), newestTime(profile.Evidence[p.Field]))
	quoted := len(profile.Evidence[p.Field]) > 0
	if change.Before == change.After && !quoted && profile.StaffSet.Outlast(p.Field, at) {
		return change, nil
	}
	profile.StaffSet = profile.StaffSet.Joined(schema.StaffEdits{p.Field: at})
	delete(profile.Values, p.Field)
	delete(profile.Evidence, p.Field)
	if p.Value != "" {
		profile.Values[p.Field] = p.Value
	}
	delete(s.state.Record.Replaced, p.Field) // or a revert would bring an older value back
	c := new(journal.Change)
	s.setProfile(c, profile)
	return change, s.state.Decide(ctx, action, p.Field, c)
}
