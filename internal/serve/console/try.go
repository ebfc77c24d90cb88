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
	With, Without            *reply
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
		if err := c.chooseFarmer(v, page); err != nil {
			return c.page(v, "try.html", page), err
		}
	}
	err = c.ask(v.Context(), page, page.HasModel && v.PostForm.Has("answer"))
	return c.page(v, "try.html", page), err
}

func (c *console) chooseFarmer(v *visit, page *tryPage) error {
	found, err := c.farmersNamed(v.Context(), v.PostFormValue("farmer"))
	if err != nil {
		return err
	}
	if len(found) > 1 {
		return fault.Input("the numbers of %d farmers end like that; type the whole number", len(found))
	}
	page.Farmer = found[0].ID
	page.Handle = c.handleOf(found[0].ID)
	return nil
}

// ask reads as a reply would, and answers as a backtest does: masked, under the stand-in for the bot's prompt.
func (c *console) ask(ctx context.Context, page *tryPage, withModel bool) error {
	if length := utf8.RuneCountInString(page.Question); length == 0 || length > maxQuestionChars {
		return fault.Input("type a question of up to %s characters", number(maxQuestionChars))
	}
	if err := c.services.Fit.CheckEmbedder(ctx); err != nil {
		return err
	}
	turn := schema.Turn{Farmer: page.Farmer, Time: c.services.Now(), User: page.Question}
	scene := bot.Stage(bot.Question{Farmer: page.Farmer, Turn: turn}, bot.Unrecorded()).Scene
	own, err := c.engine.ForReply(ctx, c.services.Store, page.Farmer, recall.Options{Now: turn.Time})
	if err != nil {
		return err
	}
	page.Context, err = own.AsBot(ctx, scene.Query)
	if err != nil {
		return err
	}
	page.Asked = true
	page.ReplyUse = own.Enabled()
	if !withModel {
		return nil
	}
	return c.answerBothWays(ctx, page, scene)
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
