package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	prettytext "github.com/jedib0t/go-pretty/v6/text"
	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// printJSON writes each value as one line.
func printJSON[T any](out io.Writer, values ...T) error {
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	for _, value := range values {
		if err := lines.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

// say prints a line of a result, with whatever a terminal would obey made visible.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stdout, text.Printable(fmt.Sprintf(format, args...)))
}

// sayIndented prints stored text so that none of its lines can pass for one of ours.
func (a *app) sayIndented(indent, lead, prose string) {
	hanging := indent + strings.Repeat(" ", uniseg.StringWidth(lead))
	prose = wrap(text.Printable(strings.TrimSpace(prose)), terminalWidth(a.stdout)-len(hanging))
	a.say("%s%s%s", indent, lead, strings.ReplaceAll(prose, "\n", "\n"+hanging))
}

// hint tells the user something that is not a result.
func (a *app) hint(format string, args ...any) {
	fmt.Fprintln(a.stderr, text.Printable(fmt.Sprintf(format, args...)))
}

// table prints rows under a header. Terminals disagree on how wide Gujarati and Devanagari are, so
// free text belongs in the last column, which has no right edge to miss.
func (a *app) table(header []string, rows [][]string) {
	fmt.Fprintln(a.stdout, renderTable(header, rows, terminalWidth(a.stdout)))
}

// renderTable puts the last column under its row if the width leaves it too little room. Width 0 is no limit.
func renderTable(header []string, rows [][]string, width int) string {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Options.DrawBorder, t.Style().Options.SeparateColumns = false, false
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
			made = append(made, text.Printable(strings.Join(strings.Fields(cell), " ")))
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

// terminalWidth is 0 if out is no terminal.
func terminalWidth(out io.Writer) int {
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func day(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return "-"
	}
	return t.In(zone).Format(time.DateOnly)
}

func (a *app) sayQuotes(indent string, evidence []schema.Evidence, zone *time.Location) {
	for _, quote := range evidence {
		who := "farmer"
		if quote.ByAssistant {
			who = "assistant"
		}
		a.sayIndented(indent, "> ", fmt.Sprintf("“%s” (%s, %s, turn %s)", quote.Quote, who, day(quote.Time, zone), quote.Turn))
	}
}
