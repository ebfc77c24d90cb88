package telemetry

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
)

const scrapeTimeout = 8 * time.Second

func readHealth(ctx context.Context, state store.State) (runs.Health, error) {
	if state == nil {
		return runs.Health{}, errors.New("the store is not open")
	}
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	return runs.ReadHealth(ctx, state)
}

// storeHealth collects what the store says. It gives times, not ages, since a file's ages would stand still.
type storeHealth struct {
	read func() (runs.Health, error)
	// run, if set, stands in for the store's latest.
	run *runs.Run
}

// Describe is empty because what there is to collect depends on the store.
func (storeHealth) Describe(chan<- *prometheus.Desc) {}

func (s storeHealth) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc("dreamer_"+name, help, nil, nil), prometheus.GaugeValue, value)
	}
	moment := func(name, help string, at time.Time) {
		if !at.IsZero() {
			gauge(name+"_timestamp_seconds", help, float64(at.Unix()))
		}
	}
	health, err := s.read()
	if run := cmp.Or(s.run, health.Latest); run != nil {
		describeRun(*run, metrics)
	}
	gauge("store_up", "1 if the store answered.", oneIf(err == nil))
	if err != nil {
		return
	}
	gauge("parked_turns", "Turns that no run reads until run --retry-rejected.", float64(health.Parked))
	gauge("held_proposals", "Proposals and wishes to forget that wait for a person.", float64(health.Held))
	moment("held_oldest", "Since when the oldest of them has waited.", health.OldestHeld)
	moment("watermark", "How far Langfuse has been read.", health.Watermark)
	moment("last_success", "When the latest run that was done ended.", health.LastSuccess)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
