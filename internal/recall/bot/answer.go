package bot

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/recall/tools"
	"github.com/amulmemory/amul-memory/internal/store"
)

//go:embed prompts/memory.txt
var memoryPrompt string

const (
	// NoAnswer is the answer of an arm whose model gave none that could be read.
	NoAnswer = "(no answer)"

	maxToolRounds   = 8
	maxAnswerTokens = 2048
	// memoryTokens is the room that both arms leave for the automatic context and the memory tools.
	memoryTokens = 2000
)

// lastWords ask for the answer without tools, one after the other.
var lastWords = []string{
	"Answer the farmer now, with what you have. You cannot call a tool.",
	"Answer the farmer now, in three plain sentences at most. You cannot call a tool.",
}

// PromptHash changes with anything that this package tells a model.
func PromptHash() string {
	told := []any{
		standInPrompt, memoryPrompt, lastWords, tools.Definitions(), tools.ReplyBudget(), maxToolRounds, maxAnswerTokens,
	}
	return checksum(told)
}

// RequestHash names a request as a backtest folder of format 1 does in its calls/*.json.
func RequestHash(request llm.Request) string { return checksum(request) }

func checksum(value any) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(encode(value)))) }

// Answer is what the bot said, masked, and what that cost.
type Answer struct {
	Text             string
	PromptTokens     int
	CompletionTokens int
	ToolCalls        int
	Seconds          float64
	// Remembered says whether any memory reached the prompt, in the block or from a tool.
	Remembered bool
}

// ModelError is a failure of the model's server, as against one of the embedder or the store.
type ModelError struct{ error }

func (e ModelError) Unwrap() error { return e.error }

// Bot answers scenes. It is safe for concurrent use.
type Bot struct {
	Model *llm.Client
	// Window is the model's context, in tokens.
	Window int
	Recall *recall.Engine
	// AsBot gives the memory arm the live bot's block in place of our own context.
	AsBot bool
	// Mode is how the memory tools search, and our own context.
	Mode recall.Mode
	Zone *time.Location
}

// reply is the work on one answer.
type reply struct {
	Bot
	scene Scene
	// memory is nil in an answer without.
	memory  *tools.Set
	offered []llm.Tool
	// opening ends with the question. Exchanges are the tool calls and results after it.
	opening, exchanges []llm.Message
	// lookups holds each distinct call with its result.
	lookups []string
	answer  Answer
}

// Answer replies to a scene from the given memories, or with nil from none.
func (b Bot) Answer(ctx context.Context, scene Scene, memories store.Reader) (Answer, error) {
	r := &reply{Bot: b, scene: scene, offered: scene.operationalTools()}
	r.open()
	if memories != nil {
		if err := r.remember(ctx, memories); err != nil {
			return Answer{}, err
		}
	}
	said, err := r.converse(llm.WithAnswerObserver(ctx, r.addCost))
	if err != nil {
		return Answer{}, err
	}
	r.answer.Text = NoAnswer
	if said != "" {
		r.answer.Text = maskerFor(scene.Farmer).text(said)
	}
	return r.answer, nil
}

// converse gives "" if the model has no answer even when it is offered no tool.
func (r *reply) converse(ctx context.Context) (string, error) {
	said, err := r.withTools(ctx)
	for _, words := range lastWords {
		if err != nil || said != "" {
			break
		}
		said, err = r.withoutTools(ctx, words)
	}
	return said, err
}

func (r *reply) addCost(g llm.Generation) {
	r.answer.PromptTokens += g.Reply.Usage.PromptTokens
	r.answer.CompletionTokens += g.Reply.Usage.CompletionTokens
	r.answer.Seconds += g.Seconds()
}

func (r *reply) answerTokens() int { return min(maxAnswerTokens, r.Window/4) }

// open writes the messages that both arms share, without the oldest history if the window is too small.
func (r *reply) open() {
	now := "It is now " + r.scene.Time.In(r.Zone).Format("Monday 2006-01-02 15:04") + "."
	r.opening = []llm.Message{{Role: llm.System, Content: r.scene.System + "\n\n" + now}}
	for _, message := range r.scene.History {
		r.opening = append(r.opening, llm.Message{Role: llm.Role(message.Role), Content: message.Content})
	}
	r.opening = append(r.opening, llm.Message{Role: llm.User, Content: r.scene.Asked})
	room := r.Window - r.answerTokens() - min(memoryTokens, r.Window/4)
	for dropped := false; len(r.opening) > 2; dropped = true {
		orphan := dropped && r.opening[1].Role == llm.Assistant
		if !orphan && llm.EstimateTokens(llm.Request{Messages: r.opening, Tools: r.offered}) <= room {
			return
		}
		r.opening = slices.Delete(r.opening, 1, 2)
	}
}

func (r *reply) remember(ctx context.Context, memories store.Reader) error {
	defer r.timed(time.Now())
	own, err := r.Recall.ForReply(ctx, memories, r.scene.Farmer, recall.Options{Now: r.scene.Time})
	if err != nil {
		return err
	}
	block, err := r.block(ctx, own)
	if err != nil {
		return err
	}
	r.opening[0].Content += "\n\n" + strings.TrimSpace(memoryPrompt+block.Text)
	r.answer.Remembered = block.Text != ""
	r.memory = tools.New(own, tools.ReplyBudget())
	r.offered = append(r.offered, tools.Definitions()...)
	r.memory.Mode = r.Mode
	return nil
}

func (r *reply) block(ctx context.Context, own *recall.Recall) (recall.Block, error) {
	question := text.Clip(r.scene.Query, recall.MaxQueryChars-1)
	if r.AsBot {
		return own.AsBot(ctx, question)
	}
	return own.Context(ctx, recall.Query{Text: question, Mode: r.Mode})
}

func (r *reply) timed(start time.Time) { r.answer.Seconds += time.Since(start).Seconds() }

// withTools serves the model's calls until it answers. It gives "" if the model only repeats itself,
// runs out of rounds or room, or writes something unreadable.
func (r *reply) withTools(ctx context.Context) (string, error) {
	for round := range maxToolRounds {
		got, err := r.ask(ctx, slices.Concat(r.opening, r.exchanges), r.offered)
		if round > 0 && errors.Is(err, llm.ErrOverflow) {
			break
		}
		if err != nil || len(got.Calls) == 0 {
			return r.forTheFarmer(got.Text), err
		}
		before := len(r.lookups)
		r.exchanges = append(r.exchanges, llm.Message{Role: llm.Assistant, Content: got.Text, Calls: got.Calls})
		for _, call := range got.Calls {
			if err := r.serve(ctx, call); err != nil {
				return "", err
			}
		}
		if len(r.lookups) == before {
			break
		}
	}
	return "", nil
}

func (r *reply) serve(ctx context.Context, call llm.Call) (err error) {
	defer r.timed(time.Now())
	r.answer.ToolCalls++
	result := r.scene.recordedResult(call)
	if r.memory != nil && slices.Contains([]string{tools.Search, tools.List, tools.Read}, call.Name) {
		result, err = r.memory.Call(ctx, call.Name, call.Arguments)
		if err != nil {
			return err
		}
		r.answer.Remembered = r.answer.Remembered || memoryID.MatchString(result)
	}
	r.exchanges = append(r.exchanges, llm.Message{Role: llm.ToolResult, CallID: call.ID, Content: result})
	lookup := call.Name + " " + encode(argumentsOf(call.Arguments)) + ": " + result
	if !slices.Contains(r.lookups, lookup) {
		r.lookups = append(r.lookups, lookup)
	}
	return nil
}

// withoutTools puts the results so far into the question's message, where no server takes them for
// an invitation to call again. It halves them until they fit.
func (r *reply) withoutTools(ctx context.Context, words string) (string, error) {
	for results := []rune(strings.Join(r.lookups, "\n")); ; results = results[:len(results)/2] {
		messages := slices.Clone(r.opening)
		question := &messages[len(messages)-1]
		if len(results) > 0 {
			question.Content += "\n\n" + prompt.Fence("tool_results", string(results))
		}
		question.Content += "\n\n" + words
		got, err := r.ask(ctx, messages, nil)
		if !errors.Is(err, llm.ErrOverflow) || len(results) == 0 {
			return r.forTheFarmer(got.Text), err
		}
	}
}

// machinery is the tags of our own prompts, and the marks of a call that stayed in the text.
var machinery = regexp.MustCompile(`(?i)</?(farmer_memory|memory|tool_results?)>|<\|?/?tool_(call|response)|"memory_ref"`)

// forTheFarmer returns a model's text as an answer, without references to memories. A text that shows
// tools or their results is none: it would tell a reviewer which arm this is. One rule serves both arms.
func (r *reply) forTheFarmer(said string) string {
	namesATool := slices.ContainsFunc(slices.Concat(r.offered, tools.Definitions()), func(tool llm.Tool) bool {
		return strings.Contains(tool.Name, "_") && strings.Contains(said, tool.Name) // a plain word may be meant as one
	})
	if namesATool || machinery.MatchString(said) {
		return ""
	}
	return WithoutReferences(withWholeIDs(said, r.opening[0].Content+strings.Join(r.lookups, "\n")))
}

// ask gives an empty reply for a malformed one. A failure of the server must not count against the answer.
func (r *reply) ask(ctx context.Context, messages []llm.Message, offered []llm.Tool) (llm.Reply, error) {
	got, err := r.Model.Chat(ctx, llm.Request{Messages: messages, Tools: offered, MaxTokens: r.answerTokens()})
	if llm.WroteMalformed(got, err) {
		return llm.Reply{}, nil
	}
	if err != nil {
		return llm.Reply{}, ModelError{err}
	}
	// Saved calls of format 1 lost their spacing, and a resumed answer must ask what an unbroken one would.
	got.Calls = slices.Clone(got.Calls)
	for i, call := range got.Calls {
		got.Calls[i].Arguments = json.RawMessage(encode(call.Arguments))
	}
	return got, nil
}
