package console

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/schema"
)

type memoryPage struct {
	*store.Entry
	InUse   bool
	Overdue bool
	// Latest is the last version of the matter, which may be this one.
	Latest     *store.Entry
	Statements []statementRow
	Versions   []versionRow
	Links      []recall.Link
	// PreviousPart and NextPart are set for an account that is kept in parts.
	PreviousPart *store.Entry
	NextPart     *store.Entry
	// Before is the version that this one is compared with, or nil.
	Before       *store.Entry
	HeadlineDiff []piece
	AccountDiff  []piece
	Version      version
}

type statementRow struct {
	Text     string
	Evidence []schema.Evidence
}

// Numbered returns the text of each chunk under its number.
func (p *memoryPage) Numbered() map[int]string {
	chunks := map[int]string{}
	for i, passage := range p.Passages() {
		chunks[i+1] = strings.TrimSpace(passage)
	}
	return chunks
}

// ownerOf finds whose memory an id names, so that its address need not.
func (c *console) ownerOf(ctx context.Context, id string) (string, error) {
	points, err := c.services.Store.Get(ctx, []string{id}, false)
	if err != nil || len(points) == 0 {
		return "", cmp.Or(err, store.ErrNotFound)
	}
	header, err := store.DecodeHeader(points[0])
	if err != nil || !header.IsMemory() || header.Farmer == "" || !web.CallerOf(ctx).Covers(header.Farmer) {
		return "", cmp.Or(err, store.ErrNotFound)
	}
	return header.Farmer, nil
}

func (c *console) memory(v *visit) (answer, error) {
	ctx := v.Context()
	id := v.PathValue("id")
	farmer, err := c.ownerOf(ctx, id)
	if err != nil {
		return nil, err
	}
	shown, err := c.memoryVersion(ctx, farmer, id)
	if err != nil {
		return nil, err
	}
	own, err := c.engine.ForOperator(ctx, c.services.Store, farmer, recall.Options{Now: c.services.Now(), NoVectors: true})
	if err != nil {
		return nil, err
	}
	entry, err := own.Version(ctx, id)
	if err != nil {
		return nil, err
	}
	page := &memoryPage{
		Entry:        entry,
		InUse:        own.IsCurrent(entry),
		Statements:   statementsOf(&entry.Memory),
		Links:        own.Links(entry),
		Version:      shown,
		PreviousPart: memory.PreviousPart(own.Current(), entry),
		NextPart:     memory.NextPart(own.Current(), entry),
	}
	page.Overdue = page.InUse && own.Overdue(entry)
	page.Versions, err = versionsOf(ctx, own, entry.ID)
	if err != nil {
		return nil, err
	}
	page.Links = slices.DeleteFunc(page.Links, func(link recall.Link) bool {
		return slices.ContainsFunc(page.Versions, func(row versionRow) bool { return row.ID == link.Entry.ID })
	})
	page.Latest = page.Versions[len(page.Versions)-1].Entry
	page.Before = comparedWith(page.Versions, entry, v.query.Get("from"))
	if page.Before != nil {
		page.HeadlineDiff = diff(page.Before.Headline, entry.Headline)
		page.AccountDiff = diff(page.Before.Account, entry.Account)
	}
	return c.page(v, "memory.html", page), nil
}

// statementsOf cuts the account where each statement starts, so that no word or quote is left out
// whatever the offsets say. An account from another program is one statement.
func statementsOf(m *schema.Memory) []statementRow {
	account := []rune(m.Account)
	starts := []int{0}
	for _, statement := range m.Statements {
		if statement.Start > starts[len(starts)-1] && statement.Start < len(account) {
			starts = append(starts, statement.Start)
		}
	}
	rows := make([]statementRow, len(starts))
	end := len(account)
	for i, start := range slices.Backward(starts) {
		rows[i].Text = strings.TrimSpace(string(account[start:end]))
		end = start
	}
	for _, quote := range m.Evidence {
		after, _ := slices.BinarySearch(starts, max(quote.Start, 0)+1)
		row := &rows[max(after-1, 0)]
		row.Evidence = append(row.Evidence, quote)
	}
	return rows
}

// comparedWith returns the version that was asked for, by default the one that shown replaces. It is nil if there is none.
func comparedWith(versions []versionRow, shown *store.Entry, asked string) *store.Entry {
	if replaced := shown.Predecessors(); asked == "" && len(replaced) > 0 {
		asked = replaced[0]
	}
	i := slices.IndexFunc(versions, func(row versionRow) bool { return row.ID == asked })
	if i < 0 || asked == shown.ID {
		return nil
	}
	return versions[i].Entry
}
