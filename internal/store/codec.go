package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/amulmemory/amul-memory/schema"
)

// Fields is a payload split at its top level.
type Fields map[string]json.RawMessage

// Header holds the payload fields that say what a point is and whose.
type Header struct {
	Type   string `json:"type"`
	Farmer string `json:"farmer_id"`
	// Episode, Number, Start and End are set on chunks.
	Episode      string `json:"episode_id"`
	Number       int    `json:"chunk_number"`
	Start        int    `json:"start"`
	End          int    `json:"end"`
	SupersededAt Time   `json:"superseded_at"`
	EmbedModel   string `json:"embed_model"`
	Format       int    `json:"format_version"`
}

// IsMemory reports whether the point is a version of a memory.
func (h Header) IsMemory() bool { return !slices.Contains(InternalTypes(), h.Type) }

// DecodeHeader reads a point's header.
func DecodeHeader(p Point) (Header, error) {
	var header Header
	if err := decodePayload(p, &header); err != nil {
		return header, err
	}
	if header.Format > FormatVersion {
		return header, fmt.Errorf("point %s has format %d, and this release reads up to %d; upgrade dreamer",
			p.ID, header.Format, FormatVersion)
	}
	return header, nil
}

// decodePayload leaves a field of an unexpected type at its zero value: other programs write to the
// collection too, and one odd field must not make a farmer's memories unreadable.
//
// Decoding is most of the time of a search. The fast decoder stops at an odd field, so such a payload
// goes to the standard one, which reads on.
func decodePayload[T any](p Point, into *T) error {
	rest, err := fastjson.Parse(p.Payload, into, fastjson.DontMatchCaseInsensitiveStructFields)
	if err == nil && len(rest) == 0 {
		return nil
	}
	*into = *new(T)
	err = json.Unmarshal(p.Payload, into)
	if err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return fmt.Errorf("point %s is damaged: %w", p.ID, err)
	}
	return nil
}

// DecodeMemory reads a memory as any release, or the earlier Python service, stored it.
// The ids that format 1 lacks depend on other versions, so package memory derives them.
func DecodeMemory(p Point) (schema.Memory, error) {
	var stored struct {
		schema.Memory
		ExpiresAt    Time             `json:"expires_at"`
		FirstSaid    Time             `json:"first_source_ts"`
		LastSaid     Time             `json:"source_ts"`
		StaffWroteAt Time             `json:"staff_ts"`
		SupersededAt Time             `json:"superseded_at"`
		RecordedAt   Time             `json:"recorded_at"`
		Evidence     []storedEvidence `json:"evidence"`
		Links        []schema.Link    `json:"links"`
		WithheldText Fields           `json:"dreamer_withheld"`
	}
	if err := decodePayload(p, &stored); err != nil {
		return schema.Memory{}, err
	}
	if stored.WithheldText != nil && fieldsOtherThan(p.Payload, nil)[withheldField] != nil { // in this very spelling
		return decodeWithheld(p)
	}
	m := stored.Memory
	m.ID = p.ID
	m.ExpiresAt = stored.ExpiresAt.Time
	m.RecordedAt = stored.RecordedAt.Time
	m.LastSaid = stored.LastSaid.Time
	m.FirstSaid = stored.FirstSaid.Time
	if m.FirstSaid.IsZero() && m.LastSaid.Equal(stored.StaffWroteAt.Time) { // from staff alone, and dated for the bot
		m.LastSaid = time.Time{}
	}
	if m.FirstSaid.IsZero() {
		m.FirstSaid = m.LastSaid
	}
	m.StaffWroteAt = stored.StaffWroteAt.Time
	m.SupersededAt = stored.SupersededAt.Time
	if stored.SupersededAt.Set && m.SupersededAt.IsZero() {
		m.SupersededAt = time.Unix(0, 0).UTC() // the bot takes any value, even "", as retired
	}
	m.Evidence = decodeEvidence(stored.Evidence)
	m.OtherLinks = linksWithoutField(stored.Links)
	return m, nil
}

// linksWithoutField drops the links that a flat field repeats. Other programs change only the flat
// fields, so where the two differ, the flat field is right.
func linksWithoutField(stored []schema.Link) []schema.Link {
	var links []schema.Link
	for _, link := range stored {
		if !link.Kind.HasField() && link.Kind != "" && link.To != "" {
			links = append(links, link)
		}
	}
	return links
}

// Foreign reports whether another program, such as the earlier Python service, wrote the account.
// Such an entry has no statements, may lack chunks and contents, and its vectors may embed other words.
func (e *Entry) Foreign() bool { return len(e.Statements) == 0 }

type storedEvidence struct {
	schema.Evidence
	Time Time `json:"time"`
}

func decodeEvidence(stored []storedEvidence) (evidence []schema.Evidence) {
	for _, e := range stored {
		e.Evidence.Time = e.Time.Time
		evidence = append(evidence, e.Evidence)
	}
	return evidence
}

// EncodeMemory makes the point of a memory, without vectors. Unknown adds fields that other programs wrote.
func EncodeMemory(m schema.Memory, unknown Fields) (Point, error) {
	type payload struct {
		Type string `json:"type"`
		schema.Memory
		Links      []schema.Link `json:"links,omitempty"`
		ChunkCount int           `json:"chunk_count"`
		Format     int           `json:"format_version"`
	}
	stored := payload{Type: TypeMemory, Memory: m, Links: m.Links(), ChunkCount: len(m.Chunks), Format: FormatVersion}
	stored.ID = ""
	stored.OtherLinks = nil
	stored.LastSaid = m.LastMentioned()
	stored.Turns = orEmpty(m.Turns)
	stored.Sessions = orEmpty(m.Sessions)
	stored.Evidence = orEmpty(m.Evidence)
	stored.Chunks = orEmpty(m.Chunks)
	stored.Contents = orEmpty(m.Contents)
	if m.Metadata == nil {
		stored.Metadata = schema.Metadata{}
	}
	point, err := encodePoint(m.ID, stored, unknown)
	if err != nil || !m.Withheld || m.Current() {
		return point, err
	}
	return Withhold(point)
}

// EncodeChunk makes the point of one of m's chunks, without its vector. It is retired if m is.
func EncodeChunk(m *schema.Memory, chunk schema.Chunk) (Point, error) {
	return encodePoint(ChunkID(m.ID, chunk.Number), struct {
		Type         string    `json:"type"`
		Farmer       string    `json:"farmer_id"`
		Episode      string    `json:"episode_id"`
		Number       int       `json:"chunk_number"`
		Start        int       `json:"start"`
		End          int       `json:"end"`
		SupersededAt time.Time `json:"superseded_at,omitzero"`
		EmbedModel   string    `json:"embed_model"`
	}{
		Type:         TypeChunk,
		Farmer:       m.Farmer,
		Episode:      m.ID,
		Number:       chunk.Number,
		Start:        chunk.Start,
		End:          chunk.End,
		SupersededAt: m.SupersededAt,
		EmbedModel:   m.EmbedModel,
	}, nil)
}

// UnknownFields returns the fields of a memory's payload that [EncodeMemory] would not write.
func UnknownFields(payload json.RawMessage) Fields {
	return fieldsOtherThan(payload, memoryFields)
}

var memoryFields = func() []string {
	names := []string{"type", "links", "chunk_count", "format_version", withheldField}
	for field := range reflect.TypeFor[schema.Memory]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}()

func fieldsOtherThan(payload json.RawMessage, known []string) Fields {
	var fields Fields
	if json.Unmarshal(payload, &fields) != nil {
		return nil
	}
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return slices.Contains(known, name) })
	return fields
}

func encodePoint[T any](id string, known T, unknown Fields) (Point, error) {
	payload, err := json.Marshal(known)
	if err != nil {
		return Point{}, fmt.Errorf("encode point %s: %w", id, err)
	}
	if len(unknown) == 0 {
		return Point{ID: id, Payload: payload}, nil
	}
	more, err := json.Marshal(unknown)
	if err != nil {
		return Point{}, fmt.Errorf("encode point %s: %w", id, err)
	}
	// The two objects are joined as text, which keeps our own fields in their order.
	payload = slices.Concat(bytes.TrimSuffix(payload, []byte("}")), []byte(","), bytes.TrimPrefix(more, []byte("{")))
	return Point{ID: id, Payload: payload}, nil
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// WithKnownNames returns the fields with those of the stored format respelled in lower case, as a person's tools may not keep it.
func (f Fields) WithKnownNames() (Fields, error) {
	respelled := make(Fields, len(f))
	for name, value := range f {
		lower := strings.ToLower(strings.TrimSpace(name))
		if slices.Contains(memoryFields, lower) || slices.Contains(otherFields, lower) {
			name = lower
		}
		if _, twice := respelled[name]; twice {
			return nil, fmt.Errorf("it has %q twice, in different case", name)
		}
		respelled[name] = value
	}
	return respelled, nil
}

var otherFields = []string{"episode_id", "chunk_number", "start", "end", "profile", "memory_enabled", "key_name", "description"}

// ChunkCount returns a memory's stored chunk_count, and whether it has one.
func ChunkCount(payload json.RawMessage) (count int, stated bool) {
	var stored struct {
		Count *int `json:"chunk_count"`
	}
	if decodePayload(Point{Payload: payload}, &stored) != nil || stored.Count == nil {
		return 0, false
	}
	return *stored.Count, true
}
