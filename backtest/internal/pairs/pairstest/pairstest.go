// Package pairstest writes experiments for tests to read.
package pairstest

import (
	"testing"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
)

// Write returns a new folder from which [pairs.Load] reads e.
func Write(t testing.TB, e pairs.Experiment) string {
	t.Helper()
	dir := t.TempDir()
	Append(t, dir, e)
	return dir
}

// Append adds the pairs of e to a folder, as a further round.
func Append(t testing.TB, dir string, e pairs.Experiment) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	d, err := frozen.Own(dir)
	must(err)
	defer func() { must(d.Close()) }()
	must(d.Save(pairs.ConfigFile, map[string]pairs.Experiment{"experiment": e}))
	round := 1
	for d.Has(pairs.SetFile(round)) {
		round++
	}
	must(d.Freeze(pairs.SetFile(round), e.Pairs))
	for _, p := range e.Pairs {
		if p.Bearing != pairs.Unmarked {
			must(d.Freeze(pairs.BearingFile(p.Number), p.Bearing))
		}
		if p.Aside != "" {
			must(d.Freeze(pairs.AsideFile(p.Number), p.Aside))
		}
		for side, arm := range map[pairs.Side]*pairs.Arm{pairs.Memory: p.Memory, pairs.Baseline: p.Baseline} {
			if arm != nil {
				must(d.Freeze(pairs.ArmFile(p.Number, side), arm))
			}
		}
	}
}
