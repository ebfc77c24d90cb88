package stats

import (
	"math"
	"testing"
)

// From SciPy 1.17.1: binomtest(wins, wins+losses).pvalue.
func TestSignTestMatchesSciPy(t *testing.T) {
	for _, c := range []struct {
		wins, losses int
		want         float64
	}{
		{1, 0, 1}, {5, 0, 0.0625}, {6, 0, 0.03125}, {5, 5, 1}, {15, 5, 0.04138946533203125}, {14, 6, 0.11531829833984375},
		{3, 11, 0.057373046875}, {60, 40, 0.05688793364098089}, {1100, 1000, 0.03072070786424249}, {
			900, 100, 1.3403435580012363e-161,
		},
	} {
		if got := SignTest(c.wins, c.losses); !(math.Abs(got/c.want-1) < 1e-10) {
			t.Errorf("%d to %d gave %g, want %g", c.wins, c.losses, got, c.want)
		}
	}
	if got := SignTest(0, 0); got != 1 {
		t.Errorf("no decided pair gave %g", got)
	}
}

// From SciPy 1.17.1: bootstrap((sums, sizes), ratio of their sums, paired=True, method="percentile", n_resamples=1e6).
func TestBootstrapMatchesSciPy(t *testing.T) {
	sums := []float64{3, -1, 0, 2, 1, 5, -2, 1, 0, 4, -3, 2, 1, 1, 0, 6, -1, 2, 3, -1}
	sizes := []int{3, 2, 1, 4, 1, 7, 2, 3, 2, 5, 4, 2, 1, 3, 1, 8, 1, 2, 5, 3}
	var clusters [][]float64
	for i, size := range sizes {
		clusters = append(clusters, append(make([]float64, size-1), sums[i]))
	}
	// Ten thousand draws leave a random error of about 0.005; a 90% interval would be off by 0.05.
	got := Bootstrap(clusters, 7)
	if math.Abs(got.Mean-0.38333333333333336) > 1e-12 || math.Abs(got.Low-0.0727) > 0.012 || math.Abs(got.High-0.6102) > 0.012 {
		t.Errorf("got %+v, want 0.3833 in 0.0727 to 0.6102", got)
	}
	if again := Bootstrap(clusters, 7); again != got {
		t.Errorf("the same seed gave %+v, then %+v", got, again)
	}
}

// From statsmodels 0.15.0: cohens_kappa(table).kappa.
func TestKappaMatchesStatsmodels(t *testing.T) {
	for table, want := range map[Table]float64{
		{{9, 2, 1}, {1, 3, 2}, {0, 2, 5}}: 0.5085995085995086,
		{{0, 0, 4}, {0, 0, 0}, {3, 0, 0}}: -0.96,
		{{5, 1, 0}, {2, 0, 0}, {0, 0, 0}}: -0.2,
	} {
		if got, ok := table.Kappa(); !ok || math.Abs(got-want) > 1e-12 {
			t.Errorf("%v gave %g, want %g", table, got, want)
		}
	}
	if got, ok := (Table{{4}}).Kappa(); ok {
		t.Errorf("one label only gave %g", got)
	}
}

func TestQuantileInterpolates(t *testing.T) {
	if even, single := Quantile([]float64{9, 1, 4, 2}, 0.5), Quantile([]float64{3}, 0.975); even != 3 || single != 3 {
		t.Errorf("got %g and %g, want 3 and 3", even, single)
	}
}
