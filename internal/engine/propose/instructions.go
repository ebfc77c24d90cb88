package propose

import (
	"crypto/sha256"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/schema"
)

var proposeTool = llm.ToolFor[schema.Proposals]("propose", "Propose what to remember. Ends the batch.")

// Tools returns the tools that a proposer gives the model.
func Tools(kind Kind) []llm.Tool {
	if kind == Pipeline {
		return []llm.Tool{proposeTool}
	}
	return agentTools
}

// policyOf returns the policy in force. Instructions, unless empty, replace its propose.txt.
func policyOf(settings *config.Settings, instructions string) policy.Policy {
	inForce := settings.Policy.WithFields(settings.Profile)
	if instructions == "" {
		return inForce
	}
	return inForce.WithText(policy.Propose, instructions)
}

// PolicyHash returns what runs and statements carry as their prompt hash: a SHA-256, in hex, of the
// policy in force and the proposers' tools.
func PolicyHash(settings *config.Settings, instructions string) string {
	all := fmt.Appendf(nil, "%s %q %q", policyOf(settings, instructions).Digest(), agentTools, MergeTool)
	return fmt.Sprintf("%x", sha256.Sum256(all))
}

// PromptHash is [PolicyHash] under the built-in policy. It is empty for [Extractive].
func PromptHash(kind Kind, instructions string) string {
	if kind == Extractive {
		return ""
	}
	return PolicyHash(&config.Settings{Profile: policy.Policy{}.Fields()}, instructions)
}

// instructionsFor returns a proposer's instructions, which end with its task.
func instructionsFor(kind Kind, settings *config.Settings, instructions string) string {
	inForce := policyOf(settings, instructions)
	if settings.Model.ContextTokens < windowForExamples {
		inForce = inForce.WithText(policy.Examples, "")
	}
	task := policy.Agent
	if kind == Pipeline {
		task = policy.Pipeline
	}
	return inForce.Render(policy.Values{Limits: settings.Limits, Schema: string(proposeTool.Parameters)}, policy.Propose, task)
}
