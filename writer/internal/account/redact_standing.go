package account

import (
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// headlineOfNothing stands where no remaining words say what the matter is.
const headlineOfNothing = "A matter whose details a person removed."

// restate makes a version's headline, status and deadline rest on what is left of its account.
func (r *Redaction) restate(entry, next *store.Entry, kept Account, cut []string, repeats func(string) bool) {
	var before, beforeLeft *store.Entry
	if before = r.family[entry.PreviousVersion]; before != nil {
		beforeLeft, _ = r.Apply(before)
	}
	// ownWentWhole is whether all that this version added is gone, and ownWent whether any of it is.
	ownWentWhole := before != nil && before.Account != entry.Account &&
		(beforeLeft.Account == next.Account || next.Account == RemovedText)
	ownWent := slices.ContainsFunc(cut, func(sentence string) bool {
		return before == nil || !strings.Contains(WithoutMarks(before.Account), strings.TrimSpace(sentence))
	})
	groundless := ownWentWhole || (ownWent && repeats(entry.Headline))

	switch {
	case before != nil && (ownWentWhole || entry.Headline == before.Headline) && next.Account != RemovedText &&
		!repeats(beforeLeft.Headline) && beforeLeft.Account != RemovedText && namesASubject(beforeLeft.Headline):
		next.Headline = beforeLeft.Headline
	case ownWentWhole || repeats(entry.Headline):
		next.Headline = text.Clip(headlineOf(kept), r.limits.Headline)
	}

	switch {
	case before == nil && groundless && entry.Status == schema.StatusResolved:
		next.Status = schema.StatusNone
	case before != nil && (groundless || entry.Status == before.Status):
		next.Status = beforeLeft.Status
	}
	if before != nil && (ownWentWhole || next.Status != entry.Status || entry.ExpiresAt.Equal(before.ExpiresAt)) {
		next.ExpiresAt = beforeLeft.ExpiresAt
	}
	if r.givesDay(cut, next.ExpiresAt) && !statesDay(withoutLabels(kept), next.ExpiresAt.In(r.zone)) {
		next.ExpiresAt = time.Time{}
	}
}

func (r *Redaction) givesDay(cut []string, deadline time.Time) bool {
	if deadline.IsZero() {
		return false
	}
	day := deadline.In(r.zone)
	named, isDate := dateNamed(r.Gone.Words)
	return (isDate && named.Is(day)) || statesDay(strings.Join(cut, " "), day)
}

func statesDay(prose string, day time.Time) bool {
	return slices.ContainsFunc(dates.Claims(prose), func(claim dates.Claim) bool { return claim.Is(day) })
}

func withoutLabels(a Account) string {
	var bodies []string
	for _, part := range a {
		body, _ := part.Body()
		bodies = append(bodies, WithoutMarks(body))
	}
	return strings.Join(bodies, "\n")
}

// headlineOf returns the latest statement that can stand alone.
func headlineOf(kept Account) string {
	for _, part := range slices.Backward(kept) {
		if body, _ := part.Body(); namesASubject(body) {
			return OneLine(body)
		}
	}
	return headlineOfNothing
}

var answerTerms = text.Terms("yes no ok okay please thanks thank sure go ahead do said says agreed agrees confirmed farmer he she")

// namesASubject is false of a bare answer, such as "Yes please".
func namesASubject(prose string) bool {
	terms := slices.DeleteFunc(text.Terms(prose), func(term string) bool { return slices.Contains(answerTerms, term) })
	return len(terms) >= 2
}
