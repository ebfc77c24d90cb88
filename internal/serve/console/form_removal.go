package console

import "github.com/amulmemory/amul-memory/writer"

// removal is what a person must see before something goes for good.
type removal struct {
	Question string
	// Button says what confirming does.
	Button string
	Goes   []removalList
}

// removalList is not shown if it has no items.
type removalList struct {
	Title string
	Items []string
}

func (c *console) confirm(v *visit, f form, asked change) (answer, error) {
	going, err := asked.removes(v.Context())
	if err != nil {
		return f.comeBack(v, err)
	}
	return c.page(v, "removal.html", going), nil
}

func listsOf(gone writer.Forgotten) []removalList {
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
	return []removalList{
		{"Summary", gone.Headlines},
		{"Sentences, in every version", gone.Sentences},
		{"Quotes", gone.Quotes},
		{"What rests on the same words", others},
	}
}
