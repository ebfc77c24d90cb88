// Package stats is the statistics of a paired comparison. The same input always gives the same figures.
package stats

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

// SignTest returns the exact two-sided p-value of wins against losses under a fair coin. With neither, it is 1.
func SignTest(wins, losses int) float64 {
	n := int64(wins + losses)
	ways := big.NewInt(1)
	tail := big.NewInt(1)
	for k := range int64(min(wins, losses)) {
		ways.Mul(ways, big.NewInt(n-k)).Quo(ways, big.NewInt(k+1))
		tail.Add(tail, ways)
	}
	oneSide, _ := new(big.Rat).SetFrac(tail, new(big.Int).Lsh(big.NewInt(1), uint(n))).Float64()
	return min(1, 2*oneSide)
}

// Estimate is a mean with its 95% interval.
type Estimate struct{ Mean, Low, High float64 }

// Resamples is how many samples [Bootstrap] draws.
const Resamples = 10_000

// Bootstrap returns the mean of all values, and its percentile interval from drawing whole clusters
// with replacement. It needs at least one cluster, and none may be empty.
func Bootstrap(clusters [][]float64, seed int64) Estimate {
	sums := make([]float64, len(clusters))
	for i, cluster := range clusters {
		sums[i] = sum(cluster)
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	means := make([]float64, Resamples)
	for i := range means {
		total := 0.0
		count := 0
		for range clusters {
			drawn := random.IntN(len(clusters))
			total += sums[drawn]
			count += len(clusters[drawn])
		}
		means[i] = total / float64(count)
	}
	return Estimate{Mean(slices.Concat(clusters...)), Quantile(means, 0.025), Quantile(means, 0.975)}
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// Mean needs at least one value.
func Mean(values []float64) float64 { return sum(values) / float64(len(values)) }

// Quantile interpolates between the two nearest values. It needs at least one.
func Quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	whole, part := math.Modf(q * float64(len(sorted)-1))
	below := sorted[int(whole)]
	above := sorted[min(int(whole)+1, len(sorted)-1)]
	return below + part*(above-below)
}

// Table counts the items that one rater gave the row's label, and another the column's.
type Table [3][3]int

// Agreement returns how many items the raters share, and on how many they agree.
func (t Table) Agreement() (shared, agreed int) {
	for i, row := range t {
		shared += row[0] + row[1] + row[2]
		agreed += row[i]
	}
	return shared, agreed
}

// Kappa returns Cohen's kappa. It has none if both raters only ever gave one and the same label.
func (t Table) Kappa() (kappa float64, ok bool) {
	n, agreed := t.Agreement()
	chance := 0
	for i, row := range t {
		chance += (row[0] + row[1] + row[2]) * (t[0][i] + t[1][i] + t[2][i])
	}
	if chance == n*n {
		return 0, false
	}
	return float64(n*agreed-chance) / float64(n*n-chance), true
}
