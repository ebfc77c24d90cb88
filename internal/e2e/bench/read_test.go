package bench

import (
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/choose"
)

// BenchmarkRead is the part of BenchmarkScale that collects a file's turns and reads back each farmer's.
// The peak that it reports is the most that the process has had, so run one size at a time.
func BenchmarkRead(b *testing.B) {
	settings, err := config.From(nil)
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range []int{100_000, 1_000_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			selection := source.Selection{File: turnsFile(b, size/10)}
			before, _ := usage(b)
			for b.Loop() {
				readBack(b, settings, selection, size)
			}
			after, peakMiB := usage(b)
			b.ReportMetric((after-before).Seconds()/float64(b.N), "cpu-s")
			b.ReportMetric(peakMiB, "peak-MiB")
		})
	}
}

func readBack(b *testing.B, settings *config.Settings, selection source.Selection, want int) {
	turns, err := choose.ReadTurns(b.Context(), settings, selection, time.Now())
	if err != nil {
		b.Fatal(err)
	}
	defer turns.Close()
	got := 0
	for _, farmer := range turns.Farmers() {
		own, err := turns.Of(farmer)
		if err != nil {
			b.Fatal(err)
		}
		got += len(own)
	}
	if got != want {
		b.Fatalf("read %d turns back, want %d", got, want)
	}
}

func usage(b *testing.B) (processor time.Duration, peakMiB float64) {
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		b.Fatal(err)
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), float64(used.Maxrss) / 1024 // Linux counts KiB
}
