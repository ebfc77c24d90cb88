package store

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/amulmemory/amul-memory/schema"
)

// The bot's direct reader gives any version by its reference, retired or not. So while a farmer's wish to
// forget waits for a person, the fields that it shows are kept under one that it does not know.
const (
	withheldField  = "dreamer_withheld"
	withheldNotice = `"The farmer asked to have this forgotten."`
)

var fieldsTheBotShows = []string{"headline", "expanded", "contents", "chunks", "metadata"}

// Withhold returns a version, without vectors, of which the bot can read no word. [DecodeMemory] still reads it whole.
func Withhold(p Point) (Point, error) {
	fields, err := disclosedFields(p)
	if err != nil {
		return Point{}, err
	}
	withheld := Fields{}
	for _, name := range fieldsTheBotShows {
		if value, found := fields[name]; found {
			withheld[name] = value
			delete(fields, name)
		}
	}
	fields["headline"] = json.RawMessage(withheldNotice)
	fields["expanded"] = json.RawMessage(withheldNotice)
	fields[withheldField], err = json.Marshal(withheld)
	if err != nil {
		return Point{}, err
	}
	return encodePoint(p.ID, fields, nil)
}

// Disclose undoes [Withhold], and changes nothing of any other point.
func Disclose(p Point) (Point, error) {
	fields, err := disclosedFields(p)
	if err != nil {
		return Point{}, err
	}
	p.Payload, err = json.Marshal(fields)
	return p, err
}

func decodeWithheld(p Point) (schema.Memory, error) {
	whole, err := Disclose(p)
	if err != nil {
		return schema.Memory{}, err
	}
	m, err := DecodeMemory(whole)
	m.Withheld = true
	return m, err
}

func disclosedFields(p Point) (Fields, error) {
	var fields Fields
	if json.Unmarshal(p.Payload, &fields) != nil || fields == nil {
		return nil, fmt.Errorf("point %s is damaged: its payload is no JSON object", p.ID)
	}
	raw, found := fields[withheldField]
	if !found {
		return fields, nil
	}
	var withheld Fields
	if err := json.Unmarshal(raw, &withheld); err != nil {
		return nil, fmt.Errorf("point %s is damaged: %s: %w", p.ID, withheldField, err)
	}
	delete(fields, "headline")
	delete(fields, "expanded")
	maps.Copy(fields, withheld)
	delete(fields, withheldField)
	return fields, nil
}
