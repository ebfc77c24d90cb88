package replay

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/guard"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	roleUser      = "user"
	roleAssistant = "assistant"
	secretMark    = "[private]"
	// shortestSecret keeps a masked value of a few digits from taking every equal amount with it.
	shortestSecret = 4
)

// masker applies package guard to the parts of one scene. It remembers the secrets that it has met,
// because a code that the chat explains comes back bare in a translation or a tool's arguments.
type masker struct{ secrets []string }

func (m *masker) clean(turn schema.Turn, previousAnswer string) schema.Turn {
	cleaned := guard.CleanTurn(turn, previousAnswer)
	for _, secret := range cleaned.Secrets {
		if len([]rune(secret)) >= shortestSecret && !slices.Contains(m.secrets, secret) {
			m.secrets = append(m.secrets, secret)
		}
	}
	return cleaned.Turn
}

// known masks the secrets met so far.
func (m *masker) known(s string) string {
	for _, secret := range m.secrets {
		for _, span := range slices.Backward(text.FindAll(s, secret)) {
			s = s[:span.Start] + secretMark + s[span.End:]
		}
	}
	return s
}

func (m *masker) turns(turns []schema.Turn) []schema.Turn {
	masked, previous := make([]schema.Turn, len(turns)), map[string]string{}
	for i, turn := range turns {
		masked[i], previous[turn.Session] = m.clean(turn, previous[turn.Session]), turn.Assistant
	}
	for i := range masked {
		masked[i].User, masked[i].Assistant = m.known(masked[i].User), m.known(masked[i].Assistant)
	}
	return masked
}

// messages masks a history as turns, so that each side explains the other. It also returns the last
// answer, unmasked, which explains the question.
func (m *masker) messages(history []source.Message) (masked []source.Message, lastAnswer string) {
	for len(history) > 0 {
		var turn schema.Turn
		if history[0].Role == roleUser {
			turn.User, history = history[0].Content, history[1:]
		}
		if len(history) > 0 && history[0].Role != roleUser {
			turn.Assistant, history = history[0].Content, history[1:]
		}
		masked = append(masked, messagesOf([]schema.Turn{m.clean(turn, lastAnswer)})...)
		lastAnswer = turn.Assistant
	}
	return slices.DeleteFunc(masked, func(message source.Message) bool { return strings.TrimSpace(message.Content) == "" }), lastAnswer
}

func (m *masker) question(s, lastAnswer string) string {
	return strings.TrimSpace(m.known(m.clean(schema.Turn{User: s}, lastAnswer).User))
}

func (m *masker) text(s string) string { return strings.TrimSpace(m.known(guard.Mask(s))) }

// data masks a tool's arguments or result. JSON stays JSON, and each value is read beside its key.
func (m *masker) data(s string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(s))
	decoder.UseNumber()
	if !json.Valid([]byte(s)) || decoder.Decode(&value) != nil {
		return m.text(s)
	}
	return encode(m.value("", value))
}

var wordBreak = regexp.MustCompile(`([a-z])([A-Z])|_`)

func (m *masker) value(label string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		masked := make(map[string]any, len(value))
		for key, item := range value {
			masked[m.text(key)] = m.value(wordBreak.ReplaceAllString(key, "$1 $2")+": ", item)
		}
		return masked
	case []any:
		for i, item := range value {
			value[i] = m.value(label, item)
		}
	case string, json.Number:
		plain := fmt.Sprint(value)
		if masked := m.known(strings.TrimPrefix(guard.Mask(label+plain), label)); masked != plain {
			return masked
		}
	}
	return value
}

// encode is for values that came from JSON or are plain structs, which cannot fail.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(out.String())
}
