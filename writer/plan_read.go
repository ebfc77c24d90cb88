package writer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

// maxFarmerBytes bounds what reading a plan holds at once. The plan itself has no limit.
const maxFarmerBytes = 256 << 20

// planReader reads a plan's JSON form, as often as asked, holding one farmer at a time.
type planReader struct {
	in io.ReadSeeker
	// head is the plan without its farmers, and digests what the first reading found of them.
	head    planFile
	digests []string
}

// readPlan reads the whole plan once, and refuses one that was edited or cut short.
func readPlan(in io.ReadSeeker) (*planReader, error) {
	reader := &planReader{in: in}
	damaged := false
	head, err := reader.decode(func(raw json.RawMessage) error {
		// The format may come last, and a later one is no damage.
		_, digest, err := decodeFarmer(raw)
		damaged = damaged || err != nil
		reader.digests = append(reader.digests, digest)
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case head.Format < 1:
		return nil, fault.Input("this is not a plan: it has no plan_format; %s", remakePlan)
	case head.Format > planFormat:
		return nil, fault.Input("the plan has format %d, and this release reads up to %d; upgrade dreamer", head.Format, planFormat)
	case damaged || head.checksumOf(reader.digests) != head.Checksum:
		return nil, errEdited
	}
	reader.head = head
	return reader, nil
}

// each reads the farmers again, and stops at one who is not as he was.
func (r *planReader) each(visit func(farmerPlan) error) error {
	at := 0
	_, err := r.decode(func(raw json.RawMessage) error {
		farmer, digest, err := decodeFarmer(raw)
		if err != nil || at >= len(r.digests) || digest != r.digests[at] {
			return errEdited
		}
		at++
		return visit(farmer)
	})
	if err == nil && at < len(r.digests) {
		return errEdited
	}
	return err
}

func decodeFarmer(raw json.RawMessage) (farmer farmerPlan, digest string, err error) {
	if err := json.Unmarshal(raw, &farmer); err != nil {
		return farmer, "", err
	}
	if farmer.isHollow() {
		return farmer, "", errEdited
	}
	digest, err = farmer.digest()
	return farmer, digest, err
}

// decode hands each farmer to visit, and returns the rest of the plan. Its fields may come in any order.
func (r *planReader) decode(visit func(json.RawMessage) error) (head planFile, err error) {
	if _, err := r.in.Seek(0, io.SeekStart); err != nil {
		return head, err
	}
	d := &planDecoder{window: &io.LimitedReader{R: textfile.Decode(r.in), N: maxFarmerBytes}}
	d.Decoder = json.NewDecoder(d.window)
	fields := map[string]any{
		"plan_format": &head.Format,
		"store":       &head.Store,
		"embedder":    &head.Embedder,
		"checksum":    &head.Checksum,
	}
	if err := d.expect('{'); err != nil {
		return head, r.notAPlan(d, err)
	}
	for d.More() {
		key, err := d.Token()
		name, _ := key.(string)
		switch {
		case err != nil:
		case name == "farmers":
			err = d.farmers(visit)
		case fields[name] != nil:
			err = d.Decode(fields[name])
		default:
			err = d.Decode(new(json.RawMessage))
		}
		if err != nil {
			return head, r.notAPlan(d, err)
		}
	}
	if err := d.expect('}'); err != nil {
		return head, r.notAPlan(d, err)
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return head, r.notAPlan(d, errors.New("something follows its end"))
	}
	return head, nil
}

// notAPlan words an error of decoding. One of the visitor's stays as it is.
func (r *planReader) notAPlan(d *planDecoder, err error) error {
	switch {
	case d.refused:
		return err
	case d.window.N == 0:
		return fault.Input("one farmer of the plan passes the limit of %d MiB; check that it is the right file", maxFarmerBytes>>20)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fault.Input("this is not a plan: it is empty or cut short; %s", remakePlan)
	}
	return fault.Input("this is not a plan: from line %d: %w; %s", r.lineAt(d.InputOffset()), err, remakePlan)
}

func (r *planReader) lineAt(offset int64) int {
	line := 1
	if _, err := r.in.Seek(0, io.SeekStart); err != nil {
		return line
	}
	before := io.LimitReader(textfile.Decode(r.in), offset)
	buffer := make([]byte, 1<<16)
	for {
		n, err := before.Read(buffer)
		line += bytes.Count(buffer[:n], []byte("\n"))
		if err != nil {
			return line
		}
	}
}

type planDecoder struct {
	*json.Decoder
	window *io.LimitedReader
	// refused is set once the visitor has returned an error.
	refused bool
}

func (d *planDecoder) expect(delimiter json.Delim) error {
	token, err := d.Token()
	if err == nil && token != delimiter {
		return fmt.Errorf("%q is missing", delimiter)
	}
	return err
}

func (d *planDecoder) farmers(visit func(json.RawMessage) error) error {
	token, err := d.Token()
	if err != nil || token == nil {
		return err
	}
	if token != json.Delim('[') {
		return errors.New("farmers is not a list")
	}
	for d.More() {
		d.window.N = maxFarmerBytes
		var raw json.RawMessage
		if err := d.Decode(&raw); err != nil {
			return err
		}
		if err := visit(raw); err != nil {
			d.refused = true
			return err
		}
	}
	return d.expect(']')
}
