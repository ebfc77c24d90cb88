package recall

import (
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Link is another current memory about the same ticket, tag or animal.
type Link struct {
	Entry *store.Entry
	// Shared names what the two have in common, such as "106321458890" or "gauri".
	Shared []string
}

// Links returns the other current memories that share a ticket, tag or animal with entry, newest first.
func (r *Recall) Links(entry *store.Entry) []Link {
	s := sourceOf(entry)
	var subjects []string
	for _, content := range append([]string{s.summary}, s.chunks...) {
		subjects = append(subjects, subjectsIn(content, figuresIn(content))...)
	}
	slices.Sort(subjects)
	subjects = slices.Compact(subjects)

	var links []Link
	for _, other := range slices.Backward(r.corpus()) {
		shared := slices.DeleteFunc(slices.Clone(subjects), func(s string) bool { return !holds(other.subjects, keyOf(s)) })
		if other.ID != entry.ID && len(shared) > 0 {
			links = append(links, Link{other.Entry, shared})
		}
	}
	return links
}

var namedAnimal = regexp.MustCompile(`\b(?:[Cc]ow|[Bb]uffalo|[Hh]eifer|[Cc]alf|[Bb]ull|[Aa]nimal)(?: name)?(?:[:,]| named| called)? \(?(\p{Lu}\p{Ll}+)`)

// subjectsIn returns the identifiers and the animals' names in a text.
func subjectsIn(content string, figures []mention) []string {
	var subjects []string
	for _, m := range figures {
		if m.tail() != "" {
			subjects = append(subjects, m.digits())
		}
	}
	for _, match := range namedAnimal.FindAllStringSubmatch(content, -1) {
		subjects = append(subjects, strings.ToLower(match[1]))
	}
	return subjects
}

func (x *index) sharesSubject(other *index) bool {
	return slices.ContainsFunc(x.subjects, func(k key) bool { return holds(other.subjects, k) })
}
