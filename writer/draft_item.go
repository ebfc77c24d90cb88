package writer

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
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
	// Context holds the indexes of other turns that it leans on, such as the one that gave a name.
	// The turn before the batch is [earlierTurn].
	Context []int `json:"context,omitempty"`
	// Round counts the calls of [Draft.Check] up to the one that brought it.
	Round int `json:"round,omitempty"`
	// Judged is set once the judge has passed it.
	Judged bool `json:"judged,omitempty"`

	// name is how its proposer knows it, such as "memory 2".
	name string

	// question is what code could not settle and the judge must.
	question string
	// resembles is a stored memory that a new one may belong to. Only the proposer can say.
	resembles string

	// given is the proposal before the named words were cut, and gutted why it cannot stand without them.
	given  *item
	gutted *refusal
	// scanHit is set if the scan for private words refused it.
	scanHit bool
	// askedToReword is set if it is held only for its proposer's wording, which was sent back.
	askedToReword bool
	// quotes are its evidence as the turns spell it, with every number.
	quotes []schema.Evidence
}

// leanOn notes that the item rests on a turn that it does not cite.
func (it *item) leanOn(at int) {
	if !slices.Contains(it.Turns, at) && !slices.Contains(it.Context, at) {
		it.Context = append(it.Context, at)
	}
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

func (it *item) setCitations(citations []schema.Citation) {
	switch {
	case it.Memory != nil:
		it.Memory.Evidence = citations
	case it.Profile != nil:
		it.Profile.Evidence = citations
	case it.Forget != nil:
		it.Forget.Evidence = citations
	}
}

// content is the same for two items that propose the same.
func (it *item) content() string {
	// Metadata that is no JSON fails here, and then check 1.
	encoded, _ := rawjson.Canonical(item{Memory: it.Memory, Profile: it.Profile, Forget: it.Forget})
	return string(encoded)
}

// fields returns all the words that the item would store.
func (it *item) fields() []field {
	fields := quoteFields(it.Result.Evidence)
	if it.Memory != nil {
		fields = slices.Concat(fields, proseFields(*it.Memory), fieldsNamed("corrects", it.Memory.Corrects...))
		fields = append(fields, field{"headline", it.Result.Headline}, field{"account", it.Result.Statement})
	}
	if it.Profile != nil {
		fields = append(fields, field{"value", it.Profile.Value})
	}
	if it.Result.Outcome == schema.Held && it.Result.Code == schema.CodePrivate {
		return fieldsNamed(inDoubt, textsOf(fields)...)
	}
	return fields
}

// askJudge adds to what the judge is asked about the item.
func (it *item) askJudge(question string) {
	if !strings.Contains(it.question, question) {
		it.question = strings.TrimSpace(it.question + " " + question)
	}
}
