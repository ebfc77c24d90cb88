package writer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
)

// ErrInUse means that another writer holds the farmer's lease. Try again when it has finished.
var ErrInUse = fault.Partial("another run or command is writing this farmer's memories; try again when it has finished")

const (
	leaseLength = 5 * time.Minute
	leaseRenew  = time.Minute
	// leaseMargin is how long before the lease ends that a write gives up. It absorbs clock skew between hosts.
	leaseMargin = time.Minute
)

// leaseRecord says who may write a farmer, and until when. Leases run on the real clock.
type leaseRecord struct {
	Holder  string    `json:"holder"`
	Host    string    `json:"host"`
	PID     int       `json:"pid"`
	Expires time.Time `json:"expires"`
}

// liveHolders holds the leases of this process, to tell them from one that it failed to release.
var liveHolders sync.Map

// thisHost names the set of processes whose ids we can check: containers may share a host name.
var thisHost = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return text.Digest(name, string(boot), namespace)
})

func (r leaseRecord) abandoned() bool {
	switch {
	case time.Now().After(r.Expires):
		return true
	case r.Host != thisHost():
		return false
	case r.PID == os.Getpid():
		_, live := liveHolders.Load(r.Holder)
		return !live
	}
	process, err := os.FindProcess(r.PID)
	return err != nil || errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// lease is this process's hold on one farmer. It renews itself until it is released.
type lease struct {
	state  store.State
	key    store.Key
	holder string
	timer  *time.Timer

	mu       sync.Mutex
	token    string
	expires  time.Time
	released bool
}

func takeLease(ctx context.Context, state store.State, farmer string) (*lease, error) {
	l := &lease{state: state, key: leaseKey(farmer), holder: rand.Text()}
	liveHolders.Store(l.holder, true)
	if err := l.take(ctx); err != nil {
		liveHolders.Delete(l.holder)
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(leaseRenew, l.keepAlive)
	return l, nil
}

func (l *lease) take(ctx context.Context) error {
	if err := l.swap(ctx, ""); !errors.Is(err, ErrInUse) {
		return err
	}
	held, token, err := l.read(ctx)
	if err != nil {
		return err
	}
	if !held.abandoned() {
		return ErrInUse
	}
	return l.swap(ctx, token)
}

// read gives a zero, hence abandoned, record if there is none.
func (l *lease) read(ctx context.Context) (leaseRecord, string, error) {
	records, err := l.state.Records(ctx, []store.Key{l.key})
	if err != nil || len(records) == 0 {
		return leaseRecord{}, "", err
	}
	held, err := store.Decode[leaseRecord](records[0])
	return held, records[0].Token, err
}

// swap changes the token each time, so that a takeover decided on an older reading fails.
func (l *lease) swap(ctx context.Context, old string) error {
	expires := time.Now().Add(leaseLength).Round(0) // the wall clock, which also counts a suspension
	next, err := store.NewRecord(l.key, leaseRecord{l.holder, thisHost(), os.Getpid(), expires})
	if err != nil {
		return err
	}
	next.Token = rand.Text()
	won, err := l.state.Swap(ctx, old, next)
	if err != nil {
		return fmt.Errorf("take the farmer's lease: %w", err)
	}
	if !won {
		return ErrInUse
	}
	l.token, l.expires = next.Token, expires
	return nil
}

// renew reads the token back, because an earlier renewal may have failed after it took effect.
func (l *lease) renew(ctx context.Context) error {
	held, token, err := l.read(ctx)
	if err != nil {
		return err
	}
	if held.Holder != l.holder {
		return ErrInUse
	}
	return l.swap(ctx, token)
}

func (l *lease) keepAlive() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.released {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), leaseRenew)
	defer cancel()
	// A failure shows in the next write, which renews for itself.
	if !errors.Is(l.renew(ctx), ErrInUse) {
		l.timer.Reset(leaseRenew)
	}
}

// forWrite returns a context that an interrupt does not cancel, and that ends before the lease does.
func (l *lease) forWrite(ctx context.Context) (context.Context, context.CancelFunc, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ctx = context.WithoutCancel(ctx)
	if time.Until(l.expires) < leaseLength-2*leaseRenew {
		if err := l.renew(ctx); err != nil {
			return nil, nil, err
		}
	}
	ctx, cancel := context.WithDeadline(ctx, l.expires.Add(-leaseMargin))
	return ctx, cancel, nil
}

func (l *lease) release() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.released {
		return nil
	}
	l.released = true
	l.timer.Stop()
	defer liveHolders.Delete(l.holder)
	ctx, cancel := context.WithTimeout(context.Background(), leaseMargin)
	defer cancel()
	if err := l.state.DeleteIf(ctx, l.key, l.token); err != nil {
		return fmt.Errorf("release the farmer's lease: %w", err)
	}
	return nil
}
