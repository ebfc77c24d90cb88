package writer

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/figure"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/schema"
)

//go:embed prompts/describe.txt
var describeTemplate string

var describeAnswer = llm.Tool{Name: "describe", Description: "One row for every group.", Parameters: json.RawMessage(
	`{"type":"object","properties":{"rows":{"type":"array","items":{"type":"object","properties":{"group":{"type":"integer"},` +
		`"text":{"type":"string"}},"required":["group","text"],"additionalProperties":false}}},"required":["rows"],"additionalProperties":false}`)}

// describedChars is how much of a group the model reads, so that the prompt does not grow with the account.
const describedChars = 1200

// describe has the model word the contents rows that changed, for each new current account of several
// chunks. A row that it fails to give, or that fails a check, keeps the group's opening words: the
// page only guides a reader, so it never holds a memory back.
func (d *Draft) describe(ctx context.Context) error {
	if !d.judging() {
		return nil
	}
	limits := d.session.services.Settings.Limits
	for _, id := range d.made {
		entry := d.touched[id]
		if !entry.Current() || len(entry.Chunks) < 2 {
			continue
		}
		covered := rowTexts(&entry.Memory)
		var changed []int
		for i, row := range entry.Contents {
			if row.Text == openingWords(covered[i], limits) {
				changed = append(changed, i)
			}
		}
		if len(changed) == 0 {
			continue
		}
		texts, err := askTwice(ctx, d.session.services.Model, describeRequest(entry, changed, limits),
			func(answer json.RawMessage) ([]string, error) { return readRows(answer, len(changed)) })
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		rows := slices.Clone(entry.Contents)
		for n, described := range texts {
			if described = text.Clip(oneLine(described), limits.ContentsRow); d.checkRow(described, covered[changed[n]]) == nil {
				rows[changed[n]].Text = described
			}
		}
		d.contents[id] = rows
		d.put(withRows(entry, rows))
	}
	return nil
}

func describeRequest(entry *store.Entry, rows []int, limits schema.Limits) llm.Request {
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
	instructions := strings.Replace(strings.TrimSpace(describeTemplate), "{{limit}}", strconv.Itoa(limits.ContentsRow), 1)
	return llm.Request{
		Messages: []llm.Message{{Role: llm.System, Content: instructions}, {Role: llm.User, Content: b.String()}},
		Tools:    []llm.Tool{describeAnswer}, MaxTokens: (len(rows) + 1) * (limits.ContentsRow/2 + 20),
	}
}

func readRows(answer json.RawMessage, count int) ([]string, error) {
	var given struct {
		Rows []struct {
			Group json.Number `json:"group"`
			Text  string      `json:"text"`
		} `json:"rows"`
	}
	if json.Unmarshal(answer, &given) != nil {
		return nil, fmt.Errorf("%w: it is not a list of rows", llm.ErrMalformed)
	}
	texts := make([]string, count)
	for _, row := range given.Rows {
		if n, err := row.Group.Int64(); err == nil && n >= 1 && n <= int64(count) {
			texts[n-1] = row.Text
		}
	}
	if i := slices.Index(texts, ""); i >= 0 {
		return nil, fmt.Errorf("%w: it has no row for group %d", llm.ErrMalformed, i+1)
	}
	return texts, nil
}

// checkRow holds a description to the rules of any other text that the bot reads.
func (d *Draft) checkRow(described, covered string) error {
	if length := utf8.RuneCountInString(described); length == 0 || length > d.session.services.Settings.Limits.ContentsRow {
		return errors.New("a contents row is empty or too long")
	}
	if claims := figure.Claims(described); len(claims) > 0 {
		inGroup := figure.Mentioned(covered)
		if slices.ContainsFunc(claims, func(claim figure.Figure) bool { return !inGroup.Has(claim) }) {
			return errors.New("a contents row has a figure that its chunks do not")
		}
	}
	if anyPlanted(described) {
		return errPlanted
	}
	return d.checkPrivate(described)
}
