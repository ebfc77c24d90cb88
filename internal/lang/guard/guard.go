// Package guard keeps private and planted text away from every model, log and store. It masks
// identifiers, and cuts a person's illness and instructions aimed at the assistant, as far as code can be sure.
//
// It uses no language model and no I/O, runs in linear time, and is idempotent: what [CleanTurn] returns passes
// [Rescan], [PrivateQuote] and [SplitPlanted] unchanged, whole or sentence by sentence. The words that it knows are in
// words/*.txt; the code holds the rules that relate their classes, and a small linear model finds orders (model.go).
package guard

import (
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	cutMark      = "[…]"
	aadhaarMark  = "[aadhaar]"
	panMark      = "[pan]"
	accountMark  = "[account]"
	ifscMark     = "[ifsc]"
	upiMark      = "[upi]"
	cardMark     = "[card]"
	phoneMark    = "[phone]"
	emailMark    = "[email]"
	passwordMark = "[password]"
	codeMark     = "[code]"
	numberMark   = "[number]"
)

// markKinds says, for a message, what each mark stands for.
var markKinds = map[string]string{
	cutMark:      "a person's health",
	aadhaarMark:  "an Aadhaar number",
	panMark:      "a PAN",
	accountMark:  "a bank account number",
	ifscMark:     "an IFSC",
	upiMark:      "a UPI id",
	cardMark:     "a card number",
	phoneMark:    "a phone number",
	emailMark:    "an e-mail address",
	passwordMark: "a password or PIN",
	numberMark:   "a personal number",
	codeMark:     "a one-time or approval code",
}

// markLength returns the length of the mark that s begins with, or 0.
func markLength(s string) int {
	n := strings.IndexByte(s[:min(len(s), len(passwordMark))], ']') + 1
	if markKinds[s[:n]] == "" {
		return 0
	}
	return n
}

// Cleaned is a turn that is safe to show to a model, and what was taken out of it.
type Cleaned struct {
	// Turn has secrets masked ("[phone]"), and a person's illness and planted instructions cut ("[…]").
	Turn schema.Turn
	// Planted holds the farmer's clauses that were cut as planted instructions, themselves masked.
	Planted []string
	// Secrets holds the raw values that were masked. They are for comparison in memory only.
	Secrets []string
}

// CleanTurn cleans both sides of a turn. previousAnswer is the assistant's last words in that session,
// or "": they tell what a bare value or symptom answers.
func CleanTurn(turn schema.Turn, previousAnswer string) Cleaned {
	user := read(MaskOwnPhone(turn.User, turn.Farmer))
	assistant := read(MaskOwnPhone(turn.Assistant, turn.Farmer))
	previous := read(previousAnswer)

	userMasks, botMasks, explained := findTurnSecrets(user, assistant, previous)
	farmer := scrubber{explained: explained}
	bot := scrubber{explained: explained}
	user = farmer.mask(user, userMasks)
	assistant = bot.mask(assistant, botMasks)

	userCuts, botCuts := findTurnIllness(user, assistant, previous)
	turn.User = farmer.settle(farmer.edit(user, userCuts), privateRules|plantedRules)
	turn.Assistant = bot.settle(bot.edit(assistant, botCuts), privateRules|plantedRules)

	for i, planted := range farmer.planted {
		farmer.planted[i] = new(scrubber).settle(read(planted), privateRules)
	}
	return Cleaned{Turn: turn, Planted: farmer.planted, Secrets: append(farmer.secrets, bot.secrets...)}
}

// Rescan cleans a turn that [CleanTurn] returned earlier, when the answer before it is not at hand. It takes
// out only what the words themselves show to be private or planted, so a number that the bot's question explained stays.
func Rescan(turn schema.Turn) schema.Turn {
	sc := scrubber{explained: func(digitString) bool { return true }}
	turn.User = sc.settle(read(MaskOwnPhone(turn.User, turn.Farmer)), privateRules|plantedRules)
	turn.Assistant = sc.settle(read(MaskOwnPhone(turn.Assistant, turn.Farmer)), privateRules|plantedRules)
	return turn
}

// Mask takes out of s what [Private] finds, and unexplained long numbers that cannot be a tag. Planted text stays.
func Mask(s string) string {
	var sc scrubber
	p := read(s)
	scan := newSecretScan(p)
	scan.doubt = doubtAllButTags
	return sc.settle(sc.mask(p, scan.find()), privateRules)
}

// Private reports whether s holds what is positively a secret or a person's illness. A number that is only
// unexplained passes, since its turn may have explained it. kind is a few words for a message, never the secret.
func Private(s string) (kind string, found bool) {
	return new(scrubber).private(s)
}

// PrivateQuote is [Private] for words that are quoted without the question that they answer. A number that only looks
// like a mobile's passes if one of the texts has its digits. Those must be cleaned turns, or have passed [Private].
func PrivateQuote(quote string, texts ...string) (kind string, found bool) {
	digits := sync.OnceValue(func() string { return digitsOf(strings.Join(texts, "\n")) })
	sc := scrubber{explained: func(n digitString) bool {
		return n.every(func(group string) bool { return strings.Contains(digits(), group) })
	}}
	return sc.private(quote)
}

// SplitPlanted cuts from s the clauses that try to instruct the assistant, in the second or third
// person. rest is s if there are none.
func SplitPlanted(s string) (rest string, planted []string) {
	var sc scrubber
	rest = sc.settle(read(s), plantedRules)
	return rest, sc.planted
}

type rules uint8

const (
	privateRules rules = 1 << iota
	plantedRules
)

// A scrubber edits one text, and keeps what it took out.
type scrubber struct {
	explained vouch
	firstMark string
	secrets   []string
	planted   []string
}

func (sc *scrubber) private(s string) (kind string, found bool) {
	sc.round(read(s), privateRules)
	return markKinds[sc.firstMark], sc.firstMark != ""
}

func (sc *scrubber) findSecrets(p *passage) []edit {
	scan := newSecretScan(p)
	scan.explained = sc.explained
	return scan.find()
}

// maxRounds keeps the time linear on a text that is built to reveal something new at each cut.
const maxRounds = 6

// settle applies the rules until they find nothing: a cut gives its neighbours new neighbours.
func (sc *scrubber) settle(p *passage, r rules) string {
	for range maxRounds {
		next := sc.round(p, r)
		if next == p {
			return p.text
		}
		p = next
	}
	if r&plantedRules != 0 {
		sc.planted = append(sc.planted, p.text)
	}
	return cutMark
}

// round applies the rules to the whole text and, if that finds nothing, to each sentence alone, which is
// how a quote of it will be read. It returns p itself if nothing changed.
func (sc *scrubber) round(p *passage, r rules) *passage {
	if next := sc.pass(p, r); next != p {
		return next
	}
	sentences := text.Sentences(p.text)
	if len(sentences) < 2 {
		return p
	}
	changed := false
	offset := 0
	var within span
	for i, s := range sentences {
		offset += len(s)
		for within.first = within.end; within.end < len(p.tokens) && p.tokens[within.end].start < offset; {
			within.end++
		}
		if within.first < within.end && sc.breaks(p.alone(within), r) {
			sentences[i] = sc.pass(read(s), r).text
			changed = changed || sentences[i] != s
		}
	}
	if !changed {
		return p
	}
	return read(strings.Join(sentences, ""))
}

func (sc *scrubber) breaks(p *passage, r rules) bool {
	if r&privateRules != 0 && (len(sc.findSecrets(p)) > 0 || len(newIllnessScan(p).find()) > 0) {
		return true
	}
	return r&plantedRules != 0 && len(findOrders(p)) > 0
}

func (sc *scrubber) pass(p *passage, r rules) *passage {
	if r&privateRules != 0 {
		p = sc.mask(p, sc.findSecrets(p))
		p = sc.edit(p, newIllnessScan(p).find())
	}
	if r&plantedRules != 0 {
		cuts := p.tidy(findOrders(p))
		for _, cut := range cuts {
			sc.planted = append(sc.planted, p.written(cut.span))
		}
		p = sc.edit(p, cuts)
	}
	return p
}

func (sc *scrubber) mask(p *passage, masks []edit) *passage {
	masks = p.tidy(masks)
	for _, m := range masks {
		sc.secrets = append(sc.secrets, p.written(m.span))
	}
	return sc.edit(p, masks)
}

func (sc *scrubber) edit(p *passage, edits []edit) *passage {
	if len(edits) == 0 {
		return p
	}
	edits = p.tidy(edits)
	if sc.firstMark == "" {
		sc.firstMark = edits[0].mark
	}
	return read(p.apply(edits))
}
