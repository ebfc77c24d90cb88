package web

import (
	"net/http"
	"net/netip"
	"sync"
	"time"
)

const (
	maxFailures = 10
	failureTime = time.Minute
	// maxClients bounds the memory used. Further clients share one count.
	maxClients = 10_000
)

// attempts counts each client's wrong tokens in the present minute.
type attempts struct {
	now func() time.Time

	mu       sync.Mutex
	until    time.Time
	failures map[netip.Addr]int
}

// admit reports whether the client is within the limit, and counts this attempt if it failed.
func (a *attempts) admit(r *http.Request, failed bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now := a.now(); !now.Before(a.until) {
		a.until = now.Add(failureTime)
		a.failures = map[netip.Addr]int{}
	}
	client := clientOf(r)
	if a.failures[client] == 0 && len(a.failures) >= maxClients {
		client = netip.Addr{}
	}
	within := a.failures[client] < maxFailures
	if failed {
		a.failures[client]++
	}
	return within
}

// clientOf trusts no header, which a guesser could vary. One IPv6 machine has a whole /64.
func clientOf(r *http.Request) netip.Addr {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // clients without an address share the zero one
	address := remote.Addr().Unmap()
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}
