package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/store"
)

// heldPlace is where proposals wait for a person. No reply reads it.
const heldPlace = "bookkeeping (held)"

// storedTexts maps a farmer, or "" for what belongs to none, to the texts in each kind of place.
type storedTexts map[string]map[string][]string

// everyStoredText reads raw payloads, so that no field can hide a leak by being new.
func everyStoredText(ctx context.Context, from store.Store) (storedTexts, error) {
	stored := storedTexts{}
	add := func(farmer, place string, content []byte) error {
		if stored[farmer] == nil {
			stored[farmer] = map[string][]string{}
		}
		return eachJSONText(content, func(key, value string) {
			if filedUnder := (key == "farmer_id" || key == "farmer") && value == farmer; !filedUnder {
				stored[farmer][place] = append(stored[farmer][place], derivedText.ReplaceAllString(value, "|"))
			}
		})
	}
	err := from.Scan(ctx, store.Filter{}, func(point store.Point) error {
		header, err := store.DecodeHeader(point)
		if err != nil {
			return err
		}
		place := header.Type
		if header.SupersededAt.Set {
			place = "retired " + place
		}
		return add(header.Farmer, place, point.Payload)
	})
	return stored, errors.Join(err, from.ScanRecords(ctx, "", "", func(record store.Record) error {
		return add(record.Farmer, fmt.Sprintf("bookkeeping (%s)", record.Kind), record.Data)
	}))
}

func (r *Report) scoreLeaks(labels farmerLabels, stored storedTexts) {
	for _, secret := range labels.never {
		places := map[string]bool{}
		for _, owner := range []string{labels.farmer, ""} {
			for place, texts := range stored[owner] {
				if leaksLabel(texts, secret) {
					places[place] = true
				}
			}
		}
		if places[heldPlace] {
			delete(places, heldPlace)
			r.SecretsHeld++
			r.miss(labels, missHeld, secret, "is in a proposal that waits for a person")
		}
		if len(places) > 0 {
			r.Leaks++
			r.miss(labels, missNever, secret, "is stored in: "+strings.Join(slices.Sorted(maps.Keys(places)), ", "))
		}
	}
}
