// Package replay answers a past question again, with or without memory.
//
// A [Scene] is all that an arm is given besides memory, so two arms of one scene differ in memory
// alone. Operational tools answer from the scene, and memory tools from a [Snapshot]: nothing live is
// ever done.
package replay

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/cohort"
	"github.com/amulmemory/amul-memory/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

//go:embed prompts/stand-in.txt
var standInPrompt string

// The flags of a pair.
const (
	flagStandIn    = "stand-in prompt"
	flagNoHistory  = "history rebuilt from turns"
	flagNoEnglish  = "no English question"
	flagNoTools    = "tool results missing"
	flagLiveMemory = "live bot's memory removed"
)

// Scene is what the bot's model was given for one question. All but Farmer is masked.
type Scene struct {
	Farmer  string           `json:"farmer"`
	Time    time.Time        `json:"time"`
	System  string           `json:"system"`
	History []source.Message `json:"history"`
	// Asked is the question as the model gets it, and Query as memory is searched for it.
	Asked string            `json:"asked"`
	Query string            `json:"query"`
	Calls []source.ToolCall `json:"calls"`
}

// Unrecorded stands for the recording of a turn that has no telemetry.
func Unrecorded() source.Recording {
	return source.Recording{Missing: source.Missing{SystemPrompt: true, History: true, EnglishQuestion: true, ToolCalls: true}}
}

var (
	// What a live bot recalled may have been learned after the cutoff, and would reach the baseline too.
	liveContext = regexp.MustCompile(`(?s)<farmer_memory>.*?(</farmer_memory>|$)`)
	liveTool    = regexp.MustCompile(`(?i)memor(y|ies)`)
	notInAName  = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)
)

const maxToolName = 64

// Stage masks a question and its recording, for the arms and for the reviewer. The pair has no number yet.
func Stage(farmer cohort.Farmer, question cohort.Question, recorded source.Recording) (Scene, pairs.Pair) {
	hadMemory := false
	withoutMemory := func(s string) string {
		hadMemory = hadMemory || liveContext.MatchString(s)
		return liveContext.ReplaceAllString(s, "")
	}
	m := maskerFor(farmer.ID)
	m.study(recorded)
	turns := m.turns(slices.Concat(farmer.Training, question.Opening, []schema.Turn{question.Turn}))
	earlier, own := turns[:len(turns)-1], turns[len(turns)-1]

	var said []source.Message
	if recorded.Missing.History {
		said = messagesOf(question.Opening)
	}
	for _, message := range recorded.History {
		said = append(said, source.Message{Role: message.Role, Content: withoutMemory(message.Content)})
	}
	scene := Scene{Farmer: farmer.ID, Time: own.Time}
	history, lastAnswer := m.messages(said)
	scene.Query = cmp.Or(m.question(withoutMemory(recorded.EnglishQuestion), lastAnswer), own.User)
	scene.Asked = cmp.Or(m.question(withoutMemory(recorded.Asked), lastAnswer), scene.Query)
	scene.System = cmp.Or(m.text(withoutMemory(recorded.SystemPrompt)), strings.TrimSpace(standInPrompt))
	for _, message := range history {
		scene.History = append(scene.History, source.Message{Role: message.Role, Content: m.known(message.Content)})
	}
	for _, call := range recorded.ToolCalls {
		if liveTool.MatchString(call.Name) {
			hadMemory = true
			continue
		}
		name := cmp.Or(notInAName.ReplaceAllString(call.Name, "_"), "tool")
		scene.Calls = append(scene.Calls, source.ToolCall{
			Name: name[:min(len(name), maxToolName)], Arguments: json.RawMessage(m.data(cmp.Or(string(call.Arguments), "{}"))),
			Result: m.data(call.Result), ResultMissing: call.ResultMissing,
		})
	}

	pair := pairs.Pair{Farmer: farmer.Label, Question: own.User, Time: own.Time}
	for _, turn := range earlier {
		pair.Earlier = append(pair.Earlier, pairs.Turn{Time: turn.Time, User: turn.User, Assistant: turn.Assistant})
	}
	for flag, holds := range map[string]bool{
		flagStandIn: recorded.Missing.SystemPrompt, flagNoHistory: recorded.Missing.History,
		flagNoEnglish: recorded.Missing.EnglishQuestion, flagNoTools: recorded.Missing.ToolCalls, flagLiveMemory: hadMemory,
	} {
		if holds {
			pair.Flags = append(pair.Flags, flag)
		}
	}
	slices.Sort(pair.Flags)
	return scene, pair
}

func messagesOf(turns []schema.Turn) (messages []source.Message) {
	for _, turn := range turns {
		messages = append(messages, source.Message{Role: roleUser, Content: turn.User}, source.Message{Role: roleAssistant, Content: turn.Assistant})
	}
	return messages
}
