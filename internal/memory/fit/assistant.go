package fit

import (
	"context"
	"errors"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/store"
)

// AssistantKey names the record of whose store it is. The built-in assistant's stores have none.
var AssistantKey = store.Key{Kind: "assistant"}

// Unmarked returns whose a store or an export is if it names no assistant.
func Unmarked() string { return policy.Policy{}.Assistant().Name }

// ForCopy returns a checker for the target of a reindex, which takes its assistant from the original.
func (s *Checker) ForCopy() *Checker {
	return &Checker{store: s.store, embedder: s.embedder, settings: s.settings, isCopy: true}
}

// CheckAssistant refuses, as [fault.ErrInput], a store or an export that is not for the policy's assistant.
func (s *Checker) CheckAssistant(place, owner string) error {
	if s.isOurs(owner) {
		return nil
	}
	return fault.Input("%s holds the memories of the assistant %q, and the policy is for %q; "+
		"name its policy with --policy or MEMORY_POLICY, or use another store", place, owner, s.settings.Policy.Assistant().Name)
}

func (s *Checker) isOurs(owner string) bool {
	return strings.EqualFold(owner, s.settings.Policy.Assistant().Name)
}

// CheckOwner refuses another assistant's store. An empty one is anybody's.
func (s *Checker) CheckOwner(ctx context.Context, location string) error {
	if s.isCopy {
		return nil
	}
	// The mark is written first and read last, so that another process's first write cannot pass for an unmarked store's.
	used := false
	if !s.isOurs(Unmarked()) {
		var err error
		used, err = s.isUsed(ctx)
		if err != nil {
			return err
		}
	}
	owner, marked, err := store.Lookup[string](ctx, s.store, AssistantKey)
	switch {
	case err != nil:
		return err
	case marked:
		return s.CheckAssistant(location, owner)
	case used:
		return s.CheckAssistant(location, Unmarked())
	}
	return nil
}

func (s *Checker) isUsed(ctx context.Context) (bool, error) {
	found := errors.New("found")
	err := s.store.Scan(ctx, store.Filter{Limit: 1}, func(store.Point) error { return found })
	if err == nil {
		err = s.store.ScanRecords(ctx, "", "", func(store.Record) error { return found })
	}
	if errors.Is(err, found) {
		return true, nil
	}
	return false, err
}

// markOwner follows [Checker.CheckOwner].
func (s *Checker) markOwner(ctx context.Context) error {
	if s.isCopy || s.isOurs(Unmarked()) {
		return nil
	}
	record, err := store.NewRecord(AssistantKey, s.settings.Policy.Assistant().Name)
	if err != nil {
		return err
	}
	return s.store.PutRecords(ctx, []store.Record{record})
}
