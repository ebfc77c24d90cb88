package recall

import (
	"hash/maphash"
	"sync"
)

// generationBytes is half of what the cached indexes may take.
const generationBytes = 16 << 20

// indexCache keeps indexes by the text they were made from, so one is never stale and survives
// a reload of its farmer. When the newer of its two generations is full, the older is dropped.
type indexCache struct {
	mu         sync.Mutex
	newer      map[uint64]*index
	older      map[uint64]*index
	newerBytes int
}

var cacheSeed = maphash.MakeSeed()

func (c *indexCache) of(s source) *index {
	var h maphash.Hash
	h.SetSeed(cacheSeed)
	for _, part := range append([]string{s.headline, s.summary}, s.chunks...) {
		maphash.WriteComparable(&h, len(part))
		h.WriteString(part)
	}
	sum := h.Sum64()

	c.mu.Lock()
	fresh := c.newer[sum]
	x := c.older[sum]
	c.mu.Unlock()
	if fresh != nil {
		return fresh
	}
	if x == nil {
		x = newIndex(s)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newer == nil || c.newerBytes >= generationBytes {
		c.older = c.newer
		c.newer = map[uint64]*index{}
		c.newerBytes = 0
	}
	c.newer[sum] = x
	c.newerBytes += x.bytes
	return x
}
