package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Role is what a request needs to be allowed. Each role may do all that the ones before it may.
type Role int

// The roles. The zero Role may do nothing.
const (
	Reader Role = iota + 1
	Staff
	Admin
)

// Roles has each role under the name that people use.
var Roles = map[string]Role{"read": Reader, "staff": Staff, "admin": Admin}

// Caller is whoever holds a valid token.
type Caller struct {
	Name string
	Role Role
	// Farmers holds the [text.Digest] of each farmer whom he may see, and is nil if he may see all.
	Farmers map[string]bool
}

// Limited reports whether some farmers are hidden from the caller.
func (c Caller) Limited() bool { return c.Farmers != nil }

// Covers reports whether the caller may see the farmer.
func (c Caller) Covers(farmer string) bool { return !c.Limited() || c.Farmers[text.Digest(farmer)] }

type callerKey struct{}

// WithCaller returns a context for [CallerOf].
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller of a request. If it has none, he covers no farmer.
func CallerOf(ctx context.Context) Caller {
	if caller, found := ctx.Value(callerKey{}).(Caller); found {
		return caller
	}
	return Caller{Farmers: map[string]bool{}}
}

// Hash is all that is kept of a token.
type Hash []byte

// HashOf ignores the space that comes with a pasted token.
func HashOf(token string) Hash {
	sum := sha256.Sum256([]byte(strings.TrimSpace(token)))
	return sum[:]
}

// Equal takes the same time wherever the two differ.
func (h Hash) Equal(other Hash) bool { return subtle.ConstantTimeCompare(h, other) == 1 }

// Keys finds the holders of named keys.
type Keys interface {
	// Holder returns the zero Caller for a key that is unknown, expired or revoked.
	Holder(ctx context.Context, hash Hash) (Caller, error)
}
