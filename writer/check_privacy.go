package writer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// minSecretBytes keeps a short masked value, such as a card's CVV, from being taken for an amount's digits.
const minSecretBytes = 4

// inDoubt names the words of an item that is held as private: a person decides on them, so only a secret is refused.
const inDoubt = "held text"

// checkPrivate refuses a secret or a person's private life in what a proposal would store.
func (d *Draft) checkPrivate(fields ...field) *refusal {
	for _, f := range fields {
		kind, found := d.privateIn(f)
		personDecides := d.author == byApproval || f.name == inDoubt
		if found && (!personDecides || len(secretsIn(f.text)) > 0) {
			return refuse(schema.CodePrivate, "its %s holds something private (%s); %s", f.name, kind, d.remedyFor(f)).
				in(f.name, changedWords(f.text, guard.Mask(f.text)))
		}
		if masked := d.withoutSecrets(f.text); masked != f.text {
			return refuse(schema.CodePrivate, "its %s holds a value that was masked in the turns; leave that out", f.name).
				in(f.name, changedWords(f.text, masked))
		}
	}
	return nil
}

// privateIn lets a quote repeat a number that its turn explained. A statement must itself say what the number is.
func (d *Draft) privateIn(f field) (kind string, found bool) {
	if f.name == "evidence" {
		return guard.PrivateQuote(f.text, d.allSaid()...)
	}
	return guard.Private(f.text)
}

// remedyFor tells the proposer how to mend a field that [Draft.privateIn] refused.
func (d *Draft) remedyFor(f field) string {
	if _, found := guard.PrivateQuote(f.text, d.allSaid()...); found {
		return "leave that out"
	}
	return `if it is a reference, name it right before the number ("docket 123"); if it is figures, give each its unit`
}

func (d *Draft) allSaid() []string {
	var said []string
	for _, turn := range d.turns {
		said = append(said, turn.User, turn.Assistant)
	}
	return said
}

// scan is the last look at all that an item would store.
func (d *Draft) scan(it *item, fields []field) *refusal {
	refused := cmp.Or(d.checkPrivate(fields...), d.checkTelltales(fields))
	it.scanHit = refused != nil
	return refused
}

// checkTelltales refuses wording that retells what was named as private life.
func (d *Draft) checkTelltales(fields []field) *refusal {
	for _, f := range fields {
		spans := d.cuts.telltalesIn(f.text)
		if len(spans) > 0 && f.name != "evidence" {
			return refuse(schema.CodePrivate, "its %s retells what was named as private; leave that out", f.name).
				in(f.name, f.text[spans[0].Start:spans[len(spans)-1].End])
		}
	}
	return nil
}

func secretsIn(prose string) []string { return guard.CleanTurn(schema.Turn{User: prose}, "").Secrets }

// withSecretsMasked is [guard.Mask], but leaves what only reads like private life if it can.
func withSecretsMasked(prose string) string {
	masked := prose
	for _, secret := range secretsIn(prose) {
		for _, span := range slices.Backward(text.FindAll(masked, secret)) {
			masked = masked[:span.Start] + "[private]" + masked[span.End:]
		}
	}
	if len(secretsIn(masked)) > 0 {
		return guard.Mask(prose)
	}
	return masked
}

// changedWords returns the stretch of prose that masking changed.
func changedWords(prose, masked string) string {
	words := strings.Fields(prose)
	left := strings.Fields(masked)
	for len(words) > 0 && len(left) > 0 && words[0] == left[0] {
		words = words[1:]
		left = left[1:]
	}
	for len(words) > 0 && len(left) > 0 && words[len(words)-1] == left[len(left)-1] {
		words = words[:len(words)-1]
		left = left[:len(left)-1]
	}
	return strings.Join(words, " ")
}

// withoutSecrets masks the values that were masked in this batch, wherever else they turn up.
func (d *Draft) withoutSecrets(prose string) string {
	if len(d.secrets) == 0 {
		return prose
	}
	whole := squeezed(prose)
	for _, secret := range d.secrets {
		if len(secret) < minSecretBytes || !strings.Contains(whole, secret) {
			continue
		}
		for _, span := range slices.Backward(text.FindAll(prose, secret)) {
			prose = prose[:span.Start] + "[private]" + prose[span.End:]
		}
	}
	return prose
}

// squeezed is s without all that quote matching ignores.
func squeezed(s string) string { return strings.ReplaceAll(text.Fold(s), " ", "") }

// withoutSecretsIn masks a secret that one turn names where it stands bare in another.
func (d *Draft) withoutSecretsIn(turn schema.Turn) schema.Turn {
	masked := turn
	masked.User = d.withoutSecrets(turn.User)
	masked.Assistant = d.withoutSecrets(turn.Assistant)
	if masked == turn {
		return turn
	}
	return guard.Rescan(masked) // a plan's turns must pass the guard unchanged
}

// safeToShow makes the words of a proposal that failed a check fit for a report or a plan.
func (d *Draft) safeToShow(prose string, maxChars int) string {
	prose = d.withoutSecrets(guard.Mask(text.Clip(d.cuts.withoutPrivate(account.Plain(prose)), maxChars)))
	// Without words around it, a secret that the model brought along looks like any identifier.
	for _, claim := range slices.Backward(figure.Claims(prose)) {
		if claim.Kind == figure.Identifier && !d.mentioned().Has(claim) {
			prose = prose[:claim.Span.Start] + "[number]" + prose[claim.Span.End:]
		}
	}
	return prose
}
