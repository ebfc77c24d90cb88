package web

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Excel spills a cell of over 32,767 UTF-16 units into new rows. An emoji, or a line break, takes two.
const maxCellChars = 16_000

// WriteCSV writes rows for a spreadsheet. The byte-order mark makes Excel read Gujarati, and an
// apostrophe goes before any cell that it could take for a formula, negative numbers included.
func WriteCSV(w io.Writer, rows [][]string) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = inert(cell)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func inert(cell string) string {
	cell = text.Clip(cell, maxCellChars)
	visible := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if strings.IndexAny(visible, "=+-@＝＋－＠") == 0 || strings.IndexAny(cell, "\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}
