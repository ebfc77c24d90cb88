package bench

import (
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

// BenchmarkNights measures the model's work for us and for mem0, session by session, with a capable model's answers.
func BenchmarkNights(b *testing.B) {
	nights := recordedNights(b)
	var sessions [][]schema.Turn
	turns := 0
	for _, n := range nights {
		sessions = append(sessions, n.turns)
		turns += len(n.turns)
	}
	measure := func(name string, pass func(*testing.B, *mock) time.Duration) {
		b.Run(name, func(b *testing.B) {
			m := (&mock{nights: nights}).start(b)
			m.measure(b, turns, pass)
			b.ReportMetric(float64(m.sent.beyondPrefix())/float64(b.N*turns), "uncached-chars/turn")
		})
	}
	measure("agent", func(b *testing.B, m *mock) time.Duration { return m.replay(b, m.openReady(b), nil) })
	measure("mem0", mem0(sessions))
}
