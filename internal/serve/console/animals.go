package console

import (
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/store"
)

// animal is one that a farmer's memories name, by what he calls it, by its ear tag or by both.
type animal struct {
	name    matter.Name
	tags    []string
	matters []*store.Entry
}

func (a *animal) title() string {
	tags := strings.Join(a.tags, ", ")
	switch {
	case tags == "":
		return a.name.Text
	case a.name.Text == "":
		return "Ear tag " + tags
	}
	return a.name.Text + ", ear tag " + tags
}

// hasTag takes the last digits of a tag for the tag.
func (a *animal) hasTag(tag string) bool {
	return slices.ContainsFunc(a.tags, func(own string) bool { return strings.HasSuffix(own, tag) || strings.HasSuffix(tag, own) })
}

type herd []*animal

func (h *herd) find(matches func(*animal) bool, otherwise animal) *animal {
	if i := slices.IndexFunc(*h, matches); i >= 0 {
		return (*h)[i]
	}
	*h = append(*h, &otherwise)
	return &otherwise
}

func (h *herd) named(name matter.Name) *animal {
	return h.find(func(a *animal) bool { return a.name.Sound == name.Sound }, animal{name: name})
}

func (h *herd) tagged(tag string) *animal {
	return h.find(func(a *animal) bool { return a.hasTag(tag) }, animal{tags: []string{tag}})
}

// byAnimal lists each animal's matters, oldest first, and then those about none. A matter about two is under both.
func byAnimal(entries []*store.Entry) (rows []matterRow) {
	entries = slices.SortedStableFunc(slices.Values(entries), func(a, b *store.Entry) int {
		return firstMentioned(a).Compare(firstMentioned(b))
	})
	var animals herd
	// Only a memory with one name and one tag shows that the two are one animal.
	for _, entry := range entries {
		sketch := matter.Cached(&entry.Memory)
		if len(sketch.Names()) != 1 || len(sketch.Tags()) != 1 {
			continue
		}
		own := animals.named(sketch.Names()[0])
		if !own.hasTag(sketch.Tags()[0]) {
			own.tags = append(own.tags, sketch.Tags()[0])
		}
	}
	rest := &animal{name: matter.Name{Text: "No animal is named"}}
	for _, entry := range entries {
		sketch := matter.Cached(&entry.Memory)
		var about []*animal
		for _, name := range sketch.Names() {
			about = append(about, animals.named(name))
		}
		for _, tag := range sketch.Tags() {
			about = append(about, animals.tagged(tag))
		}
		if len(about) == 0 {
			about = append(about, rest)
		}
		for _, a := range about {
			if !slices.Contains(a.matters, entry) {
				a.matters = append(a.matters, entry)
			}
		}
	}
	for _, a := range append(animals, rest) {
		for _, entry := range a.matters {
			rows = append(rows, matterRow{Entry: entry, Animal: a.title()})
		}
	}
	return rows
}

// firstMentioned dates a memory that the farmer never raised by when staff wrote it.
func firstMentioned(entry *store.Entry) time.Time {
	if entry.FirstSaid.IsZero() {
		return entry.StaffWroteAt
	}
	return entry.FirstSaid
}
