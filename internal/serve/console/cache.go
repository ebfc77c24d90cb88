package console

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"sync"
	"time"
)

// cache keeps values for a while, in memory, under keys that cannot be guessed. When it is full, the longest unused goes.
type cache[T any] struct {
	capacity int
	life     time.Duration
	now      func() time.Time

	mu    sync.Mutex
	items []cached[T]
}

type cached[T any] struct {
	key   string
	value T
	until time.Time
}

func newCache[T any](capacity int, life time.Duration, now func() time.Time) *cache[T] {
	return &cache[T]{capacity: capacity, life: life, now: now}
}

func (c *cache[T]) put(value T) (key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.items) == c.capacity {
		c.items = slices.Delete(c.items, 0, 1)
	}
	key = rand.Text()
	c.items = append(c.items, cached[T]{key: key, value: value, until: c.now().Add(c.life)})
	return key
}

func (c *cache[T]) get(key string) (value T, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	item, found := c.take(key)
	if found {
		c.items = append(c.items, item)
	}
	return item.value, found
}

func (c *cache[T]) drop(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.take(key)
}

func (c *cache[T]) dropIf(unwanted func(T) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items = slices.DeleteFunc(c.items, func(item cached[T]) bool { return unwanted(item.value) })
}

// take removes an item, and all that have expired.
func (c *cache[T]) take(key string) (taken cached[T], found bool) {
	now := c.now()
	c.items = slices.DeleteFunc(c.items, func(item cached[T]) bool {
		expired := now.After(item.until)
		named := subtle.ConstantTimeCompare([]byte(item.key), []byte(key)) == 1
		if named && !expired {
			taken = item
			found = true
		}
		return expired || named
	})
	return taken, found
}
