package writer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/names"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// checkClaims verifies the letters, figures, dates and names of what a proposer wrote. It returns
// the figures that only the assistant gave, where the text does not say so.
func (d *Draft) checkClaims(it *item, fields []field, from sources) (assistants []string, refused *refusal) {
	if d.author == byStaff { // a person's text is its own evidence
		return nil, nil
	}
	if refused := checkScript(fields); refused != nil {
		return nil, refused
	}
	assistants, refused = d.checkFigures(it, fields, from)
	if refused != nil {
		return nil, refused
	}
	if refused := d.checkDates(it, fields, from); refused != nil {
		return nil, refused
	}
	return assistants, d.checkNames(it, fields)
}

// origin says where a figure comes from.
type origin int

const (
	fromNowhere origin = iota
	// fromSource needs nothing more: the farmer gave it, or the text says who did.
	fromSource
	// fromAdvice is stated plainly, though the memory has it only as advice or a look-up.
	fromAdvice
	// fromAssistant is an identifier or hearsay, to which code can add the source.
	fromAssistant
	// fromAssistantQuote is stated plainly on the assistant's quoted words. The farmer may have confirmed it.
	fromAssistantQuote
	// fromAssistantAlone is the assistant's, stated as the farmer's own fact.
	fromAssistantAlone
	// fromUnreadWords may have been spoken in words that code cannot read.
	fromUnreadWords
)

func (d *Draft) originOf(claim figure.Figure, sentence string, from sources) origin {
	identifier := claim.Kind == figure.Identifier
	if from.farmer().Has(claim) || from.stored().Has(claim) {
		return fromSource
	}
	credited := account.CreditsAssistant(d.unnamed(sentence))
	relayed := from.relayed().Has(claim)
	answered := from.assistant().Has(claim)
	switch {
	case relayed && (identifier || credited), answered && credited:
		return fromSource
	case relayed:
		return fromAdvice
	case answered && (identifier || account.IsHearsay(sentence)):
		return fromAssistant
	case (identifier || claim.Tail) && from.elsewhere().Has(claim):
		return fromSource
	case from.quotedAssistant().Has(claim):
		return fromAssistantQuote
	case from.farmer().HasUnreadWords():
		return fromUnreadWords
	case answered:
		return fromAssistantAlone
	}
	return fromNowhere
}

func (d *Draft) checkFigures(it *item, fields []field, from sources) (assistants []string, refused *refusal) {
	for _, f := range fields {
		for _, sentence := range text.Sentences(f.text) {
			for _, claim := range figure.Claims(sentence) {
				source := d.originOf(claim, sentence, from)
				if source == fromAssistant || source == fromAssistantQuote {
					_, inAccount := text.Find(fields[0].text, claim.Text)
					if f == fields[0] || !inAccount {
						assistants = append(assistants, claim.Text)
					}
				}
				question, refused := doubtAbout(claim, f, source)
				if question != "" {
					refused = d.ask(it, question, refused)
				}
				if refused != nil {
					return nil, refused
				}
			}
		}
	}
	return distinct(assistants, strings.TrimSpace), nil
}

// doubtAbout returns what the judge is asked about a figure, if it can help, and the refusal that holds otherwise.
func doubtAbout(claim figure.Figure, f field, source origin) (question string, refused *refusal) {
	assistantAlone := refuse(schema.CodeFigure,
		"only the assistant gave the figure %s in its %s; say so in each sentence or headline that has it, or leave it out",
		shown(claim), f.name).in(f.name, claim.Text)
	switch source {
	case fromAdvice:
		return "The memory has " + claim.Text + " only beside advice or a look-up. " +
			"Refuse if this turns advice into something that happened, and the turns do not.", nil
	case fromAssistantQuote:
		return "Only the assistant gave " + claim.Text + ". Refuse if this turns her advice or her guess into a fact.", assistantAlone
	case fromAssistantAlone:
		return "", assistantAlone
	case fromUnreadWords:
		return "Did the farmer say exactly " + claim.Text + ", in words? If not, refuse.",
			refuse(schema.CodeFigure,
				"its %s has a figure that code cannot find in the farmer's words, and there is no model to judge it",
				f.name).in(f.name, claim.Text)
	case fromNowhere:
		return "", refuse(
			schema.CodeFigure,
			"the figure %s in its %s is not in the turns it cites or the memory it replaces; "+
				"cite its turn, copy it exactly, and compute none",
			shown(claim),
			f.name,
		).in(f.name, claim.Text)
	}
	return "", nil
}

// shown names a figure in a reason. An identifier that no turn holds may be a secret, so only its end shows.
func shown(claim figure.Figure) string {
	if runes := []rune(claim.Text); claim.Kind == figure.Identifier {
		return "ending in " + string(runes[max(len(runes)-2, 0):])
	}
	return `"` + claim.Text + `"`
}

// attributed returns the statement, with a sentence that says which of its figures came from the assistant.
func attributed(statement string, assistants []string) string {
	if len(assistants) == 0 {
		return statement
	}
	return statement + " (The assistant gave " + strings.Join(assistants, " and ") + ".)"
}

func (d *Draft) checkDates(it *item, fields []field, from sources) *refusal {
	for _, f := range fields {
		for _, claim := range dates.Claims(f.text) {
			if refused := d.checkDate(it, field{f.name, claim.Text}, claim, from); refused != nil {
				return refused
			}
		}
	}
	if it.Memory == nil {
		return nil
	}
	due, _ := deadline(it.Memory.ExpiresAt, d.session.parts.Zone) // checkShape has read it
	if due.IsZero() {
		return nil
	}
	return d.checkDate(it, field{"expires_at", it.Memory.ExpiresAt}, dates.Day(due), from)
}

func (d *Draft) checkDate(it *item, written field, claim dates.Claim, from sources) *refusal {
	known := from.dates()
	if known.Has(claim) {
		return nil
	}
	byWeekday := known.HasAsCorrection(claim)
	if byWeekday && it.Memory != nil && len(it.Memory.Corrects) > 0 {
		return nil
	}
	refused := refuse(schema.CodeDate,
		"the date %q in its %s is not in the turns it cites or the memory it replaces, nor follows from their words; "+
			"cite its turn, work it out again, or keep the words as spoken", written.text, written.name).
		in(written.name, written.text)
	if !known.Unsure() && !byWeekday {
		return refused
	}
	return d.ask(it, fmt.Sprintf("Does %s follow from the words of a turn and its date? If not, refuse.", written.text), refused)
}

// checkNames refuses an animal's name that no turn and no memory has.
func (d *Draft) checkNames(it *item, fields []field) *refusal {
	if d.author == byApproval { // only the cited turns were kept for it
		return nil
	}
	var claimed []field
	for _, f := range fields {
		claimed = append(claimed, fieldsNamed(f.name, names.Claimed(f.text)...)...)
	}
	if it.Memory != nil {
		for _, animal := range it.Memory.Metadata.Texts(matter.KeyAnimal) {
			claimed = append(claimed, fieldsNamed("metadata", names.InValue(animal)...)...)
		}
	}
	if it.Memory != nil {
		for _, reference := range slices.Concat(it.Memory.Metadata.Texts(matter.KeyTicket), it.Memory.Metadata.Texts(matter.KeyTag)) {
			if !strings.ContainsFunc(reference, unicode.IsDigit) { // one with digits is checked as a figure
				claimed = append(claimed, fieldsNamed("metadata", strings.FieldsFunc(reference, unicode.IsPunct)...)...)
			}
		}
	}
	found := map[string]bool{schema.None: true}
	for _, name := range claimed {
		if !found[strings.ToLower(name.text)] && !d.findName(it, name.text) {
			return refuse(
				schema.CodeName,
				"the name %q in its %s is in no turn and no memory; use the farmer's own name for it, or a description",
				d.safeToShow(name.text, maxRefusedChars),
				name.name,
			).in(name.name, name.text)
		}
		found[strings.ToLower(name.text)] = true
	}
	return nil
}

// findName looks in the cited turns, then in the memories, and last in the other turns, on which the item then leans.
func (d *Draft) findName(it *item, name string) bool {
	inTurn := func(at int) bool {
		return names.In(d.turn(at).User, d.turn(at).Assistant).Has(name)
	}
	if names.In(d.session.parts.Policy.Assistant().Names()...).Has(name) || slices.ContainsFunc(it.Turns, inTurn) ||
		slices.ContainsFunc(d.remembered(), func(prose string) bool { return names.In(prose).Has(name) }) {
		return true
	}
	for at := len(d.turns) - 1; at >= 0 || (at == earlierTurn && d.earlier != nil); at-- {
		if inTurn(at) {
			it.leanOn(at)
			return true
		}
	}
	return false
}
