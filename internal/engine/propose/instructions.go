package propose

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

var (
	//go:embed prompts/propose.txt
	proposeTemplate string
	//go:embed prompts/examples.txt
	examples string
	//go:embed prompts/agent.txt
	agentTask string
	//go:embed prompts/pipeline.txt
	pipelineTask string
)

var proposeTool = llm.ToolFor[schema.Proposals]("propose", "Propose what to remember. Ends the batch.")

// Tools returns the tools that a proposer gives the model.
func Tools(kind Kind) []llm.Tool {
	if kind == Pipeline {
		return []llm.Tool{proposeTool}
	}
	return agentTools
}

// templateOf returns the instructions, which end with the proposer's task.
func templateOf(kind Kind, instructions string) string {
	task := agentTask
	if kind == Pipeline {
		task = pipelineTask
	}
	return strings.TrimSpace(cmp.Or(instructions, proposeTemplate)) + "\n" + task
}

// PromptHash returns a SHA-256, in hex, of the instructions and tools that a proposer gives a model,
// the judge's included. It is empty for [Extractive].
func PromptHash(kind Kind, instructions string) string {
	if kind == Extractive {
		return ""
	}
	return hashOf(templateOf(kind, instructions), Tools(kind))
}

func hashOf(template string, tools []llm.Tool) string {
	all := fmt.Appendf(nil, "%q %q %q %q %s", template, prompt.Usefulness(), examples, tools, writer.PromptHash())
	return fmt.Sprintf("%x", sha256.Sum256(all))
}

func render(template string, settings *config.Settings) string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(settings.Profile.Fields)) {
		field := settings.Profile.Fields[name]
		fields = append(fields, fmt.Sprintf("- %s (%d): %s", name, field.MaxChars, prompt.Line(field.Description)))
	}
	return strings.NewReplacer(
		"{{rule}}", prompt.Usefulness(),
		"{{examples}}", strings.TrimSpace(examples),
		"{{headline}}", strconv.Itoa(settings.Limits.Headline),
		"{{fields}}", strings.Join(fields, "\n"),
		"{{schema}}", string(proposeTool.Parameters),
	).Replace(strings.TrimSpace(template))
}
