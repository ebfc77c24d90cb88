package writer

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

func TestUntickTakesWhatExtendsAFieldOfTheStandingRecord(t *testing.T) {
	f := newFarm(t)
	plan := new(Plan)
	s := f.begin(Options{RunID: "run", DryRun: true, Plan: plan})
	for day, said := range []struct{ field, value, words string }{
		{"animal_references", "Gauri", "My cow is called Gauri"},
		{"name_used", "Ashaben", "Call me Ashaben"},
		{"animal_references", "Gauri and Kali", "Gauri and Kali are my cows"},
		{"name_used", "Meena", "Call me Meena"},
	} {
		proposed := schema.ProfileProposal{Field: said.field, Value: said.value, Evidence: cite(1, said.words)}
		f.commit(s, schema.Proposals{Profile: []schema.ProfileProposal{proposed}}, f.turn(day+1, said.words))
	}
	noError(t, s.Close())
	if got := plan.BuildsOn(); !reflect.DeepEqual(got, [][]int{nil, nil, {0}, nil}) {
		t.Errorf("the proposals build on %v", got)
	}
	rest := must(f.Untick(t.Context(), plan, []int{0, 1}))
	if got := rejectedIn(rest); !slices.Equal(got, []int{0, 1, 2}) {
		t.Errorf("%v are left out", got)
	}
	must(f.Apply(t.Context(), rest))
	holds(t, f.export(), "Meena")
	lacks(t, f.export(), "Gauri")
}

func TestAnExpectationIsCheckedUnderTheLease(t *testing.T) {
	f := newFarm(t)
	ref := f.tell(1, "My August payment is short.")
	before := f.export()
	ctx := Expecting(t.Context(), asha, func() error {
		_, err := f.Forget(t.Context(), asha, ref)
		return err
	})
	if _, err := f.Correct(ctx, asha, ref, Correction{Text: "It has come."}); !errors.Is(err, ErrInUse) || f.export() != before {
		t.Errorf("the store changed, or the error is %v", err)
	}
	must(f.Forget(t.Context(), asha, ref))
}
