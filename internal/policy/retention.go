package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

// RetentionFile says how things age. No model is told of it, so it is no part of [Policy.Digest].
const RetentionFile = "retention.json"

const (
	defaultDormantAfter Days = 180
	maxDays             Days = 36500
)

// Days is an age. Nothing ever reaches an age of zero days.
type Days int

// Passed reports whether that many days lie between since and now. An unknown time is never old.
func (d Days) Passed(since, now time.Time) bool {
	return d > 0 && !since.IsZero() && !since.After(now.Add(-time.Duration(d)*24*time.Hour))
}

// Prunable names something that can go while every current memory stays.
type Prunable string

// What can be pruned.
const (
	Versions  Prunable = "versions"
	TurnMarks Prunable = "turn_marks"
	Runs      Prunable = "runs"
)

// Retention is the content of retention.json. Under its zero value nothing ages.
type Retention struct {
	DormantAfter Days                   `json:"dormant_after_days"`
	DeleteAfter  map[schema.Status]Days `json:"delete_after_days"`
	PruneAfter   map[Prunable]Days      `json:"prune_after_days"`
}

// Retention returns the rules of ageing.
func (p Policy) Retention() Retention {
	rules := p.content().retention
	rules.DeleteAfter = maps.Clone(rules.DeleteAfter)
	rules.PruneAfter = maps.Clone(rules.PruneAfter)
	return rules
}

// KeepsAll reports whether there is no rule that deletes or prunes.
func (r Retention) KeepsAll() bool { return len(r.DeleteAfter)+len(r.PruneAfter) == 0 }

// IsDormant reports whether an open or pending matter has gone quiet, with no deadline to come.
func (r Retention) IsDormant(m *schema.Memory, now time.Time, zone *time.Location) bool {
	return m.Status.Unsettled() && r.DormantAfter.Passed(LastRaised(m), now) && !AwaitsDeadline(m, now, zone)
}

// LastRaised is when the farmer or staff last spoke of a memory. Another program's may say only when it was written.
func LastRaised(m *schema.Memory) time.Time {
	if changed := m.LastChanged(); !changed.IsZero() {
		return changed
	}
	return m.RecordedAt
}

// AwaitsDeadline reports whether a memory's deadline is today or later.
func AwaitsDeadline(m *schema.Memory, now time.Time, zone *time.Location) bool {
	year, month, day := now.In(zone).Date()
	return !m.ExpiresAt.Before(time.Date(year, month, day, 0, 0, 0, 0, zone))
}

func parseRetention(text string) (Retention, error) {
	rules := Retention{DormantAfter: defaultDormantAfter}
	if !strings.HasPrefix(text, "{") {
		return rules, errors.New(`it must be one object, such as {"delete_after_days": {"resolved": 730}}`)
	}
	if err := decodeStrictly(text, &rules); err != nil {
		return rules, err
	}
	if rules.DormantAfter < 0 || rules.DormantAfter > maxDays {
		return rules, fmt.Errorf(`"dormant_after_days" must be from 1 to %d, or 0 for never`, maxDays)
	}
	statuses := []schema.Status{schema.StatusOpen, schema.StatusPending, schema.StatusResolved, schema.StatusNone}
	return rules, errors.Join(
		checkAges("delete_after_days", rules.DeleteAfter, statuses),
		checkAges("prune_after_days", rules.PruneAfter, []Prunable{Versions, TurnMarks, Runs}),
	)
}

// checkAges refuses zero, which one reader takes for "never" and the next for "at once".
func checkAges[K ~string](rule string, ages map[K]Days, known []K) error {
	for _, name := range slices.Sorted(maps.Keys(ages)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q has %q; use one of %q", rule, name, known)
		}
		if ages[name] < 1 || ages[name] > maxDays {
			return fmt.Errorf("%q needs from 1 to %d days for %q; leave it out to keep them for ever", rule, maxDays, name)
		}
	}
	return nil
}
