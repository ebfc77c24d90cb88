package transfer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// parseImportLine checks a line's shape, and returns its point and whose it is.
func (t *Transfer) parseImportLine(line []byte) (point store.Point, farmer string, err error) {
	givenID, fields, err := decodeLine(line)
	if err != nil {
		return point, "", err
	}
	farmer = schema.FarmerID(rawjson.Scalar(fields["farmer_id"]))
	if farmer != "" {
		fields["farmer_id"], _ = json.Marshal(farmer) // a string cannot fail
	}
	point.Payload, err = json.Marshal(fields)
	if err != nil {
		return point, "", err
	}
	if format, _ := strconv.Atoi(rawjson.Scalar(fields["format_version"])); format > store.FormatVersion {
		return point, "", fmt.Errorf("it has format %d, and this release reads up to %d; upgrade dreamer", format, store.FormatVersion)
	}
	kind := rawjson.Scalar(fields["type"])
	if strings.HasPrefix(kind, recordTypePrefix) {
		record, err := recordOf(point)
		if err != nil {
			return point, "", err
		}
		point.ID = record.ID()
		return point, record.Farmer, t.checkRecord(record)
	}

	for _, name := range requiredFields(kind) {
		var value string
		if json.Unmarshal(fields[name], &value) != nil || strings.TrimSpace(value) == "" {
			return point, "", fmt.Errorf("its payload needs %q, as text", name)
		}
	}
	if err := checkImportedMemory(point); err != nil {
		return point, "", err
	}
	point.ID, err = parseID(givenID)
	if err != nil {
		return point, "", err
	}
	onePerFarmer := farmer != "" && (kind == store.TypeProfile || kind == store.TypeSettings)
	if point.ID == "" || onePerFarmer {
		point.ID = derivedID(kind, farmer, fields, point.Payload)
	}
	return point, farmer, nil
}

func decodeLine(line []byte) (id string, fields store.Fields, err error) {
	if !utf8.Valid(line) {
		return "", nil, errors.New("it is not UTF-8; save the file as UTF-8")
	}
	var given struct {
		ID      json.RawMessage
		Payload store.Fields
	}
	const form = `each line must be one JSON object, {"id": ..., "payload": {...}}, ended by LF or CRLF`
	err = json.Unmarshal(line, &given)
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")):
		return "", nil, errors.New("it is a JSON list; " + form + "; jq -c '.[]' converts it")
	case errors.As(err, new(*json.SyntaxError)):
		return "", nil, fmt.Errorf("%w; %s", err, form)
	case err != nil:
		return "", nil, errors.New(form)
	case given.Payload == nil:
		return "", nil, errors.New(`field "payload" is missing; ` + form + "; a file of chats goes to run --turns-file")
	}
	fields, err = given.Payload.WithKnownNames()
	if err != nil {
		return "", nil, err
	}
	for _, name := range []string{"times_raised", "chunk_count", "chunk_number", "start", "end", "format_version"} {
		// Tools write 2 as "2" or 2.0, which readers would take for none.
		if count, err := strconv.Atoi(strings.TrimSuffix(rawjson.Scalar(fields[name]), ".0")); err == nil {
			fields[name] = json.RawMessage(strconv.Itoa(count))
		}
	}
	return rawjson.Scalar(given.ID), fields, nil
}

func requiredFields(kind string) []string {
	switch kind {
	case store.TypeChunk:
		return []string{"farmer_id", "episode_id"}
	case store.TypeProfile:
		return []string{"farmer_id"}
	case store.TypeKeyDoc:
		return []string{"key_name"}
	case store.TypeSettings, store.TypeCheckpoint:
		return nil
	}
	return []string{"farmer_id", "headline", "expanded"}
}

// parseID takes a UUID, the integer that another program may have chosen, or none.
func parseID(id string) (string, error) {
	if parsed, err := uuid.Parse(id); err == nil {
		return parsed.String(), nil
	}
	if _, err := strconv.ParseUint(id, 10, 64); err != nil && id != "" {
		return "", errors.New(`its "id" must be a UUID, or be left out`)
	}
	return id, nil
}

func derivedID(kind, farmer string, fields store.Fields, payload json.RawMessage) string {
	switch kind {
	case store.TypeProfile:
		return store.ProfileID(farmer)
	case store.TypeSettings:
		return store.SettingsID(farmer)
	case store.TypeKeyDoc:
		return store.KeyDocID(rawjson.Scalar(fields["key_name"]))
	}
	return store.DeriveID("amul-memory-import:" + string(payload))
}

func recordOf(point store.Point) (store.Record, error) {
	var exported exportedRecord
	err := json.Unmarshal(point.Payload, &exported)
	if err != nil || len(exported.Data) == 0 || string(exported.Data) == "null" {
		return store.Record{}, errors.New(`its bookkeeping needs "data"`)
	}
	kind := store.Kind(strings.TrimPrefix(exported.Type, recordTypePrefix))
	return store.Record{Key: store.Key{Kind: kind, Farmer: exported.Farmer, Name: exported.Name}, Data: exported.Data}, nil
}

// checkRecord refuses bookkeeping that would stop the farmer's next run.
func (t *Transfer) checkRecord(record store.Record) (err error) {
	if record.Kind.IsKey() {
		return errors.New("it is part of a key, which no export holds; remove the line, and use keys add")
	}
	if isLedgerEntry(record) && !farmerDigest.MatchString(record.Name) {
		return errors.New(`its "name" is no digest of a farmer, so it would remove nothing; use the line as export printed it`)
	}
	switch record.Kind {
	case audit.Kind:
		_, err = store.Decode[audit.Entry](record)
	case "", journal.KindLease:
		return errors.New("its type is not one that export writes")
	case journal.KindTurn:
		return checkTurnMark(record)
	case journal.KindHeld:
		return t.CheckHeld(record)
	case journal.KindFarmer:
		_, err = store.Decode[journal.FarmerRecord](record)
	case journal.KindJournal:
		return checkJournal(record)
	case moves.Kind:
		return checkMoves(record)
	case journal.KindLedger:
		_, err = store.Decode[journal.Removals](record)
	case journal.KindPruned:
		_, err = store.Decode[journal.Pruned](record)
	case journal.KindDecision:
		_, err = store.Decode[journal.Decision](record)
	case journal.KindErasure:
		_, err = store.Decode[journal.ErasureMark](record)
	}
	return err
}

// checkJournal refuses a journal whose replay would write a key, or drop its revocation.
func checkJournal(record store.Record) error {
	change, err := journal.Decode(record)
	if err != nil {
		return err
	}
	touched := slices.Clone(change.Drop)
	for _, written := range change.Records {
		touched = append(touched, written.Key)
	}
	if change.Erasure != nil {
		touched = append(touched, change.Erasure.Key)
	}
	for _, key := range touched {
		if key.Kind.IsKey() || key.Kind == journal.KindJournal {
			return errors.New("its journal changes a key or another journal, which none that we write does")
		}
	}
	if change.Next != nil {
		return checkJournal(store.Record{Key: record.Key, Data: change.Next})
	}
	return nil
}

func checkTurnMark(record store.Record) error {
	mark, err := store.Decode[journal.TurnMark](record)
	if err != nil {
		return err
	}
	states := []journal.TurnState{
		journal.TurnDone, journal.TurnRejected, journal.TurnPending, journal.TurnParked, journal.TurnForgotten,
	}
	if !slices.Contains(states, mark.State) {
		return fmt.Errorf(`its "state" must be one of %v`, states)
	}
	return nil
}

// checkImportedMemory refuses a layout that would make a short line cost without bound to embed.
func checkImportedMemory(point store.Point) error {
	if header, err := store.DecodeHeader(point); err != nil || !header.IsMemory() {
		return err
	}
	memory, err := store.DecodeMemory(point)
	if badTime, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf(`a time in its "statements" is %q; write it as 2026-03-01T04:00:00Z`, badTime.Value)
	}
	length := utf8.RuneCountInString(memory.Account)
	covered := 0
	for _, chunk := range memory.Chunks {
		covered += max(min(chunk.End, length)-max(chunk.Start, 0), 1)
		if covered > 2*length {
			return errors.New(`its "chunks" cover its text more than twice; leave them out, and they are cut afresh`)
		}
	}
	return err
}
