package console

import (
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// preview is what a person sees of a change before it is made.
type preview struct {
	Question string
	// Removes is set if something goes for good.
	Removes bool
	Note    string
	Warning string
	// Button says what confirming does.
	Button string
	// Heading is over the lists. It is "What will happen" if empty.
	Heading  string
	Lists    []previewList
	Memories []previewMemory
}

// previewMemory is a memory as it would be written.
type previewMemory struct {
	Title string
	*schema.Memory
}

// Story returns its statements, with their quotes.
func (m previewMemory) Story() []statementRow { return statementsOf(m.Memory) }

// previewList is not shown if it has no items.
type previewList struct {
	Title string
	Items []string
}

func (c *console) confirm(v *visit, f form, asked change) (answer, error) {
	shown, err := asked.preview(v.Context())
	if err != nil {
		return f.comeBack(v, err)
	}
	return c.page(v, "preview.html", shown), nil
}

func listsOf(gone writer.Forgotten) []previewList {
	var others []string
	for _, field := range gone.Fields {
		others = append(others, "From the standing record: "+keyWords(field))
	}
	for _, key := range gone.Metadata {
		others = append(others, "From the details: "+keyWords(key))
	}
	if gone.Held > 0 {
		others = append(others, count(gone.Held, "held proposal"))
	}
	return []previewList{
		{"Summary", gone.Headlines},
		{"Sentences, in every version", gone.Sentences},
		{"Quotes", gone.Quotes},
		{"What rests on the same words", others},
	}
}
