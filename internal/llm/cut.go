package llm

import (
	"fmt"
	"sync"
	"unicode"

	"github.com/sashabaranov/go-openai"
)

// cutDetector notices a prompt that the server shortened without saying so, as Ollama does. The
// only sign is the reported token count, and many gateways report zero or a constant, so a count
// is believed only from Ollama itself, at the very size of a window, or once counts have been seen
// to follow the prompts.
type cutDetector struct {
	mu sync.Mutex
	// shortest and longest are the believable counts seen for the smallest and the largest prompt.
	shortest, longest promptCount
}

type promptCount struct{ words, tokens int }

const (
	ollamaFingerprint = "fp_ollama"
	smallestWindow    = 2048
)

func (d *cutDetector) check(r Request, response openai.ChatCompletionResponse) error {
	// Tool definitions are left out: a template may drop them.
	count := promptCount{tokens: response.Usage.PromptTokens}
	for _, m := range r.Messages {
		count.words += countWords(m.Content)
	}
	if count.tokens <= 0 {
		return nil
	}
	ollama := response.SystemFingerprint == ollamaFingerprint
	window := windowBehind(count.tokens)
	var cut bool
	switch {
	case count.tokens >= count.words:
		// A whole prompt may have this size by chance, but not if it is too short to fill the window
		// or the window has held more.
		cut = ollama && window > 0 && EstimateTokens(r) > window*3/4 && !d.hasHeldOver(window)
		d.learn(count)
	case ollama || window > 0:
		cut = true
	default:
		// A tiny count may be that of a gateway that leaves cached tokens out.
		cut = count.tokens >= smallestWindow/2 && count.tokens < count.words*3/4 && d.countsFollowPrompts(count)
	}
	if !cut {
		return nil
	}
	return fmt.Errorf("%w: the server silently cut it to %d tokens; %s (on Ollama the window is OLLAMA_CONTEXT_LENGTH)",
		ErrOverflow, count.tokens, checkWindow)
}

// windowBehind returns the power of two that would leave this many tokens of a longer prompt, or 0.
// Older versions of Ollama fill the window; newer ones keep half of it and the first few tokens.
func windowBehind(tokens int) int {
	for window := smallestWindow; window <= 1<<20; window *= 2 {
		switch tokens {
		case window, window - 1, window/2 + 2, window/2 + 3:
			return window
		}
	}
	return 0
}

func (d *cutDetector) hasHeldOver(tokens int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.longest.tokens > tokens
}

func (d *cutDetector) learn(count promptCount) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.shortest.words == 0 || count.words < d.shortest.words {
		d.shortest = count
	}
	if count.words > d.longest.words {
		d.longest = count
	}
}

// countsFollowPrompts reports whether counts have grown with the prompts, all shorter than this one.
func (d *cutDetector) countsFollowPrompts(count promptCount) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	more := d.longest.words - d.shortest.words
	return more > 0 && d.longest.tokens-d.shortest.tokens >= more/2+1 && count.words > d.longest.words
}

// countWords is a floor on the tokens of s: chat models' tokenizers do not join words.
func countWords(s string) (words int) {
	inWord := false
	for _, r := range s {
		if unicode.IsSpace(r) {
			inWord = false
		} else if !inWord && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			inWord = true
			words++
		}
	}
	return words
}
