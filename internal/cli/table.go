package cli

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	prettytext "github.com/jedib0t/go-pretty/v6/text"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// table prints rows under a header. Terminals disagree on how wide Gujarati and Devanagari are, so
// free text belongs in the last column, which has no right edge to miss.
func (a *app) table(header []string, rows [][]string) {
	fmt.Fprintln(a.stdout, renderTable(header, rows, terminalWidth(a.stdout)))
}

// renderTable puts the last column under its row if the width leaves it too little room. Width 0 is no limit.
func renderTable(header []string, rows [][]string, width int) string {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Options.DrawBorder = false
	t.Style().Options.SeparateColumns = false
	t.SuppressTrailingSpaces()
	last := len(header) - 1
	room := width - 2
	for column := range last {
		widest := len(header[column])
		for _, row := range rows {
			widest = max(widest, prettytext.LongestLineLen(row[column]))
		}
		room -= widest + 2
	}
	stacked := width > 0 && room < narrowest && last > 0
	cells := func(row []string) table.Row {
		var made table.Row
		for _, cell := range row[:last] {
			made = append(made, text.Printable(oneLine(cell)))
		}
		if stacked {
			return made
		}
		return append(made, wrap(text.Printable(row[last]), room))
	}
	t.AppendHeader(cells(header))
	for _, row := range rows {
		t.AppendRow(cells(row))
	}
	t.Style().Options.SeparateHeader = false
	if !stacked {
		return t.Render()
	}
	const indent = "\n   "
	lines := strings.Split(t.Render(), "\n")
	for i, row := range rows {
		if prose := wrap(text.Printable(row[last]), width-len(indent)); prose != "" {
			lines[i+1] += indent + strings.ReplaceAll(prose, "\n", indent)
		}
	}
	return strings.Join(lines, "\n")
}

// narrowest is the least width that text is wrapped to.
const narrowest = 30

// wrap breaks lines between words, never inside one. With too little room, or none known, it leaves them whole.
func wrap(prose string, width int) string {
	if width < narrowest {
		return prose
	}
	var wrapped strings.Builder
	for line := range strings.Lines(prose) {
		used := 0
		for word := range strings.SplitAfterSeq(line, " ") {
			// Code points, because a terminal that gives each vowel sign a cell would wrap earlier than we do.
			length := len([]rune(word))
			if used > 0 && used+length > width {
				wrapped.WriteByte('\n')
				used = 0
			}
			wrapped.WriteString(word)
			used += length
		}
	}
	return wrapped.String()
}
