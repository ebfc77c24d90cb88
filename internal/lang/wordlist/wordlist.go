// Package wordlist parses the one format in which the language packages keep their words:
//
//	# A comment.
//	[heading words]
//	an entry, another entry
//	label: an entry, another entry
//
// A heading opens a section. Each line under it lists entries, and may begin with a label of one word.
// A comma that stands alone on its line is an entry itself.
// What headings, labels and marks such as "?" or "*" mean is up to the package that owns the list.
package wordlist

import (
	"fmt"
	"iter"
	"strings"
)

// A List is the sections of one file, in order.
type List []Section

// A Section is a heading with the lines under it.
type Section struct {
	// Heading holds the words between the brackets, and at least one. A colon parts them as a space does.
	Heading []string
	lines   []string
}

// An Entry is a word or a phrase, with the label of its line if that has one.
type Entry struct {
	Label string
	Text  string
}

// MustParse reads a list that is built into the program. A fault in it is a bug, and panics.
func MustParse(content string) List {
	var list List
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			list = append(list, Section{Heading: parseHeading(line)})
		case len(list) == 0:
			panic(fmt.Sprintf("wordlist: %q stands before the first heading", line))
		default:
			section := &list[len(list)-1]
			section.lines = append(section.lines, line)
		}
	}
	return list
}

func parseHeading(line string) []string {
	inside, closed := strings.CutSuffix(line[1:], "]")
	words := strings.Fields(strings.ReplaceAll(inside, ":", " "))
	if !closed || len(words) == 0 {
		panic(fmt.Sprintf("wordlist: %q is no heading", line))
	}
	return words
}

// Entries yields the entries of the section in order.
func (s Section) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, line := range s.lines {
			label, entries := cutLabel(line)
			for _, text := range splitEntries(entries) {
				text = strings.TrimSpace(text)
				if text != "" && !yield(Entry{Label: label, Text: text}) {
					return
				}
			}
		}
	}
}

func splitEntries(entries string) []string {
	if entries == "," {
		return []string{entries}
	}
	return strings.Split(entries, ",")
}

func cutLabel(line string) (label, entries string) {
	label, entries, found := strings.Cut(line, ": ")
	if !found || strings.ContainsAny(label, " ,") {
		return "", line
	}
	return label, entries
}

// Section returns the section with that heading, and panics if there is none.
func (l List) Section(heading string) Section {
	for _, section := range l {
		if strings.Join(section.Heading, " ") == heading {
			return section
		}
	}
	panic(fmt.Sprintf("wordlist: no section [%s]", heading))
}

// Words returns the entries under a heading, without their labels.
func (l List) Words(heading string) []string {
	var words []string
	for entry := range l.Section(heading).Entries() {
		words = append(words, entry.Text)
	}
	return words
}

// Set returns the entries under a heading, each spelled by key.
func (l List) Set(heading string, key func(string) string) map[string]bool {
	set := map[string]bool{}
	for entry := range l.Section(heading).Entries() {
		set[key(entry.Text)] = true
	}
	return set
}
