package dreamer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/schema"
)

// Evidence comes first in the schema, so that a model that is held to it quotes before it claims.
const evidenceSchema = `"evidence":{"type":"array","items":{"type":"object","properties":{"turn":{"type":"integer"},"quote":{"type":"string"}},"required":["turn","quote"]}}`

var proposeTool = llm.Tool{Name: "propose", Description: "Propose what to remember. Ends the batch.", Parameters: json.RawMessage(
	`{"type":"object","properties":{"memories":{"type":"array","items":{"type":"object","properties":{` + evidenceSchema + `,` +
		`"account":{"type":"string"},"headline":{"type":"string"},"replaces":{"type":"array","items":{"type":"string"}},` +
		`"status":{"type":"string","enum":["open","pending","resolved","n/a"]},"corrects":{"type":"string"},"expires_at":{"type":"string"},` +
		`"metadata":{"type":"object"}},"required":["evidence","account","headline"]}},` +
		`"profile":{"type":"array","items":{"type":"object","properties":{` + evidenceSchema + `,"field":{"type":"string"},"value":{"type":"string"}},` +
		`"required":["evidence","field","value"]}},` +
		`"forget":{"type":"array","items":{"type":"object","properties":{` + evidenceSchema + `,"memory_ref":{"type":"string"}},` +
		`"required":["evidence","memory_ref"]}}},"required":["memories"]}`)}

// readProposals reads the arguments of propose. It forgives the slips of form that models make,
// and leaves a field it cannot read empty, so that the writer rejects that proposal and not its neighbours.
func readProposals(arguments json.RawMessage) (schema.Proposals, error) {
	var given struct {
		Memories list[struct {
			Replaces, Corrects        list[word]
			Headline, Account, Status word
			ExpiresAt                 word `json:"expires_at"`
			Metadata                  schema.Metadata
			Evidence                  list[citation]
		}]
		Profile list[struct {
			Field, Value word
			Evidence     list[citation]
		}]
		Forget list[struct {
			Memory   word `json:"memory_ref"`
			Evidence list[citation]
		}]
	}
	var proposals schema.Proposals
	if err := json.Unmarshal(arguments, &given); err != nil || (!given.Memories.given && !given.Profile.given && !given.Forget.given) ||
		given.Memories.prose {
		return proposals, fmt.Errorf("%w: propose needs memories, a list, which is [] if nothing is worth keeping", llm.ErrMalformed)
	}
	for _, m := range given.Memories.items {
		proposals.Memories = append(proposals.Memories, schema.Proposal{
			Replaces: words(m.Replaces), Headline: string(m.Headline), Account: string(m.Account), Corrects: words(m.Corrects),
			Status: schema.Status(m.Status), ExpiresAt: string(m.ExpiresAt), Metadata: m.Metadata, Evidence: citations(m.Evidence),
		})
	}
	for _, p := range given.Profile.items {
		proposals.Profile = append(proposals.Profile, schema.ProfileProposal{Field: string(p.Field), Value: string(p.Value), Evidence: citations(p.Evidence)})
	}
	for _, f := range given.Forget.items {
		proposals.Forget = append(proposals.Forget, schema.ForgetProposal{Memory: string(f.Memory), Evidence: citations(f.Evidence)})
	}
	return proposals, nil
}

// list is a JSON list, or one item by itself, or a list that was encoded as a string.
type list[T any] struct {
	items []T
	// prose is set if it was a string that is no list.
	given, prose bool
}

func (l *list[T]) UnmarshalJSON(data []byte) error {
	l.given = true
	var raw []json.RawMessage
	var encoded string
	if json.Unmarshal(data, &raw) != nil && (json.Unmarshal(data, &encoded) != nil || json.Unmarshal([]byte(encoded), &raw) != nil) {
		raw, l.prose = []json.RawMessage{data}, data[0] != '{'
	}
	l.items = make([]T, len(raw))
	for i, item := range raw {
		if err := json.Unmarshal(item, &l.items[i]); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
			return err
		}
	}
	return nil
}

// word is a JSON string, or a number as it was written. Anything else is empty.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	var s string
	var n json.Number
	if json.Unmarshal(data, &s) != nil && json.Unmarshal(data, &n) == nil {
		s = n.String()
	}
	*w = word(s)
	return nil
}

func words(l list[word]) []string {
	var texts []string
	for _, w := range l.items {
		texts = append(texts, string(w))
	}
	return texts
}

type citation struct{ Turn, Quote word }

func citations(l list[citation]) []schema.Citation {
	var read []schema.Citation
	for _, c := range l.items {
		turn, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(string(c.Turn)), ".0")) // 0 is no turn, which the writer says
		read = append(read, schema.Citation{Turn: turn, Quote: string(c.Quote)})
	}
	return read
}
