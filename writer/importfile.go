package writer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

const maxImportLine = 16 << 20

// importFile is an export whose every line has been checked, kept in an unlinked file so that it can be read farmer by farmer.
type importFile struct {
	spool    *os.File
	byFarmer map[string][]importLine
}

type importLine struct {
	id           string
	offset, size int64
}

func readImport(in io.Reader) (_ *importFile, err error) {
	spool, err := os.CreateTemp("", "dreamer-import-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(spool.Name()) // where an open file cannot be unlinked, close does it
	file := &importFile{spool, map[string][]importLine{}}
	defer func() {
		if err != nil {
			file.close()
		}
	}()
	scanner, out := bufio.NewScanner(textfile.Decode(in)), bufio.NewWriter(spool)
	scanner.Buffer(nil, maxImportLine)
	seen := map[string]string{}
	number, offset := 0, int64(0)
	for scanner.Scan() {
		if number++; len(bytes.TrimSpace(scanner.Bytes())) == 0 {
			continue
		}
		point, farmer, err := parseImportLine(scanner.Bytes())
		if err != nil {
			return nil, fault.Input("line %d: %w; nothing was imported", number, err)
		}
		content := text.Digest(string(point.Payload))
		if earlier, twice := seen[point.ID]; twice && earlier != content {
			return nil, fault.Input("line %d: id %s is on an earlier line with another payload; nothing was imported", number, point.ID)
		} else if twice {
			continue
		}
		if _, err := out.Write(point.Payload); err != nil {
			return nil, err
		}
		seen[point.ID], file.byFarmer[farmer] = content, append(file.byFarmer[farmer], importLine{point.ID, offset, int64(len(point.Payload))})
		offset += int64(len(point.Payload))
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return nil, fault.Input("line %d is longer than the limit of %d MiB; an export has one point a line", number+1, maxImportLine>>20)
	} else if scanner.Err() != nil {
		return nil, fault.Input("%w", scanner.Err())
	}
	return file, out.Flush()
}

func (f *importFile) points(farmer string) ([]store.Point, error) {
	var points []store.Point
	for _, line := range f.byFarmer[farmer] {
		payload := make([]byte, line.size)
		if _, err := f.spool.ReadAt(payload, line.offset); err != nil {
			return nil, err
		}
		points = append(points, store.Point{ID: line.id, Payload: payload})
	}
	return points, nil
}

func (f *importFile) close() {
	_ = f.spool.Close()
	_ = os.Remove(f.spool.Name())
}

// parseImportLine checks a line's shape, and returns its point and whose it is.
func parseImportLine(line []byte) (point store.Point, farmer string, err error) {
	if !utf8.Valid(line) {
		return point, "", errors.New("it is not UTF-8; save the file as UTF-8")
	}
	var given struct {
		ID      json.RawMessage
		Payload store.Fields
	}
	const form = `each line must be one JSON object, {"id": ..., "payload": {...}}, ended by LF or CRLF`
	switch err := json.Unmarshal(line, &given); {
	case bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")):
		return point, "", errors.New("it is a JSON list; " + form + "; jq -c '.[]' converts it")
	case errors.As(err, new(*json.SyntaxError)):
		return point, "", fmt.Errorf("%w; %s", err, form)
	case err == nil && given.Payload == nil:
		return point, "", errors.New(`field "payload" is missing; ` + form + "; a file of chats goes to run --turns-file")
	case err != nil:
		return point, "", errors.New(form)
	}
	fields, err := given.Payload.WithKnownNames()
	if err != nil {
		return point, "", err
	}
	for _, name := range []string{"times_raised", "chunk_count", "chunk_number", "start", "end", "format_version"} {
		// Tools write 2 as "2" or 2.0, which readers would take for none.
		if count, err := strconv.Atoi(strings.TrimSuffix(scalar(fields[name]), ".0")); err == nil {
			fields[name] = json.RawMessage(strconv.Itoa(count))
		}
	}
	kind := scalar(fields["type"])
	if farmer = schema.FarmerID(scalar(fields["farmer_id"])); farmer != "" {
		fields["farmer_id"], _ = json.Marshal(farmer) // a string cannot fail
	}
	if point.Payload, err = json.Marshal(fields); err != nil {
		return point, "", err
	}
	if format, _ := strconv.Atoi(scalar(fields["format_version"])); format > store.FormatVersion {
		return point, "", fmt.Errorf("it has format %d, and this release reads up to %d; upgrade dreamer", format, store.FormatVersion)
	}
	if strings.HasPrefix(kind, recordTypePrefix) {
		record, err := importedRecord(point)
		point.ID = record.ID()
		return point, record.Farmer, err
	}

	required, fixedID := []string{"farmer_id", "headline", "expanded"}, store.DeriveID("amul-memory-import:"+string(point.Payload))
	switch kind {
	case store.TypeChunk:
		required = []string{"farmer_id", "episode_id"}
	case store.TypeProfile:
		required, fixedID = []string{"farmer_id"}, store.ProfileID(farmer)
	case store.TypeSettings:
		required, fixedID = nil, store.SettingsID(farmer)
	case store.TypeKeyDoc:
		required, fixedID = []string{"key_name"}, store.KeyDocID(scalar(fields["key_name"]))
	case store.TypeCheckpoint:
		required = nil
	}
	for _, name := range required {
		var value string
		if json.Unmarshal(fields[name], &value) != nil || strings.TrimSpace(value) == "" {
			return point, "", fmt.Errorf("its payload needs %q, as text", name)
		}
	}
	if err := checkImportedMemory(point); err != nil {
		return point, "", err
	}
	id := scalar(given.ID)
	if parsed, err := uuid.Parse(id); err == nil {
		id = parsed.String()
	} else if _, err := strconv.ParseUint(id, 10, 64); err != nil && id != "" {
		return point, "", errors.New(`its "id" must be a UUID, or be left out`)
	}
	if point.ID = id; id == "" || (farmer != "" && slices.Contains([]string{store.TypeProfile, store.TypeSettings}, kind)) {
		point.ID = fixedID
	}
	return point, farmer, nil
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
	length, covered := utf8.RuneCountInString(memory.Account), 0
	for _, chunk := range memory.Chunks {
		if covered += max(min(chunk.End, length)-max(chunk.Start, 0), 1); covered > 2*length {
			return errors.New(`its "chunks" cover its text more than twice; leave them out, and they are cut afresh`)
		}
	}
	return err
}

// scalar returns a JSON string or number as text.
func scalar(value json.RawMessage) string {
	texts := schema.Metadata{"": value}.Texts("")
	if len(texts) != 1 {
		return ""
	}
	return texts[0]
}

func importedRecord(point store.Point) (store.Record, error) {
	var exported exportedRecord
	if err := json.Unmarshal(point.Payload, &exported); err != nil || len(exported.Data) == 0 || string(exported.Data) == "null" {
		return store.Record{}, errors.New(`its bookkeeping needs "data"`)
	}
	kind := store.Kind(strings.TrimPrefix(exported.Type, recordTypePrefix))
	record := store.Record{Key: store.Key{Kind: kind, Farmer: exported.Farmer, Name: exported.Name}, Data: exported.Data}
	var err error
	switch kind {
	case "", kindLease:
		err = errors.New("its type is not one that export writes")
	case kindTurn:
		var mark turnMark
		states := []turnState{turnDone, turnRejected, turnPending, turnParked, turnForgotten}
		if mark, err = store.Decode[turnMark](record); err == nil && !slices.Contains(states, mark.State) {
			err = fmt.Errorf(`its "state" must be one of %v`, states)
		}
	case kindFarmer:
		_, err = store.Decode[farmerRecord](record)
	case kindJournal:
		_, err = store.Decode[change](record)
	case kindHeld:
		_, err = store.Decode[heldRecord](record)
	case kindErasure:
		_, err = store.Decode[erasureMark](record)
	}
	return record, err
}
