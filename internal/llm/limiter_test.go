package llm

import (
	"context"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"
)

// feed passes answers through l one by one, and returns the lowest limit seen.
func feed(t *testing.T, l *limiter, answers int, next func() (took time.Duration, tokens int)) int {
	lowest := l.limit
	for range answers {
		p, err := l.acquire(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		took, tokens := next()
		p.release(&timing{took, Usage{CompletionTokens: tokens, PromptChars: 4000}})
		if lowest = min(lowest, l.limit); l.limit > l.most {
			t.Fatalf("limit %d is over the setting", l.limit)
		}
	}
	return lowest
}

func steady(took time.Duration) func() (time.Duration, int) {
	return func() (time.Duration, int) { return took, 50 }
}

func TestHealthyServersAreNotThrottled(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, next := range map[string]func() (time.Duration, int){
		"instant, on a busy machine": func() (time.Duration, int) { return time.Millisecond << random.IntN(9), 10 },
		"one latency, any length":    func() (time.Duration, int) { return 2 * time.Second, 1 << random.IntN(11) },
		"latency by length": func() (time.Duration, int) {
			tokens := []int{5, 5, 800}[random.IntN(3)]
			return 100*time.Millisecond + time.Duration(tokens)*25*time.Millisecond, tokens
		},
		"rare stalls": func() (time.Duration, int) {
			if random.IntN(20) == 0 {
				return time.Minute, 40
			}
			return time.Second, 50
		},
	} {
		if lowest := feed(t, newLimiter(16), 3000, next); lowest != 16 {
			t.Errorf("%s: the limit fell to %d", name, lowest)
		}
	}
}

func TestSlowdownBacksOffAndRecovers(t *testing.T) {
	for name, after := range map[string]time.Duration{"passing": time.Second, "lasting": 10 * time.Second} {
		l := newLimiter(16)
		feed(t, l, 40, steady(time.Second))
		if feed(t, l, 16, steady(10*time.Second)); l.limit > 4 {
			t.Errorf("%s: the limit is still %d", name, l.limit)
		}
		if feed(t, l, 200, steady(after)); l.limit != 16 {
			t.Errorf("%s: the limit came back to only %d", name, l.limit)
		}
	}
}

func TestABurstOf429sHalvesOnceAndRetriesWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter(8)
		ctx, cancel := context.WithCancel(t.Context())
		permits := make([]*permit, 8)
		for i := range permits {
			permits[i], _ = l.acquire(ctx)
		}
		for _, p := range permits {
			go func() {
				p.throttled(ctx)
				<-ctx.Done()
				p.release(nil)
			}()
		}
		synctest.Wait()
		if l.limit != 4 || l.inFlight != 4 || len(l.waiting) != 4 {
			t.Errorf("limit %d, %d in flight, %d waiting; want 4 each", l.limit, l.inFlight, len(l.waiting))
		}
		cancel()
		synctest.Wait()
		if l.inFlight != 0 || len(l.waiting) != 0 {
			t.Errorf("after the end: %d in flight, %d waiting", l.inFlight, len(l.waiting))
		}
	})
}
