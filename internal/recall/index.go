package recall

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// key stands for a term or a gram.
type key uint64

// keyOf is FNV-1a.
func keyOf(term string) key {
	hash := key(14695981039346656037)
	for i := range len(term) {
		hash = (hash ^ key(term[i])) * 1099511628211
	}
	return hash
}

// nasalMarks are often left out on a phone's keyboard: ભેસ for ભેંસ.
var nasalMarks = strings.NewReplacer("ં", "", "ं", "")

// termsOf returns the terms that ranking compares.
func termsOf(content string) []string {
	terms := text.Terms(content)
	for i, term := range terms {
		if term[0] >= utf8.RuneSelf {
			terms[i] = cmp.Or(nasalMarks.Replace(term), term)
		}
	}
	return terms
}

// field is one searchable text: a summary, or a chunk with the quotes behind it.
type field struct {
	terms []key
	// sentences cover terms, in order.
	sentences []sentence
	// grams are sorted.
	grams []key
	// identifiers are the terms that look like a ticket or a tag.
	identifiers []string
	// figures costs several times the rest, so it waits for a question that has one.
	figures func() []mention
}

type sentence struct {
	// start and end are positions in the terms of its field.
	start, end int32
	line       int32
}

// index is all that ranking derives from a memory's words.
type index struct {
	summary field
	chunks  []field
	// named waits until the memory is the best of a search.
	named func() []key
	bytes int
}

// source is the text that an index is made from.
type source struct {
	headline string
	metadata schema.Metadata
	// summary holds those two as well.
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
	s := source{headline: entry.Headline, metadata: entry.Metadata, chunks: entry.Passages()}
	for _, evidence := range entry.Evidence {
		placed := false
		for i, chunk := range entry.Chunks {
			if overlaps(chunk, evidence.Start, evidence.End) {
				placed = true
				if !strings.Contains(s.chunks[i], evidence.Quote) {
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
	x := &index{
		chunks: make([]field, len(s.chunks)),
		named:  sync.OnceValue(func() []key { return namedIn(s.headline, s.metadata) }),
	}
	add := func(f *field, content string) {
		const (
			overhead      = 512
			keyBytes      = 8
			sentenceBytes = 12
		)
		*f = newField(content)
		x.bytes += overhead + 2*len(content) + keyBytes*(cap(f.terms)+cap(f.grams)) + sentenceBytes*cap(f.sentences)
	}
	add(&x.summary, s.summary)
	for i, chunk := range s.chunks {
		add(&x.chunks[i], chunk)
	}
	return x
}

func newField(content string) field {
	f := field{
		terms:   make([]key, 0, len(content)/8),
		grams:   make([]key, 0, len(content)/2),
		figures: sync.OnceValue(func() []mention { return figuresIn(content) }),
	}
	var line int32
	for _, words := range text.Sentences(content) {
		start := len(f.terms)
		for _, term := range termsOf(words) {
			f.terms = append(f.terms, keyOf(term))
			f.grams = appendGrams(f.grams, term)
			if looksLikeIdentifier(term) {
				f.identifiers = append(f.identifiers, strings.Clone(term))
			}
		}
		if len(f.terms) > start {
			f.sentences = append(f.sentences, sentence{start: int32(start), end: int32(len(f.terms)), line: line})
		}
		if strings.Contains(words, "\n") {
			line++
		}
	}
	slices.Sort(f.grams)
	return f
}

// appendGrams adds the term's runs of four letters, which match across misspellings and romanised
// spellings. A number has none: one that is nearly right is another number.
func appendGrams(grams []key, term string) []key {
	if isNumber(term) {
		return grams
	}
	gram := key(' ')
	letters := 1
	for _, letter := range term {
		gram = gram<<16 | key(letter&0xffff)
		letters++
		if letters >= 4 {
			grams = append(grams, gram)
		}
	}
	return append(grams, gram<<16|' ')
}

func isNumber(term string) bool { return term[0] >= '0' && term[0] <= '9' }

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
