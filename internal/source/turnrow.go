package source

import (
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/schema"
)

const turnsFileForm = `write one {"id", "farmer", "session", "time", "user", "assistant"} object a line`

type turnField struct {
	name     string
	column   column
	required bool
}

var turnFields = [...]turnField{
	{"id", colID, false},
	{"farmer", colFarmer, true},
	{"session", colSession, false},
	{"time", colTime, true},
	{"user", colUser, true},
	{"assistant", colAssistant, false},
}

// readTurn checks a row of a turns file. A time with no offset is in zone.
func readTurn(r *row, zone *time.Location) (verdict, error) {
	r.useStandIns()
	for _, field := range turnFields {
		switch kind := r[field.column].Type; {
		case kind == gjson.JSON:
			return verdict{}, fmt.Errorf("field %q must be text, not a list or an object", field.name)
		case kind == gjson.Null && field.required:
			return verdict{}, fmt.Errorf("field %q is missing; %s", field.name, turnsFileForm)
		}
	}
	if r[colFarmer].IsBool() {
		return verdict{}, errors.New(`field "farmer" is not an id; give the farmer's phone number or another id`)
	}
	said, err := parseTime(r.label(colTime), zone)
	if err != nil {
		return verdict{}, fmt.Errorf(`field "time" %w`, err)
	}
	turn := schema.Turn{
		ID:        r.text(colID),
		Farmer:    r.text(colFarmer),
		Session:   r.text(colSession),
		Time:      said,
		User:      r.text(colUser),
		Assistant: r.text(colAssistant),
	}
	return checkTurn(turn, zone)
}
