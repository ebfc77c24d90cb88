// Package web is what the HTTP servers share: who may ask, where to listen, and how to stop; and
// for pages, one layout, its charts and CSV. Without tokens, a server can be reached only from this
// machine, and only under a loopback name. A page loads nothing from elsewhere, and text stays text.
package web

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
)

// The names of the callers who hold no named key.
const (
	readSetting  = "MEMORY_INTERNAL_TOKEN"
	adminSetting = "MEMORY_ADMIN_TOKEN"
	startName    = "start-up link"
)

// unguessableChars is the length from which a token need not wait for others' failures to pass.
const unguessableChars = 24

// Refusal is an answer other than success. Its cause may be shown to the client.
type Refusal struct {
	Status int
	Cause  string
}

func (r *Refusal) Error() string { return r.Cause }

var (
	errNoToken = &Refusal{http.StatusUnauthorized, "the token is missing, wrong, expired or revoked; " +
		"send a key's token or MEMORY_INTERNAL_TOKEN as Authorization: Bearer TOKEN"}
	errTooMany   = &Refusal{http.StatusTooManyRequests, "too many wrong tokens came from this address; try again in a minute"}
	errOtherSite = &Refusal{http.StatusForbidden, "a page of another site may not send this request"}
	// The store's own words are not for someone who has yet to show a valid token.
	errNoKeys = &Refusal{http.StatusServiceUnavailable, "the keys cannot be read just now; try again, or run dreamer doctor"}
)

// Access tells who sent a request: by MEMORY_INTERNAL_TOKEN, MEMORY_ADMIN_TOKEN or a named key.
type Access struct {
	read, admin, start Hash
	keys               Keys
	attempts           *attempts
}

// NewAccess refuses one token for both roles, which would let the reply bot change settings.
func NewAccess(settings config.Memory) (Access, error) {
	a := Access{attempts: &attempts{now: time.Now}}
	if token := settings.ReadToken.Reveal(); token != "" {
		a.read = HashOf(token)
	}
	if token := settings.AdminToken.Reveal(); token != "" {
		a.admin = HashOf(token)
	}
	if a.read != nil && a.read.Equal(a.admin) {
		return Access{}, fault.Input("MEMORY_INTERNAL_TOKEN and MEMORY_ADMIN_TOKEN are the same, " +
			"so whoever reads could also change settings; give each its own value")
	}
	return a, nil
}

// WithKeys also admits named keys.
func (a Access) WithKeys(keys Keys) Access {
	a.keys = keys
	return a
}

// WithStartToken also admits, as an admin, a new token that ends with the process.
func (a Access) WithStartToken() (Access, string) {
	token := rand.Text()
	a.start = HashOf(token)
	return a, token
}

// IsStartToken reports whether [Access.WithStartToken] made the token.
func (a Access) IsStartToken(token string) bool { return HashOf(token).Equal(a.start) }

// HasTokens reports whether either setting is set.
func (a Access) HasTokens() bool { return a.read != nil || a.admin != nil }

// open holds only for a worker, which serves nothing but metrics.
func (a Access) open() bool { return a.read == nil && a.keys == nil }

// Holder returns who holds the token with that hash at present, or the zero Caller.
func (a Access) Holder(ctx context.Context, hash Hash) (Caller, error) {
	switch {
	case hash.Equal(a.read):
		return Caller{Name: readSetting, Role: Reader}, nil
	case hash.Equal(a.admin):
		return Caller{Name: adminSetting, Role: Admin}, nil
	case hash.Equal(a.start):
		return Caller{Name: startName, Role: Admin}, nil
	case a.keys == nil:
		return Caller{}, nil
	}
	caller, err := a.keys.Holder(ctx, hash)
	if err != nil {
		return Caller{}, errNoKeys
	}
	return caller, nil
}

var crossOrigin http.CrossOriginProtection

// SignIn returns the holder of a token, or a [*Refusal]. Past the limit of wrong tokens, a short admin
// token is refused like them, so it cannot be guessed. Others pass, so that nobody can lock the bot out.
func (a Access) SignIn(r *http.Request, token string) (Caller, error) {
	if crossOrigin.Check(r) != nil {
		return Caller{}, errOtherSite
	}
	token = strings.TrimSpace(token)
	if token == "" {
		return Caller{}, errNoToken
	}
	caller, err := a.Holder(r.Context(), HashOf(token))
	failed := caller.Role == 0
	guessable := caller.Name == adminSetting && len(token) < unguessableChars
	switch {
	case (failed || guessable) && !a.attempts.admit(r, failed):
		return Caller{}, errTooMany
	case err != nil:
		return Caller{}, err
	case failed:
		return Caller{}, errNoToken
	}
	return caller, nil
}

// Admit returns the holder of the request's bearer token, or a [*Refusal] unless he has the role.
func (a Access) Admit(r *http.Request, role Role) (Caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	caller, err := a.SignIn(r, token)
	switch {
	case err != nil || caller.Role >= role:
		return caller, err
	case caller.Name == readSetting && a.admin != nil:
		const cause = "this token only reads; send a key that may do this, or MEMORY_ADMIN_TOKEN"
		return Caller{}, &Refusal{http.StatusUnauthorized, cause}
	}
	return Caller{}, &Refusal{http.StatusForbidden, "this token's role does not allow that; ask for a key whose role does"}
}

// Check guards figures about the whole store, which a key for some farmers may not see.
func (a Access) Check(r *http.Request, role Role) error {
	if a.open() && role == Reader {
		// A web page can point its own name at 127.0.0.1, but the browser still sends that name.
		if !namesLoopback(r.Host) {
			return &Refusal{http.StatusForbidden, "without MEMORY_INTERNAL_TOKEN the server answers only as " +
				"localhost, 127.0.0.1 or [::1]; use one of those, or set the token"}
		}
		return nil
	}
	caller, err := a.Admit(r, role)
	if caller.Limited() {
		return &Refusal{http.StatusForbidden, "this is about all farmers, and the key is for only some"}
	}
	return err
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}
