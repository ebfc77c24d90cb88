// Package explain says what became of a farmer's turns: from the store for those that were read, and from
// the source and the settings for those that were not. It writes nothing, and calls no model or embedder.
package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// Parts is what explaining needs.
type Parts struct {
	Settings *config.Settings
	Store    store.Store
	Writer   *writer.Writer
	Now      func() time.Time
}

// Question chooses turns of one farmer. Each of Turn, Words and Day narrows it; with none it takes them all.
type Question struct {
	Farmer string
	Turn   string
	// Words must all be in the turn, or in what was stored of it.
	Words string
	// Day is any time of that day, in the farmers' zone.
	Day time.Time
	// Source holds a run's source flags. Its Farmers are ignored.
	Source source.Selection
	// StoreOnly leaves the source alone.
	StoreOnly bool
}

// Answer explains the chosen turns, oldest first.
type Answer struct {
	Turns []writer.Explanation
	// SourceAsked is false if the answer is from the store alone.
	SourceAsked bool
	// NotAllowed is set if the farmer is outside the allowlist.
	NotAllowed bool
	// Notes are sentences on what the answer could not cover.
	Notes []string
}

// Ask answers a question. A source that is not set or is out of reach is a note, and no error.
func Ask(ctx context.Context, parts Parts, q Question) (Answer, error) {
	q.Farmer = schema.FarmerID(q.Farmer)
	q.Turn = strings.TrimSpace(q.Turn)
	q.Words = strings.TrimSpace(q.Words)
	if _, findable := text.Find(q.Words, q.Words); q.Words != "" && !findable {
		return Answer{}, fault.Input("the words have no letter or digit; give some that the farmer used")
	}
	in := &inquiry{Parts: parts, Question: q, turns: map[string]*sighting{}}
	if err := in.readStore(ctx); err != nil {
		return Answer{}, err
	}
	if err := in.readSource(ctx); err != nil {
		return Answer{}, err
	}
	for id, seen := range in.turns {
		if (q.Turn != "" && id != q.Turn) || !in.hasWords(seen) {
			continue
		}
		explained := in.explain(seen)
		switch {
		case in.isInTime(explained.Time):
			in.answer.Turns = append(in.answer.Turns, explained)
		case explained.Time.IsZero():
			in.undated++
		}
	}
	slices.SortFunc(in.answer.Turns, func(a, b writer.Explanation) int {
		return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Turn, b.Turn))
	})
	in.noteGaps()
	return in.answer, nil
}

// inquiry is the work on one question.
type inquiry struct {
	Parts
	Question
	trail    *writer.Trail
	past     []runs.Run
	standing *intake.Standing
	// numbers are the farmer's, former ones included.
	numbers []string
	turns   map[string]*sighting
	answer  Answer
	// undated counts the turns that were left out only because their time is not stored.
	undated int
}

// sighting is a turn that the store or the source has. Only the source gives more of it than its id.
type sighting struct {
	schema.Turn
	// skip is why the source's rules leave it out.
	skip string
	// leftHim is set if it was said under the number by a farmer who has since moved to another.
	leftHim bool
	// stored holds the quotes and statements that rest on it.
	stored       []string
	answerBefore string
	sessionEnd   time.Time
}

func (in *inquiry) see(id string) *sighting {
	if in.turns[id] == nil {
		in.turns[id] = &sighting{Turn: schema.Turn{ID: id}}
	}
	return in.turns[id]
}

func (in *inquiry) note(sentence string) { in.answer.Notes = append(in.answer.Notes, sentence) }

func (in *inquiry) readStore(ctx context.Context) (err error) {
	in.trail, err = in.Writer.Trail(ctx, in.Farmer)
	if err != nil {
		return err
	}
	in.past, err = runs.List(ctx, in.Store)
	if err != nil {
		return err
	}
	parts := &intake.Parts{Settings: in.Settings, Store: in.Store, Now: in.Now}
	in.standing, err = intake.StandingOf(ctx, parts, in.Farmer, in.Source, in.past)
	if err != nil {
		return err
	}
	in.numbers = in.standing.Numbers()
	in.answer.NotAllowed = !in.standing.IsAllowed()
	for id, stored := range in.trail.Turns() {
		in.see(id).stored = stored
	}
	for _, id := range in.standing.Due() {
		in.see(id)
	}
	return nil
}

func (in *inquiry) hasWords(seen *sighting) bool {
	if in.Words == "" {
		return true
	}
	all := strings.Join(append([]string{seen.User, seen.Assistant}, seen.stored...), "\n")
	wanted := text.Terms(in.Words)
	terms := text.Terms(all)
	allThere := len(wanted) > 0 && !slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(terms, term) })
	return allThere || len(text.FindAll(all, in.Words)) > 0
}

// isInTime applies the day. The source's period narrows only a question that chooses in no other way.
func (in *inquiry) isInTime(said time.Time) bool {
	period := in.Source.Query(in.Now(), 0)
	switch {
	case !in.Day.IsZero():
		period = in.wholeDay()
	case in.Turn != "" || in.Words != "":
		return true
	}
	return !said.Before(period.From) && (period.Until.IsZero() || !said.After(period.Until))
}

func (in *inquiry) wholeDay() source.Query {
	year, month, day := in.Day.In(in.Settings.Zone).Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, in.Settings.Zone)
	return source.Query{From: start, Until: start.AddDate(0, 0, 1).Add(-time.Nanosecond)}
}

func (in *inquiry) explain(seen *sighting) writer.Explanation {
	explained, known := in.trail.Explain(seen.Turn, seen.answerBefore)
	if in.standing.HasMovedAway() {
		explained.Said = ""
	}
	switch {
	case seen.leftHim && seen.Farmer == "" && explained.Run == "":
		explained.Settle(writer.Finding{Fate: writer.FateRemoved, Code: "erased", Reason: "the farmer moved, and was then erased"})
	case seen.leftHim && seen.Farmer != "":
		explained.Settle(writer.Finding{Fate: writer.FateNotRead, Code: "moved", Reason: "the farmer has moved; ask under his new number"})
	case known:
	case seen.skip != "":
		explained.Said = "" // it is no turn, and may not be the farmer's
		explained.Settle(writer.Finding{Fate: writer.FateNotRead, Code: "skipped", Reason: skipReason(seen.skip)})
	default:
		why := in.standing.Why(seen.Turn, seen.sessionEnd)
		explained.Run = why.Run.ID
		explained.Settle(writer.Finding{Fate: writer.FateNotRead, Code: why.Code, Reason: why.Reason})
	}
	if at := slices.IndexFunc(in.past, func(run runs.Run) bool { return run.ID == explained.Run }); at >= 0 {
		explained.Model = cmp.Or(explained.Model, in.past[at].Model)
		explained.Policy = cmp.Or(explained.Policy, in.past[at].PromptHash)
	}
	return explained
}

func (in *inquiry) noteGaps() {
	if !in.answer.SourceAsked && in.Words != "" {
		in.note("The store keeps no chat, so the words were looked for only in its quotes and statements. A day or --turn finds the rest.")
	}
	if !in.answer.SourceAsked && in.undated > 0 {
		in.note("The store has no time for " + text.Count(in.undated, "turn") + ", such as a removed one. Ask without a day to see them.")
	}
	if len(in.answer.Turns) > 0 && in.answer.SourceAsked {
		return
	}
	if !in.standing.IsAllowed() {
		in.note("This farmer is outside the allowlist, so runs do not read his turns.")
	}
	if in.trail.IsLearningOff() {
		in.note("Learning is off for this farmer, so runs do not read his turns.")
	}
	if in.trail.IsErased() {
		in.note("This farmer was erased, and the store has no record of the turns from before that.")
	}
}
