package recall

import (
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/schema"
)

// key stands for a term, a figure or a name, so that an index is small and holds no farmer's words.
type key uint64

func keyOf(s string) key {
	h := fnv.New64a()
	h.Write([]byte(s))
	return key(h.Sum64())
}

// field is one searchable text: a summary, or a chunk with the quotes behind it.
type field struct {
	terms []key
	// lineEnds holds the number of terms up to the end of each line.
	lineEnds []int
	// grams and figures are sorted.
	grams, figures []key
}

// index is all that ranking derives from a memory's words.
type index struct {
	summary field
	chunks  []field
	// subjects are the tickets, tags and animals that may link it to others.
	subjects []key
}

// source is the text that an index is made from.
type source struct {
	summary string
	chunks  []string
}

func sourceOf(entry *store.Entry) source {
	lines := []string{entry.Summary()}
	for _, name := range slices.Sorted(maps.Keys(entry.Metadata)) {
		for _, value := range entry.Metadata.Texts(name) {
			lines = append(lines, strings.ReplaceAll(name, "_", " ")+": "+value)
		}
	}
	s := source{chunks: entry.Passages()}
	for _, evidence := range entry.Evidence {
		placed := false
		for i, chunk := range entry.Chunks {
			if overlaps(chunk, evidence.Start, evidence.End) {
				if placed = true; !strings.Contains(s.chunks[i], evidence.Quote) {
					s.chunks[i] += "\n" + evidence.Quote
				}
			}
		}
		if !placed {
			lines = append(lines, evidence.Quote)
		}
	}
	s.summary = strings.Join(lines, "\n")
	return s
}

func overlaps(chunk schema.Chunk, start, end int) bool { return start < chunk.End && end > chunk.Start }

func newIndex(s source) *index {
	x := &index{chunks: make([]field, len(s.chunks))}
	add := func(f *field, content string) {
		figures := figuresIn(content)
		*f = newField(content, figures)
		for _, subject := range subjectsIn(content, figures) {
			x.subjects = append(x.subjects, keyOf(subject))
		}
	}
	add(&x.summary, s.summary)
	for i, chunk := range s.chunks {
		add(&x.chunks[i], chunk)
	}
	slices.Sort(x.subjects)
	x.subjects = slices.Compact(x.subjects)
	return x
}

func newField(content string, figures []mention) field {
	f := field{figures: figureKeys(figures)}
	for line := range strings.Lines(content) {
		terms := text.Terms(line)
		for _, term := range terms {
			f.terms = append(f.terms, keyOf(term))
			f.grams = appendGrams(f.grams, term)
		}
		if len(terms) > 0 {
			f.lineEnds = append(f.lineEnds, len(f.terms))
		}
	}
	slices.Sort(f.grams)
	return f
}

const gramSize = 4

// appendGrams adds the term's runs of letters, which match across misspellings and romanised
// spellings. A number has none: one that is nearly right is another number.
func appendGrams(grams []key, term string) []key {
	if strings.ContainsAny(term, "0123456789") {
		return grams
	}
	letters := []rune(" " + term + " ")
	for i := 0; i == 0 || i+gramSize <= len(letters); i++ {
		var gram key
		for _, letter := range letters[i:min(i+gramSize, len(letters))] {
			gram = gram<<16 | key(letter&0xffff)
		}
		grams = append(grams, gram)
	}
	return grams
}

func (x *index) bytes() int {
	const overhead, word = 160, 8
	size := overhead + word*len(x.subjects)
	for _, f := range append([]field{x.summary}, x.chunks...) {
		size += overhead + word*(cap(f.terms)+cap(f.lineEnds)+cap(f.grams)+cap(f.figures))
	}
	return size
}

// document is a current memory, ready to be ranked.
type document struct {
	*store.Entry
	*index
}

func (r *Recall) documents() []*document {
	documents := make([]*document, len(r.current))
	for i, entry := range r.current {
		documents[i] = &document{entry, r.engine.indexes.of(sourceOf(entry))}
	}
	return documents
}

// toldAt returns when what the chunk says was told.
func (d *document) toldAt(chunk schema.Chunk) []time.Time {
	var times []time.Time
	for _, statement := range d.Statements {
		if overlaps(chunk, statement.Start, statement.End) {
			times = append(times, statement.Time)
		}
	}
	for _, evidence := range d.Evidence {
		if overlaps(chunk, evidence.Start, evidence.End) {
			times = append(times, evidence.Time)
		}
	}
	if len(times) == 0 {
		return []time.Time{d.FirstSaid, d.LastSaid}
	}
	return times
}
