package propose

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/names"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// listedMemories is how many are listed for their relevance, however many the farmer has.
	listedMemories = 8
	// shownAccountChars is how much of an account is shown. The agent can read the rest.
	shownAccountChars = 600
)

// past writes the standing record and the memories that bear on what was said. Where the window
// is short, accounts give way before any memory does.
func (b briefer) past(ctx context.Context, memories *recall.Recall, said []string, refs *shortRefs) (string, error) {
	relevant, err := memories.Relevant(ctx, said, listedMemories)
	if err != nil {
		return "", err
	}
	record := b.standingRecord(memories.Profile())
	room := b.memoryTokens - text.EstimateTokens(record)
	var listed []*store.Entry
	var blocks []string
	for _, entry := range withUnsettledOfNamedAnimals(relevant, memories.Current(), said) {
		block := b.memoryBlock(refs.next(), entry, 0)
		cost := text.EstimateTokens(block)
		if cost > room {
			break
		}
		room -= cost
		refs.add(entry.ID)
		listed = append(listed, entry)
		blocks = append(blocks, block)
	}
	for i, entry := range listed {
		block := b.memoryBlock(refs.of(entry.ID), entry, shownAccountChars)
		more := text.EstimateTokens(block) - text.EstimateTokens(blocks[i])
		if more <= room {
			room -= more
			blocks[i] = block
		}
	}
	switch total := len(memories.Current()); {
	case total == 0:
		blocks = append(blocks, "No memories yet.\n")
	case total > len(listed):
		blocks = append(blocks, fmt.Sprintf("%d more memories are not listed.\n", total-len(listed)))
	}
	return record + strings.Join(blocks, ""), nil
}

// withUnsettledOfNamedAnimals puts first every unsettled memory of an animal that was named, so that a sale
// or a death can settle them all.
func withUnsettledOfNamedAnimals(relevant, current []*store.Entry, said []string) []*store.Entry {
	words := sync.OnceValue(func() names.Known { return names.In(said...) })
	figures := sync.OnceValue(func() figure.Set { return figure.Mentioned(said...) })
	isNamed := func(entry *store.Entry) bool {
		animals := names.Claimed(entry.Headline)
		for _, value := range entry.Metadata.Texts(matter.KeyAnimal) {
			animals = append(animals, names.InValue(value)...)
		}
		tags := figure.Claims(strings.Join(entry.Metadata.Texts(matter.KeyTag), "; ") + "; " + entry.Headline)
		return slices.ContainsFunc(animals, words().Has) ||
			slices.ContainsFunc(tags, func(tag figure.Figure) bool { return isIdentifier(tag) && figures().Has(tag) })
	}
	if len(relevant) == len(current) {
		return relevant
	}
	var named []*store.Entry
	for _, entry := range slices.Backward(current) {
		if entry.Status.Unsettled() && isNamed(entry) {
			named = append(named, entry)
		}
	}
	others := slices.DeleteFunc(slices.Clone(relevant), func(entry *store.Entry) bool { return slices.Contains(named, entry) })
	return slices.Concat(named, others)
}

func (b briefer) standingRecord(profile schema.Profile) string {
	if len(profile.Values) == 0 {
		return ""
	}
	var record strings.Builder
	for _, field := range slices.Sorted(maps.Keys(profile.Values)) {
		value := text.Clip(profile.Values[field], b.Settings.Profile.MaxTotalChars)
		fmt.Fprintf(&record, "%s: %s\n", prompt.Line(field), prompt.Line(value))
	}
	return "<standing_record>\n" + record.String() + "</standing_record>\n"
}

// memoryBlock writes a memory's headline and deadline and, unless accountChars is 0, its account and metadata.
func (p Parts) memoryBlock(ref string, entry *store.Entry, accountChars int) string {
	headlineChars := p.Settings.Limits.Headline
	var b strings.Builder
	fmt.Fprintf(&b, `<memory ref="%s" status="%s" date="%s"`, ref, prompt.Line(string(entry.Status)), p.day(entry.LastMentioned()))
	if !entry.ExpiresAt.IsZero() {
		fmt.Fprintf(&b, ` deadline="%s"`, p.day(entry.ExpiresAt))
	}
	b.WriteString(">" + prompt.Line(text.Clip(entry.Headline, 3*headlineChars)))
	if accountChars > 0 {
		if account := prompt.LatestPart(&entry.Memory, accountChars); account != "" {
			b.WriteString("\naccount: " + prompt.Line(account))
		}
		for _, key := range slices.Sorted(maps.Keys(entry.Metadata)) {
			b.WriteString("\n" + prompt.Line(text.Clip(key+": "+strings.Join(entry.Metadata.Texts(key), ", "), headlineChars)))
		}
	}
	return b.String() + "</memory>\n"
}
