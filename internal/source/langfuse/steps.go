package langfuse

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

// step is what one of the bot's observations holds of the turn's text.
type step struct {
	start time.Time
	part  stepPart
	text  string
}

type stepPart int

const (
	// The farmer's words, and the whole answer as he got it, which is empty if the turn broke off.
	spokenQuestion stepPart = iota
	deliveredAnswer
	// One batch of the answer, translated for him.
	answerPiece
	// What the agent read and wrote: English, unless the turn was not translated.
	agentQuestion
	agentAnswer
)

const agentRunName = "Amul AI Agent run"

func isPretranslation(observation *fields.Row) bool {
	switch observation.Label(fields.Name) {
	case "query_pretranslation", "pre_translation":
		return true
	case "text_translation":
		return isEnglish(labelAt(observation, "input.target_lang"))
	}
	return false
}

func isEnglish(language string) bool { return containsFold([]string{"en", "english"}, language) }

// untranslated says on which sides the agent had the farmer's own language.
type untranslated struct {
	question bool
	answer   bool
}

func untranslatedSides(trace *fields.Row) untranslated {
	direct := labelAt(trace, "metadata.pipeline") == "default" || labelAt(trace, "metadata.amul.translation_mode") == "direct"
	return untranslated{
		question: direct || isEnglish(firstText(trace, "metadata.source_lang", "metadata.amul.source_lang")),
		answer:   direct || isEnglish(firstText(trace, "metadata.target_lang", "metadata.amul.target_lang")),
	}
}

// firstText returns the text at the first of the paths that has any.
func firstText(r *fields.Row, paths ...string) string {
	for _, path := range paths {
		if text, _ := fields.TextOf(r.At(path)); source.HasText(text) {
			return text
		}
	}
	return ""
}

func stepsOf(observation *fields.Row) (steps []step) {
	add := func(part stepPart, text string) {
		if text != "" || part == deliveredAnswer {
			steps = append(steps, step{start: startOf(observation), part: part, text: strings.Clone(text)})
		}
	}
	switch name := observation.Label(fields.Name); {
	case isPretranslation(observation):
		add(spokenQuestion, firstText(observation, "input.text", "input"))
	case name == "Amul AI Agent":
		add(deliveredAnswer, firstText(observation, "output.response", "output"))
	case name == "post_translation" && firstText(observation, "output") != "":
		add(deliveredAnswer, firstText(observation, "output"))
	case name == "stream_translation":
		add(answerPiece, firstText(observation, "output"))
	case name == agentRunName:
		if c, ok := conversationOf(observation); ok {
			add(agentQuestion, bareQuestion(c.question))
		}
		add(agentAnswer, firstText(observation, "output"))
	case name == "agent":
		add(agentQuestion, bareQuestion(cmp.Or(questionIn(observation, "input"), firstText(observation, "input.query"))))
		add(agentAnswer, cmp.Or(answerIn(observation, "output"), firstText(observation, "output.response")))
	}
	return steps
}

// textOfSteps returns only the farmer's own language: a translation would not be his words to quote.
func textOfSteps(steps []step, direct untranslated) (question, answer string) {
	slices.SortStableFunc(steps, func(a, b step) int { return a.start.Compare(b.start) })
	texts := map[stepPart][]string{}
	for _, s := range slices.Compact(steps) {
		texts[s.part] = append(texts[s.part], s.text)
	}
	last := func(part stepPart) string { return texts[part][len(texts[part])-1] }
	switch {
	case len(texts[spokenQuestion]) > 0:
		question = texts[spokenQuestion][0]
	case len(texts[agentQuestion]) > 0 && direct.question:
		question = last(agentQuestion)
	}
	switch {
	case len(texts[deliveredAnswer]) > 0:
		answer = last(deliveredAnswer)
	case len(texts[answerPiece]) > 0:
		answer = strings.Join(texts[answerPiece], "")
	case len(texts[agentAnswer]) > 0 && direct.answer:
		answer = last(agentAnswer)
	}
	return question, answer
}
