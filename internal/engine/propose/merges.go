package propose

import (
	"context"
	"strings"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// fragmentChars is how much of each account the model is shown.
const fragmentChars = 300

// mergeAnswer is the model's answer: proposals with no words for an account.
type mergeAnswer struct {
	Memories []struct {
		Replaces []string `json:"replaces"`
		Headline string   `json:"headline"`
	} `json:"memories"`
}

// MergeTool is the tool that [Merges] gives the model.
var MergeTool = llm.ToolFor[mergeAnswer](proposeTool.Name, "Propose merges.")

// Merges shows the model the memories that may be fragments of one matter, and hands the draft the merges that it proposes.
func Merges(ctx context.Context, parts Parts, draft *writer.Draft) error {
	maxTokens := answerTokensIn(parts.Settings.Model.ContextTokens)
	for _, group := range fragments(draft.View().Current()) {
		var refs shortRefs
		answer, err := llm.Ask[mergeAnswer](ctx, parts.Model, parts.mergeBrief(group, &refs), MergeTool, maxTokens, nil)
		if err != nil {
			return err
		}
		var proposals schema.Proposals
		for _, merge := range answer.Memories {
			proposals.Memories = append(proposals.Memories, schema.Proposal{Replaces: merge.Replaces, Headline: merge.Headline})
		}
		draft.Check(refs.expand(proposals))
	}
	return nil
}

func (p Parts) mergeBrief(group []*store.Entry, refs *shortRefs) []llm.Message {
	var b strings.Builder
	for _, entry := range group {
		b.WriteString(p.memoryBlock(refs.of(entry.ID), entry, fragmentChars))
	}
	return []llm.Message{
		{Role: llm.System, Content: p.Settings.Policy.Render(policy.Values{Limits: p.Settings.Limits}, policy.Consolidate)},
		{Role: llm.User, Content: b.String()},
	}
}
