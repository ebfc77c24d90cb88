package writer

import (
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// draftToApply makes a step's draft again. A step of today's format must come to what its reviewer
// saw. One of an older format is derived afresh, and keeps what still passes the checks.
func (s *Session) draftToApply(st step, format int, gone map[string]bool) (*Draft, error) {
	if format == planFormat {
		d, err := s.redraft(st)
		if err != nil {
			return nil, err
		}
		return d, d.matches(st)
	}
	if err := st.checkTurns(); err != nil {
		return nil, err
	}
	d := s.thin(st, format, nil, gone)
	d.plannedRevision = st.Revision
	for id, rows := range st.Contents {
		_ = d.takeRows(id, rows) // rows that no longer fit give way to the opening words
	}
	return d, nil
}

// draftOf starts a draft on the turns of a step.
func (s *Session) draftOf(st step) *Draft {
	d := s.newDraft(st.Turns, st.At)
	d.seed = st.Seed
	d.earlier = st.Earlier
	d.cuts.planned = st.Cuts
	return d
}

// checkTurns refuses a step whose turns are not masked, or are not those that its proposals cite.
func (st step) checkTurns() error {
	for _, turn := range st.allTurns() {
		cleaned := guard.Rescan(turn) // the question that explained a number is not at hand
		if cleaned.User != turn.User || cleaned.Assistant != turn.Assistant {
			return errors.New("a turn is not masked")
		}
	}
	for _, it := range st.Items {
		if slices.ContainsFunc(it.Turns, func(at int) bool { return at < 0 || at >= len(st.Turns) }) {
			return errors.New("a proposal cites a turn that is not there")
		}
	}
	return nil
}

// redraft makes a step's draft again, deciding afresh each item that would change what the bot reads.
func (s *Session) redraft(st step) (*Draft, error) {
	if err := st.checkTurns(); err != nil {
		return nil, err
	}
	d := s.draftOf(st)
	for _, planned := range st.Items {
		if err := d.readmit(*planned); err != nil {
			return nil, err
		}
	}
	for id, rows := range st.Contents {
		if err := d.takeRows(id, rows); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// takeRows gives a new version the contents page that the model worded when it was planned.
func (d *Draft) takeRows(id string, rows []schema.ContentsRow) error {
	entry := d.touched[id]
	if entry == nil || len(rows) != len(entry.Contents) {
		return nil // matches will tell
	}
	for i, covered := range account.RowTexts(&entry.Memory) {
		own := entry.Contents[i]
		sameChunks := rows[i].StartChunk == own.StartChunk && rows[i].EndChunk == own.EndChunk
		fits := rows[i] == own || (sameChunks && d.isSoundRow(rows[i].Text, covered))
		if !fits {
			return errors.New("a contents row does not fit its chunks")
		}
	}
	d.contents[id] = rows
	d.put(account.WithRows(entry, rows))
	return nil
}

// readmit takes a planned item into the draft. Its id is derived again, so that no edit can aim it at another point.
func (d *Draft) readmit(it item) error {
	it.Result.Farmer = d.session.farmer
	d.items = append(d.items, &it)
	if it.Result.Outcome == schema.Rejected {
		return nil
	}
	d.tidy(&it)
	d.identify(&it)
	switch {
	case it.Memory != nil && (it.Profile != nil || it.Forget != nil), it.Profile != nil && it.Forget != nil:
		return errors.New("a proposal is of two kinds")
	case it.inEffect():
		return d.decide(&it).asError()
	case it.Result.Outcome == schema.Held:
		return d.checkPrivate(it.fields()...).asError()
	}
	return errors.New("a proposal has an outcome that no plan holds")
}

// matches reports whether the draft comes to what the step showed its reviewer.
func (d *Draft) matches(st step) error {
	again, err := rawjson.Canonical(d.step())
	if err != nil {
		return err
	}
	planned, err := rawjson.Canonical(st)
	if err != nil {
		return err
	}
	if string(again) != string(planned) {
		return errors.New("its memories are not what its proposals come to")
	}
	return nil
}
