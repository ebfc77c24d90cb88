package console

import (
	"cmp"
	"context"
	"sync"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/recall/bot"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

const maxQuestionChars = 2000

type tryPage struct {
	// Farmer and Handle are set once it is known whose question it is.
	Farmer, Handle, Question string
	HasModel                 bool
	Asked, ReplyUse          bool
	Context                  recall.Block
	// Record is what the assistant sees of the standing record.
	Record        map[string]string
	With, Without *reply
}

type reply struct {
	Text            string
	Tokens, Lookups int
}

func (c *console) tryPageOf(v *visit) (page *tryPage, err error) {
	page = &tryPage{Question: typed(v, "question"), HasModel: c.services.Model != nil}
	handle := v.FormValue("handle")
	if handle == "" {
		return page, nil
	}
	page.Farmer, err = c.farmerOf(v.Context(), handle)
	if err != nil {
		return page, err
	}
	page.Handle = handle
	v.query.Set("handle", handle)
	return page, nil
}

func (c *console) tryForm(v *visit) (answer, error) {
	page, err := c.tryPageOf(v)
	return c.page(v, "try.html", page), err
}

func (c *console) try(v *visit) (answer, error) {
	page, err := c.tryPageOf(v)
	if err != nil {
		return c.page(v, "try.html", page), err
	}
	if page.Farmer == "" {
		err := c.promptly(v.Context(), func(ctx context.Context) error { return c.chooseFarmer(ctx, page, typed(v, "farmer")) })
		if err != nil {
			return c.page(v, "try.html", page), err
		}
	}
	err = c.ask(v.Context(), page, page.HasModel && v.Typed.Has("answer"))
	return c.page(v, "try.html", page), err
}

func (c *console) chooseFarmer(ctx context.Context, page *tryPage, named string) error {
	found, err := c.farmersNamed(ctx, named)
	if err != nil {
		return err
	}
	if len(found.farmers) > 1 || found.loose {
		return fault.Input("that may be more than one farmer; type the whole number, or choose the farmer under Farmers")
	}
	page.Farmer = found.farmers[0].ID
	page.Handle = c.handleOf(page.Farmer)
	return nil
}

// ask reads as a reply would, and answers as a backtest does: masked, under the stand-in for the bot's prompt.
func (c *console) ask(ctx context.Context, page *tryPage, withModel bool) error {
	if length := utf8.RuneCountInString(page.Question); length == 0 || length > maxQuestionChars {
		return fault.Input("type a question of up to %s characters", number(maxQuestionChars))
	}
	turn := schema.Turn{Farmer: page.Farmer, Time: c.services.Now(), User: page.Question}
	scene := bot.Stage(bot.Question{Farmer: page.Farmer, Turn: turn, Policy: c.services.Settings.Policy}, bot.Unrecorded()).Scene
	err := c.promptly(ctx, func(ctx context.Context) error { return c.recallFor(ctx, page, scene.Query) })
	if err != nil || !withModel {
		return err
	}
	if err := c.answerBothWays(ctx, page, scene); err != nil {
		return modelError{err}
	}
	return nil
}

func (c *console) recallFor(ctx context.Context, page *tryPage, query string) error {
	if err := c.services.Fit.CheckEmbedder(ctx); err != nil {
		return err
	}
	own, err := c.engine.ForReply(ctx, c.services.Store, page.Farmer, recall.Options{Now: c.services.Now()})
	if err != nil {
		return err
	}
	page.Context, err = own.AsBot(ctx, query)
	if err != nil {
		return err
	}
	page.Asked = true
	page.ReplyUse = own.Enabled()
	page.Record = own.VisibleProfile()
	return nil
}

func (c *console) answerBothWays(ctx context.Context, page *tryPage, scene bot.Scene) (err error) {
	settings := c.services.Settings
	standIn := bot.Bot{
		Model: c.services.Model, Window: settings.Model.ContextTokens, Zone: settings.Zone,
		Recall: c.engine, AsBot: true, Mode: recall.Dense,
	}
	answer := func(memories store.Reader) (*reply, error) {
		said, err := standIn.Answer(ctx, scene, memories)
		if err != nil {
			return nil, err
		}
		return &reply{Text: said.Text, Tokens: said.PromptTokens + said.CompletionTokens, Lookups: said.ToolCalls}, nil
	}
	var both sync.WaitGroup
	var withErr error
	if page.ReplyUse {
		both.Go(func() { page.With, withErr = answer(c.services.Store) })
	}
	page.Without, err = answer(nil)
	both.Wait()
	return cmp.Or(err, withErr)
}
