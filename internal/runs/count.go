package runs

import (
	"cmp"

	"github.com/amulmemory/amul-memory/schema"
)

// Count adds the decisions on proposals to the record.
func (r *Run) Count(results []schema.Result) {
	for _, result := range results {
		switch result.Outcome {
		case schema.Accepted:
			r.Accepted++
			continue
		case schema.Unchanged:
			continue
		case schema.Rejected:
			r.Rejected++
		case schema.Held:
			r.Held++
		case schema.Blocked:
			r.Blocked++
		}
		r.countReason(cmp.Or(string(result.Code), string(result.Outcome)), 1) // a plan of format 1 has no codes
	}
}

// Add adds the work on some farmers to the record. Farmers and TurnsRead say what was read, and stay.
func (r *Run) Add(work Run) {
	r.TurnsNew += work.TurnsNew
	r.TurnsLeft += work.TurnsLeft
	r.Accepted += work.Accepted
	r.Rejected += work.Rejected
	r.Held += work.Held
	r.Blocked += work.Blocked
	r.Parked += work.Parked
	r.Outage = r.Outage || work.Outage
	r.Batches += work.Batches
	r.ModelCalls += work.ModelCalls
	r.PromptTokens += work.PromptTokens
	r.CompletionTokens += work.CompletionTokens
	r.LagSeconds = max(r.LagSeconds, work.LagSeconds)
	for reason, count := range work.Reasons {
		r.countReason(reason, count)
	}
}

func (r *Run) countReason(reason string, count int) {
	if r.Reasons == nil {
		r.Reasons = map[string]int{}
	}
	r.Reasons[reason] += count
}
