package dreamer

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/figure"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

var (
	//go:embed prompts/propose.txt
	proposeTemplate string
	//go:embed prompts/agent.txt
	agentTask string
	//go:embed prompts/pipeline.txt
	pipelineTask string
)

const (
	// listedMemories is how many summaries the first message holds, however many the farmer has.
	listedMemories = 8
	// An answer is mostly advice, which is never kept. Its opening, its tickets and its closing question are what matter.
	answerOpeningChars = 320
	answerChars        = 700
	maxAnswerTokens    = 2048
)

// briefer writes a model's first messages, within its window.
type briefer struct {
	*Dreamer
	// instructions is byte-identical from call to call, and comes first, so that a server's prefix cache serves it.
	instructions string
	// The window is shared out in tokens: the model's answer, the turns, the summaries, and the rest for reading and mending.
	window, answerTokens, turnTokens, memoryTokens int
}

// template returns the instructions, which end with a proposer's task.
func (o Options) template(task string) string {
	return strings.TrimSpace(cmp.Or(o.Instructions, proposeTemplate)) + "\n" + task
}

// PromptHash returns a SHA-256, in hex, of the instructions and tools that a run with these options
// gives a model, the judge's included. It is empty for [Extractive].
func (o Options) PromptHash() string {
	if o.Proposer == Extractive {
		return ""
	}
	task, tools := agentTask, agentTools
	if o.Proposer == Pipeline {
		task, tools = pipelineTask, []llm.Tool{proposeTool}
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", o.template(task), prompt.Usefulness(), tools, writer.PromptHash())))
}

func (d *Dreamer) newBriefer(o Options, task string, tools []llm.Tool) briefer {
	settings := d.services.Settings
	b := briefer{Dreamer: d, instructions: render(o.template(task), settings), window: settings.Model.ContextTokens}
	b.answerTokens = min(maxAnswerTokens, b.window/5)
	free := b.window - b.answerTokens - llm.EstimateTokens(llm.Request{Messages: []llm.Message{{Content: b.instructions}, {}}, Tools: tools})
	b.turnTokens, b.memoryTokens = free*6/10, free/5
	return b
}

func render(template string, settings *config.Settings) string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(settings.Profile.Fields)) {
		field := settings.Profile.Fields[name]
		fields = append(fields, fmt.Sprintf("- %s (%d): %s", name, field.MaxChars, prompt.Line(field.Description)))
	}
	return strings.NewReplacer("{{rule}}", prompt.Usefulness(), "{{headline}}", strconv.Itoa(settings.Limits.Headline),
		"{{fields}}", strings.Join(fields, "\n")).Replace(strings.TrimSpace(template))
}

func (b briefer) fitting(turns []schema.Turn) int {
	used := 0
	for i, turn := range turns {
		if used += text.EstimateTokens(b.turnBlock(i+1, turn)); used > b.turnTokens {
			return max(i, 1)
		}
	}
	return len(turns)
}

// brief returns the instructions, then the standing record, the most relevant summaries and the numbered turns.
func (b briefer) brief(ctx context.Context, draft *writer.Draft, memories *recall.Recall) ([]llm.Message, error) {
	var said []string
	var turns strings.Builder
	for i, turn := range draft.Turns() {
		said = append(said, turn.User)
		turns.WriteString(b.shrunk(i+1, turn))
	}
	relevant, err := memories.Relevant(ctx, said, listedMemories)
	if err != nil {
		return nil, err
	}
	var known strings.Builder
	if values := draft.View().Profile().Values; len(values) > 0 {
		known.WriteString("<standing_record>\n")
		for _, field := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintf(&known, "%s: %s\n", prompt.Line(field), prompt.Line(text.Clip(values[field], b.services.Settings.Profile.MaxTotalChars)))
		}
		known.WriteString("</standing_record>\n")
	}
	listed := 0
	for _, entry := range relevant {
		line := b.memoryBlock(entry, entry.Headline)
		if text.EstimateTokens(known.String()+line) > b.memoryTokens {
			break
		}
		known.WriteString(line)
		listed++
	}
	switch total := len(memories.Current()); {
	case total == 0:
		known.WriteString("No memories yet.\n")
	case total > listed:
		fmt.Fprintf(&known, "%d more memories are not listed.\n", total-listed)
	}
	return []llm.Message{{Role: llm.System, Content: b.instructions}, {Role: llm.User, Content: known.String() + turns.String()}}, nil
}

func (d *Dreamer) memoryBlock(entry *store.Entry, words string) string {
	return fmt.Sprintf("<memory ref=\"%s\" status=\"%s\" date=\"%s\">%s</memory>\n", entry.ID, prompt.Line(string(entry.Status)),
		d.day(entry.LastSaid), prompt.Line(text.Clip(words, 3*d.services.Settings.Limits.Headline)))
}

func (d *Dreamer) day(t time.Time) string {
	return t.In(d.services.Settings.Zone).Format(time.DateOnly)
}

func (b briefer) turnBlock(number int, turn schema.Turn) string {
	answer := ""
	if turn.Assistant != "" {
		answer = prompt.Fence("assistant", gist(turn.Assistant))
	}
	return fmt.Sprintf("<turn n=\"%d\" date=\"%s\">%s%s</turn>\n", number, b.day(turn.Time), prompt.Fence("farmer", turn.User), answer)
}

// shrunk is turnBlock, but a turn that would not fit the window even alone loses its middle.
func (b briefer) shrunk(number int, turn schema.Turn) string {
	block, words := b.turnBlock(number, turn), []rune(turn.User)
	for keep := len(words) * 3 / 4; text.EstimateTokens(block) > b.turnTokens && keep > 40; keep = keep * 3 / 4 {
		_, tail, _ := strings.Cut(string(words[len(words)-keep/2:]), " ")
		turn.User, turn.Assistant = text.Clip(string(words), keep/2)+" […] "+tail, text.Clip(turn.Assistant, keep/4)
		block = b.turnBlock(number, turn)
	}
	return block
}

// gist shortens a long answer to its opening, the sentences that hold an identifier, and a closing question.
func gist(answer string) string {
	if utf8.RuneCountInString(answer) <= answerOpeningChars*3/2 {
		return answer
	}
	opening := text.Clip(answer, answerOpeningChars)
	kept, room := []string{opening}, answerChars-answerOpeningChars
	sentences := text.Sentences(answer)
	end := 0
	for i, sentence := range sentences {
		if end += len(sentence); end < len(opening) {
			continue
		}
		sentence = strings.TrimSpace(sentence)
		wanted := (i == len(sentences)-1 && strings.HasSuffix(sentence, "?")) ||
			slices.ContainsFunc(figure.Claims(sentence), func(f figure.Figure) bool { return f.Kind == figure.Identifier })
		if length := utf8.RuneCountInString(sentence); wanted && length <= room {
			kept, room = append(kept, sentence), room-length
		}
	}
	return strings.Join(kept, " […] ")
}
