package file

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
	"github.com/amulmemory/amul-memory/schema"
)

type turnField struct {
	name     string
	column   fields.Column
	required bool
}

var turnFields = [...]turnField{
	{"id", fields.ID, false},
	{"farmer", fields.Farmer, true},
	{"session", fields.Session, false},
	{"time", fields.Time, true},
	{"user", fields.User, true},
	{"assistant", fields.Assistant, false},
}

// readTurn checks a row of a turns file. A time with no offset is in zone.
func readTurn(r *fields.Row, zone *time.Location) (source.Verdict, error) {
	useStandIns(r)
	for _, field := range turnFields {
		switch kind := r[field.column].Type; {
		case kind == gjson.JSON:
			return source.Verdict{}, fmt.Errorf("field %q must be text, not a list or an object", field.name)
		case kind == gjson.Null && field.required:
			return source.Verdict{}, fmt.Errorf("field %q is missing; %s", field.name, fields.TurnsFileForm)
		}
	}
	if r[fields.Farmer].IsBool() {
		return source.Verdict{}, errors.New(`field "farmer" is not an id; give the farmer's phone number or another id`)
	}
	said, err := source.ParseTime(r.Label(fields.Time), zone)
	if err != nil {
		return source.Verdict{}, fmt.Errorf(`field "time" %w`, err)
	}
	turn := schema.Turn{
		ID:        r.Text(fields.ID),
		Farmer:    r.Text(fields.Farmer),
		Session:   r.Text(fields.Session),
		Time:      said,
		User:      r.Text(fields.User),
		Assistant: r.Text(fields.Assistant),
	}
	return source.CheckTurn(turn, zone)
}

var clockAlone = regexp.MustCompile(`^\p{Nd}{1,2}:`)

// useStandIns reads a sheet that has questions and answers, a phone column, or the date apart from the clock.
func useStandIns(r *fields.Row) {
	standIn(r, fields.Question, fields.Message, fields.Input)
	if !r[fields.Assistant].Exists() {
		standIn(r, fields.Answer, fields.Reply, fields.Output)
	}
	// Beside a question, "user" is who asked it, unless it pairs with "assistant".
	isPair := r[fields.User].Exists() && r[fields.Assistant].Exists() && !r[fields.Answer].Exists()
	if r[fields.Question].Exists() && !isPair {
		r[fields.User] = r[fields.Question]
	}
	if r[fields.Answer].Exists() && (r[fields.Question].Exists() || !r[fields.Assistant].Exists()) {
		r[fields.Assistant] = r[fields.Answer]
	}
	standIn(r, fields.Farmer, fields.Phone)
	if !r[fields.Time].Exists() {
		r[fields.Time] = r[fields.Date]
	} else if r[fields.Date].Exists() && clockAlone.MatchString(r.Label(fields.Time)) {
		r[fields.Time] = gjson.Result{Type: gjson.String, Str: r.Label(fields.Date) + " " + r.Label(fields.Time)}
	}
}

// standIn fills a column that the row lacks from the first of the others that it has.
func standIn(r *fields.Row, column fields.Column, others ...fields.Column) {
	for _, other := range others {
		if !r[column].Exists() {
			r[column] = r[other]
		}
	}
}
