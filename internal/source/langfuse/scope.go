package langfuse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Project is a digest of the server and the public key.
func (l *Reader) Project() string {
	return text.Digest(l.client.base(), l.client.cfg.PublicKey.Reveal())
}

// Scope is a digest of all the settings that decide which turns are read: the project, environments,
// channels and mapping. Their order and spelling do not count. It is stored, so its form is fixed.
func (l *Reader) Scope() string {
	return text.Digest(l.Project(), asSet(l.rules.environments), asSet(l.rules.channels), asSet(l.rules.mapped))
}

func asSet(items []string) string {
	lower := make([]string, len(items))
	for i, item := range items {
		lower[i] = strings.ToLower(item)
	}
	slices.Sort(lower)
	return strings.Join(slices.Compact(lower), "\n")
}

// digests stand for what a mapping's shape says of each of its names.
func (s *shape) digests() []string {
	parts := []string{s.question, s.answer, s.user, s.session, s.channel}
	for _, c := range s.conditions {
		parts = append(parts, c.path, fmt.Sprint(c.refuse), asSet(c.values))
	}
	var digests []string
	for _, name := range s.names {
		digests = append(digests, text.Digest(name, text.Digest(parts...)))
	}
	return digests
}
