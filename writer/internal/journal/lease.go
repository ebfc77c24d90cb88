package journal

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
	case time.Until(r.Expires) > 24*time.Hour: // its clock was ahead, and the farmer must not wait for that day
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

// Lease is this process's hold on one farmer, and its leave to commit. It renews itself until it is released.
type Lease struct {
	journal *Journal
	farmer  string
	holder  string
	timer   *time.Timer

	mu       sync.Mutex
	token    string
	expires  time.Time
	released bool
}

// Lock takes a farmer's lease, or with "" that of what is no farmer's. It creates the store if there is none.
func (j *Journal) Lock(ctx context.Context, farmer string) (*Lease, error) {
	if err := j.ensureStore(ctx); err != nil {
		return nil, err
	}
	l := &Lease{journal: j, farmer: farmer, holder: rand.Text()}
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

func (l *Lease) take(ctx context.Context) error {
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
func (l *Lease) read(ctx context.Context) (leaseRecord, string, error) {
	records, err := l.journal.Store.Records(ctx, []store.Key{leaseKey(l.farmer)})
	if err != nil || len(records) == 0 {
		return leaseRecord{}, "", err
	}
	held, err := store.Decode[leaseRecord](records[0])
	return held, records[0].Token, err
}

// swap changes the token each time, so that a takeover decided on an older reading fails.
func (l *Lease) swap(ctx context.Context, old string) error {
	expires := time.Now().Add(leaseLength).Round(0) // the wall clock, which also counts a suspension
	held := leaseRecord{Holder: l.holder, Host: thisHost(), PID: os.Getpid(), Expires: expires}
	next, err := store.NewRecord(leaseKey(l.farmer), held)
	if err != nil {
		return err
	}
	next.Token = l.holder + rand.Text()
	won, err := l.journal.Store.Swap(ctx, old, next)
	if err != nil {
		return fmt.Errorf("take the farmer's lease: %w", err)
	}
	if !won {
		return ErrInUse
	}
	l.token = next.Token
	l.expires = expires
	return nil
}

// renew reads the token back, because an earlier renewal may have failed after it took effect.
func (l *Lease) renew(ctx context.Context) error {
	held, token, err := l.read(ctx)
	if err != nil {
		return err
	}
	if held.Holder != l.holder {
		return ErrInUse
	}
	return l.swap(ctx, token)
}

func (l *Lease) keepAlive() {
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

// forWrite returns a fenced context that an interrupt does not cancel, and that ends before the lease does.
func (l *Lease) forWrite(ctx context.Context) (context.Context, context.CancelFunc, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.released {
		return nil, nil, errors.New("the farmer's lease has been released")
	}
	ctx = context.WithoutCancel(ctx)
	if time.Until(l.expires) < leaseLength-2*leaseRenew {
		if err := l.renew(ctx); err != nil {
			return nil, nil, err
		}
	}
	until := l.expires.Add(-leaseMargin)
	if l.farmer != "" {
		ctx = store.WithFence(ctx, store.Fence{Farmer: l.farmer, Lease: leaseKey(l.farmer), Holder: l.holder, Until: until})
	}
	ctx, cancel := context.WithDeadline(ctx, until)
	return ctx, cancel, nil
}

// Release can be called again.
func (l *Lease) Release() error {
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
	if err := l.journal.Store.DeleteIf(ctx, leaseKey(l.farmer), l.token); err != nil {
		return fmt.Errorf("release the farmer's lease: %w", err)
	}
	return nil
}
