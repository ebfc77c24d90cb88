package text

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Digest is a short, one-way name for the given parts. Stored ids derive from it, so it must never change.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
