package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// spoolBytes is how much of a list stays in memory.
const spoolBytes = 1 << 20

// spooledList is a JSON list that grows with a run, and is printed at its end. The zero value is empty.
type spooledList struct {
	items int
	// earlier, unless nil, holds the items before those in latest.
	earlier *os.File
	latest  bytes.Buffer
}

func (l *spooledList) add(item any) (err error) {
	if l.items > 0 {
		l.latest.WriteByte(',')
	}
	l.items++
	if err := printJSON(&l.latest, item); err != nil {
		return err
	}
	l.latest.Truncate(l.latest.Len() - len("\n"))
	if l.latest.Len() < spoolBytes {
		return nil
	}
	if l.earlier == nil {
		l.earlier, err = namelessFile()
		if err != nil {
			return err
		}
	}
	_, err = l.latest.WriteTo(l.earlier)
	return err
}

// printWith prints an object that has fields on one line, with the list as its last field unless that is empty.
func (l *spooledList) printWith(out io.Writer, field string, object any) error {
	if l.items == 0 {
		return printJSON(out, object)
	}
	var head bytes.Buffer
	if err := printJSON(&head, object); err != nil {
		return err
	}
	head.Truncate(head.Len() - len("}\n"))
	fmt.Fprintf(&head, ",%q:[", field)
	parts := []io.Reader{&head}
	if l.earlier != nil {
		if _, err := l.earlier.Seek(0, io.SeekStart); err != nil {
			return err
		}
		parts = append(parts, l.earlier)
	}
	l.latest.WriteString("]}\n")
	_, err := io.Copy(out, io.MultiReader(append(parts, &l.latest)...))
	return err
}

func (l *spooledList) close() {
	if l.earlier != nil {
		_ = l.earlier.Close() // nothing of it is to be kept
	}
}

// namelessFile returns a temporary file that goes when it is closed.
func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "dreamer-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a writable folder", err)
	}
	_ = os.Remove(file.Name()) // it stays readable while it is open
	return file, nil
}
