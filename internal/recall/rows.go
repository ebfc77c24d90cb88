package recall

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Row is a memory as the bot's HTTP routes give it. Every field is always there: null, [] or {} if it has no value.
type Row struct {
	ID              string               `json:"id"`
	Headline        string               `json:"headline"`
	Status          schema.Status        `json:"status"`
	LastSaid        *time.Time           `json:"source_ts"`
	FirstSaid       *time.Time           `json:"first_source_ts"`
	ExpiresAt       *time.Time           `json:"expires_at"`
	TimesRaised     int                  `json:"times_raised"`
	Contents        []schema.ContentsRow `json:"contents"`
	PreviousVersion *string              `json:"previous_version"`
	ChunkCount      int                  `json:"chunk_count"`
	VisibleMetadata schema.Metadata      `json:"visible_metadata"`
}

// RowOf returns the row of an entry that a [Recall] gave.
func RowOf(e *store.Entry) Row {
	return Row{
		ID:              e.ID,
		Headline:        e.Headline,
		Status:          statusOf(e),
		LastSaid:        orNull(e.LastMentioned()),
		FirstSaid:       orNull(e.FirstSaid),
		ExpiresAt:       orNull(e.ExpiresAt),
		TimesRaised:     e.SessionCount(),
		Contents:        append([]schema.ContentsRow{}, e.Contents...),
		PreviousVersion: orNull(e.PreviousVersion),
		ChunkCount:      len(e.Chunks),
		VisibleMetadata: VisibleMetadata(e.Metadata),
	}
}

// Rows returns the row of each entry, and never nil.
func Rows(entries []*store.Entry) []Row {
	rows := make([]Row, len(entries))
	for i, entry := range entries {
		rows[i] = RowOf(entry)
	}
	return rows
}

// HitRow is a hit as the bot's routes give it. A hit on a summary has no chunk number or passage.
type HitRow struct {
	Row
	ChunkNumber int     `json:"chunk_number,omitempty"`
	Passage     string  `json:"passage,omitempty"`
	Score       float64 `json:"score"`
}

// HitRows returns the row of each hit, and never nil. Headline and status say where the matter
// stands now, also beside a passage from the earlier part of a continued account.
func HitRows(hits []Hit) []HitRow {
	rows := make([]HitRow, len(hits))
	for i, hit := range hits {
		rows[i] = HitRow{Row: RowOf(hit.Entry), ChunkNumber: hit.ChunkNumber, Passage: hit.Passage, Score: hit.Score}
		rows[i].Headline = hit.Latest.Headline
		rows[i].Status = statusOf(hit.Latest)
	}
	return rows
}

// VisibleMetadata leaves out the keys that the bot hides. It never returns nil.
func VisibleMetadata(metadata schema.Metadata) schema.Metadata { return visible(metadata) }

// VisibleProfile returns the standing record without the keys that the bot hides, and never nil.
func (r *Recall) VisibleProfile() map[string]string {
	values := visible(r.Profile().Values)
	maps.DeleteFunc(values, func(_, value string) bool { return strings.TrimSpace(value) == "" })
	return values
}

func visible[M ~map[string]V, V any](all M) M {
	shown := M{}
	for key, value := range all {
		name := strings.ToLower(strings.TrimSpace(key))
		endsIn := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
		if name != "mobile" && name != "phone" && !slices.ContainsFunc([]string{"_id", "_number", "_no", "_tag"}, endsIn) {
			shown[key] = value
		}
	}
	return shown
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
