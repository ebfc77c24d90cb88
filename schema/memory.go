package schema

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Status says whether anything of a matter remains to be done.
type Status string

// The statuses that the reply bot knows.
const (
	StatusOpen     Status = "open"
	StatusPending  Status = "pending"
	StatusResolved Status = "resolved"
	StatusNone     Status = "n/a"
)

// Valid reports whether the reply bot knows s.
func (s Status) Valid() bool {
	return s == StatusOpen || s == StatusPending || s == StatusResolved || s == StatusNone
}

// Unsettled reports whether something remains to be done.
func (s Status) Unsettled() bool { return s == StatusOpen || s == StatusPending }

// Memory is one version of one matter. Its JSON names are those of the stored payload.
type Memory struct {
	ID string `json:"id,omitempty"`
	// MatterID is the same in every version of a matter, and in every part of its account.
	MatterID string `json:"matter_id,omitempty"`
	Farmer   string `json:"farmer_id"`
	Headline string `json:"headline"`
	// Account is the whole story: dated statements in date order.
	Account  string   `json:"expanded"`
	Status   Status   `json:"status"`
	Metadata Metadata `json:"metadata"`
	// ExpiresAt is the matter's deadline, if it has one. It never hides the memory.
	ExpiresAt time.Time `json:"expires_at,omitzero"`

	// FirstSaid and LastSaid are when the farmer first and last spoke of the matter.
	FirstSaid time.Time `json:"first_source_ts,omitzero"`
	LastSaid  time.Time `json:"source_ts,omitzero"`
	// StaffWroteAt is when staff last added to the account, split it or merged it.
	StaffWroteAt time.Time `json:"staff_ts,omitzero"`
	// StaffSet says when staff set or cleared the deadline, or a key of the metadata.
	StaffSet StaffEdits `json:"staff_set,omitempty"`
	// Sides keep it apart from the memories that a person split it from.
	Sides []Side `json:"split_sides,omitempty"`
	// TimesRaised is the number of distinct sessions behind the account.
	TimesRaised int         `json:"times_raised"`
	Turns       []string    `json:"source_traces"`
	Sessions    []string    `json:"source_sessions"`
	Evidence    []Evidence  `json:"evidence"`
	Statements  []Statement `json:"statements,omitempty"`

	Chunks   []Chunk       `json:"chunks"`
	Contents []ContentsRow `json:"contents"`

	PreviousVersion string `json:"previous_version,omitempty"`
	// MergedFrom names the other memories that were joined to PreviousVersion to make this one.
	MergedFrom []string `json:"merged_from,omitempty"`
	// Continues names the earlier part of an account that reached its size limit. That part stays current.
	Continues string `json:"continues,omitempty"`
	// ContinuedIn is the other end of Continues.
	ContinuedIn string `json:"continued_in,omitempty"`
	// OtherLinks are the links of kinds that have no field above. [Memory.Links] gives all of them.
	OtherLinks []Link `json:"other_links,omitempty"`

	// SupersededAt is set once the version is retired, for its successor or because it is hidden.
	SupersededAt time.Time `json:"superseded_at,omitzero"`
	// SupersededBy is the successor. Versions retired by other programs lack it.
	SupersededBy string `json:"superseded_by,omitempty"`
	MergedInto   string `json:"merged_into,omitempty"`
	// HiddenBy names the recorded decision that retired this version without a successor.
	HiddenBy string `json:"hidden_by,omitempty"`
	// Withheld is set on every version of a hidden memory: it is stored so that the reply bot cannot read it.
	Withheld bool `json:"-"`

	RecordedAt time.Time `json:"recorded_at,omitzero"`
	RunID      string    `json:"run_id,omitempty"`
	EmbedModel string    `json:"embed_model,omitempty"`
}

// Current reports whether the reply bot can find m.
func (m *Memory) Current() bool { return m.SupersededAt.IsZero() }

// DroppedPrefix, followed by a run's id, is the HiddenBy of a memory that the plan of a new reading dropped.
const DroppedPrefix = "relearn:"

// DroppedBy returns the run whose plan dropped m, or "".
func (m *Memory) DroppedBy() string {
	run, dropped := strings.CutPrefix(m.HiddenBy, DroppedPrefix)
	if !dropped {
		return ""
	}
	return run
}

// LastChanged is when the farmer or staff last added to the account.
func (m *Memory) LastChanged() time.Time {
	if m.StaffWroteAt.After(m.LastSaid) {
		return m.StaffWroteAt
	}
	return m.LastSaid
}

// Predecessors returns the ids of the versions that m replaces.
func (m *Memory) Predecessors() []string {
	if m.PreviousVersion == "" {
		return slices.Clone(m.MergedFrom)
	}
	return append([]string{m.PreviousVersion}, m.MergedFrom...)
}

// Summary returns the headline and the contents rows: the text behind the "headline" vector.
func (m *Memory) Summary() string {
	lines := []string{m.Headline}
	for _, row := range m.Contents {
		lines = append(lines, row.Text)
	}
	return strings.Join(lines, "\n")
}

// Passages returns the text of each chunk. Offsets outside the account are clamped to it.
func (m *Memory) Passages() []string {
	account := []rune(m.Account)
	passages := make([]string, len(m.Chunks))
	for i, chunk := range m.Chunks {
		end := min(max(chunk.End, 0), len(account))
		start := min(max(chunk.Start, 0), end)
		passages[i] = string(account[start:end])
	}
	return passages
}

// Chunk is one passage of an account. Numbers start at 1; End is exclusive.
type Chunk struct {
	Number int `json:"number"`
	Start  int `json:"start"`
	End    int `json:"end"`
}

// ContentsRow describes a range of chunks, both ends included.
type ContentsRow struct {
	StartChunk int    `json:"start_chunk"`
	EndChunk   int    `json:"end_chunk"`
	Text       string `json:"text"`
}

// Statement is the part of an account that one proposal added, and the time that orders it.
type Statement struct {
	Start int       `json:"start"`
	End   int       `json:"end"`
	Time  time.Time `json:"time"`

	// ID stays with the statement through later versions, corrections and merges.
	ID string `json:"id,omitempty"`
	// MatterID is the matter to which the statement was first added.
	MatterID string `json:"matter_id,omitempty"`
	// RunID, Model and PromptHash say what proposed it, where that is known.
	RunID      string `json:"run_id,omitempty"`
	Model      string `json:"model,omitempty"`
	PromptHash string `json:"prompt_hash,omitempty"`
	FromStaff  bool   `json:"from_staff,omitempty"`
}

// Evidence is a quote from a turn, with the place in the account of the statement it supports.
type Evidence struct {
	Turn    string    `json:"turn"`
	Session string    `json:"session"`
	Time    time.Time `json:"time"`
	Quote   string    `json:"quote"`
	// ByAssistant is set when the words are the assistant's and not the farmer's.
	ByAssistant bool `json:"by_assistant,omitempty"`
	Start       int  `json:"start"`
	End         int  `json:"end"`
}

// Metadata holds free keys for exact filtering. Each value is JSON, kept as it was written.
type Metadata map[string]json.RawMessage

// Texts returns the value of key as text: one item for a string, number or boolean, and one for
// each element of a list. A missing or null value gives none.
func (m Metadata) Texts(key string) []string {
	var items []json.RawMessage
	if json.Unmarshal(m[key], &items) != nil {
		items = []json.RawMessage{m[key]}
	}
	var texts []string
	for _, item := range items {
		var text string
		if json.Unmarshal(item, &text) != nil {
			text = string(bytes.TrimSpace(item))
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
