package writer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/names"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

var describeTool = llm.ToolFor[describeAnswer]("describe", "One row for every group.")

type describeAnswer struct {
	Rows []struct {
		Group int    `json:"group"`
		Text  string `json:"text"`
	} `json:"rows"`
}

// describedChars is how much of a group the model reads, so that the prompt does not grow with the account.
const describedChars = 1200

// describe has the model word the contents rows that changed, for each new current account of several
// chunks. A row that it fails to give, or that fails a check, keeps the group's opening words: the
// page only guides a reader, so it never holds a memory back.
func (d *Draft) describe(ctx context.Context) error {
	if !d.judging() {
		return nil
	}
	limits := d.session.parts.Limits
	for _, id := range d.made {
		entry := d.touched[id]
		if !entry.Current() || len(entry.Chunks) < 2 {
			continue
		}
		covered := account.RowTexts(&entry.Memory)
		var changed []int
		for i, row := range entry.Contents {
			if row.Text == account.OpeningWords(covered[i], limits) {
				changed = append(changed, i)
			}
		}
		if len(changed) == 0 {
			continue
		}
		texts, err := d.askForRows(ctx, entry, changed)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		rows := slices.Clone(entry.Contents)
		for n, described := range texts {
			described = text.Clip(account.OneLine(described), limits.ContentsRow)
			if d.isSoundRow(described, covered[changed[n]]) {
				rows[changed[n]].Text = described
			}
		}
		d.contents[id] = rows
		d.put(account.WithRows(entry, rows))
	}
	return nil
}

func (d *Draft) askForRows(ctx context.Context, entry *store.Entry, rows []int) ([]string, error) {
	parts := d.session.parts
	limits := parts.Limits
	passages := entry.Passages()
	var b strings.Builder
	for n, i := range rows {
		group := passages[entry.Contents[i].StartChunk-1 : entry.Contents[i].EndChunk]
		openings := make([]string, len(group))
		for j, passage := range group {
			openings[j] = text.Clip(strings.TrimSpace(passage), describedChars/len(group))
		}
		fmt.Fprintf(&b, "<group n=\"%d\">%s</group>\n", n+1, prompt.Data(strings.Join(openings, "\n")))
	}
	instructions := parts.Policy.Render(policy.Values{Limits: limits}, policy.Describe)
	messages := []llm.Message{{Role: llm.System, Content: instructions}, {Role: llm.User, Content: b.String()}}
	maxTokens := (len(rows) + 1) * (limits.ContentsRow/2 + 20)
	var texts []string
	_, err := llm.Ask(ctx, parts.Model, messages, describeTool, maxTokens, func(answer describeAnswer) error {
		given := make([]string, len(rows))
		for _, row := range answer.Rows {
			if row.Group >= 1 && row.Group <= len(rows) {
				given[row.Group-1] = row.Text
			}
		}
		if i := slices.Index(given, ""); i >= 0 {
			return fmt.Errorf("it has no row for group %d", i+1)
		}
		texts = given
		return nil
	})
	return texts, err
}

// isSoundRow holds a description to the rules of any other text that the bot reads.
func (d *Draft) isSoundRow(described, covered string) bool {
	length := utf8.RuneCountInString(described)
	if length == 0 || length > d.session.parts.Limits.ContentsRow {
		return false
	}
	figures := figure.Mentioned(covered)
	days := account.DatesIn(covered)
	row := fieldsNamed("contents", described)
	return every(figure.Claims(described), figures.Has) &&
		every(dates.Claims(described), days.Has) &&
		every(names.Claimed(described), names.In(d.remembered()...).Has) &&
		checkScript(row) == nil && d.checkPrivate(row...) == nil && !d.anyPlanted(described)
}

func every[T any](items []T, passes func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !passes(item) })
}
