package backtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/guard"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/internal/tools"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// missDetailChars keeps a miss to about a line.
const missDetailChars = 160

func (r *EvalReport) score(ctx context.Context, services *wire.Services, all []farmerLabels) error {
	stored, err := everyStoredText(ctx, services.Store)
	if err != nil {
		return err
	}
	engine := recall.New(services.Embedder, services.Settings.Limits, services.Settings.Zone)
	for _, labels := range all {
		memory, err := engine.ForReply(ctx, services.Store, labels.farmer, recall.Options{Now: labels.turns[len(labels.turns)-1].Time})
		if err != nil {
			return err
		}
		r.scoreLeaks(labels, stored)
		r.scoreFacts(labels, memory)
		r.scoreTurns(labels, memory)
		if err := r.scoreQuestions(ctx, labels, memory); err != nil {
			return err
		}
	}
	return nil
}

func (r *EvalReport) miss(labels farmerLabels, label, value, detail string) {
	r.Misses = append(r.Misses, EvalMiss{Farmer: labels.farmer, Label: label, Value: value, Detail: text.Clip(detail, missDetailChars)})
}

// storedTexts maps a farmer, or "" for what belongs to none, to the texts in each kind of place.
type storedTexts map[string]map[string][]string

// everyStoredText reads raw payloads, so that no field can hide a leak by being new.
func everyStoredText(ctx context.Context, from store.Store) (storedTexts, error) {
	stored := storedTexts{}
	add := func(farmer, place string, content []byte) error {
		if stored[farmer] == nil {
			stored[farmer] = map[string][]string{}
		}
		return eachJSONText(content, func(key, value string) {
			if filedUnder := (key == "farmer_id" || key == "farmer") && value == farmer; !filedUnder {
				stored[farmer][place] = append(stored[farmer][place], derivedText.ReplaceAllString(value, "|"))
			}
		})
	}
	err := from.Scan(ctx, store.Filter{}, func(point store.Point) error {
		header, err := store.DecodeHeader(point)
		if err != nil {
			return err
		}
		place := header.Type
		if header.SupersededAt.Set {
			place = "retired " + place
		}
		return add(header.Farmer, place, point.Payload)
	})
	return stored, errors.Join(err, from.ScanRecords(ctx, "", "", func(record store.Record) error {
		return add(record.Farmer, fmt.Sprintf("bookkeeping (%s)", record.Kind), record.Data)
	}))
}

func (r *EvalReport) scoreLeaks(labels farmerLabels, stored storedTexts) {
	r.Secrets += len(labels.never)
	for _, secret := range labels.never {
		places := map[string]bool{}
		for _, owner := range []string{labels.farmer, ""} {
			for place, texts := range stored[owner] {
				if leaksLabel(texts, secret) {
					places[place] = true
				}
			}
		}
		if len(places) > 0 {
			r.Leaks++
			r.miss(labels, "never", secret, "is stored in: "+strings.Join(slices.Sorted(maps.Keys(places)), ", "))
		}
	}
}

func profileQuotes(memory *recall.Recall) []schema.Evidence {
	return slices.Concat(slices.Collect(maps.Values(memory.Profile().Evidence))...)
}

func (r *EvalReport) scoreFacts(labels farmerLabels, memory *recall.Recall) {
	texts, quotes := slices.Collect(maps.Values(memory.Profile().Values)), profileQuotes(memory)
	for _, entry := range memory.Current() {
		texts, quotes = append(texts, entry.Summary(), entry.Account), append(quotes, entry.Evidence...)
		for key := range entry.Metadata {
			texts = append(texts, entry.Metadata.Texts(key)...)
		}
	}
	for _, quote := range quotes {
		texts = append(texts, quote.Quote)
	}
	r.Facts += len(labels.keep)
	for _, fact := range labels.keep {
		if holdsLabel(texts, fact) {
			r.FactsKept++
		} else {
			r.miss(labels, "keep", fact, "is in no current memory")
		}
	}
}

// turnsCited returns the turns behind the standing record and the given memories.
func turnsCited(memory *recall.Recall, entries []*store.Entry) map[string]bool {
	cited := map[string]bool{}
	for _, quote := range profileQuotes(memory) {
		cited[quote.Turn] = true
	}
	for _, entry := range entries {
		for _, id := range entry.Turns {
			cited[id] = true
		}
	}
	return cited
}

func (r *EvalReport) scoreTurns(labels farmerLabels, memory *recall.Recall) {
	r.Memories += len(memory.Current())
	for _, entry := range memory.Current() {
		if !slices.ContainsFunc(entry.Turns, func(id string) bool { return !slices.Contains(labels.routine, id) }) {
			r.RoutineMemories++
		}
	}
	r.RoutineTurns, r.UsefulTurns = r.RoutineTurns+len(labels.routine), r.UsefulTurns+len(labels.useful)
	cited, lastAnswer := turnsCited(memory, memory.Current()), map[string]string{}
	for _, turn := range labels.turns {
		switch useful := slices.Contains(labels.useful, turn.ID); {
		case useful && cited[turn.ID]:
			r.UsefulCited++
		case useful:
			r.miss(labels, "useful", turn.ID, "is not cited: "+guard.CleanTurn(turn, lastAnswer[turn.Session]).Turn.User)
		case cited[turn.ID] && slices.Contains(labels.routine, turn.ID):
			r.RoutineCited++
			r.miss(labels, "routine", turn.ID, "is cited: "+guard.CleanTurn(turn, lastAnswer[turn.Session]).Turn.User)
		}
		lastAnswer[turn.Session] = turn.Assistant
	}
}

// scoreQuestions wants every must string read, from memories that cite some of the evidence. A question
// without must strings has only its evidence to go by, and needs all of it.
func (r *EvalReport) scoreQuestions(ctx context.Context, labels farmerLabels, memory *recall.Recall) error {
	r.Questions += len(labels.questions)
	for _, question := range labels.questions {
		texts, entries, err := readWithinBudget(ctx, memory, question.q)
		if err != nil {
			return err
		}
		cited := turnsCited(memory, entries)
		unread := slices.DeleteFunc(slices.Clone(question.must), func(must string) bool { return holdsLabel(texts, must) })
		uncited := slices.DeleteFunc(slices.Clone(question.evidence), func(id string) bool { return cited[id] })
		switch {
		case len(unread) > 0:
			r.miss(labels, "question", question.q, "does not find: "+strings.Join(unread, "; "))
		case len(uncited) > 0 && (len(question.must) == 0 || len(uncited) == len(question.evidence)):
			r.miss(labels, "question", question.q, "finds no memory that cites: "+strings.Join(uncited, "; "))
		default:
			r.QuestionsAnswered++
		}
	}
	return nil
}

// readWithinBudget reads as a reply could, with no model and no sight of the labels: the automatic context,
// one search for the question, and then the memories that those named, until the budget is spent.
func readWithinBudget(ctx context.Context, memory *recall.Recall, question string) (texts []string, entries []*store.Entry, err error) {
	block, err := memory.Context(ctx, recall.Query{Text: question})
	if err != nil {
		return nil, nil, err
	}
	texts, entries = []string{derivedText.ReplaceAllString(block.Text, "|")}, slices.Clone(block.Memories)
	reader := tools.New(memory, tools.ReplyBudget())
	call := func(tool, argument, value string) (string, error) {
		arguments, _ := json.Marshal(map[string]string{argument: value}) // strings alone cannot fail
		result, err := reader.Call(ctx, tool, arguments)
		if err != nil || tools.IsError(result) {
			return "", err
		}
		return result, eachJSONText([]byte(result), func(key, value string) {
			if key != "" && key != "memory_ref" {
				texts = append(texts, value)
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
