package console

import (
	"context"
	"errors"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/cohort"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/guard"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/replay"
	"github.com/amulmemory/amul-memory/internal/tools"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	maxQuestionChars = 2000
	maxAnswerTokens  = 1024
	memoryPreface    = "Notes from this farmer's earlier conversations follow, and your tools read more. Use them only where they help, and never mention them.\n"
)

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
	if handle := v.FormValue("handle"); handle != "" {
		if page.Farmer, err = c.farmerOf(v.Context(), handle); err == nil {
			page.Handle = handle
		}
	}
	return page, err
}

func (c *console) tryForm(v *visit) (answer, error) {
	page, err := c.tryPageOf(v)
	return c.page(v, "try.html", page), err
}

func (c *console) try(v *visit) (answer, error) {
	page, err := c.tryPageOf(v)
	if err == nil && page.Farmer == "" {
		err = c.chooseFarmer(v, page)
	}
	if err == nil {
		err = c.ask(v.Context(), page, page.HasModel && v.PostForm.Has("answer"))
	}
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
	page.Farmer, page.Handle = found[0].ID, c.handleOf(found[0].ID)
	return nil
}

// ask reads as a reply would, and stages the question as a backtest does: masked, under the stand-in for the bot's prompt.
func (c *console) ask(ctx context.Context, page *tryPage, withModel bool) error {
	if length := utf8.RuneCountInString(page.Question); length == 0 || length > maxQuestionChars {
		return fault.Input("type a question of up to %s characters", number(maxQuestionChars))
	}
	if err := c.services.CheckEmbedder(ctx); err != nil {
		return err
	}
	turn := schema.Turn{Farmer: page.Farmer, Time: c.services.Now(), User: page.Question}
	scene, _ := replay.Stage(cohort.Farmer{ID: page.Farmer}, cohort.Question{Turn: turn}, replay.Unrecorded())
	own, err := c.engine.ForReply(ctx, c.services.Store, page.Farmer, recall.Options{Now: turn.Time})
	if err != nil {
		return err
	}
	if page.Context, err = own.Context(ctx, recall.Query{Text: scene.Query}); err != nil {
		return err
	}
	if page.Asked, page.ReplyUse = true, own.Enabled(); !withModel {
		return nil
	}
	system := scene.System + "\n\nIt is now " + c.written(turn.Time, "Monday 2006-01-02 15:04") + "."
	var both sync.WaitGroup
	var withErr error
	if own.Enabled() {
		both.Go(func() {
			page.With, withErr = c.reply(ctx, system+"\n\n"+memoryPreface+page.Context.Text, scene.Asked, tools.New(own, tools.ReplyBudget()))
		})
	}
	page.Without, err = c.reply(ctx, system, scene.Asked, nil)
	both.Wait()
	if err != nil {
		return err
	}
	return withErr
}

// reply has the model answer, with the memory tools if there are any. Its text is empty if the model never came to an answer.
func (c *console) reply(ctx context.Context, system, question string, memory *tools.Set) (*reply, error) {
	request := llm.Request{Messages: []llm.Message{{Role: llm.System, Content: system}, {Role: llm.User, Content: question}}, MaxTokens: maxAnswerTokens}
	if memory != nil {
		request.Tools = tools.Definitions()
	}
	var r reply
	for range tools.ReplyBudget().Requests + 2 {
		got, err := c.services.Model.Chat(ctx, request)
		r.Tokens += got.Usage.PromptTokens + got.Usage.CompletionTokens
		if errors.Is(err, llm.ErrMalformed) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(got.Calls) == 0 || memory == nil {
			r.Text = guard.Mask(strings.TrimSpace(got.Text))
			break
		}
		request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Content: got.Text, Calls: got.Calls})
		for _, call := range got.Calls {
			result, err := memory.Call(ctx, call.Name, call.Arguments)
			if err != nil {
				return nil, err
			}
			r.Lookups++
			request.Messages = append(request.Messages, llm.Message{Role: llm.ToolResult, CallID: call.ID, Content: result})
		}
	}
	return &r, nil
}
