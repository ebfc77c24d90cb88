package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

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

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
