package eval

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/recall/tools"
	"github.com/amulmemory/amul-memory/internal/store"
)

var (
	// scaffold matches the ages and numbering that code puts in a block, where a small figure would be found by chance.
	scaffold = regexp.MustCompile(`\((in \d+ days?|\d+ days? ago)\)|[Cc]hunks? \d+(-\d+)?:|` +
		`\[\d+ chunks\]|raised in \d+ conversations`)
	timestamp = regexp.MustCompile(`(\d{4}-\d\d-\d\d)T[\d:.]+(Z|[+-]\d\d:\d\d)`)
)

// withoutScaffold keeps the day of a timestamp, as written, since that is how the bot is told a deadline.
func withoutScaffold(block string) string {
	block = timestamp.ReplaceAllString(block, "$1")
	block = derivedText.ReplaceAllString(block, "|")
	return scaffold.ReplaceAllString(block, "|")
}

func (r *Report) scoreQuestions(ctx context.Context, labels farmerLabels, memory *recall.Recall) error {
	count := func(answered *int, kind string, question labelledQuestion, lack string) {
		if lack == "" {
			*answered++
		} else {
			r.miss(labels, kind, question.q, lack)
		}
	}
	for _, question := range labels.questions {
		block, err := memory.Context(ctx, recall.Query{Text: question.q})
		if err != nil {
			return err
		}
		asBot, err := memory.AsBot(ctx, question.q)
		if err != nil {
			return err
		}
		texts, entries, err := readWithinBudget(ctx, memory, block, question.q)
		if err != nil {
			return err
		}
		count(&r.AnsweredByContext, missContext, question, question.lackInBlock(memory, block))
		count(&r.AnsweredAsBot, missAsBot, question, question.lackInBlock(memory, asBot))
		count(&r.QuestionsAnswered, missQuestion, question, question.lackAfterReading(texts, turnsCited(memory, entries)))
	}
	return nil
}

// lackInBlock says what a block lacks to answer the question, or is empty. Evidence counts only without must strings.
func (q labelledQuestion) lackInBlock(memory *recall.Recall, block recall.Block) string {
	if len(q.must) == 0 {
		return q.lackOfEvidence(turnsCited(memory, block.Memories))
	}
	return q.lackOfMust(withoutScaffold(block.Text))
}

// lackAfterReading also wants some of the evidence cited, since reads reach much of what a farmer has.
func (q labelledQuestion) lackAfterReading(texts []string, cited map[string]bool) string {
	lack := q.lackOfMust(texts...)
	if lack != "" {
		return lack
	}
	if len(q.must) > 0 && slices.ContainsFunc(q.evidence, func(id string) bool { return cited[id] }) {
		return ""
	}
	return q.lackOfEvidence(cited)
}

func (q labelledQuestion) lackOfMust(texts ...string) string {
	unread := wordingOf(texts...).lacks(q.must)
	if len(unread) == 0 {
		return ""
	}
	return "does not find: " + strings.Join(unread, "; ")
}

func (q labelledQuestion) lackOfEvidence(cited map[string]bool) string {
	uncited := slices.DeleteFunc(slices.Clone(q.evidence), func(id string) bool { return cited[id] })
	if len(uncited) == 0 {
		return ""
	}
	return "finds no memory that cites: " + strings.Join(uncited, "; ")
}

// readWithinBudget reads as a reply could, with no model and no sight of the labels: the automatic context,
// one search for the question, and then the memories that those named, until the budget is spent.
func readWithinBudget(
	ctx context.Context, memory *recall.Recall, block recall.Block, question string,
) (texts []string, entries []*store.Entry, err error) {
	texts = []string{withoutScaffold(block.Text)}
	entries = slices.Clone(block.Memories)
	reader := tools.New(memory, tools.ReplyBudget())
	call := func(tool, argument, value string) (string, error) {
		arguments, _ := json.Marshal(map[string]string{argument: value}) // strings alone cannot fail
		result, err := reader.Call(ctx, tool, arguments)
		if err != nil || tools.IsError(result) {
			return "", err
		}
		return result, eachJSONText([]byte(result), func(key, value string) {
			if key != "" && key != "memory_ref" {
				texts = append(texts, withoutScaffold(value))
			}
		})
	}
	hits, err := call(tools.Search, "query", question)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range memory.Current() {
		if strings.Contains(hits, entry.ID) && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	for _, entry := range entries {
		if _, err := call(tools.Read, "memory_ref", entry.ID); err != nil {
			return nil, nil, err
		}
	}
	return texts, entries, nil
}
