package schema

// Action is what a proposal would do.
type Action string

// The actions. A farmer's wish to forget counts as an update of that memory.
const (
	ActionCreate  Action = "create"
	ActionUpdate  Action = "update"
	ActionMerge   Action = "merge"
	ActionProfile Action = "profile"
	// A new reading of old turns also rewords, drops and keeps memories, and fields of the standing record.
	ActionReword Action = "reword"
	ActionDrop   Action = "drop"
	ActionKeep   Action = "keep"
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
	// Unchanged goes with [ActionKeep]. The reason says why a new reading left the memory alone.
	Unchanged Outcome = "unchanged"
)

// Code names the rule that kept a proposal from being accepted. Programs go by it, and people by the reason.
type Code string

// The codes.
const (
	// CodeShape is for a field that is missing, unreadable or over its limit.
	CodeShape Code = "shape"
	// CodeReference is for a ref that names no current memory of the farmer.
	CodeReference Code = "reference"
	// CodeQuote is for evidence that is not in the turns, or is not the farmer's.
	CodeQuote Code = "quote"
	// CodeFigure, CodeDate and CodeName are for one that nobody gave.
	CodeFigure Code = "figure"
	CodeDate   Code = "date"
	CodeName   Code = "name"
	// CodeScript is for letters that are not Latin, Gujarati or Devanagari.
	CodeScript Code = "script"
	// CodePrivate is for a secret or a person's private life. Wording that a model does not mend is held.
	CodePrivate Code = "private"
	// CodeOrder is for text that gives the assistant orders. It is held.
	CodeOrder Code = "order"
	// CodeWish is for a farmer's wish to have a memory forgotten. It is held.
	CodeWish Code = "wish"
	// CodeRepeat is for what is stored already.
	CodeRepeat Code = "repeat"
	// CodeRemoved is for what a person had removed.
	CodeRemoved Code = "removed"
	// CodeJudge is for what the judge refused.
	CodeJudge Code = "judge"
	// CodeLeftOut is for what a person left out of a plan, or was planned against memories that have changed.
	CodeLeftOut Code = "left_out"
	// CodeUnchecked is for a batch that could not be checked.
	CodeUnchecked Code = "unchecked"
)

// Result is the decision on one proposal, in words that are safe to show and to store.
type Result struct {
	Farmer  string  `json:"farmer"`
	Action  Action  `json:"action"`
	Outcome Outcome `json:"outcome"`
	// Code is set unless the proposal was accepted.
	Code     Code   `json:"code,omitempty"`
	Reason   string `json:"reason"`
	Headline string `json:"headline"`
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
