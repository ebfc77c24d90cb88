package guard

import (
	"embed"
	"fmt"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/wordlist"
)

//go:embed words/*.txt
var wordFiles embed.FS

// A class is a set of the word classes of one lexicon.
type class uint64

func (c class) has(wanted class) bool { return c&wanted != 0 }

// classNames gives the headings of a word list their classes.
type classNames map[string]class

func numbered(names []string) classNames {
	classes := classNames{}
	for i, name := range names {
		classes[name] = 1 << i
	}
	return classes
}

// all returns the classes of the names, which spaces part.
func (n classNames) all(names string) (all class) {
	for name := range strings.FieldsSeq(names) {
		if n[name] == 0 {
			panic("guard: unknown class " + name)
		}
		all |= n[name]
	}
	return all
}

// A lexicon finds classed words and phrases, the longest first. Its file is a [wordlist] whose headings
// name classes. An entry matches with or without an ending; "stem*" matches whatever follows in the word,
// "word=" only as it stands, and "word~" also with a letter dropped or two swapped.
type lexicon struct{ nodes []node }

type node struct {
	labels  string
	next    []int32
	exact   class
	inflect class
	stem    class
}

func loadLexicon(name string, classes map[string]class) *lexicon {
	return loadEntries(name, classes, (*lexicon).add)
}

func readWords(name string) wordlist.List {
	data, err := wordFiles.ReadFile("words/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	return wordlist.MustParse(string(data))
}

func loadEntries(name string, classes map[string]class, add func(*lexicon, string, class)) *lexicon {
	lex := &lexicon{nodes: make([]node, 1)}
	for _, section := range readWords(name) {
		var all class
		for _, heading := range section.Heading {
			if classes[heading] == 0 {
				panic(fmt.Sprintf("words/%s.txt: unknown class %q", name, heading))
			}
			all |= classes[heading]
		}
		for entry := range section.Entries() {
			add(lex, entry.Text, all)
		}
	}
	return lex
}

func (l *lexicon) add(entry string, c class) {
	if w, ok := strings.CutSuffix(entry, "~"); ok {
		for i := 1; i < len(w); i++ {
			l.add(w[:i]+w[i+1:], c)
			l.add(w[:i-1]+w[i:i+1]+w[i-1:i]+w[i+1:], c)
		}
		entry = w
	}
	var keys []string
	for _, t := range tokenize(strings.TrimRight(entry, "*=")) {
		if !t.is("-") {
			keys = append(keys, t.key)
		}
	}
	last := keys[len(keys)-1]
	long := len(last) >= 3 || len(last) == 2 && last[0] >= indic // shorter ones begin too many others
	l.insert(keys, c, strings.HasSuffix(entry, "*"), long && !strings.HasSuffix(entry, "="))
}

func (l *lexicon) insert(keys []string, c class, stem, inflects bool) {
	at := int32(0)
	for _, b := range []byte(strings.Join(keys, " ")) {
		next := l.step(at, b)
		if next == 0 {
			next = int32(len(l.nodes))
			l.nodes[at].labels += string([]byte{b})
			l.nodes[at].next = append(l.nodes[at].next, next)
			l.nodes = append(l.nodes, node{})
		}
		at = next
	}
	n := &l.nodes[at]
	n.exact |= c
	switch {
	case stem:
		n.stem |= c
	case inflects:
		n.inflect |= c
	}
}

func (l *lexicon) step(at int32, b byte) int32 {
	n := &l.nodes[at]
	if i := strings.IndexByte(n.labels, b); i >= 0 {
		return n.next[i]
	}
	return 0
}

// endings are the plurals and postpositions that are written onto a noun.
var endings = readWords("endings").Set("endings", func(ending string) string { return tokenize(ending)[0].key })

// match returns the class of the longest entry that begins at tokens[i], and the index past its end.
func (l *lexicon) match(tokens []token, i int) (found class, end int) {
	at := int32(0)
	for ; i < len(tokens); i++ {
		key := tokens[i].key
		if at != 0 && key == "-" && tokens[i].glued && tokens[i-1].key != "-" {
			continue
		}
		if at != 0 {
			at = l.step(at, ' ')
			if at == 0 {
				return found, end
			}
		}
		for k := range len(key) {
			at = l.step(at, key[k])
			if at == 0 {
				return found, end
			}
			n := &l.nodes[at]
			switch {
			case n.exact == 0:
			case k == len(key)-1:
				found = n.exact
				end = i + 1
			case n.inflect != 0 && endings[key[k+1:]] && len(key) > 3:
				found = n.inflect | n.stem
				end = i + 1
			case n.stem != 0:
				found = n.stem
				end = i + 1
			}
		}
	}
	return found, end
}

// classed is the class of each token of a passage, and of them all.
type classed struct {
	classes []class
	all     class
}

// of classifies p, the first time.
func (c *classed) of(p *passage, words func() *lexicon) classed {
	if c.classes == nil {
		c.classes, c.all = words().classify(p.tokens)
	}
	return *c
}

func (c classed) class(i int) class {
	if i < 0 || i >= len(c.classes) {
		return 0
	}
	return c.classes[i]
}

func (c classed) slice(s span) classed {
	if c.classes == nil {
		return c
	}
	return classed{c.classes[s.first:s.end], union(c.classes[s.first:s.end])}
}

// classify gives each token the class of the entry that it is part of.
func (l *lexicon) classify(tokens []token) (classes []class, all class) {
	classes = make([]class, len(tokens))
	for i := 0; i < len(tokens); {
		c, end := l.match(tokens, i)
		all |= c
		for end = max(end, i+1); i < end; i++ {
			classes[i] = c
		}
	}
	return classes, all
}

func union(classes []class) (all class) {
	for _, c := range classes {
		all |= c
	}
	return all
}
