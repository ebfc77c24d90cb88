package writer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Fate is what became of a turn, or of a part of it.
type Fate string

// The fates.
const (
	FateNotRead         Fate = "not_read"
	FateParked          Fate = "parked"
	FatePending         Fate = "pending"
	FateKept            Fate = "kept"
	FateHeld            Fate = "held"
	FateRemoved         Fate = "removed"
	FateRejected        Fate = "rejected"
	FateNothingProposed Fate = "nothing_proposed"
	// FateCut is for words that were cut as private. It is never the fate of a whole turn.
	FateCut Fate = "cut"
)

// fateOrder says which of a turn's findings names its fate.
var fateOrder = []Fate{FateNotRead, FateParked, FatePending, FateKept, FateHeld, FateRemoved, FateRejected, FateNothingProposed, FateCut}

// Words returns the fate as a person would say it.
func (f Fate) Words() string { return strings.ReplaceAll(string(f), "_", " ") }

const maxSaidChars = 200

// Finding is one thing that became of a turn.
type Finding struct {
	Fate Fate `json:"fate"`
	// Code is the reason for programs, such as a [schema.Code].
	Code   string `json:"code,omitempty"`
	Reason string `json:"reason"`
	// Ref is a current memory or a held item, and Field one of the standing record.
	Ref      string `json:"ref,omitempty"`
	Headline string `json:"headline,omitempty"`
	Field    string `json:"field,omitempty"`
}

// Explanation says what became of one turn.
type Explanation struct {
	Turn string `json:"turn"`
	// Fate is that of the first finding, and Reason tells them all.
	Fate   Fate   `json:"fate"`
	Reason string `json:"reason"`
	// Run, Model and Policy name what read the turn. Policy is the hash.
	Run    string `json:"run"`
	Model  string `json:"model"`
	Policy string `json:"policy"`
	// Memories are the refs of the current memories that hold it.
	Memories []string  `json:"memories"`
	Time     time.Time `json:"time,omitzero"`
	Findings []Finding `json:"findings"`
	// Said is the start of the farmer's message, masked, if the source gave it and it may be shown.
	Said string `json:"-"`
}

func explanationOf(turn string, mark journal.TurnMark) Explanation {
	return Explanation{Turn: turn, Run: mark.RunID, Model: mark.Model, Policy: mark.PromptHash, Time: mark.Time}
}

// conclude takes the findings on a turn that was read, and adds what only its mark can say.
func (e *Explanation) conclude(findings []Finding, mark journal.TurnMark) {
	if len(findings) == 0 {
		nothing := Finding{Fate: FateNothingProposed, Reason: "it was read, and nothing was proposed"}
		if mark.RecordedAt.IsZero() {
			nothing.Reason = "it was read, and nothing of it is stored; an earlier release recorded no more than that"
		}
		findings = []Finding{nothing}
	}
	e.Settle(append(findings, cutsOf(mark)...)...)
}

// Settle makes the findings, of which there must be one at least, the turn's fate and reason.
func (e *Explanation) Settle(findings ...Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return slices.Index(fateOrder, a.Fate) - slices.Index(fateOrder, b.Fate) })
	e.Findings = findings
	e.Fate = findings[0].Fate
	e.Memories = []string{}
	var reasons []string
	for _, finding := range findings {
		if finding.Fate == FateKept && finding.Ref != "" {
			e.Memories = append(e.Memories, finding.Ref)
		}
		if finding.Fate == e.Fate {
			reasons = append(reasons, finding.Reason)
		} else {
			reasons = append(reasons, "also "+finding.Fate.Words()+": "+finding.Reason)
		}
	}
	e.Reason = strings.Join(reasons, "; ")
}

// ruleWords say what a code means, for the rejections whose own reason is not stored.
var ruleWords = map[schema.Code]string{
	schema.CodeShape:     "a field was missing, unreadable or too long",
	schema.CodeReference: "it named no current memory of the farmer",
	schema.CodeQuote:     "its quote is not the farmer's words in the turn",
	schema.CodeFigure:    "it had a figure that nobody gave",
	schema.CodeDate:      "it had a date that nobody gave",
	schema.CodeName:      "it had a name that nobody gave",
	schema.CodeScript:    "it had letters of another script",
	schema.CodePrivate:   "it held a secret or a person's private life",
	schema.CodeOrder:     "it read like an instruction to the assistant",
	schema.CodeWish:      "it was a wish to have a memory forgotten",
	schema.CodeRepeat:    "it repeated what is stored",
	schema.CodeRemoved:   "it repeated what a person had removed",
	schema.CodeJudge:     "the judge refused it",
	schema.CodeLeftOut:   "it was left out of a plan",
}

func wordsFor(code schema.Code) string { return cmp.Or(ruleWords[code], "a proposal broke a rule") }

// rejectionsOf tells each rejection that a mark records. One of an earlier release has a reason and no codes.
func rejectionsOf(mark journal.TurnMark) []Finding {
	var findings []Finding
	last := -1
	for _, proposal := range mark.Unaccepted {
		if proposal.Held != "" {
			continue
		}
		reason := wordsFor(proposal.Code)
		if proposal.Mended {
			reason = "a first try, because " + reason + "; a later proposal on the turn stood"
		} else {
			last = len(findings)
		}
		findings = append(findings, Finding{Fate: FateRejected, Code: string(proposal.Code), Reason: reason})
	}
	switch {
	case mark.State != journal.TurnRejected:
	case last < 0:
		findings = append(findings, Finding{Fate: FateRejected, Reason: cmp.Or(mark.Reason, wordsFor(""))})
	default:
		findings[last].Reason = cmp.Or(mark.Reason, findings[last].Reason)
	}
	return findings
}

var cutWords = map[schema.PrivateKind]string{
	schema.PrivateLife:   "a person's private life",
	schema.PrivateSecret: "a secret",
	schema.PrivateOrder:  "an order to the assistant",
}

func cutsOf(mark journal.TurnMark) []Finding {
	counts := map[schema.PrivateKind]int{}
	for _, cut := range mark.Cuts {
		if cutWords[cut.Kind] == "" {
			cut.Kind = schema.PrivateLife
		}
		counts[cut.Kind]++
	}
	var findings []Finding
	for _, kind := range []schema.PrivateKind{schema.PrivateLife, schema.PrivateSecret, schema.PrivateOrder} {
		if counts[kind] > 0 {
			reason := "the model named " + text.Count(counts[kind], "passage") + " as " + cutWords[kind]
			findings = append(findings, Finding{Fate: FateCut, Code: string(kind), Reason: reason})
		}
	}
	return findings
}
