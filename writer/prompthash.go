package writer

import (
	"crypto/sha256"
	"fmt"
)

// PromptHash returns a SHA-256, in hex, of the instructions for the judge and the contents page.
func PromptHash() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(judgeInstructions+describeTemplate)))
}
