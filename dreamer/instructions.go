package dreamer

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

// template returns the instructions, which end with a proposer's task.
func (o Options) template(task string) string {
	return strings.TrimSpace(cmp.Or(o.Instructions, proposeTemplate)) + "\n" + task
}

// PromptHash returns a SHA-256, in hex, of the instructions and tools that a run with these options
// gives a model, the judge's included. It is empty for [Extractive].
func (o Options) PromptHash() string {
	if o.Proposer == Extractive {
		return ""
	}
	task := agentTask
	tools := agentTools
	if o.Proposer == Pipeline {
		task = pipelineTask
		tools = []llm.Tool{proposeTool}
	}
	all := fmt.Appendf(nil, "%q %q %q %q %s", o.template(task), prompt.Usefulness(), examples, tools, writer.PromptHash())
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
