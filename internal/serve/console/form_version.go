package console

import (
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// version is how the subject of a form stands, as sentences that a person can read. A form carries only a
// digest of each, so the server keeps nothing, and a stale form never brings back words that were removed.
type version []string

func (facts version) String() string {
	digests := make([]string, len(facts))
	for i, fact := range facts {
		digests[i] = digestOf(fact)
	}
	return strings.Join(digests, ".")
}

func digestOf(fact string) string { return text.Digest(fact)[:12] }

// staleError refuses a form whose subject has changed since its page was made.
type staleError struct{ changes []string }

func (staleError) Error() string {
	return "nothing was done, because this was changed after you opened the page; " +
		"read what changed, then send it again if it is still needed"
}

// isAsSeen returns a [staleError] unless the subject still has the version that a form carried.
func (s subject) isAsSeen(ctx context.Context, seen string) error {
	now, err := s.version(ctx)
	if err != nil || now.String() == seen {
		return err
	}
	digests := strings.Split(seen, ".")
	changes := slices.DeleteFunc(slices.Clone(now), func(fact string) bool { return slices.Contains(digests, digestOf(fact)) })
	if len(changes) == 0 || len(now) < len(digests) {
		changes = append(changes, "Some of what you saw is no longer there.")
	}
	return staleError{changes}
}
