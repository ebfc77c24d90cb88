package backtest_test

import (
	"errors"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/backtest"
	"github.com/amulmemory/amul-memory/backtest/eval"
	"github.com/amulmemory/amul-memory/backtest/review"
	"github.com/amulmemory/amul-memory/internal/fault"
)

func TestZeroValuesAreRefused(t *testing.T) {
	ctx := t.Context()
	errorOf := func(_ any, err error) error { return err }
	var study review.Study
	fromNoInput := backtest.Options{Work: t.TempDir(), TurnsFile: "-"}
	for name, err := range map[string]error{
		"Run":              errorOf(backtest.Run(ctx, nil, backtest.All, backtest.Options{})),
		"Run on no Stdin":  errorOf(backtest.Run(ctx, nil, backtest.All, fromNoInput)),
		"RunPreset":        errorOf(backtest.RunPreset(ctx, nil, "policy", "")),
		"ReadStatus":       errorOf(backtest.ReadStatus("")),
		"eval.Run":         errorOf(eval.Run(ctx, nil, eval.Options{})),
		"eval on no Stdin": errorOf(eval.Run(ctx, nil, eval.Options{TurnsFile: "-", ExpectFile: "labels.json"})),
		"review.Open":      errorOf(review.Open("", nil)),
		"Show":             errorOf(study.Show(1, 1)),
		"Site":             errorOf(study.Site(nil, nil)),
		"Auto":             errorOf(study.Auto(ctx, "", nil)),
		"Apply":            errorOf(study.Apply()),
	} {
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("%s gave %v, want bad input", name, err)
		}
	}
	if study.Last() != 0 || study.When(time.Time{}) == "" {
		t.Error("a study that is not open has pairs, or cannot write a time")
	}
}
