package engine

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// headStart is how many runs may pass a farmer over before he goes ahead of one with an open matter and only new turns.
const headStart = 2

// sample keeps the job's sample of the farmers, in their order. A farmer's chance depends on the seed and on him alone.
func (j Job) sample(farmers []string) []string {
	if j.Sample == 0 || j.Sample >= len(farmers) {
		return farmers
	}
	lots := make([]string, len(farmers))
	for i, farmer := range farmers {
		lots[i] = text.Digest("sample", strconv.FormatInt(j.Seed, 10), farmer)
	}
	last := slices.Sorted(slices.Values(lots))[j.Sample-1]
	var chosen []string
	for i, farmer := range farmers {
		if strings.Compare(lots[i], last) <= 0 {
			chosen = append(chosen, farmer)
		}
	}
	return chosen
}

// claim is a farmer's place in a night that cannot take everyone.
type claim struct {
	farmer string
	// oldest is the time of his oldest pending turn, or zero if he has none.
	oldest time.Time
	// urgency counts the runs that have passed him over, and the head start of an open matter.
	urgency int
}

func (c claim) compare(other claim) int {
	if c.oldest.IsZero() || other.oldest.IsZero() { // he costs nothing, and the watermark waits for him
		return c.oldest.Compare(other.oldest)
	}
	return cmp.Or(other.urgency-c.urgency, c.oldest.Compare(other.oldest))
}

// byUrgency puts the farmers with an open matter first, if the budget may not cover them all. Each run
// that is cut short raises those whom it passed over, so nobody starves.
func (r *run) byUrgency(ctx context.Context, work division) ([]string, error) {
	if r.budget.maxCalls == 0 && r.job.MaxDuration == 0 {
		return work.farmers, nil
	}
	past, err := runs.List(ctx, r.parts.Store)
	if err != nil {
		return nil, err
	}
	if r.surelyCovers(runs.PaceOf(past, r.result.Job, r.result.Model)) {
		return work.farmers, nil
	}
	cutShort := slices.DeleteFunc(past, func(run runs.Run) bool {
		return !run.Learns() || run.ID == r.result.ID || run.Batches == 0 || run.Ending == runs.Done
	})
	claims := make([]claim, len(work.farmers))
	for at, farmer := range work.farmers {
		claims[at].farmer = farmer
	}
	surveyCtx, cancel := r.budget.forSurvey(ctx)
	defer cancel()
	err = r.survey(surveyCtx, work.farmers, work.turns.Turns().Of, func(at int, session *writer.Session) {
		claims[at].weigh(session, cutShort)
	})
	if surveyCtx.Err() != nil && ctx.Err() == nil {
		r.job.Log.Warn("there is no time to find the farmers with an open matter, so all take their turn; raise --max-duration")
		return work.farmers, nil
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(claims, claim.compare)
	farmers := make([]string, len(claims))
	for at, claim := range claims {
		farmers[at] = claim.farmer
	}
	return farmers, nil
}

func (c *claim) weigh(session *writer.Session, cutShort []runs.Run) {
	pending := slices.Concat(session.Pending())
	c.oldest = slices.MinFunc(pending, func(a, b schema.Turn) int { return a.Time.Compare(b.Time) }).Time
	for _, run := range cutShort {
		if run.Started.After(c.oldest) {
			c.urgency++
		}
	}
	memories := session.Draft(nil).View().Current()
	if slices.ContainsFunc(memories, func(entry *store.Entry) bool { return entry.Status.Unsettled() }) {
		c.urgency += headStart
	}
}

// surelyCovers reports whether the budget would hold even if each turn that was read took a batch of its own.
func (r *run) surelyCovers(pace runs.Pace) bool {
	most := forecast(r.result.TurnsRead, pace, r.job.usesModel())
	callsHold := r.budget.maxCalls == 0 || most.Calls <= r.budget.maxCalls
	timeHolds := r.job.MaxDuration == 0 || (most.Hours != nil && *most.Hours <= time.Until(r.budget.deadline).Hours())
	return callsHold && timeHolds
}
