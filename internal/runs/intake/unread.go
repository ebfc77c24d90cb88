package intake

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
)

// Unread is why no run has read a turn.
type Unread struct {
	Code   string
	Reason string
	// Run is the run that stopped short of it, if one did.
	Run runs.Run
}

// Standing is where the runs stand with one farmer: all that decides whether a turn of his is read.
type Standing struct {
	farmer   string
	request  source.Selection
	now      time.Time
	quiet    time.Duration
	rules    rollout
	moves    moves.All
	due      map[string]bool
	lastRun  runs.Run
	langfuse bool
	// mark is nil if no scheduled run has read this scope of Langfuse.
	mark *watermark
}

// StandingOf reads the settings and the store, and never the source. Past holds the runs, newest first.
func StandingOf(ctx context.Context, parts *Parts, farmer string, request source.Selection, past []runs.Run) (*Standing, error) {
	rules, err := rolloutOf(parts.Settings)
	if err != nil {
		return nil, err
	}
	moved, err := moves.Load(ctx, parts.Store)
	if err != nil {
		return nil, err
	}
	rules.allowed = moved.WithFormer(rules.allowed)
	s := &Standing{
		moves:   moved,
		farmer:  farmer,
		request: request,
		now:     parts.Now(),
		quiet:   parts.Settings.Schedule.Quiet,
		rules:   rules,
		due:     map[string]bool{},
	}
	if at := slices.IndexFunc(past, func(run runs.Run) bool { return run.Learns() }); at >= 0 {
		s.lastRun = past[at]
	}
	err = parts.Store.ScanRecords(ctx, kindDue, farmer, func(r store.Record) error {
		s.due[r.Name] = true
		return nil
	})
	if err != nil || request.File != "" || !parts.Settings.Source.IsSet() {
		return s, err
	}
	reader, err := langfuse.New(parts.Settings.Source)
	if err != nil {
		return nil, err
	}
	marks, err := readWatermarks(ctx, parts.Store)
	if err != nil {
		return nil, err
	}
	s.langfuse = true
	for _, key := range []store.Key{hostKey(parts.Settings), watermark{Scope: reader.Scope()}.key()} {
		if mark, found := marks[key]; found {
			s.mark = &mark
		}
	}
	return s, nil
}

// Due returns the ids of the turns that runs have left for a later one.
func (s *Standing) Due() []string { return slices.Sorted(maps.Keys(s.due)) }

// IsAllowed reports whether the allowlist, if there is one, has the farmer.
func (s *Standing) IsAllowed() bool { return slices.ContainsFunc(s.Numbers(), s.rules.allows) }

// Numbers returns the farmer's number, and those that he has moved from.
func (s *Standing) Numbers() []string {
	return slices.Sorted(maps.Keys(s.moves.WithFormer(map[string]bool{s.farmer: true})))
}

// Owned returns a turn under today's number of whoever said it, which is "" if he has moved and been erased.
func (s *Standing) Owned(turn schema.Turn) schema.Turn {
	last := s.moves[moves.Key(turn.Farmer)].Last()
	if last.IsErased() && !turn.Time.After(last.ErasedAt) && !last.ErasedAt.IsZero() {
		turn.Farmer = ""
		return turn
	}
	return withOwner(turn, s.moves)
}

// HasMovedAway reports whether somebody has left the farmer's number, whose later turns may so repeat what was removed of him.
func (s *Standing) HasMovedAway() bool { return len(s.moves[moves.Key(s.farmer)]) > 0 }

// Why explains a turn that has no mark. A due turn may come without its time. SessionEnd is the time of its session's last turn.
func (s *Standing) Why(turn schema.Turn, sessionEnd time.Time) Unread {
	period := s.request.Query(s.now, 0)
	hasTime := !turn.Time.IsZero()
	switch {
	case !s.IsAllowed():
		return Unread{Code: "not_allowed", Reason: "the farmer is outside the allowlist; see DREAMER_ALLOWLIST and DREAMER_ALLOWLIST_FILE"}
	case hasTime && turn.Time.Before(s.rules.earliest):
		return Unread{Code: "too_early", Reason: "it is from before DREAMER_NOT_BEFORE"}
	case hasTime && (turn.Time.Before(period.From) || (!period.Until.IsZero() && turn.Time.After(period.Until))):
		return Unread{Code: "outside_period", Reason: "it is outside the period that --days and --until give"}
	case s.langfuse && s.request.Until.IsZero() && sessionEnd.After(s.now.Add(-s.quiet)):
		return Unread{Code: "not_quiet", Reason: fmt.Sprintf("its session is not quiet yet; a run waits %s after the last turn", s.quiet)}
	case s.isUnreached(turn):
		return s.unreached()
	case s.due[turn.ID]:
		return Unread{Code: "due", Reason: "a run left it, since its session was not quiet or the run ended early; the next run fetches it"}
	case s.langfuse:
		return s.byWatermark(turn.Time)
	}
	return Unread{Code: "no_run", Reason: "no run has had it; one that is given this file, and this farmer, reads it"}
}

// isUnreached reports whether the last run could have had the turn, and ended early.
func (s *Standing) isUnreached(turn schema.Turn) bool {
	if s.lastRun.ID == "" || s.lastRun.Ending == runs.Done || turn.Time.After(s.lastRun.Started) {
		return false
	}
	return s.due[turn.ID] || !s.langfuse || s.isAhead(turn.Time)
}

// isAhead reports whether the next scheduled run reads that time as new.
func (s *Standing) isAhead(said time.Time) bool {
	if s.mark == nil {
		return s.isInFirstPeriod(said)
	}
	return said.After(s.mark.Through) || (s.mark.Resume != "" && !said.Before(s.mark.LateFrom))
}

func (s *Standing) isInFirstPeriod(said time.Time) bool {
	return !said.Before(s.now.AddDate(0, 0, -source.DefaultDays))
}

func (s *Standing) unreached() Unread {
	how := "stopped before it"
	switch {
	case s.lastRun.Ending == runs.Unfinished:
		how = "is still going, or was killed"
	case s.lastRun.Cause != "":
		how += " (" + s.lastRun.Cause + ")"
	}
	return Unread{Code: "not_reached", Reason: "the last run " + how + "; run again to go on", Run: s.lastRun}
}

func (s *Standing) byWatermark(said time.Time) Unread {
	switch {
	case s.mark == nil && s.isInFirstPeriod(said):
		return Unread{Code: "no_run", Reason: "no run for all farmers has read Langfuse with these settings yet"}
	case s.mark == nil:
	case said.After(s.mark.Through):
		through := s.mark.Through.UTC().Format(time.RFC3339)
		return Unread{Code: "after_watermark", Reason: "it is after the watermark, " + through + "; the next run reads it"}
	case !s.mark.Everyone && !slices.Contains(s.mark.Allowed, nameOf(s.farmer)) && s.isInFirstPeriod(said):
		return Unread{Code: "newly_allowed", Reason: "the farmer was outside the allowlist at the last run; the next run reads it"}
	case !s.mark.LateFrom.IsZero() && !said.Before(s.mark.LateFrom):
		return Unread{Code: "late", Reason: "it reached Langfuse after the watermark had passed its time; the next run finds it"}
	}
	days := int(s.now.Sub(said)/(24*time.Hour)) + 1
	reason := fmt.Sprintf("it is older than what runs have read, or reached Langfuse days late; read it with run --days %d", days)
	return Unread{Code: "before_watermark", Reason: reason}
}
