package source

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"github.com/amulmemory/amul-memory/schema"
)

const turnsFileForm = `write one {"id", "farmer", "session", "time", "user", "assistant"} object a line`

// maxIDChars bounds the id of a turn, a farmer or a session.
const maxIDChars = 256

type turnField struct {
	name     string
	column   column
	required bool
	maxChars int
}

var turnFields = [...]turnField{
	{"id", colID, false, maxIDChars},
	{"farmer", colFarmer, true, maxIDChars},
	{"session", colSession, false, maxIDChars},
	{"time", colTime, true, maxIDChars},
	{"user", colUser, true, schema.MaxUserChars},
	{"assistant", colAssistant, false, schema.MaxAssistantChars},
}

// readTurn checks a row of a turns file. A time with no offset is in zone.
func readTurn(r *row, zone *time.Location) (verdict, error) {
	r.useStandIns()
	for _, field := range turnFields {
		text, isText := textOf(r[field.column])
		switch {
		case r[field.column].Type == gjson.JSON:
			return verdict{}, fmt.Errorf("field %q must be text, not a list or an object", field.name)
		case !isText && field.required:
			return verdict{}, fmt.Errorf("field %q is missing; %s", field.name, turnsFileForm)
		case isLonger(text, field.maxChars):
			return verdict{}, fmt.Errorf("field %q has %d characters, over the limit of %d; shorten it", field.name, utf8.RuneCountInString(text), field.maxChars)
		}
	}
	turn := schema.Turn{ID: r.label(colID), Session: r.label(colSession)}
	turn.User, _ = textOf(r[colUser])
	turn.Assistant, _ = textOf(r[colAssistant])
	var err error
	if turn.Farmer, err = savedFarmer(r[colFarmer]); err != nil {
		return verdict{}, fmt.Errorf(`field "farmer" %w`, err)
	}
	if turn.Time, err = parseTime(r.label(colTime), zone); err != nil {
		return verdict{}, fmt.Errorf(`field "time" %w`, err)
	}
	if turn.ID, err = exactNumber(turn.ID); err != nil {
		return verdict{}, fmt.Errorf(`field "id" %w`, err)
	}
	if turn.Session, err = exactNumber(turn.Session); err != nil {
		return verdict{}, fmt.Errorf(`field "session" %w`, err)
	}
	switch {
	case isAnonymous(turn.Farmer):
		return verdict{skip: SkipAnonymous}, nil
	case !hasText(turn.User):
		return verdict{skip: SkipNoQuestion}, nil
	}
	return verdict{turn: completed(turn, zone)}, nil
}

func isLonger(text string, maxChars int) bool {
	return len(text) > maxChars && utf8.RuneCountInString(text) > maxChars
}

// spreadsheetPhone is a phone number as a spreadsheet leaves it: forced to be text, grouped, or with decimals.
var spreadsheetPhone = regexp.MustCompile(`^(?:'|=")?(\+?[\d, -]+?)(?:[.,]00?)?"?$`)

// savedFarmer undoes what spreadsheets do to a phone number, and normalises the id.
func savedFarmer(value gjson.Result) (string, error) {
	id, _ := textOf(value)
	if isPhone(id) {
		return id, nil
	}
	id, err := exactNumber(strings.TrimSpace(id))
	switch {
	case err != nil:
		return "", err
	case id == "":
		return "", errors.New("is empty; give the farmer's phone number or another id")
	case value.IsBool() || strings.ContainsFunc(id, unicode.IsControl):
		return "", errors.New("is not an id; give the farmer's phone number or another id, on one line")
	}
	if parts := spreadsheetPhone.FindStringSubmatch(strings.Map(visible, norm.NFKC.String(id))); parts != nil {
		if farmer := schema.FarmerID(strings.ReplaceAll(parts[1], ",", "")); isPhone(farmer) {
			return farmer, nil
		}
	}
	return schema.FarmerID(id), nil
}

// visible drops the marks of direction and joining that come along when a number is copied from a chat.
func visible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
