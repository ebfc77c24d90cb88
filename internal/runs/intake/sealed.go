package intake

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// maxSealedSize keeps a page of shares within one request to the store. A larger share is fetched by its ids.
const maxSealedSize = 256 << 10

// sealedTurns is a share's turns as they wait in the store for a worker, who then need not ask Langfuse again.
// They are not masked yet, so they are encrypted, under a key made from Langfuse's secret key:
// only those who can read the chats at their source can read them here.
type sealedTurns struct {
	Sealed []byte `json:"sealed"`
}

func (l List) sealedKind(page int) store.Kind { return "sealed_" + l.pageKind(page) }

func (l List) sealedKey(share *Share) store.Key {
	key := l.keyOf(share)
	key.Kind = l.sealedKind(share.Number / PageSize)
	return key
}

func (l List) cipher() (cipher.AEAD, error) {
	secret := []byte(l.parts.Settings.Source.SecretKey.Reveal())
	key, err := hkdf.Key(sha256.New, secret, []byte(l.run), "amul-memory work list", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Add stores new shares, each with its turns from the intake.
func (l List) Add(ctx context.Context, in *Intake, shares []*Share) error {
	if err := l.Save(ctx, shares...); err != nil {
		return err
	}
	aead, err := l.cipher()
	if err != nil {
		return err
	}
	var records []store.Record
	for _, share := range shares {
		turns, err := in.turns.Of(share.Farmer)
		if err != nil {
			return err
		}
		plain, err := json.Marshal(share.among(turns))
		if err != nil {
			return err
		}
		if len(plain) > maxSealedSize {
			continue
		}
		record, err := store.NewRecord(l.sealedKey(share), sealedTurns{aead.Seal(nil, nil, plain, []byte(share.Farmer))})
		if err != nil {
			return err
		}
		records = append(records, record)
	}
	return l.parts.Store.PutRecords(ctx, records)
}

// Turns returns a stored share's turns, oldest first. It asks Langfuse only if the list has none that this worker can open.
func (l List) Turns(ctx context.Context, share *Share, server *langfuse.Reader) ([]schema.Turn, error) {
	stored, _, err := store.Lookup[sealedTurns](ctx, l.parts.Store, l.sealedKey(share))
	if err != nil {
		return nil, err
	}
	aead, err := l.cipher()
	if err != nil {
		return nil, err
	}
	plain, err := aead.Open(nil, nil, stored.Sealed, []byte(share.Farmer))
	if err != nil {
		return share.fetch(ctx, server, l.parts.Store)
	}
	var turns []schema.Turn
	if err := json.Unmarshal(plain, &turns); err != nil {
		return nil, err
	}
	return share.among(turns), nil
}

// among keeps the turns that the share names.
func (s *Share) among(turns []schema.Turn) []schema.Turn {
	named := map[string]bool{}
	for _, id := range s.Turns {
		named[id] = true
	}
	return slices.DeleteFunc(turns, func(turn schema.Turn) bool { return !named[turn.ID] })
}
