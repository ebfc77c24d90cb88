package writer

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

// callAll calls every exported method with zero arguments, twice. A panic fails the test.
func callAll(t *testing.T, receivers ...any) {
	for _, receiver := range slices.Concat(receivers, receivers) {
		value := reflect.ValueOf(receiver)
		for i := range value.NumMethod() {
			var args []reflect.Value
			for in := range value.Method(i).Type().Ins() {
				arg := reflect.Zero(in)
				if in == reflect.TypeFor[context.Context]() {
					arg = reflect.ValueOf(t.Context())
				}
				args = append(args, arg)
			}
			value.Method(i).Call(args)
		}
	}
}

func TestNoCallPanics(t *testing.T) {
	f := newFarm(t)
	callAll(t, (*Writer)(nil), (*Session)(nil), (*Draft)(nil), (*Plan)(nil))
	callAll(t, new(Writer), new(Session), new(Draft), new(Plan), New(nil), New(new(Parts)), f.Writer)
	s := f.begin(Options{})
	callAll(t, s.Draft(nil), s, s.Draft(nil))
}

func TestADraftOutOfOrderIsRefused(t *testing.T) {
	f := newFarm(t)
	done := f.turn(1, "Gauri has a fever.")
	proposals := memories(proposal(done.User, done.User))
	f.learn(proposals, done)
	refused := func(d *Draft, want error) {
		t.Helper()
		before := f.export()
		d.Check(proposals)
		finished := d.Finish(t.Context())
		_, committed := d.Commit(t.Context())
		if !errors.Is(finished, want) || !errors.Is(committed, want) || f.export() != before {
			t.Errorf("got %v and %v, want %v", finished, committed, want)
		}
	}
	refused(f.begin(Options{}, done).Draft([]schema.Turn{done}), errIdle)

	s := f.begin(Options{})
	refused(s.Draft([]schema.Turn{{ID: "x", Farmer: "bina"}}), errOtherFarmer)
	first := s.Draft(nil)
	second := s.Draft(nil)
	noError(t, first.Finish(t.Context()))
	must(first.Commit(t.Context()))
	refused(first, errCommitted)
	refused(second, errOvertaken)
	open := s.Draft(nil)
	noError(t, s.Close())
	refused(open, errClosed)
	refused(s.Draft(nil), errClosed)
}
