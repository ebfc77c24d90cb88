package source

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

// Turns is a checked set of turns without repeats. Its methods other than Close are safe for
// concurrent use. Turns of one instant keep their source's order within a session; in every other
// respect the order does not depend on the source's.
type Turns struct {
	tally   Tally
	farmers []string
	// index is sorted by farmer, then oldest first; byPosition is each farmer's part of it.
	index      []slot
	byPosition [][]slot
	text       spool
}

// slot is the 32 bytes of a turn that stay in memory.
type slot struct {
	seconds, offset int64
	nanos           int32
	size            uint32
	farmer          uint32 // position in Turns.farmers
	session         uint32 // a checksum, which orders ties between sessions
}

func oldestFirst(a, b slot) int {
	if a.seconds != b.seconds {
		return cmp.Compare(a.seconds, b.seconds)
	}
	return cmp.Or(cmp.Compare(a.nanos, b.nanos), cmp.Compare(a.farmer, b.farmer), cmp.Compare(a.session, b.session), cmp.Compare(a.offset, b.offset))
}

// Collect reads all of src, so that bad input is found before anything is done with the rest.
// Repeats are dropped, and one id on two different turns is a [fault.ErrInput]. Close the result.
func Collect(ctx context.Context, src Source, q Query) (*Turns, error) {
	return collect(ctx, src, q, maxTextInMemory)
}

func collect(ctx context.Context, src Source, q Query, inMemory int) (*Turns, error) {
	c := collector{
		Turns: &Turns{text: spool{limit: inMemory}},
		seed:  maphash.MakeSeed(), byID: map[uint32]uint32{}, byFarmer: map[string]uint32{},
	}
	tally, err := src.Read(ctx, q, c.add)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	for range c.repeats {
		tally.skip(SkipRepeated)
	}
	tally.Turns = c.count
	c.tally = tally
	c.sort()
	return c.Turns, nil
}

type collector struct {
	*Turns
	seed maphash.Seed
	// byID maps a short hash of an id to its slot. An id whose hash is taken uses the next free one.
	byID     map[uint32]uint32
	byFarmer map[string]uint32
	// pages hold the slots as they arrive: one slice would be copied again and again as it grew.
	pages          []*[slotsPerPage]slot
	count, repeats int
	encoded        []byte
}

const slotsPerPage = 4096

func (c *collector) slot(at int) *slot { return &c.pages[at/slotsPerPage][at%slotsPerPage] }

func (c *collector) add(turn schema.Turn) error {
	hash := uint32(maphash.String(c.seed, turn.ID))
	for ; ; hash++ {
		at, taken := c.byID[hash]
		if !taken {
			break
		}
		earlier, err := c.load(*c.slot(int(at)))
		if err != nil {
			return err
		}
		if earlier.ID == turn.ID {
			c.repeats++
			return sameTurn(earlier, turn)
		}
	}
	farmer, known := c.byFarmer[turn.Farmer]
	if !known {
		farmer = uint32(len(c.farmers))
		c.farmers = append(c.farmers, strings.Clone(turn.Farmer))
		c.byFarmer[c.farmers[farmer]] = farmer
	}
	c.encoded = c.encoded[:0]
	for _, text := range [...]string{turn.ID, turn.Session, turn.User, turn.Assistant} {
		c.encoded = append(binary.AppendUvarint(c.encoded, uint64(len(text))), text...)
	}
	offset, err := c.text.append(c.encoded)
	if err != nil {
		return err
	}
	if c.count%slotsPerPage == 0 {
		c.pages = append(c.pages, new([slotsPerPage]slot))
	}
	*c.slot(c.count) = slot{
		seconds: turn.Time.Unix(), nanos: int32(turn.Time.Nanosecond()), offset: offset, size: uint32(len(c.encoded)),
		farmer: farmer, session: crc32.ChecksumIEEE([]byte(turn.Session)),
	}
	c.byID[hash] = uint32(c.count)
	c.count++
	return nil
}

func sameTurn(a, b schema.Turn) error {
	var differ string
	switch {
	case a.User != b.User || a.Assistant != b.Assistant:
		differ = "texts"
	case a.Farmer != b.Farmer:
		differ = "farmers"
	case !a.Time.Equal(b.Time):
		differ = "times"
	case a.Session != b.Session:
		differ = "sessions"
	default:
		return nil
	}
	return fault.Input(`field "id": %q is the id of two turns with different %s; give each turn its own id, or none`, withoutLongNumbers(a.ID), differ)
}

// sort renumbers the farmers in the order of their ids, and deals the slots out to them.
func (c *collector) sort() {
	c.byID = nil
	slices.Sort(c.farmers)
	renumbered, sizes := make([]uint32, len(c.farmers)), make([]int, len(c.farmers))
	for position, farmer := range c.farmers {
		renumbered[c.byFarmer[farmer]] = uint32(position)
	}
	for at := range c.count {
		s := c.slot(at)
		s.farmer = renumbered[s.farmer]
		sizes[s.farmer]++
	}
	c.index, c.byPosition = make([]slot, c.count), make([][]slot, len(c.farmers))
	free := c.index
	for position, size := range sizes {
		c.byPosition[position], free = free[:0:size], free[size:]
	}
	for at := range c.count {
		s := c.slot(at)
		c.byPosition[s.farmer] = append(c.byPosition[s.farmer], *s)
	}
	for _, own := range c.byPosition {
		slices.SortFunc(own, oldestFirst)
	}
}

func (t *Turns) load(s slot) (schema.Turn, error) {
	encoded, err := t.text.read(s.offset, int(s.size))
	if err != nil {
		return schema.Turn{}, fmt.Errorf("read turns back from a temporary file: %w", err)
	}
	turn := schema.Turn{Farmer: t.farmers[s.farmer], Time: time.Unix(s.seconds, int64(s.nanos)).UTC()}
	all, at := string(encoded), 0
	for _, text := range [...]*string{&turn.ID, &turn.Session, &turn.User, &turn.Assistant} {
		size, width := binary.Uvarint(encoded[at:])
		at += width + int(size)
		*text = all[at-int(size) : at]
	}
	return turn, nil
}

// Tally accounts for everything that the source met.
func (t *Turns) Tally() Tally { return t.tally }

// Len is the number of turns.
func (t *Turns) Len() int { return len(t.index) }

// Farmers returns the ids of those who have turns, sorted.
func (t *Turns) Farmers() []string { return slices.Clone(t.farmers) }

// Of returns the turns of one of [Turns.Farmers], oldest first.
func (t *Turns) Of(farmer string) ([]schema.Turn, error) {
	position, found := slices.BinarySearch(t.farmers, farmer)
	if !found {
		return nil, nil
	}
	turns := make([]schema.Turn, len(t.byPosition[position]))
	for i, s := range t.byPosition[position] {
		var err error
		if turns[i], err = t.load(s); err != nil {
			return nil, err
		}
	}
	return turns, nil
}

// All yields every turn, oldest first. It ends after an error.
func (t *Turns) All() iter.Seq2[schema.Turn, error] {
	return func(yield func(schema.Turn, error) bool) {
		order := make([]uint32, len(t.index))
		for i := range order {
			order[i] = uint32(i)
		}
		slices.SortFunc(order, func(a, b uint32) int { return oldestFirst(t.index[a], t.index[b]) })
		for _, i := range order {
			if turn, err := t.load(t.index[i]); !yield(turn, err) || err != nil {
				return
			}
		}
	}
}

// Close frees the temporary file, if one was needed.
func (t *Turns) Close() error { return t.text.close() }
