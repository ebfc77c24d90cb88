package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

func (a *app) showCommand() *cobra.Command {
	var exact bool
	how := new(reading)
	command := a.reads(&cobra.Command{
		Use:     "show REF",
		Short:   "Show a memory: its account with the quotes behind it, its versions and its links",
		Example: "  dreamer show --farmer 9000000001 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10",
		Args:    takes("a memory's REF"),
	}, how, func(ctx context.Context, memories *recall.Recall, args []string) error {
		find := memories.Resolve
		if exact {
			find = memories.Version
		}
		ref, err := pastPruned(how.pruned, args[0], exact)
		if err != nil {
			return err
		}
		entry, err := find(ctx, ref)
		if err != nil {
			return err
		}
		history, _, err := memories.History(ctx, entry.ID, 0)
		if err != nil {
			return err
		}
		if !strings.EqualFold(entry.ID, args[0]) {
			a.hint("That version is retired; this is its successor. --exact shows the version itself.")
		}
		defer a.notePruned(how.pruned, history)
		if a.json {
			return a.showJSON(memories, how.identified(entry), history)
		}
		a.showSummary(memories, entry)
		a.showAccount(memories, entry)
		a.showAround(memories, entry, history)
		return nil
	})
	command.Flags().BoolVar(&exact, "exact", false, "show this very version, even if it is retired")
	return command
}

func (a *app) showJSON(memories *recall.Recall, entry *store.Entry, history []*store.Entry) error {
	type link struct {
		recall.Row
		Shared []string `json:"shared"`
	}
	links := []link{}
	for _, linked := range memories.Links(entry) {
		links = append(links, link{recall.RowOf(linked.Entry), linked.Shared})
	}
	return printJSON(a.stdout, struct {
		schema.Memory
		ChunkCount int          `json:"chunk_count"`
		Current    bool         `json:"current"`
		First      int          `json:"first_statement"`
		History    []recall.Row `json:"history"`
		Links      []link       `json:"links"`
	}{
		Memory:     entry.Memory,
		ChunkCount: len(entry.Chunks),
		Current:    memories.IsCurrent(entry),
		First:      memory.FirstNumber(memories.Current(), entry),
		History:    recall.Rows(history),
		Links:      links,
	})
}

func (a *app) showSummary(memories *recall.Recall, entry *store.Entry) {
	zone := memories.Zone()
	a.sayIndented("", "", entry.Headline)
	a.say("  ref: %s", entry.ID)
	a.say("  status: %s", statusOf(memories, entry))
	if entry.SessionCount() == 0 {
		a.say("  raised: not by the farmer; it is from staff")
	} else {
		a.say("  raised: in %s, from %s to %s",
			text.Count(entry.SessionCount(), "session"), day(entry.FirstSaid, zone), day(entry.LastSaid, zone))
	}
	for _, other := range memories.Current() {
		if memory.KeptApart(entry, other) && !memory.IsClosedPart(other) {
			a.say("  kept apart from: %s", other.ID)
		}
	}
	if !entry.ExpiresAt.IsZero() {
		a.say("  deadline: %s", day(entry.ExpiresAt, zone))
	}
	for _, line := range metadataLines(entry.Metadata) {
		a.sayIndented("  ", "", line)
	}
	if part := memory.PreviousPart(memories.Current(), entry); part != nil {
		a.say("  continues: %s", part.ID)
	}
	if part := memory.NextPart(memories.Current(), entry); part != nil {
		a.say("  continued in: %s", part.ID)
	}
	switch {
	case entry.DroppedBy() != "":
		a.say("  dropped: by the plan of relearn %s", entry.DroppedBy())
	case entry.HiddenBy != "":
		a.say("  hidden: the farmer asked to have it forgotten; it waits in held as %s", entry.HiddenBy)
	}
	if len(entry.Chunks) > 1 {
		a.say("\nContents, of %d chunks", len(entry.Chunks))
		for _, row := range entry.Contents {
			a.sayIndented("  ", "", recall.ContentsLine(row))
		}
	}
}

func (a *app) showAccount(memories *recall.Recall, entry *store.Entry) {
	a.say("\nAccount")
	account := []rune(entry.Account)
	first := memory.FirstNumber(memories.Current(), entry)
	for i, statement := range memory.Statements(entry) {
		end := min(max(statement.End, 0), len(account))
		a.sayIndented("  ", fmt.Sprintf("%d. ", first+i), string(account[min(max(statement.Start, 0), end):end]))
		a.sayQuotes("    ", slices.DeleteFunc(slices.Clone(entry.Evidence), func(quote schema.Evidence) bool {
			return quote.Start < statement.Start || quote.Start >= statement.End
		}), memories.Zone())
	}
}

func (a *app) showAround(memories *recall.Recall, entry *store.Entry, history []*store.Entry) {
	a.say("\nVersions")
	lineage := memory.NewLineage(history)
	var rows [][]string
	for _, version := range history {
		state := "retired"
		switch {
		case memories.IsCurrent(version):
			state = "current"
		case version.DroppedBy() != "":
			state = "dropped"
		case version.HiddenBy != "":
			state = "hidden"
		case wasSplit(lineage, version):
			state = "split"
		case wasMergedAway(lineage, version):
			state = "merged"
		}
		said := day(version.LastSaid, memories.Zone())
		rows = append(rows, []string{version.ID, said, state, string(version.Status), version.Headline})
	}
	a.table([]string{"ref", "said", "state", "status", "headline"}, rows)
	rows = nil
	for _, link := range memories.Links(entry) {
		headline := fmt.Sprintf("%s (shares %s)", link.Entry.Headline, strings.Join(link.Shared, ", "))
		rows = append(rows, []string{link.Entry.ID, headline})
	}
	if len(rows) > 0 {
		a.say("\nLinked memories")
		a.table([]string{"ref", "headline"}, rows)
	}
}

// wasMergedAway reports whether the version was joined to another matter, rather than updated.
func wasMergedAway(lineage *memory.Lineage, version *store.Entry) bool {
	successor := lineage.Successor(version.ID)
	return successor != nil && slices.Contains(successor.Links(), schema.Link{Kind: schema.LinkMergedFrom, To: version.ID})
}

func wasSplit(lineage *memory.Lineage, version *store.Entry) bool {
	successor := lineage.Successor(version.ID)
	return successor != nil && memory.IsHalf(successor)
}
