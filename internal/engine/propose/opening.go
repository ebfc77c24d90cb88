package propose

import "github.com/amulmemory/amul-memory/internal/llm"

// OpeningTokens estimates the part of a batch's first request that is the same for every batch: instructions and tools.
func OpeningTokens(parts Parts, kind Kind, instructions string) int {
	opening := []llm.Message{{Role: llm.System, Content: newBriefer(parts, kind, instructions).instructions}}
	return llm.EstimateTokens(llm.Request{Messages: opening, Tools: Tools(kind)})
}
