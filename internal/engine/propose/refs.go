package propose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/amulmemory/amul-memory/schema"
)

// shortRefs names memories m1, m2 and so on for one conversation. A model copies those more surely than
// an id, and in fewer tokens.
type shortRefs struct{ ids []string }

func (r *shortRefs) next() string { return "m" + strconv.Itoa(len(r.ids)+1) }

func (r *shortRefs) add(id string) { r.ids = append(r.ids, id) }

// of returns a memory's short ref, and gives it one if it has none.
func (r *shortRefs) of(id string) string {
	if !slices.Contains(r.ids, id) {
		r.add(id)
	}
	return "m" + strconv.Itoa(slices.Index(r.ids, id)+1)
}

// id returns the id that a ref stands for. Anything else, such as an id itself, is returned as it is.
func (r *shortRefs) id(ref string) string {
	digits, short := strings.CutPrefix(strings.ToLower(strings.TrimSpace(ref)), "m")
	number, err := strconv.Atoi(digits)
	if !short || err != nil || number < 1 || number > len(r.ids) {
		return ref
	}
	return r.ids[number-1]
}

var anID = regexp.MustCompile(`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`)

// shorten replaces the ids in words for the model.
func (r *shortRefs) shorten(words string) string { return anID.ReplaceAllStringFunc(words, r.of) }

var aRefArgument = regexp.MustCompile(`(?i)("memory_ref"\s*:\s*")([^"]*)`)

// expandArguments replaces a short ref in the arguments of a tool that reads.
func (r *shortRefs) expandArguments(arguments []byte) []byte {
	return aRefArgument.ReplaceAllFunc(arguments, func(match []byte) []byte {
		parts := aRefArgument.FindSubmatch(match)
		return []byte(string(parts[1]) + r.id(string(parts[2])))
	})
}

// expand replaces the short refs of proposals, in place.
func (r *shortRefs) expand(proposals schema.Proposals) schema.Proposals {
	for _, memory := range proposals.Memories {
		for i, ref := range memory.Replaces {
			memory.Replaces[i] = r.id(ref)
		}
	}
	for i, wish := range proposals.Forget {
		proposals.Forget[i].Memory = r.id(wish.Memory)
	}
	return proposals
}
