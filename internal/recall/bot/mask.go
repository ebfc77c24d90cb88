package bot

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/source"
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
type masker struct {
	secrets []string
	farmer  string
}

func maskerFor(farmer string) *masker { return &masker{farmer: farmer} }

func (m *masker) clean(turn schema.Turn, previousAnswer string) schema.Turn {
	cleaned := guard.CleanTurn(turn, previousAnswer)
	for _, secret := range cleaned.Secrets {
		if len([]rune(secret)) >= shortestSecret && !slices.Contains(m.secrets, secret) {
			m.secrets = append(m.secrets, secret)
		}
	}
	return cleaned.Turn
}

// known masks the farmer's number and the secrets met so far.
func (m *masker) known(s string) string {
	s = guard.MaskOwnPhone(s, m.farmer)
	for _, secret := range m.secrets {
		for _, span := range slices.Backward(text.FindAll(s, secret)) {
			s = s[:span.Start] + secretMark + s[span.End:]
		}
	}
	return s
}

func (m *masker) turns(turns []schema.Turn) []schema.Turn {
	masked := make([]schema.Turn, len(turns))
	previous := map[string]string{}
	for i, turn := range turns {
		masked[i] = m.clean(turn, previous[turn.Session])
		previous[turn.Session] = turn.Assistant
	}
	for i := range masked {
		masked[i].User = m.known(masked[i].User)
		masked[i].Assistant = m.known(masked[i].Assistant)
	}
	return masked
}

// messages masks a history as turns, so that each side explains the other. It also returns the last
// answer, unmasked, which explains the question.
func (m *masker) messages(history []source.Message) (masked []source.Message, lastAnswer string) {
	for len(history) > 0 {
		var turn schema.Turn
		if history[0].Role == roleUser {
			turn.User = history[0].Content
			history = history[1:]
		}
		if len(history) > 0 && history[0].Role != roleUser {
			turn.Assistant = history[0].Content
			history = history[1:]
		}
		masked = append(masked, messagesOf([]schema.Turn{m.clean(turn, lastAnswer)})...)
		lastAnswer = turn.Assistant
	}
	blank := func(message source.Message) bool { return strings.TrimSpace(message.Content) == "" }
	return slices.DeleteFunc(masked, blank), lastAnswer
}

func (m *masker) question(s, lastAnswer string) string {
	return strings.TrimSpace(m.known(m.clean(schema.Turn{User: s}, lastAnswer).User))
}

func (m *masker) text(s string) string { return strings.TrimSpace(m.known(guard.Mask(s))) }

// data masks a tool's arguments or result. JSON stays JSON, and each value is read beside its key.
func (m *masker) data(s string) string {
	return rewrite(s, label{}, func(l label, plain string) string {
		for _, name := range l.readings() {
			plain = strings.TrimPrefix(guard.Mask(name+plain), name)
		}
		return m.known(plain)
	})
}

// study meets the secrets of a recording, so that each is masked also where nothing explains it.
func (m *masker) study(recorded source.Recording) {
	meet := func(l label, plain string) string {
		for _, name := range l.readings() {
			m.clean(schema.Turn{Assistant: name + plain}, "")
		}
		return plain
	}
	meet(label{}, recorded.SystemPrompt)
	for _, call := range recorded.ToolCalls {
		rewrite(string(call.Arguments), label{}, meet)
		rewrite(call.Result, label{}, meet)
	}
}

// encode is for values that came from JSON or are plain structs, which cannot fail.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(out.String())
}
