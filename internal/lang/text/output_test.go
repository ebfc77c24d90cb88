package text

import "testing"

func TestCount(t *testing.T) {
	for want, got := range map[string]string{
		"0 days": Count(0, "day"), "1 memory": Count(1, "memory"), "1200 memories": Count(1200, "memory"),
		"2 model calls": Count(2, "model call"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
