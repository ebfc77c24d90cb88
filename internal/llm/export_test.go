package llm

import "github.com/sashabaranov/go-openai"

// ReadText reads a model's text as the answer to r, without a server.
func ReadText(r Request, structured bool, text string) (Reply, error) {
	choice := openai.ChatCompletionChoice{Message: openai.ChatCompletionMessage{Content: text}}
	return new(Client).read(question{Request: r, structured: structured},
		openai.ChatCompletionResponse{Choices: []openai.ChatCompletionChoice{choice}})
}
