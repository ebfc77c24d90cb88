package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// patience is how long a person waits for Langfuse before he gets what the store knows.
	patience = 30 * time.Second
	// sessionMargin is read on both sides of a turn or a day, for the rest of its session.
	sessionMargin = 12 * time.Hour
)

const storeAlone = "so this is what the store knows, and turns that were never read are missing."

var skipAdvice = map[string]string{
	source.SkipOtherName:        "see LANGFUSE_MAPPING",
	source.SkipOtherEnvironment: "see LANGFUSE_ENVIRONMENTS",
	source.SkipOtherChannel:     "see LANGFUSE_CHANNELS",
	source.SkipByMapping:        "see LANGFUSE_MAPPING",
}

func skipReason(skip string) string {
	return strings.TrimSuffix("the source's rules skip it ("+skip+"); "+skipAdvice[skip], "; ")
}

// readSource adds the farmer's turns, whatever the rollout allows, and the traces of his that are no turns.
func (in *inquiry) readSource(ctx context.Context) error {
	var found []source.Verdict
	take := func(v source.Verdict) { found = append(found, v) }
	switch {
	case in.StoreOnly:
		in.note("The source was not asked, " + storeAlone)
		return nil
	case in.Source.File != "":
		// Whole, so that a turn outside the period can be told as such.
		if err := in.read(ctx, file.New(in.Source.File, in.Source.Stdin, in.Settings), source.Query{}, take); err != nil {
			return err
		}
	case !in.Settings.Source.IsSet():
		in.note("The source was not asked, " + storeAlone + " Give --turns-file, or set LANGFUSE_BASE_URL and its keys.")
		return nil
	default:
		if err := in.readLangfuse(ctx, take); err != nil {
			in.note(fmt.Sprintf("The source was not asked, since Langfuse could not be read (%s), %s", runs.CauseOf(err), storeAlone))
			return ctx.Err()
		}
		if in.Turn == "" && in.Day.IsZero() && in.Source.Days == 0 {
			in.note(fmt.Sprintf("Langfuse was read %d days back; choose a longer period with --days.", source.DefaultDays))
		}
	}
	in.answer.SourceAsked = true
	in.addAll(found)
	return nil
}

func (in *inquiry) read(ctx context.Context, from source.Source, query source.Query, take func(source.Verdict)) error {
	query.Farmers = in.numbers
	query.Skipped = func(v source.Verdict) {
		if in.concerns(v) {
			take(v)
		}
	}
	_, err := from.Read(ctx, query, func(turn schema.Turn) error {
		take(source.Verdict{Turn: turn})
		return nil
	})
	return err
}

// concerns reports whether a trace may be what is asked about. One that is asked for by id need name no farmer.
func (in *inquiry) concerns(v source.Verdict) bool {
	isHis := slices.Contains(in.numbers, v.Turn.Farmer)
	switch v.Turn.ID {
	case "":
		return false
	case in.Turn:
		return isHis || v.Skip == source.SkipAnonymous || (v.Skip != "" && !source.IsPhone(v.Turn.Farmer))
	}
	return isHis && v.Skip != source.SkipOtherName
}

func (in *inquiry) readLangfuse(ctx context.Context, take func(source.Verdict)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reader, err := langfuse.New(in.Settings.Source)
	if err != nil {
		return err
	}
	period := in.Source.Query(in.Now(), source.DefaultDays)
	switch {
	case in.Turn != "":
		v, err := reader.Judge(ctx, in.Turn)
		if err != nil || !in.concerns(v) {
			return err
		}
		take(v)
		if v.Skip != "" {
			return nil
		}
		period = widened(source.Query{From: v.Turn.Time, Until: v.Turn.Time})
	case !in.Day.IsZero():
		period = widened(in.wholeDay())
	}
	return in.read(ctx, reader, period, take)
}

func widened(period source.Query) source.Query {
	return source.Query{From: period.From.Add(-sessionMargin), Until: period.Until.Add(sessionMargin)}
}

// addAll notes each turn with its place in its session.
func (in *inquiry) addAll(found []source.Verdict) {
	slices.SortStableFunc(found, func(a, b source.Verdict) int { return a.Turn.Time.Compare(b.Turn.Time) })
	last := map[string]schema.Turn{}
	for _, v := range found {
		owned := in.standing.Owned(v.Turn)
		leftHim := v.Turn.Farmer == in.Farmer && owned.Farmer != in.Farmer
		if v.Turn.Farmer != in.Farmer && owned.Farmer != in.Farmer && slices.Contains(in.numbers, v.Turn.Farmer) {
			continue // whoever has his former number now
		}
		v.Turn = owned
		seen := in.see(v.Turn.ID)
		seen.leftHim = leftHim
		if before := last[v.Turn.Session]; before.ID != v.Turn.ID {
			seen.answerBefore = cmp.Or(seen.answerBefore, before.Assistant)
		}
		seen.Turn = v.Turn
		seen.skip = v.Skip
		if v.Skip == "" {
			last[v.Turn.Session] = v.Turn
		}
	}
	for _, seen := range in.turns {
		if !seen.Time.IsZero() {
			seen.sessionEnd = last[seen.Session].Time
		}
	}
}
