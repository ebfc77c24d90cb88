package console

import (
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// receiptTime is short, because an old notice may no longer be true. After it, a form that is sent again is stale.
const receiptTime = 2 * time.Minute

// receipts remembers the forms that are being carried out, and each farmer's latest.
type receipts struct {
	now func() time.Time

	mu    sync.Mutex
	byKey map[string]*receipt
}

// receipt may be read once finished is closed.
type receipt struct {
	finished chan struct{}
	outcome
	err     error
	farmers []string
	// until is zero while the work goes on.
	until time.Time
}

// receiptKey is the same only for one showing of a form, filled in the same way by the same person.
func receiptKey(v *visit) string {
	return text.Digest(v.Caller.Name, v.URL.Path, v.Typed.Encode())
}

func (r *receipts) find(key string) *receipt {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.now()
	maps.DeleteFunc(r.byKey, func(_ string, old *receipt) bool { return !old.until.IsZero() && now.After(old.until) })
	return r.byKey[key]
}

// start does the work in the background, unless that has begun already.
func (r *receipts) start(key string, work func() (outcome, []string, error)) *receipt {
	r.mu.Lock()
	defer r.mu.Unlock()
	if begun := r.byKey[key]; begun != nil {
		return begun
	}
	made := &receipt{finished: make(chan struct{})}
	r.byKey[key] = made
	go func() {
		defer close(made.finished)
		done, farmers, err := safely(work)
		r.finish(key, done, farmers, err)
	}()
	return made
}

// safely keeps a panic to its own form, as the server does for a request.
func safely(work func() (outcome, []string, error)) (done outcome, farmers []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

func (r *receipts) finish(key string, done outcome, farmers []string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	made := r.byKey[key]
	made.outcome = done
	made.err = err
	if err != nil { // sending it again tries again
		delete(r.byKey, key)
		return
	}
	// An earlier notice may quote what has now been removed, or tell of what has now been undone.
	maps.DeleteFunc(r.byKey, func(_ string, old *receipt) bool {
		return slices.ContainsFunc(old.farmers, func(farmer string) bool { return slices.Contains(farmers, farmer) })
	})
	made.farmers = farmers
	made.until = r.now().Add(receiptTime)
}

// notice returns what was done under that key. An address carries only the key, so a link cannot put words on a page.
func (r *receipts) notice(v *visit, key string) string {
	made := r.find(key)
	if made == nil {
		return ""
	}
	select {
	case <-made.finished:
	default:
		return ""
	}
	if slices.ContainsFunc(made.farmers, func(farmer string) bool { return !v.Caller.Covers(farmer) }) {
		return ""
	}
	return made.notice
}
