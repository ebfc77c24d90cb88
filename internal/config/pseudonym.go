package config

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"sync"
)

var processKey = sync.OnceValue(rand.Text)

// Pseudonym stands for a farmer in logs, metrics and traces. The hash is keyed, because there are few
// enough phone numbers to try them all. Without MEMORY_PSEUDONYM_KEY it holds for this process only.
func (s *Settings) Pseudonym(farmer string) string {
	key := s.Memory.PseudonymKey.Reveal()
	if key == "" {
		key = processKey()
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(farmer))
	return "f-" + hex.EncodeToString(mac.Sum(nil)[:8])
}
