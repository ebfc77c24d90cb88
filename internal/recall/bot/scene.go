// Package bot stands in for the reply bot: it answers a farmer's question, with or without memory.
//
// A [Scene] is all that the model is given besides memory, so two answers to one scene differ in memory
// alone. Operational tools answer from the scene: nothing live is ever done.
package bot

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

// FlagStandIn marks a scene whose prompt is not the live bot's.
const FlagStandIn = "stand-in prompt"

// The other flags say what a recording lacked.
const (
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

// Question is a farmer's turn to answer, with what he had said before it.
type Question struct {
	Farmer string
	Turn   schema.Turn
	// Past holds his turns of earlier sessions, and Opening those of this one.
	Past    []schema.Turn
	Opening []schema.Turn
	// Policy names the assistant, where no prompt was recorded.
	Policy policy.Policy
}

// Staged is a question, masked: as the model gets it, and as a person may read it.
type Staged struct {
	Scene    Scene
	Question string
	Earlier  []schema.Turn
	// Flags say what the recording lacked, or lost to staging.
	Flags []string
}

// Stage masks a question and its recording.
func Stage(question Question, recorded source.Recording) Staged {
	m := maskerFor(question.Farmer)
	m.study(recorded)
	turns := m.turns(slices.Concat(question.Past, question.Opening, []schema.Turn{question.Turn}))
	own := turns[len(turns)-1]

	recorded, hadMemory := withoutLiveMemory(recorded)
	said := recorded.History
	if recorded.Missing.History {
		said = slices.Concat(messagesOf(question.Opening), said)
	}
	history, lastAnswer := m.messages(said)
	scene := Scene{Farmer: question.Farmer, Time: own.Time}
	scene.Query = cmp.Or(m.question(recorded.EnglishQuestion, lastAnswer), own.User)
	scene.Asked = cmp.Or(m.question(recorded.Asked, lastAnswer), scene.Query)
	scene.System = cmp.Or(m.text(recorded.SystemPrompt), standIn(question.Policy))
	for _, message := range history {
		scene.History = append(scene.History, source.Message{Role: message.Role, Content: m.known(message.Content)})
	}
	for _, call := range recorded.ToolCalls {
		name := cmp.Or(notInAName.ReplaceAllString(call.Name, "_"), "tool")
		scene.Calls = append(scene.Calls, source.ToolCall{
			Name:          name[:min(len(name), maxToolName)],
			Arguments:     json.RawMessage(m.data(cmp.Or(string(call.Arguments), "{}"))),
			Result:        m.data(call.Result),
			ResultMissing: call.ResultMissing,
		})
	}
	return Staged{Scene: scene, Question: own.User, Earlier: turns[:len(turns)-1], Flags: flagsOf(recorded.Missing, hadMemory)}
}

func withoutLiveMemory(recorded source.Recording) (_ source.Recording, hadMemory bool) {
	recorded.History = slices.Clone(recorded.History)
	texts := []*string{&recorded.SystemPrompt, &recorded.EnglishQuestion, &recorded.Asked}
	for i := range recorded.History {
		texts = append(texts, &recorded.History[i].Content)
	}
	for _, s := range texts {
		hadMemory = hadMemory || liveContext.MatchString(*s)
		*s = liveContext.ReplaceAllString(*s, "")
	}
	calls := len(recorded.ToolCalls)
	recorded.ToolCalls = slices.DeleteFunc(slices.Clone(recorded.ToolCalls), func(call source.ToolCall) bool {
		return liveTool.MatchString(call.Name)
	})
	return recorded, hadMemory || len(recorded.ToolCalls) < calls
}

func flagsOf(missing source.Missing, hadMemory bool) (flags []string) {
	add := func(flag string, holds bool) {
		if holds {
			flags = append(flags, flag)
		}
	}
	add(flagNoHistory, missing.History)
	add(flagLiveMemory, hadMemory)
	add(flagNoEnglish, missing.EnglishQuestion)
	add(FlagStandIn, missing.SystemPrompt)
	add(flagNoTools, missing.ToolCalls)
	return flags
}

func messagesOf(turns []schema.Turn) (messages []source.Message) {
	for _, turn := range turns {
		messages = append(messages, source.Message{Role: roleUser, Content: turn.User},
			source.Message{Role: roleAssistant, Content: turn.Assistant})
	}
	return messages
}
