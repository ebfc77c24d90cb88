package propose

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/chunking"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	// An answer is mostly advice, which is never kept. Its opening, its tickets and its closing question are what matter.
	answerOpeningChars = 320
	answerChars        = 700
	earlierTurnChars   = 300
	maxAnswerTokens    = 2048
	// windowForExamples is the least window in which the examples are worth their room.
	windowForExamples = 8000
	// minPartChars is the size under which a long turn is not cut further.
	minPartChars = 200
)

// briefer writes a model's first messages, within its window.
type briefer struct {
	Parts
	// instructions is byte-identical from call to call, and comes first, so that a server's prefix cache serves it.
	instructions string
	// The window is shared out in tokens: the model's answer, the turns, the memories, and the rest for reading and mending.
	window       int
	answerTokens int
	turnTokens   int
	memoryTokens int
}

// brief is what a model is first shown of a batch, and the means to read more.
type brief struct {
	messages []llm.Message
	memories *recall.Recall
	refs     shortRefs
}

func newBriefer(parts Parts, kind Kind, instructions string) briefer {
	b := briefer{Parts: parts, window: parts.Settings.Model.ContextTokens}
	b.answerTokens = answerTokensIn(b.window)
	b.instructions = instructionsFor(kind, parts.Settings, instructions)
	opening := []llm.Message{{Role: llm.System, Content: b.instructions}, {}}
	fixed := llm.EstimateTokens(llm.Request{Messages: opening, Tools: Tools(kind)})
	free := b.window - b.answerTokens - fixed
	b.turnTokens = free / 2
	b.memoryTokens = free * 3 / 10
	return b
}

// CheckWindow refuses a window that the instructions and the answer would fill, since every batch would fail in it.
func CheckWindow(parts Parts, kind Kind, instructions string) error {
	const leastTurnTokens = 50
	if newBriefer(parts, kind, instructions).turnTokens >= leastTurnTokens {
		return nil
	}
	return fault.Input("DREAMER_CONTEXT_TOKENS is %d, which the instructions leave no room for a turn in; "+
		"raise it, and the server's window with it, or shorten the policy", parts.Settings.Model.ContextTokens)
}

func answerTokensIn(window int) int { return min(maxAnswerTokens, window/5) }

func (b briefer) Fitting(turns []schema.Turn) int {
	used := 0
	for i, turn := range turns {
		used += text.EstimateTokens(b.turnBlock(i+1, turn))
		if used > b.turnTokens {
			return max(i, 1)
		}
	}
	return len(turns)
}

// eachBrief has the model read the batch. A turn that is too long for the window is read whole all
// the same, part by part, and each part sees what the ones before it proposed.
func (b briefer) eachBrief(ctx context.Context, draft *writer.Draft, read func(brief) error) error {
	var readTurns func(turns []schema.Turn, earlier *schema.Turn) error
	readTurns = func(turns []schema.Turn, earlier *schema.Turn) error {
		canSplit := len(turns) == 1 && utf8.RuneCountInString(turns[0].User) > minPartChars
		if !canSplit || text.EstimateTokens(b.turnBlock(1, turns[0])) <= b.turnTokens {
			shown, err := b.brief(ctx, draft, turns, earlier)
			if err != nil {
				return err
			}
			err = read(shown)
			if !canSplit || !errors.Is(err, llm.ErrOverflow) {
				return err
			}
		}
		for _, part := range partsOf(turns[0]) {
			if err := readTurns([]schema.Turn{part}, earlier); err != nil {
				return err
			}
			earlier = &part
		}
		return nil
	}
	return readTurns(draft.Turns(), draft.Earlier())
}

// partsOf cuts the farmer's words in about half, between sentences if it can. The answer goes with the last part.
func partsOf(turn schema.Turn) []schema.Turn {
	whole := schema.Memory{Account: turn.User}
	whole.Chunks = chunking.Split(turn.User, utf8.RuneCountInString(turn.User)*2/3)
	var parts []schema.Turn
	for _, words := range whole.Passages() {
		part := turn
		part.User = words
		part.Assistant = ""
		parts = append(parts, part)
	}
	parts[len(parts)-1].Assistant = turn.Assistant
	return parts
}

// brief gives the instructions, then the standing record, the memories that bear on the turns, and the numbered turns.
func (b briefer) brief(ctx context.Context, draft *writer.Draft, turns []schema.Turn, earlier *schema.Turn) (brief, error) {
	now := turns[len(turns)-1].Time // the time of the batch, never of the run
	shown := brief{memories: b.Recall.Over(draft.View().Clone(), now)}
	var said []string
	var chat strings.Builder
	if earlier != nil {
		lead := *earlier
		lead.User = lastChars(lead.User, earlierTurnChars)
		lead.Assistant = lastChars(gist(lead.Assistant), earlierTurnChars)
		said = append(said, lead.User)
		chat.WriteString(prompt.EarlierTurn(lead, b.Settings.Zone))
	}
	for i, turn := range turns {
		said = append(said, turn.User)
		chat.WriteString(b.turnBlock(i+1, turn))
	}
	past, err := b.past(ctx, shown.memories, said, &shown.refs)
	if err != nil {
		return brief{}, err
	}
	shown.messages = []llm.Message{{Role: llm.System, Content: b.instructions}, {Role: llm.User, Content: past + chat.String()}}
	return shown, nil
}

func (p Parts) day(t time.Time) string {
	return t.In(p.Settings.Zone).Format(time.DateOnly)
}

func (b briefer) turnBlock(number int, turn schema.Turn) string {
	turn.Assistant = gist(turn.Assistant)
	return prompt.Turn(number, turn, b.Settings.Zone)
}

func lastChars(s string, chars int) string {
	runes := []rune(s)
	if len(runes) <= chars {
		return s
	}
	_, words, _ := strings.Cut(string(runes[len(runes)-chars:]), " ")
	return "[…] " + words
}

// gist shortens a long answer to its opening, the sentences that hold an identifier, and a closing question.
func gist(answer string) string {
	if utf8.RuneCountInString(answer) <= answerOpeningChars*3/2 {
		return answer
	}
	opening := text.Clip(answer, answerOpeningChars)
	kept := []string{opening}
	room := answerChars - answerOpeningChars
	sentences := text.Sentences(answer)
	end := 0
	for i, sentence := range sentences {
		end += len(sentence)
		if end < len(opening) {
			continue
		}
		sentence = strings.TrimSpace(sentence)
		closingQuestion := i == len(sentences)-1 && strings.HasSuffix(sentence, "?")
		length := utf8.RuneCountInString(sentence)
		if length <= room && (closingQuestion || slices.ContainsFunc(figure.Claims(sentence), isIdentifier)) {
			kept = append(kept, sentence)
			room -= length
		}
	}
	return strings.Join(kept, " […] ")
}

func isIdentifier(f figure.Figure) bool { return f.Kind == figure.Identifier }
