package console

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
)

// memoryForm is a form on the page of a memory.
func (c *console) memoryForm(read func(*visit, subject) (change, error)) handler {
	return c.change(form{subject: c.memorySubject, read: read, page: c.latestMemory})
}

func (c *console) memorySubject(v *visit) (subject, error) {
	id := v.PathValue("id")
	farmer, err := c.ownerOf(v.Context(), id)
	read := func(ctx context.Context) (version, error) { return c.memoryVersion(ctx, farmer, id) }
	return subject{farmer: farmer, version: read}, err
}

// latestMemory shows the version that a form would now change, whichever it was opened on.
func (c *console) latestMemory(v *visit) (answer, error) {
	farmer, err := c.ownerOf(v.Context(), v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	newest, err := c.newestOf(v.Context(), farmer, v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	v.SetPathValue("id", newest[0].ID)
	v.Here = "/memories/" + newest[0].ID
	return c.memory(v)
}

// newestOf returns the version that id has led to, and then the newest of each other part of its account.
func (c *console) newestOf(ctx context.Context, farmer, id string) ([]*store.Entry, error) {
	lineage, err := memory.LoadLineage(ctx, c.services.Store, farmer)
	if err != nil {
		return nil, err
	}
	later := lineage.Later(id)
	if len(later) == 0 {
		return nil, store.ErrNotFound
	}
	latest := lineage.Current(id)
	if latest == nil {
		latest = later[len(later)-1]
	}
	others := slices.DeleteFunc(lineage.Family(id), func(entry *store.Entry) bool { return entry.ID == latest.ID || !entry.Current() })
	slices.SortFunc(others, func(a, b *store.Entry) int { return strings.Compare(a.ID, b.ID) })
	return append([]*store.Entry{latest}, others...), nil
}

func (c *console) memoryVersion(ctx context.Context, farmer, id string) (version, error) {
	newest, err := c.newestOf(ctx, farmer, id)
	var facts version
	for _, entry := range newest {
		facts = append(facts, c.factsOf(entry)...)
	}
	return facts, err
}

func (c *console) factsOf(entry *store.Entry) version {
	use := "It is in use."
	if !entry.Current() {
		use = "It is now hidden from " + c.assistant() + "."
	}
	deadline := "It now has no deadline."
	if !entry.ExpiresAt.IsZero() {
		deadline = "The deadline is now " + c.written(entry.ExpiresAt, dayLayout) + "."
	}
	facts := version{use, "The summary is now: " + entry.Headline, "The status is now: " + statusWords(entry.Status), deadline}
	for _, key := range slices.Sorted(maps.Keys(entry.Metadata)) {
		facts = append(facts, keyWords(key)+" is now: "+detailWords(entry.Metadata[key]))
	}
	for _, statement := range statementsOf(&entry.Memory) {
		facts = append(facts, "The story now says: "+statement.Text)
	}
	return facts
}
