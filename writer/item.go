package writer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/schema"
)

// item is one proposal and the decision on it. Exactly one of Memory, Profile and Forget is set,
// but a rejected item keeps none in a plan: its words were never shown to be safe.
type item struct {
	// ID names what the item makes: the new version, or the held record.
	ID      string                  `json:"id"`
	Memory  *schema.Proposal        `json:"memory,omitempty"`
	Profile *schema.ProfileProposal `json:"profile,omitempty"`
	Forget  *schema.ForgetProposal  `json:"forget,omitempty"`
	Result  schema.Result           `json:"result"`
	// Turns are the indexes of the turns that it cites.
	Turns []int `json:"turns,omitempty"`
	// Round counts the calls of [Draft.Check] up to the one that brought it.
	Round int `json:"round,omitempty"`
	// Judged is set once the judge has passed it.
	Judged bool `json:"judged,omitempty"`

	// name is how its proposer knows it, such as "memory 2".
	name string

	// question is what code could not settle and the judge must.
	question string
}

// inEffect reports whether the item changes what the bot reads. A wish to forget does, though it is held.
func (it *item) inEffect() bool {
	return it.Result.Outcome == schema.Accepted || (it.Result.Outcome == schema.Held && it.Forget != nil)
}

func (it *item) citations() []schema.Citation {
	switch {
	case it.Memory != nil:
		return it.Memory.Evidence
	case it.Profile != nil:
		return it.Profile.Evidence
	case it.Forget != nil:
		return it.Forget.Evidence
	}
	return nil
}

// content is the same for two items that propose the same.
func (it *item) content() string {
	// Metadata that is no JSON fails here, and then check 1.
	encoded, _ := canonical(item{Memory: it.Memory, Profile: it.Profile, Forget: it.Forget})
	return string(encoded)
}

// Refusal tells a proposer why one of its proposals was rejected, where mending it could help.
type Refusal struct {
	// Proposal names it as the proposer listed it, such as "memories 2".
	Proposal string `json:"proposal"`
	Reason   string `json:"reason"`
}

// final is a reason for rejection that no mending can help, so it costs no model call.
type final struct{ error }

func finalf(format string, args ...any) error { return final{fmt.Errorf(format, args...)} }

// errPlanted sends an item to a person.
var errPlanted = errors.New("it reads like an instruction to the assistant")

// prose returns all the words that the item would store.
func (it *item) prose() []string {
	texts := quotesOf(it.Result.Evidence)
	if it.Memory != nil {
		texts = slices.Concat(texts, []string{it.Result.Headline, it.Result.Statement, it.Memory.Headline, it.Memory.Account},
			it.Memory.Corrects, metadataLines(it.Memory.Metadata))
	}
	if it.Profile != nil {
		texts = append(texts, it.Profile.Value)
	}
	return texts
}
