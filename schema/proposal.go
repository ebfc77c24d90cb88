package schema

// Proposals is what a proposer makes of one batch of turns. Nothing in it is trusted.
type Proposals struct {
	Memories []Proposal        `json:"memories,omitempty"`
	Profile  []ProfileProposal `json:"profile,omitempty"`
	Forget   []ForgetProposal  `json:"forget,omitempty"`
}

// Proposal asks to create a memory, or to add to one or join several. It carries only what is new;
// a field left empty keeps the predecessor's value.
type Proposal struct {
	// Replaces names current memories: none creates, one updates, several merge.
	Replaces []string `json:"replaces,omitempty"`
	Headline string   `json:"headline"`
	Account  string   `json:"account"`
	// Corrects holds words of the predecessor's account that Account puts right.
	Corrects []string `json:"corrects,omitempty"`
	Status   Status   `json:"status,omitempty"`
	// ExpiresAt is a deadline, as 2006-01-02 or in RFC 3339.
	ExpiresAt string     `json:"expires_at,omitempty"`
	Metadata  Metadata   `json:"metadata,omitempty"`
	Evidence  []Citation `json:"evidence"`
}

// ProfileProposal asks to set one field of the standing record.
type ProfileProposal struct {
	Field    string     `json:"field"`
	Value    string     `json:"value"`
	Evidence []Citation `json:"evidence"`
}

// ForgetProposal passes on a farmer's wish to have a memory forgotten.
type ForgetProposal struct {
	Memory   string     `json:"memory_ref"`
	Evidence []Citation `json:"evidence"`
}

// Citation quotes a turn of the batch, which is numbered from 1.
type Citation struct {
	Turn  int    `json:"turn"`
	Quote string `json:"quote"`
}

// Action is what a proposal would do.
type Action string

// The actions. A farmer's wish to forget counts as an update of that memory.
const (
	ActionCreate  Action = "create"
	ActionUpdate  Action = "update"
	ActionMerge   Action = "merge"
	ActionProfile Action = "profile"
)

// Outcome is what the checks made of a proposal.
type Outcome string

// The outcomes.
const (
	// Accepted is saved, or would be in a dry run.
	Accepted Outcome = "accepted"
	// Rejected breaks a rule. Its turns are done, but stay listed with the reason.
	Rejected Outcome = "rejected"
	// Held waits for a person, invisible to the reply bot.
	Held Outcome = "held"
	// Blocked could not be checked. Its turns stay pending.
	Blocked Outcome = "blocked"
)

// Result is the decision on one proposal, in words that are safe to show and to store.
type Result struct {
	Farmer   string  `json:"farmer"`
	Action   Action  `json:"action"`
	Outcome  Outcome `json:"outcome"`
	Reason   string  `json:"reason"`
	Headline string  `json:"headline"`
	// Ref is the id of the new version, or of the held item.
	Ref      string   `json:"ref,omitempty"`
	Replaces []string `json:"replaces,omitempty"`
	// Statement is the text that the proposal adds to the account.
	Statement string     `json:"statement,omitempty"`
	Evidence  []Evidence `json:"evidence,omitempty"`
	// Mended is set if the proposal answers a refusal, and so was not the proposer's first try.
	Mended bool `json:"mended,omitempty"`
	// Before holds the versions that an accepted proposal replaces, and After the one it makes.
	Before []Memory `json:"-"`
	After  *Memory  `json:"-"`
}
