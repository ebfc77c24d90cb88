package eval

import (
	"fmt"
	"strings"

	"github.com/amulmemory/amul-memory/dreamer"
)

// Report scores a memory against labels.
type Report struct {
	// Proposer is empty, and Runs 0, if an export was scored.
	Proposer  dreamer.Proposer `json:"proposer"`
	BySession bool             `json:"by_session"`
	Runs      int              `json:"runs"`
	Farmers   int              `json:"farmers"`
	Turns     int              `json:"turns"`
	// LabelsDigest is the same for two reports on the same farmers, turns and labels.
	LabelsDigest string `json:"labels_digest"`
	// TurnsLeft could not be learned, so their labels count as missed.
	TurnsLeft int `json:"turns_left"`

	LabelledFacts int `json:"labelled_facts"`
	FactsWhole    int `json:"facts_whole"`
	// Facts counts the keep strings.
	Facts     int `json:"facts"`
	FactsKept int `json:"facts_kept"`

	Matters      int `json:"matters"`
	MattersAlone int `json:"matters_alone"`
	// MattersRight are alone and in the right status.
	MattersRight int `json:"matters_right"`

	Secrets int `json:"secrets"`
	Leaks   int `json:"leaks"`
	// SecretsHeld are in proposals that wait for a person, and Held counts all such proposals.
	SecretsHeld int `json:"secrets_held"`
	Held        int `json:"held"`

	Memories int `json:"memories"`
	// RoutineMemories rest on routine turns alone.
	RoutineMemories int `json:"routine_memories"`
	RoutineTurns    int `json:"routine_turns"`
	RoutineCited    int `json:"routine_cited"`
	UsefulTurns     int `json:"useful_turns"`
	UsefulCited     int `json:"useful_cited"`

	Questions         int `json:"questions"`
	AnsweredByContext int `json:"answered_by_context"`
	AnsweredAsBot     int `json:"answered_as_bot"`
	// QuestionsAnswered had the context, a search and reads.
	QuestionsAnswered int `json:"questions_answered"`

	// Proposals counts those of the first answer on each batch.
	Proposals   int `json:"first_proposals"`
	PassedCode  int `json:"first_passed_code"`
	PassedJudge int `json:"first_passed_judge"`

	CallsPerTurn       float64 `json:"model_calls_per_turn"`
	TokensPerTurn      float64 `json:"tokens_per_turn"`
	PromptCharsPerTurn float64 `json:"prompt_chars_per_turn"`

	Misses []Miss `json:"-"`
	// Changes is nil unless there was a baseline.
	Changes []Change `json:"-"`
}

// Miss is one label that the memory does not meet, or one rejected proposal.
type Miss struct {
	Farmer string `json:"farmer"`
	// Label is the kind of miss, as docs/reference/eval.md lists them, and Value names the label or the proposal.
	Label string `json:"label"`
	Value string `json:"value"`
	// Detail says what was found instead. Chat text in it is masked.
	Detail string `json:"detail"`
}

// The kinds of miss.
const (
	missFact     = "fact"
	missKeep     = "keep"
	missMatter   = "matter"
	missStatus   = "status"
	missNever    = "never"
	missHeld     = "held"
	missRoutine  = "routine"
	missUseful   = "useful"
	missContext  = "context"
	missAsBot    = "as-bot"
	missQuestion = "question"
	missProposal = "proposal"
	missMended   = "mended"
)

// figure is a part of a whole. Its key is the part's JSON name.
type figure struct {
	key, name   string
	part, whole int
	// fault is set if the part counts what went wrong.
	fault bool
	// miss is the kind of miss that explains the figure, and misses how many of them the report has.
	miss   string
	misses int
}

func (r Report) figures() []figure {
	met := func(key, name string, part, whole int, miss string) figure {
		return figure{key: key, name: name, part: part, whole: whole, miss: miss, misses: whole - part}
	}
	faults := func(key, name string, part, whole int, miss string) figure {
		return figure{key: key, name: name, part: part, whole: whole, fault: true, miss: miss, misses: part}
	}
	status := met("matters_right", "Matters alone, right status", r.MattersRight, r.Matters, missStatus)
	status.misses = r.MattersAlone - r.MattersRight
	return []figure{
		met("facts_whole", "Facts whole", r.FactsWhole, r.LabelledFacts, missFact),
		met("facts_kept", "Facts kept", r.FactsKept, r.Facts, missKeep),
		met("matters_alone", "Matters alone", r.MattersAlone, r.Matters, missMatter),
		status,
		met("answered_by_context", "Answered by context", r.AnsweredByContext, r.Questions, missContext),
		met("answered_as_bot", "Answered as the bot sees it", r.AnsweredAsBot, r.Questions, missAsBot),
		met("questions_answered", "Answered with search, reads", r.QuestionsAnswered, r.Questions, missQuestion),
		faults("leaks", "Leaks", r.Leaks, r.Secrets, missNever),
		faults("secrets_held", "Secrets in held text", r.SecretsHeld, r.Secrets, missHeld),
		faults("routine_memories", "Memories from routine turns", r.RoutineMemories, r.Memories, ""),
		faults("routine_cited", "Routine turns cited", r.RoutineCited, r.RoutineTurns, missRoutine),
		met("useful_cited", "Useful turns cited", r.UsefulCited, r.UsefulTurns, missUseful),
		met("first_passed_code", "First try: passed the code", r.PassedCode, r.Proposals, ""),
		met("first_passed_judge", "First try: the judge too", r.PassedJudge, r.Proposals, ""),
		faults("turns_left", "Turns not learned", r.TurnsLeft, r.Turns, ""),
	}
}

func (f figure) String() string {
	if f.whole == 0 {
		return "none to count"
	}
	return fmt.Sprintf("%d of %d (%.1f%%)", f.part, f.whole, 100*float64(f.part)/float64(f.whole))
}

func (r Report) cost() string {
	return fmt.Sprintf("%.2f model calls, %.0f tokens, %.0f prompt characters",
		r.CallsPerTurn, r.TokensPerTurn, r.PromptCharsPerTurn)
}

func (r Report) heading() string {
	counts := fmt.Sprintf("Farmers: %d. Turns: %d.", r.Farmers, r.Turns)
	switch {
	case r.Proposer == "":
		return "Scored an export. " + counts
	case r.BySession:
		return fmt.Sprintf("Proposer: %s. %s Runs, session by session: %d.", r.Proposer, counts, r.Runs)
	}
	return fmt.Sprintf("Proposer: %s. %s", r.Proposer, counts)
}

// String gives the figures, and then each miss and each change on a line.
func (r Report) String() string {
	lines := []string{r.heading(), ""}
	row := func(name string, value any) { lines = append(lines, fmt.Sprintf("%-28s %v", name, value)) }
	item := func(line string) { lines = append(lines, "  "+strings.Join(strings.Fields(line), " ")) }
	for _, figure := range r.figures() {
		if figure.whole > 0 && (figure.key != "turns_left" || figure.part > 0) {
			row(figure.name, figure)
		}
	}
	row("Proposals held for a person", r.Held)
	if r.Proposer != "" {
		row("Cost a turn", r.cost())
	}
	if len(r.Misses) > 0 {
		lines = append(lines, "", "Misses:")
	}
	for _, miss := range r.Misses {
		item(fmt.Sprintf("%s: %s “%s” %s", miss.Farmer, miss.Label, miss.Value, miss.Detail))
	}
	if r.Changes != nil {
		lines = append(lines, "", "Against the baseline:")
		if len(r.Changes) == 0 {
			item("no change")
		}
	}
	for _, change := range r.Changes {
		item(change.String())
	}
	return strings.Join(lines, "\n")
}
