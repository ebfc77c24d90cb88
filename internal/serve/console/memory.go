package console

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

type memoryPage struct {
	*store.Entry
	InUse, Overdue bool
	// Latest is the last version of the matter, which may be this one.
	Latest     *store.Entry
	Statements []statementRow
	Versions   []versionRow
	Links      []recall.Link
	Details    map[string]string
	// Before is the version that this one is compared with, or nil.
	Before                    *store.Entry
	HeadlineDiff, AccountDiff []piece
	Statuses                  []schema.Status
	// Typed is a form that was refused.
	Typed url.Values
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
	if err != nil || !header.IsMemory() || header.Farmer == "" {
		return "", cmp.Or(err, store.ErrNotFound)
	}
	return header.Farmer, nil
}

func (c *console) memory(v *visit) (answer, error) {
	ctx, id := v.Context(), v.PathValue("id")
	farmer, err := c.ownerOf(ctx, id)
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
		Entry: entry, InUse: own.IsCurrent(entry), Statements: statementsOf(&entry.Memory), Links: own.Links(entry),
		Details: map[string]string{}, Statuses: statuses, Typed: v.PostForm,
	}
	page.Overdue = page.InUse && own.Overdue(entry)
	for key := range entry.Metadata {
		page.Details[key] = strings.Join(entry.Metadata.Texts(key), ", ")
	}
	if page.Versions, err = versionsOf(ctx, own, entry.ID); err != nil {
		return nil, err
	}
	page.Latest = page.Versions[len(page.Versions)-1].Entry
	from := cmp.Or(v.URL.Query().Get("from"), entry.PreviousVersion)
	if i := slices.IndexFunc(page.Versions, func(row versionRow) bool { return row.ID == from && from != entry.ID }); i >= 0 {
		page.Before = page.Versions[i].Entry
		page.HeadlineDiff, page.AccountDiff = diff(page.Before.Headline, entry.Headline), diff(page.Before.Account, entry.Account)
	}
	return c.page(v, "memory.html", page), nil
}

// statementsOf cuts the account where each statement starts, so that no word or quote is left out
// whatever the offsets say. An account from another program is one statement.
func statementsOf(m *schema.Memory) []statementRow {
	account, starts := []rune(m.Account), []int{0}
	for _, statement := range m.Statements {
		if statement.Start > starts[len(starts)-1] && statement.Start < len(account) {
			starts = append(starts, statement.Start)
		}
	}
	rows, end := make([]statementRow, len(starts)), len(account)
	for i, start := range slices.Backward(starts) {
		rows[i].Text, end = strings.TrimSpace(string(account[start:end])), start
	}
	for _, quote := range m.Evidence {
		after, _ := slices.BinarySearch(starts, max(quote.Start, 0)+1)
		row := &rows[max(after-1, 0)]
		row.Evidence = append(row.Evidence, quote)
	}
	return rows
}

// piece is a stretch of a diff: words that both versions have, then those that went, then those that came.
type piece struct{ Same, Removed, Added string }

var wordsAndSpaces = regexp.MustCompile(`\s*\S+|\s+`)

// diff compares whole words, so that it never parts a number, or a letter from its vowel sign.
func diff(before, after string) (pieces []piece) {
	old, next := wordsAndSpaces.FindAllString(before, -1), wordsAndSpaces.FindAllString(after, -1)
	at := 0
	for _, edit := range lcs.DiffLines(old, next) {
		pieces = append(pieces, piece{strings.Join(old[at:edit.Start], ""), strings.Join(old[edit.Start:edit.End], ""), strings.Join(next[edit.ReplStart:edit.ReplEnd], "")})
		at = edit.End
	}
	return append(pieces, piece{Same: strings.Join(old[at:], "")})
}

func typed(v *visit, field string) string {
	return strings.TrimSpace(strings.ReplaceAll(v.PostFormValue(field), "\r\n", "\n"))
}

// refused shows the memory again, with why it was not changed and what was typed.
func (c *console) refused(v *visit, cause error) (answer, error) {
	page, _ := c.memory(v) // without it, the cause gets a page of its own
	return page, cause
}

func (c *console) correct(v *visit) (answer, error) {
	farmer, err := c.ownerOf(v.Context(), v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	correction := writer.Correction{Text: typed(v, "text"), Headline: typed(v, "headline"), Status: schema.Status(typed(v, "status"))}
	wrong, kept := typed(v, "wrong"), typed(v, "keep")
	if wrong != "" {
		correction.Corrects = []string{wrong}
	}
	switch {
	case correction.Text == "":
		return c.refused(v, fault.Input("nothing was written; type what is right"))
	case kept != "" && correction.Headline != "":
		return c.refused(v, fault.Input("nothing was written; either keep the summary or type a new one"))
	case wrong != "" && len(text.FindAll(kept, wrong)) > 0:
		return c.refused(v, fault.Input("nothing was written, because the summary holds the wrong words too; type a new summary instead of keeping it"))
	}
	correction.Headline = cmp.Or(correction.Headline, kept)
	result, err := c.writer.Correct(v.Context(), farmer, v.PathValue("id"), correction)
	// The writer words this refusal for a model, by the name of a field that staff never see.
	if errors.Is(err, fault.ErrInput) && strings.Contains(err.Error(), "the words in corrects") {
		err = fault.Input("nothing was written; copy the wrong words exactly from the story, enough of them to tell which place you mean, or leave that box empty")
	}
	if err != nil {
		return c.refused(v, err)
	}
	return c.changed(v, farmer, "corrected", "/memories/"+result.Ref)
}

func (c *console) forget(v *visit) (answer, error) {
	ctx, id := v.Context(), v.PathValue("id")
	farmer, err := c.ownerOf(ctx, id)
	if err != nil {
		return nil, err
	}
	outcome, next := "forgotten", c.farmerURL(farmer)
	switch words := typed(v, "words"); {
	case v.PostFormValue("sure") == "":
		err = fault.Input("nothing was removed; tick the box to say that you are sure")
	case v.PostFormValue("what") == "all":
		_, err = c.writer.Forget(ctx, farmer, id)
	case words == "":
		err = fault.Input("nothing was removed; type the words that must go")
	default:
		_, err = c.writer.ForgetText(ctx, farmer, id, words)
		if _, gone := c.ownerOf(ctx, id); !errors.Is(gone, store.ErrNotFound) {
			outcome, next = "removed", "/memories/"+url.PathEscape(id)
		}
	}
	if err != nil {
		return c.refused(v, err)
	}
	return c.changed(v, farmer, outcome, next)
}
