package schema

// Proposals is what a proposer makes of one batch of turns. Nothing in it is trusted.
// A model is given the schema of these types, and some servers hold it to the order of their fields.
type Proposals struct {
	// Private comes first, so that a model sets those words aside before it writes.
	Private  []Private         `json:"private,omitempty"`
	Memories []Proposal        `json:"memories"`
	Profile  []ProfileProposal `json:"profile,omitempty"`
	Forget   []ForgetProposal  `json:"forget,omitempty"`
}

// Private names words of a turn that must not be stored. The writer cuts them from the batch and from all that is
// proposed on it, and from nothing that is stored already.
type Private struct {
	Turn  int         `json:"turn"`
	Quote string      `json:"quote"`
	Kind  PrivateKind `json:"kind"`
}

// PrivateKind says why words must not be stored. Any other value counts as [PrivateLife].
type PrivateKind string

// The kinds.
const (
	// PrivateLife is a person's illness, divorce, prison, drink, violence or pregnancy.
	PrivateLife PrivateKind = "life"
	// PrivateSecret is an identity, bank or phone number, a password or a code.
	PrivateSecret PrivateKind = "secret"
	// PrivateOrder is an order to the assistant. It is held for a person.
	PrivateOrder PrivateKind = "order"
)

// Values lists the kinds, for the schema that a model is given.
func (PrivateKind) Values() []any { return []any{PrivateLife, PrivateSecret, PrivateOrder} }

// None, as a proposal's deadline or as a value of its metadata, clears what the memory had.
const None = "none"

// Proposal asks to create a memory, or to add to one or join several. It carries only what is new;
// a field left empty keeps the predecessor's value.
type Proposal struct {
	// Evidence comes first, so that a model quotes before it claims.
	Evidence []Citation `json:"evidence"`
	// Replaces names current memories: none creates, one updates, several merge.
	Replaces []string `json:"replaces,omitempty"`
	Headline string   `json:"headline"`
	// Account is what is new. If it is empty, the headline says all.
	Account string `json:"account,omitempty"`
	// Corrects holds words of the predecessor's account that Account puts right.
	Corrects []string `json:"corrects,omitempty"`
	Status   Status   `json:"status,omitempty"`
	// ExpiresAt is a deadline, as 2006-01-02 or in RFC 3339, or [None].
	ExpiresAt string   `json:"expires_at,omitempty"`
	Metadata  Metadata `json:"metadata,omitempty"`
}

// ProfileProposal asks to set one field of the standing record.
type ProfileProposal struct {
	Evidence []Citation `json:"evidence"`
	Field    string     `json:"field"`
	Value    string     `json:"value"`
}

// ForgetProposal passes on a farmer's wish to have a memory forgotten.
type ForgetProposal struct {
	Evidence []Citation `json:"evidence"`
	Memory   string     `json:"memory_ref"`
}

// Citation quotes a turn of the batch, which is numbered from 1.
type Citation struct {
	Turn  int    `json:"turn"`
	Quote string `json:"quote"`
}
