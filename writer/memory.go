package writer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/matter"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/schema"
)

// decideMemory takes a proposal to create, update or merge through checks 1 to 4, cheapest first.
func (d *Draft) decideMemory(it *item) error {
	p, settings := *it.Memory, d.session.services.Settings
	before, err := d.resolve(p.Replaces)
	if err != nil {
		return err
	}
	if len(before) > 1 {
		if before, err = d.mergeable(before); err != nil {
			return err
		}
	}
	for _, entry := range before { // a model that retypes the story has still told only the rest
		p.Account = accountOf(&entry.Memory).notRetyped(p.Account)
	}
	if err := checkShape(p, settings.Limits, settings.Zone); err != nil {
		return err
	}

	var g grounds
	if len(d.turns) == 0 {
		if len(before) < 2 {
			return finalf("with no turns to cite, it can only merge two or more memories")
		}
	} else {
		if g, err = d.ground(p.Evidence); err != nil {
			return err
		}
		if p.Account = cmp.Or(p.Account, p.Headline); p.Account == "" {
			p.Account = "The farmer spoke of these as one matter."
		}
	}
	prose := append([]string{p.Headline, p.Account}, metadataLines(p.Metadata)...)
	if err := d.checkPrivate(slices.Concat(prose, p.Corrects, quotesOf(g.evidence))...); err != nil {
		return err
	}
	it.Result.Action, it.Result.Headline, it.Result.Statement, it.Result.Evidence = actionOf(len(before)), p.Headline, p.Account, g.evidence
	if d.author != byApproval && (g.planted || anyPlanted(slices.Concat(prose, quotesOf(g.evidence))...)) {
		return errPlanted
	}
	if p.Account, err = d.checkFigures(it, p, g, before); err != nil {
		return err
	}
	if err := d.checkNotRemoved(strings.Join(prose, "\n"), g.evidence); err != nil {
		return err
	}
	if before, err = d.checkDuplicate(it, p, g, before); err != nil {
		return err
	}
	return d.grow(it, p, g.evidence, before)
}

// checkFigures returns the statement to store, which says so where a figure is the assistant's.
func (d *Draft) checkFigures(it *item, p schema.Proposal, g grounds, before []*store.Entry) (string, error) {
	sources := sync.OnceValue(func() figureSources { return d.figureSources(g, before) })
	var inAccount, elsewhere figureFindings
	if err := inAccount.check(sources, p.Account); err != nil {
		return "", err
	}
	for _, prose := range append([]string{p.Headline}, metadataLines(p.Metadata)...) {
		if err := elsewhere.check(sources, prose); err != nil {
			return "", err
		}
	}
	for _, given := range elsewhere.unattributed {
		if _, told := text.Find(p.Account, given); !told {
			inAccount.unattributed = append(inAccount.unattributed, given)
		}
	}
	err := d.askAboutUnread(it, slices.Concat(inAccount.unread, elsewhere.unread))
	if relayed := distinct(slices.Concat(inAccount.relayed, elsewhere.relayed), strings.TrimSpace); len(relayed) > 0 {
		it.question = strings.TrimSpace(it.question + " The memory has " + strings.Join(relayed, " and ") +
			" only beside advice or a look-up. Refuse if this turns advice into something that happened, and the turns do not.")
	}
	return inAccount.attributed(p.Account), err
}

func (d *Draft) askAboutUnread(it *item, unread []string) error {
	if len(unread) == 0 || d.author == byApproval {
		return nil
	}
	return d.ask(it, "Did the farmer say exactly "+strings.Join(distinct(unread, strings.TrimSpace), " and ")+", in words? If not, refuse.",
		errors.New("it has a figure that code cannot find in the farmer's words, and there is no model to judge it"))
}

// checkDuplicate is check 4. It returns the memories that the proposal really adds to.
func (d *Draft) checkDuplicate(it *item, p schema.Proposal, g grounds, before []*store.Entry) ([]*store.Entry, error) {
	if len(before) == 1 && len(p.Corrects) == 0 && !citesNewWords(g.evidence, &before[0].Memory) {
		if _, told := text.Find(before[0].Account, p.Account); told {
			return nil, finalf("it repeats what memory %s holds, and cites no new words of the farmer", before[0].ID)
		}
	}
	if len(before) > 0 || len(d.view.Current()) == 0 {
		return before, nil
	}
	sketch := matter.OfMemory(&schema.Memory{Headline: p.Headline, Account: p.Account, Metadata: p.Metadata, Evidence: g.evidence})
	var twin *store.Entry
	surest := 0.0
	for _, entry := range d.view.Current() {
		if sure := matter.Duplicate(sketch, matter.Cached(&entry.Memory)); sure > 0 && sure >= surest {
			twin, surest = entry, sure
		}
	}
	if twin == nil {
		return nil, nil
	}
	if !citesNewWords(g.evidence, &twin.Memory) {
		return nil, finalf("it duplicates memory %s, and cites no new words of the farmer", twin.ID)
	}
	it.Result.Reason = fmt.Sprintf("proposed as new, but it is the matter of memory %s", twin.ID)
	return []*store.Entry{twin}, nil
}

func citesNewWords(evidence []schema.Evidence, m *schema.Memory) bool {
	return slices.ContainsFunc(evidence, func(quote schema.Evidence) bool {
		if quote.ByAssistant || (len(m.Evidence) == 0 && slices.Contains(m.Turns, quote.Turn)) {
			return false
		}
		return !slices.ContainsFunc(m.Evidence, func(old schema.Evidence) bool {
			return old.Turn == quote.Turn && quoted(old.Quote, quote.Quote) != ""
		})
	})
}
