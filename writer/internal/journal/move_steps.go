package journal

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
)

// side is what the store holds under one number of a move.
type side struct {
	store.Holdings
	id      string
	records map[store.Key]store.Record
	record  FarmerRecord
	mark    ErasureMark
	ledger  Removals
	left    moves.Away
	// optedOut is set if replies may not use the number's memories.
	optedOut bool
}

func (j *Journal) readSide(ctx context.Context, farmer string) (*side, error) {
	state, err := j.Peek(ctx, farmer)
	if err != nil {
		return nil, err
	}
	s := &side{id: farmer, records: map[store.Key]store.Record{}, record: state.Record, mark: state.Erasure, left: state.Left}
	s.ledger, _, err = store.Lookup[Removals](ctx, j.Store, LedgerKey(farmer))
	if err != nil {
		return nil, err
	}
	s.Holdings, err = store.Load(ctx, j.Store, store.Filter{Farmer: farmer, Vectors: true})
	if err != nil {
		return nil, err
	}
	err = j.Store.ScanRecords(ctx, "", farmer, func(r store.Record) error {
		s.records[r.Key] = r
		return nil
	})
	if err != nil {
		return nil, err
	}
	replyUse, err := store.ReplyUse(ctx, j.Store, farmer)
	s.optedOut = !replyUse
	return s, err
}

func (s *side) sortedRecords() []store.Record {
	return slices.SortedFunc(maps.Values(s.records), func(a, b store.Record) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

// moving builds the steps of a move from what the store holds now.
type moving struct {
	Move
	journal *Journal
	old     *side
	next    *side
}

func (j *Journal) readMoving(ctx context.Context, move Move) (m *moving, err error) {
	m = &moving{Move: move, journal: j}
	m.old, err = j.readSide(ctx, move.From)
	if err != nil {
		return nil, err
	}
	m.next, err = j.readSide(ctx, move.To)
	return m, err
}

// MoveOutlook is what a move makes of the two numbers' settings and standing records.
type MoveOutlook struct {
	ReplyUse bool
	Learning bool
	// FieldsLeft are the fields of the standing record whose value does not follow.
	FieldsLeft []string
	// HasSettings is set if the old number has an opt-out, a pause or an erasure.
	HasSettings bool
	// HasArrived is set if a farmer has moved to the old number, though perhaps with nothing.
	HasArrived bool
	// Left is the last move away from the old number, or zero.
	Left moves.Move
}

// Foresee only reads.
func (j *Journal) Foresee(ctx context.Context, move Move) (MoveOutlook, error) {
	m, err := j.readMoving(ctx, move)
	if err != nil {
		return MoveOutlook{}, err
	}
	_, left := m.joinProfiles()
	return MoveOutlook{
		ReplyUse:    !m.old.optedOut && !m.next.optedOut,
		Learning:    !m.stricterMark().StopLearning,
		FieldsLeft:  left,
		HasSettings: m.old.optedOut || !m.old.mark.IsZero() || len(m.old.ledger)+len(m.old.record.Removed) > 0,
		HasArrived:  len(m.old.record.Former) > 0,
		Left:        m.old.left.Last(),
	}, nil
}

// stricterMark covers all that either number's does. One number's lifting does not end the other's stop.
func (m *moving) stricterMark() ErasureMark {
	mark := m.next.mark.Joined(m.old.mark)
	if m.old.mark.StopLearning || m.next.mark.StopLearning {
		mark.stop(time.Time{})
	}
	mark.Spared = nil
	return mark
}

// bind gives a number the stricter settings.
func (m *moving) bind(s *side, mark ErasureMark) *Change {
	c := new(Change)
	if !mark.IsZero() {
		AddRecord(c, ErasureKey(s.id), mark)
	}
	if !s.optedOut && (m.old.optedOut || m.next.optedOut) {
		flag, err := store.EncodeSettings(s.id, false, nil)
		c.replyUse = &flag
		c.err = cmp.Or(c.err, err)
	}
	return c
}

func (m *moving) bindNew() *Change {
	mark := m.stricterMark()
	isOwnDecision := func(name string) bool { return name == m.revision() } // only a replay finds it
	mark.spare(slices.DeleteFunc(slices.Concat(m.old.coveredBy(mark), m.next.coveredBy(mark)), isOwnDecision))
	c := m.bind(m.next, mark)
	AddRecord(c, FarmerKey(m.To), m.joinRecords())
	return c
}

// bindOld also sends the old number's turns to the new one, and takes its chunks away.
func (m *moving) bindOld() *Change {
	c := m.bind(m.old, m.stricterMark())
	AddRecord(c, moves.Key(m.From), m.old.left.With(m.Move.Move))
	c.DeleteChunks = slices.Clone(m.old.Orphans)
	for _, entry := range m.old.Entries {
		c.DeleteChunks = append(c.DeleteChunks, chunkIDs(entry)...)
	}
	return c
}

// coveredBy names what is stored though the mark covers its time. Nobody asked for that to go: the other number was erased, or off.
func (s *side) coveredBy(mark ErasureMark) (names []string) {
	covered := func(at time.Time) bool { return mark.Erases(at) || mark.WasOff(at) }
	quotes := slices.Concat(slices.Collect(maps.Values(s.Profile.Evidence))...)
	for _, entry := range s.Entries {
		quotes = append(quotes, entry.Evidence...)
		if covered(cmp.Or(entry.FirstSaid, entry.StaffWroteAt, entry.RecordedAt)) || covered(entry.LastSaid) {
			names = append(names, NamesOf(entry)...)
		}
	}
	for _, quote := range quotes {
		if covered(quote.Time) {
			names = append(names, quote.Turn)
		}
	}
	for field := range s.Profile.Values {
		if len(s.Profile.Evidence[field]) == 0 && covered(s.Profile.StaffSet[field]) {
			names = append(names, field)
		}
	}
	for key, record := range s.records {
		if at := TimeOf(record); !at.IsZero() && covered(at) {
			names = append(names, key.Name)
		}
	}
	return names
}

// TimeOf returns the time of a turn's mark, a decision or a held proposal, and zero for any other record.
func TimeOf(record store.Record) time.Time {
	dated, _ := store.Decode[struct{ Time, At, Since time.Time }](record) // other kinds have none
	return cmp.Or(dated.Time, dated.At, dated.Since)
}

func (m *moving) revision() string {
	return text.Digest("move", m.From, m.To, m.At.UTC().Format(time.RFC3339Nano))
}

// arrival writes under the new number all that is still under the old one.
func (m *moving) arrival(ctx context.Context) (*Change, error) {
	var points []store.Point
	unchunked := store.Filter{Farmer: m.From, NotTypes: []string{store.TypeChunk}, Vectors: true}
	err := m.journal.Store.Scan(ctx, unchunked, func(p store.Point) error {
		points = append(points, p)
		return nil
	})
	if err != nil {
		return nil, err
	}
	c := new(Change)
	for _, point := range points {
		if point.ID == store.ProfileID(m.From) || point.ID == store.SettingsID(m.From) {
			continue
		}
		moved, err := RenumberPoint(point, m.From, m.To)
		if err != nil {
			return nil, err
		}
		c.Copies = append(c.Copies, Copy{Point: moved})
	}
	chunks, err := m.chunks(ctx)
	if err != nil {
		return nil, err
	}
	c.Copies = append(c.Copies, chunks...)
	if m.old.ProfilePayload != nil {
		profile, _ := m.joinProfiles()
		payload := m.next.ProfilePayload
		if payload == nil {
			payload = m.old.ProfilePayload
		}
		c.SetProfile(m.To, profile, payload)
	}
	for _, record := range m.old.sortedRecords() {
		if !follows(record.Kind) || record.Kind == KindFarmer {
			continue
		}
		moved, err := RenumberRecord(record, m.To)
		if err != nil {
			return nil, err
		}
		if there, found := m.next.records[moved.Key]; found {
			moved, err = joinRecord(moved, there)
			if err != nil {
				return nil, err
			}
		}
		c.Records = append(c.Records, moved)
	}
	AddRecord(c, store.Key{Kind: KindDecision, Farmer: m.To, Name: m.revision()}, Decision{Action: "move", At: m.At})
	return c, nil
}

// chunks returns those of the old number's versions, and those that a try which was cut short left missing.
// Only the missing ones cost a call to the embedder.
func (m *moving) chunks(ctx context.Context) ([]Copy, error) {
	var chunks []Copy
	known := Vectors{}
	for _, entry := range slices.Concat(m.old.Entries, m.next.Entries) {
		moved := entry.Memory
		moved.Farmer = m.To
		for i, passage := range entry.Passages() {
			chunk := entry.Chunks[i]
			isThere := slices.ContainsFunc(entry.ChunkPoints, func(p store.ChunkPoint) bool { return p.Number == chunk.Number })
			if entry.Farmer == m.To && isThere {
				continue
			}
			point, err := store.EncodeChunk(&moved, chunk)
			if err != nil {
				return nil, err
			}
			if vector := entry.ChunkVector(chunk.Number); len(vector) > 0 {
				known[passage] = vector
			}
			chunks = append(chunks, Copy{Point: point, Text: passage, IsChunk: true})
		}
	}
	if len(chunks) == 0 {
		return nil, nil
	}
	if err := m.journal.Fit.CheckEmbedder(ctx); err != nil {
		return nil, err
	}
	return chunks, m.journal.EmbedCopies(ctx, chunks, known)
}

// departure leaves under the old number only an opt-out.
func (m *moving) departure() *Change {
	c := &Change{DeleteMemories: []string{store.ProfileID(m.From)}}
	for _, record := range m.old.sortedRecords() {
		if follows(record.Kind) {
			c.Drop = append(c.Drop, record.Key)
		}
	}
	return c
}
