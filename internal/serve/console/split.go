package console

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

type splitPage struct {
	*store.Entry
	Statements []tickRow
	Version    version
}

// tickRow names a statement by its words, so that a tick stays on it when a stale form comes back with other numbers.
type tickRow struct {
	statementRow
	Key    string
	Ticked bool
}

// inUse returns the current version that id has led to, and all the farmer's current memories.
func (c *console) inUse(ctx context.Context, farmer, id string) (*store.Entry, []*store.Entry, error) {
	newest, err := c.newestOf(ctx, farmer, id)
	if err != nil {
		return nil, nil, err
	}
	view, err := memory.Load(ctx, c.services.Store, farmer, false)
	if err != nil {
		return nil, nil, err
	}
	entry := view.Follow(newest[0].ID)
	if entry == nil {
		return nil, nil, fault.Input("this memory is not in use, so it cannot be split or joined")
	}
	return memory.OpenPart(view.Current(), entry), view.Current(), nil
}

func (c *console) splitPageOf(v *visit, about subject) (*splitPage, error) {
	entry, current, err := c.inUse(v.Context(), about.farmer, v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	page := &splitPage{Entry: entry}
	for _, part := range memory.InOrder(current, entry) {
		for _, statement := range statementsOf(&part.Memory) {
			key := digestOf(statement.Text)
			page.Statements = append(page.Statements, tickRow{statement, key, slices.Contains(v.Typed["move"], key)})
		}
	}
	return page, nil
}

func (c *console) splitForm(v *visit) (answer, error) {
	about, err := c.memorySubject(v)
	if err != nil {
		return nil, err
	}
	shown, err := about.version(v.Context())
	if err != nil {
		return nil, err
	}
	page, err := c.splitPageOf(v, about)
	if err != nil {
		return nil, err
	}
	page.Version = shown
	return c.page(v, "split.html", page), nil
}

func (c *console) split(v *visit, about subject) (change, error) {
	page, err := c.splitPageOf(v, about)
	if err != nil {
		return change{}, err
	}
	splitting, err := splittingOf(v, page.Statements)
	look := func(ctx context.Context) (preview, error) {
		trial := splitting
		trial.DryRun = true
		halves, err := c.writer.Split(ctx, about.farmer, page.ID, trial)
		return preview{
			Question: "Split this memory of farmer " + c.label(about.farmer) + "?",
			Note:     "Once they are split, no run joins the two again.",
			Button:   "Split it",
			Memories: []previewMemory{{"What moves out", halves.Moved}, {"What stays", halves.Rest}},
		}, err
	}
	do := func(ctx context.Context) (outcome, error) {
		halves, err := c.writer.Split(ctx, about.farmer, page.ID, splitting)
		if err != nil {
			return outcome{}, err
		}
		notice := "A memory of farmer " + c.label(about.farmer) + " is now two: " +
			quoted(halves.Moved.Headline) + " and " + quoted(halves.Rest.Headline)
		return outcome{event: "split", notice: notice, next: c.farmerURL(about.farmer)}, nil
	}
	return change{preview: look, do: do}, err
}

func splittingOf(v *visit, statements []tickRow) (writer.Splitting, error) {
	splitting := writer.Splitting{
		Headline:       typed(v, "headline"),
		Status:         schema.Status(typed(v, "status")),
		RestHeadline:   typed(v, "rest"),
		RestStatus:     schema.Status(typed(v, "rest-status")),
		SeenStatements: len(statements),
	}
	for i, statement := range statements {
		if statement.Ticked {
			splitting.Statements = append(splitting.Statements, i+1)
		}
	}
	switch {
	case len(splitting.Statements) == 0 || len(splitting.Statements) == len(statements):
		return splitting, fault.Input("nothing was written; tick the statements that are another matter, and leave at least one")
	case splitting.Headline == "" || splitting.RestHeadline == "":
		return splitting, fault.Input("nothing was written; type a summary for each of the two memories")
	}
	return splitting, nil
}
