package transfer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

// MaxImportLine is the longest line that an import reads, in bytes.
const MaxImportLine = 16 << 20

// importFile is an export whose every line has been checked, kept in an unlinked file so that it can be read farmer by farmer.
type importFile struct {
	spool    *os.File
	byFarmer map[string][]importLine
}

type importLine struct {
	id     string
	offset int64
	size   int
}

func (t *Transfer) readImport(in io.Reader) (*importFile, error) {
	spool, err := os.CreateTemp("", "dreamer-import-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(spool.Name()) // where an open file cannot be unlinked, close does it
	file := &importFile{spool: spool, byFarmer: map[string][]importLine{}}
	if err := t.spoolLines(in, file); err != nil {
		file.close()
		return nil, err
	}
	return file, nil
}

func (t *Transfer) spoolLines(in io.Reader, file *importFile) error {
	scanner := bufio.NewScanner(textfile.Decode(in))
	scanner.Buffer(nil, MaxImportLine)
	out := bufio.NewWriter(file.spool)
	digests := map[string]string{}
	var number int
	var offset int64
	for scanner.Scan() {
		number++
		if len(bytes.TrimSpace(scanner.Bytes())) == 0 {
			continue
		}
		point, farmer, err := t.parseImportLine(scanner.Bytes())
		if err != nil {
			return fault.Input("line %d: %w; nothing was imported", number, err)
		}
		digest := text.Digest(string(point.Payload))
		earlier, twice := digests[point.ID]
		if twice && earlier != digest {
			return fault.Input("line %d: id %s is on an earlier line with another payload; nothing was imported", number, point.ID)
		}
		if twice {
			continue
		}
		if _, err := out.Write(point.Payload); err != nil {
			return err
		}
		digests[point.ID] = digest
		file.byFarmer[farmer] = append(file.byFarmer[farmer], importLine{id: point.ID, offset: offset, size: len(point.Payload)})
		offset += int64(len(point.Payload))
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fault.Input("line %d is longer than the limit of %d MiB; an export has one point a line", number+1, MaxImportLine>>20)
	}
	if scanner.Err() != nil {
		return fault.Input("%w", scanner.Err())
	}
	return out.Flush()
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
