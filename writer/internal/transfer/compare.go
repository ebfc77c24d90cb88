package transfer

import (
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// digests names the content of each point and record of a snapshot, by id.
type digests map[string]string

func digestsOf(s snapshot) (digests, error) {
	d := digests{}
	for _, point := range s.points {
		payload, err := rawjson.Canonical(point.Payload)
		if err != nil {
			return nil, err
		}
		d[point.ID] = text.Digest(point.ID, string(payload), s.texts[point.ID])
	}
	for _, record := range s.records {
		d[record.ID()] = text.Digest(record.ID(), string(record.Data))
	}
	return d, nil
}

func (d digests) parts() []string { return slices.Sorted(maps.Values(d)) }

func (d digests) whole() string { return text.Digest(d.parts()...) }

// comparison is what a copy holds of one farmer, beside what it should hold.
type comparison struct {
	have        snapshot
	want        snapshot
	haveDigests digests
	wantDigests digests
}

func (c comparison) differs(id string) bool { return c.haveDigests[id] != c.wantDigests[id] }

func (c comparison) isUnwanted(id string) bool { return c.wantDigests[id] == "" }

// missing returns what the copy lacks, or holds in another form.
func (c comparison) missing() (points []store.Point, records []store.Record) {
	for _, point := range c.want.points {
		if c.differs(point.ID) {
			points = append(points, point)
		}
	}
	for _, record := range c.want.records {
		if c.differs(record.ID()) || isJournal(record) { // our own commits take the journal's place
			records = append(records, record)
		}
	}
	return points, records
}

// surplus returns the change that takes out what the copy should not hold. A chunk whose text changes
// goes too, before its parent is written: its old vector would pass for that of the new text.
func (c comparison) surplus() *journal.Change {
	change := new(journal.Change)
	for _, point := range c.have.points {
		switch {
		case c.have.isChunk(point.ID) && c.differs(point.ID):
			change.DeleteChunks = append(change.DeleteChunks, point.ID)
		case c.isUnwanted(point.ID):
			change.DeleteMemories = append(change.DeleteMemories, point.ID)
		}
	}
	for _, record := range c.have.records {
		if c.isUnwanted(record.ID()) && !isJournal(record) {
			change.Drop = append(change.Drop, record.Key)
		}
	}
	return change
}

func (c comparison) count() reindexStep {
	step := reindexStep{changed: true}
	for id := range c.want.memories {
		if c.differs(id) {
			step.versions++
		}
	}
	for id := range c.have.memories {
		if c.isUnwanted(id) {
			step.removed++
		}
	}
	return step
}
