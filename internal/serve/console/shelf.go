package console

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"sync"
	"time"
)

// shelf keeps values for a while, in memory, under keys that cannot be guessed. When it is full, the longest unused goes.
type shelf[T any] struct {
	room int
	life time.Duration
	now  func() time.Time

	mu    sync.Mutex
	items []shelved[T]
}

type shelved[T any] struct {
	key   string
	value T
	until time.Time
}

func newShelf[T any](room int, life time.Duration, now func() time.Time) *shelf[T] {
	return &shelf[T]{room: room, life: life, now: now}
}

func (s *shelf[T]) put(value T) (key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.items) == s.room {
		s.items = slices.Delete(s.items, 0, 1)
	}
	key = rand.Text()
	s.items = append(s.items, shelved[T]{key, value, s.now().Add(s.life)})
	return key
}

func (s *shelf[T]) get(key string) (value T, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	item, found := s.take(key)
	if found {
		s.items = append(s.items, item)
	}
	return item.value, found
}

func (s *shelf[T]) drop(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.take(key)
}

// take removes an item, and all that have expired.
func (s *shelf[T]) take(key string) (taken shelved[T], found bool) {
	now := s.now()
	s.items = slices.DeleteFunc(s.items, func(item shelved[T]) bool {
		expired, named := now.After(item.until), subtle.ConstantTimeCompare([]byte(item.key), []byte(key)) == 1
		if named && !expired {
			taken, found = item, true
		}
		return expired || named
	})
	return taken, found
}
