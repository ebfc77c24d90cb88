package writer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Forgotten is what a removal takes. It holds the removed text, to show to the person who asks, and is never stored.
type Forgotten struct {
	// Versions counts those that are deleted or rewritten.
	Versions int `json:"versions"`
	// Headlines are those of the memories that go whole.
	Headlines []string `json:"headlines"`
	Sentences []string `json:"sentences"`
	Quotes    []string `json:"quotes"`
	// Metadata names the keys that go, and Fields those of the standing record that are emptied.
	Metadata []string `json:"metadata"`
	Fields   []string `json:"fields"`
	// Held counts the held proposals that go.
	Held int `json:"held"`
	// After is the memory as it is left, if only some words go.
	After *schema.Memory `json:"after,omitempty"`
}

// Forgetting says what to forget.
type Forgetting struct {
	// Words, if set, narrow it to the sentences that hold them, as in [Writer.ForgetText].
	Words string
	// DryRun only says what would go. It takes no lease, and needs no embedder.
	DryRun bool
}

// removal is a person's removal, while its change is built.
type removal struct {
	change journal.Change
	gone   account.Removed
	places []account.Place
	report Forgotten
	// shared are the versions from before a split that another half still needs, and statements the ids of what they lose.
	shared     []*store.Entry
	statements []string
}

// Forget removes a memory for good, with its versions, chunks and quotes, and the standing-record
// values and held proposals that rest on the same words. It returns the number of versions removed.
func (w *Writer) Forget(ctx context.Context, farmer, ref string) (versions int, err error) {
	forgotten, err := w.Remove(ctx, farmer, ref, Forgetting{})
	return forgotten.Versions, err
}

// Remove is [Writer.Forget] or [Writer.ForgetText], or a preview of either, and says what goes.
func (w *Writer) Remove(ctx context.Context, farmer, ref string, what Forgetting) (forgotten Forgotten, err error) {
	if w.isZero() {
		return Forgotten{}, errNoWriter
	}
	err = w.withMemoryOrPreview(ctx, farmer, ref, what.DryRun, func(s *Session, lineage *memory.Lineage, ref string) error {
		if err := checkNotSplit(lineage, ref); err != nil {
			return err
		}
		action := "forget"
		r := removeWhole(lineage.Family(ref), nil)
		if what.Words != "" {
			action = "forget text"
			if r, err = s.removeWords(ctx, lineage, ref, what.Words); err != nil {
				return err
			}
		}
		if err := s.leaveNoTrace(ctx, r, lineage); err != nil {
			return err
		}
		forgotten = r.report
		if what.DryRun {
			return nil
		}
		return s.state.Decide(ctx, action, ref, &r.change)
	})
	return forgotten, err
}

// withMemoryOrPreview is withMemory, or in a dry run the same with no lease and no write.
func (w *Writer) withMemoryOrPreview(ctx context.Context, farmer, ref string, dryRun bool, do memoryDecision) error {
	if !dryRun {
		return w.withMemory(ctx, farmer, ref, do)
	}
	s, err := w.open(ctx, schema.FarmerID(farmer), Options{DryRun: true})
	if err != nil {
		return err
	}
	lineage, err := s.lineage(ctx)
	if err != nil {
		return err
	}
	ref = strings.ToLower(strings.TrimSpace(ref))
	if lineage.Find(ref) == nil {
		return fault.Input("%w of this farmer: %q; see list", store.ErrNotFound, ref)
	}
	return do(s, lineage, ref)
}

// removeWhole starts the removal of a family of versions. Request holds the farmer's words that asked for it, if any.
func removeWhole(family []*store.Entry, request []schema.Evidence) *removal {
	r := &removal{report: Forgotten{Versions: len(family)}}
	for _, entry := range family {
		r.change.Remove(entry)
		r.gone.Memories = append(r.gone.Memories, entry.ID)
		r.gone.Turns = append(r.gone.Turns, entry.Turns...)
		if isNewest(entry) {
			r.gone.Prose = append(r.gone.Prose, entry.Account)
			r.gone.Evidence = append(r.gone.Evidence, entry.Evidence...)
			r.report.Headlines = append(r.report.Headlines, entry.Headline)
			r.report.Metadata = slices.AppendSeq(r.report.Metadata, maps.Keys(entry.Metadata))
		}
	}
	for _, quote := range request {
		r.gone.Turns = append(r.gone.Turns, quote.Turn)
		r.gone.Evidence = append(r.gone.Evidence, quote)
	}
	return r
}

func isNewest(entry *store.Entry) bool { return entry.Current() || entry.HiddenBy != "" }

// leaveNoTrace adds to the change all that keeps removed text from staying elsewhere, or from coming back.
func (s *Session) leaveNoTrace(ctx context.Context, r *removal, lineage *memory.Lineage) error {
	r.change.Scrub = true
	r.dividePast(lineage)
	if err := s.removeEarlierReadings(ctx, r, lineage); err != nil {
		return err
	}
	held, err := s.writer.heldRecords(ctx, s.farmer)
	if err != nil {
		return err
	}
	others := r.otherMatters(lineage, held)
	others = append(others, s.clearProfile(r)...)
	record, err := s.recordRemoval(ctx, r, lineage, others)
	if err != nil {
		return err
	}
	s.rewriteShared(r, record, lineage)
	if err := s.clearOtherQuotes(ctx, r, record); err != nil {
		return err
	}
	s.clearHeld(r, held, record)
	s.state.Record.Removed = append(s.state.Record.Removed, record)

	var sentences []string
	for _, prose := range r.gone.Prose {
		sentences = append(sentences, strings.Split(prose, "\n")...)
	}
	r.report.Headlines = listed(r.report.Headlines)
	r.report.Sentences = listed(sentences)
	r.report.Quotes = listed(account.QuotesOf(r.gone.Evidence))
	r.report.Metadata = listed(slices.Sorted(slices.Values(r.report.Metadata)))
	r.report.Fields = listed(r.report.Fields)
	return nil
}

// listed returns each text once, and never nil.
func listed(texts []string) []string {
	list := []string{}
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// clearProfile empties the fields of the standing record that rest on what is removed, and returns the others.
func (s *Session) clearProfile(r *removal) (left []survivor) {
	profile := cloneProfile(s.state.View.Profile())
	changed := false
	for _, field := range slices.Sorted(maps.Keys(profile.Values)) {
		evidence, stays := r.gone.Spares(field, profile.Values[field], profile.Evidence[field])
		changed = changed || !stays || !slices.Equal(evidence, profile.Evidence[field])
		if !stays {
			delete(profile.Values, field)
			delete(profile.Evidence, field)
			r.report.Fields = append(r.report.Fields, field)
			continue
		}
		if len(profile.Evidence[field]) > 0 {
			profile.Evidence[field] = evidence
		}
		left = append(left, survivor{prose: profile.Values[field], evidence: evidence})
	}
	for field, earlier := range s.state.Record.Replaced {
		s.state.Record.Replaced[field] = earlier.Spared(func(value string, evidence []schema.Evidence) ([]schema.Evidence, bool) {
			evidence, stays := r.gone.Spares(field, value, evidence)
			return evidence, stays && profile.Values[field] != ""
		})
	}
	if changed {
		s.setProfile(&r.change, profile)
	}
	return left
}
