package extract

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// farm feeds one farmer's turns to Propose, holds each proposal to the writer's checks, and keeps
// the memories that they make.
type farm struct {
	t         testing.TB
	limits    schema.Limits
	turns     []schema.Turn
	current   []*schema.Memory
	profile   map[string]string
	forgotten []string
	corrected []string
}

func newFarm(t testing.TB) *farm {
	return &farm{t: t, limits: schema.DefaultLimits(), profile: map[string]string{}}
}

// hear takes turns a day apart, each in a session of its own. One that starts with "+" comes a
// minute after the last, and one with "…" three months after. The assistant's answer follows " // ".
func (f *farm) hear(turns ...string) *farm {
	f.t.Helper()
	for _, said := range turns {
		turn := schema.Turn{ID: fmt.Sprint("t", len(f.turns)), Time: time.Date(2026, 9, 1, 7, 0, 0, 0, time.UTC)}
		turn.Session = turn.ID
		if n := len(f.turns); n > 0 {
			last := f.turns[n-1]
			turn.Time = last.Time.Add(day)
			if strings.HasPrefix(said, "+") {
				turn.Session, turn.Time = last.Session, last.Time.Add(time.Minute)
			} else if strings.HasPrefix(said, "…") {
				turn.Time = last.Time.Add(90 * day)
			}
		}
		turn.User, turn.Assistant, _ = strings.Cut(strings.TrimLeft(said, "+…"), " // ")
		f.take(turn)
	}
	return f
}

func (f *farm) take(turn schema.Turn) {
	f.t.Helper()
	turn = guard.CleanTurn(turn, "").Turn
	f.turns = append(f.turns, turn)
	proposals := Propose(f.turns, len(f.turns)-1, f.current, f.profile, f.limits)
	for _, p := range proposals.Profile {
		f.checkQuotes(turn, p.Evidence)
		f.profile[p.Field] = p.Value
	}
	for _, p := range proposals.Forget {
		f.checkQuotes(turn, p.Evidence)
		f.forgotten = append(f.forgotten, f.retire(p.Memory).Headline)
	}
	for _, p := range proposals.Memories {
		m := schema.Memory{Status: p.Status, Metadata: schema.Metadata{}}
		for _, id := range p.Replaces {
			m = f.retire(id)
		}
		f.check(turn, p, m)
		for _, words := range p.Corrects {
			if f.corrected = append(f.corrected, words); len(text.FindAll(m.Account, words)) == 0 {
				f.t.Errorf("%q is not in the account that it corrects", words)
			}
		}
		if p.Status != "" {
			m.Status = p.Status
		}
		m.ID, m.Headline, m.LastSaid = fmt.Sprint(turn.ID, "-", len(f.current), p.Replaces), p.Headline, turn.Time
		m.Account = strings.TrimSpace(m.Account + "\n\n" + turn.Time.Format("2006-01-02: ") + p.Account)
		m.Turns, m.Sessions, m.Metadata = append(m.Turns, turn.ID), append(m.Sessions, turn.Session), maps.Clone(m.Metadata)
		maps.Copy(m.Metadata, p.Metadata)
		m.Evidence = append(m.Evidence, schema.Evidence{Turn: turn.ID, Quote: p.Evidence[0].Quote, Start: len(m.Evidence)})
		f.current = append(f.current, &m)
	}
}

func (f *farm) retire(id string) schema.Memory {
	f.t.Helper()
	i := slices.IndexFunc(f.current, func(e *schema.Memory) bool { return e.ID == id })
	if i < 0 {
		f.t.Fatalf("%s is no current memory", id)
	}
	m := *f.current[i]
	f.current = slices.Delete(slices.Clone(f.current), i, i+1)
	return m
}

func (f *farm) checkQuotes(turn schema.Turn, evidence []schema.Citation) {
	f.t.Helper()
	own := false
	for _, c := range evidence {
		_, byFarmer := text.Find(f.turns[c.Turn-1].User, c.Quote)
		_, byAssistant := text.Find(f.turns[c.Turn-1].Assistant, c.Quote)
		if own = own || byFarmer && !text.IsSmallTalk(c.Quote); !byFarmer && !byAssistant {
			f.t.Errorf("%q is not in turn %d, %q", c.Quote, c.Turn, turn.User)
		}
	}
	if !own {
		f.t.Errorf("no quote of %q", turn.User)
	}
}

func (f *farm) check(turn schema.Turn, p schema.Proposal, before schema.Memory) {
	f.t.Helper()
	f.checkQuotes(turn, p.Evidence)
	if n := utf8.RuneCountInString(p.Headline); n == 0 || n > f.limits.Headline || utf8.RuneCountInString(p.Account) > 4000 {
		f.t.Errorf("out of bounds: %q, %q", p.Headline, p.Account)
	}
	sources := figure.Mentioned(turn.User, turn.Assistant, before.Headline, before.Account)
	for _, written := range []string{p.Headline, p.Account} {
		for _, claim := range figure.Claims(written) {
			if !sources.Has(claim) {
				f.t.Errorf("%q of %q is in no source", claim.Text, written)
			}
		}
		if kind, found := guard.Private(written); found {
			f.t.Errorf("%q holds %s", written, kind)
		}
	}
}

// matters describes each memory, oldest first, by the numbers of its turns and its status: "0,2 open".
func (f *farm) matters() string {
	var all []string
	for _, e := range f.current {
		all = append(all, strings.ReplaceAll(strings.Join(e.Turns, ","), "t", "")+" "+string(e.Status))
	}
	slices.Sort(all)
	return strings.Join(all, "; ")
}
