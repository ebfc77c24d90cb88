package langfuse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

// shape says where one kind of trace keeps a turn. Its strings are paths for [fields.Row.At].
type shape struct {
	names    []string
	question string
	answer   string
	user     string
	// session is empty for the trace's own.
	session string
	// channel is empty if the shape has none; a trace that names none has defaultChannel.
	channel, defaultChannel string
	// chatChannels are learned from unless settings choose; none means all but voice.
	chatChannels []string
	conditions   []condition
	// anyUser admits ids other than phone numbers.
	anyUser bool
}

// condition rules a trace out, for reason, unless a value at path is (or, with refuse, is not) among values.
type condition struct {
	path   string
	values []string
	refuse bool
	reason string
}

const (
	webChannel   = "web"
	voiceChannel = "voice"
)

// botShapes are the traces in which the reply bot records one whole turn.
var botShapes = []shape{
	{
		names:          []string{"chat.translation", "chat.default"},
		question:       "input.query",
		answer:         "output",
		user:           "userId",
		channel:        "metadata.channel",
		defaultChannel: webChannel,
		conditions: []condition{
			{path: "metadata.persona", values: []string{"doctor"}, refuse: true, reason: source.SkipOtherPersona},
			{path: "input.persona", values: []string{"doctor"}, refuse: true, reason: source.SkipOtherPersona},
			{path: "tags", values: []string{"persona:doctor"}, refuse: true, reason: source.SkipOtherPersona},
		},
	},
	{
		names:        []string{"turn"},
		question:     "input",
		answer:       "output",
		user:         "metadata.amul.farmer_id",
		channel:      "metadata.amul.pipeline",
		chatChannels: []string{webChannel, "whatsapp"},
		conditions: []condition{
			{path: "metadata.amul.persona", values: []string{"farmer"}, reason: source.SkipOtherPersona},
			{path: "metadata.amul.outcome", values: []string{"success"}, reason: source.SkipUnsuccessful},
		},
	},
}

// channelName gives one name to a channel that the bot has called by several.
func channelName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	switch name {
	case "webapp":
		return webChannel
	case "telephony":
		return voiceChannel
	}
	return name
}

// mapping is one entry of a LANGFUSE_MAPPING file.
type mapping struct {
	Names    []string            `json:"names"`
	Question string              `json:"question"`
	Answer   string              `json:"answer"`
	User     string              `json:"user"`
	Session  string              `json:"session"`
	Channel  string              `json:"channel"`
	Require  map[string][]string `json:"require"`
	Refuse   map[string][]string `json:"refuse"`
}

const (
	maxMappingSize = 1 << 20
	mappingExample = `write it as [{"names": ["chat"], "question": "input.text", "answer": "output", "user": "userId"}]`
)

// readMapping reads a list of mappings, or a single one.
func readMapping(path string) ([]shape, error) {
	content, err := textfile.Read(path, maxMappingSize)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) {
		content = slices.Concat([]byte("["), content, []byte("]"))
	}
	mappings, err := decodeMappings(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", path, textfile.LocateJSONError(content, err), mappingExample)
	}
	shapes := make([]shape, len(mappings))
	for i, m := range mappings {
		shapes[i], err = m.shape()
		if err != nil {
			return nil, fmt.Errorf("%s: entry %d: %w; %s", path, i+1, err, mappingExample)
		}
	}
	return shapes, nil
}

func decodeMappings(content []byte) ([]mapping, error) {
	var mappings []mapping
	// Only Unmarshal refuses text after the list, and only a Decoder an unknown field.
	if err := json.Unmarshal(content, &mappings); err != nil {
		return nil, err
	}
	strict := json.NewDecoder(bytes.NewReader(content))
	strict.DisallowUnknownFields()
	err := strict.Decode(&mappings)
	return mappings, err
}

func (m mapping) shape() (shape, error) {
	s := shape{
		names:    trimmed(m.Names),
		question: m.Question,
		answer:   m.Answer,
		user:     m.User,
		session:  m.Session,
		channel:  m.Channel,
		anyUser:  true,
	}
	if len(s.names) == 0 || s.question == "" || s.answer == "" || s.user == "" {
		return s, errors.New("names, question, answer and user are all needed")
	}
	for _, path := range slices.Sorted(maps.Keys(m.Require)) {
		s.conditions = append(s.conditions, condition{path: path, values: m.Require[path], reason: source.SkipByMapping})
	}
	for _, path := range slices.Sorted(maps.Keys(m.Refuse)) {
		s.conditions = append(s.conditions, condition{path: path, values: m.Refuse[path], refuse: true, reason: source.SkipByMapping})
	}
	for _, path := range s.paths() {
		first, _, _ := strings.Cut(path, ".")
		c, known := fields.ColumnOf(first)
		if !known ||
			!slices.Contains(
				[]fields.Column{
					fields.Input,
					fields.Output,
					fields.Metadata,
					fields.UserID,
					fields.Session,
					fields.Tags,
					fields.Environment,
				},
				c,
			) {
			return s, fmt.Errorf("the path %q must start with input, output, metadata, userId, sessionId, tags or environment",
				path)
		}
	}
	return s, nil
}

func (s *shape) paths() []string {
	paths := trimmed([]string{s.question, s.answer, s.user, s.session, s.channel})
	for _, c := range s.conditions {
		paths = append(paths, c.path)
	}
	return paths
}

// trimmed returns the items that have text, without the space around them.
func trimmed(items []string) []string {
	var kept []string
	for _, item := range items {
		item = strings.TrimSpace(item)
		if item != "" {
			kept = append(kept, item)
		}
	}
	return kept
}
