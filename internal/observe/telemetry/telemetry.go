// Package telemetry offers Prometheus metrics. No label holds a farmer's id or words.
package telemetry

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/common/expfmt"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
)

// WriteFile replaces a text file, for node_exporter's textfile collector, with the metrics of one run and of its store.
// State is nil if the store could not be opened.
func WriteFile(ctx context.Context, path string, state store.State, run runs.Run) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(storeHealth{read: func() (runs.Health, error) { return readHealth(ctx, state) }, run: &run})
	return prometheus.WriteToTextfile(path, registry)
}

// Write prints, in Prometheus's text format, what a scrape says of the store and its latest run.
func Write(out io.Writer, health runs.Health) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(storeHealth{read: func() (runs.Health, error) { return health, nil }})
	families, err := registry.Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(out, family); err != nil {
			return err
		}
	}
	return nil
}

func describeRun(run runs.Run, metrics chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, label ...string) {
		description := prometheus.NewDesc("dreamer_last_run_"+name, help, label[:len(label)/2], nil)
		metrics <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, label[len(label)/2:]...)
	}
	counts := func(name, help, label string, values map[string]int) {
		for key, value := range values {
			gauge(name, help, float64(value), label, key)
		}
	}
	endings := map[string]int{string(runs.Done): 0, string(runs.Partial): 0, string(runs.Failed): 0, string(runs.Unfinished): 0}
	endings[string(run.Ending)] = 1
	counts("ending", "1 for the way it ended.", "ending", endings)
	gauge("start_timestamp_seconds", "When it started.", float64(run.Started.Unix()))
	gauge("duration_seconds", "How long it took.", max(run.Ended.Sub(run.Started).Seconds(), 0))
	gauge("lag_seconds", "How long its oldest new turn had waited.", run.LagSeconds)
	gauge("collapsed", "1 if it read far fewer turns than the nights before.", oneIf(run.Collapsed))
	gauge("outage", "1 if the model or the embedder was down for some batch.", oneIf(run.Outage))
	gauge("farmers", "Farmers who had turns.", float64(run.Farmers))
	gauge("model_calls", "Requests that the model answered.", float64(run.ModelCalls))
	counts("turns", "Turns read, new, left unlearned, and parked among those.", "state", map[string]int{
		"read":   run.TurnsRead,
		"new":    run.TurnsNew,
		"left":   run.TurnsLeft,
		"parked": run.Parked,
	})
	counts("proposals", "Proposals by outcome.", "outcome", map[string]int{
		"accepted": run.Accepted,
		"rejected": run.Rejected,
		"held":     run.Held,
		"blocked":  run.Blocked,
	})
	counts("tokens", "Tokens as the model's server reports them.", "kind", map[string]int{
		"prompt":     run.PromptTokens,
		"completion": run.CompletionTokens,
	})
}

// Metrics is what a long-lived process offers: its own work, the Go runtime, and the latest run that the store has recorded.
type Metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
	work     *prometheus.CounterVec
}

// New returns metrics that read the latest run from state at each scrape.
func New(state store.State) *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "dreamer_http_request_duration_seconds",
			Help:    "HTTP requests by route and status.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
		}, []string{"route", "code"}),
		work: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "dreamer_work_total",
			Help: "What this process has learned and spent."}, []string{"what"}),
	}
	health := storeHealth{read: func() (runs.Health, error) { return readHealth(context.Background(), state) }}
	m.registry.MustRegister(m.requests, m.work, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), health)
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Served counts a request, under the pattern of its route and never its path.
func (m *Metrics) Served(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
}

// Worked counts a run, or a part of one, that this process did.
func (m *Metrics) Worked(run runs.Run) {
	for what, count := range map[string]int{
		"farmers":     run.Farmers,
		"turns":       run.TurnsNew - run.TurnsLeft,
		"accepted":    run.Accepted,
		"rejected":    run.Rejected,
		"held":        run.Held,
		"blocked":     run.Blocked,
		"parked":      run.Parked,
		"model_calls": run.ModelCalls, "prompt_tokens": run.PromptTokens, "completion_tokens": run.CompletionTokens,
	} {
		m.work.WithLabelValues(what).Add(float64(count))
	}
}
