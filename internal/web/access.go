// Package web is what the HTTP servers share: who may ask, where to listen, and how to stop; and
// for pages, one layout, its charts and CSV. Without tokens, a server can be reached only from this
// machine, and only under a loopback name. A page loads nothing from elsewhere, and text stays text.
package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
)

// Role is what a request needs to be allowed.
type Role int

// The roles. The admin token may also read.
const (
	Reader Role = iota
	Admin
)

// Refusal is an answer other than success. Its cause may be shown to the client.
type Refusal struct {
	Status int
	Cause  string
}

func (r *Refusal) Error() string { return r.Cause }

// Access checks requests against MEMORY_INTERNAL_TOKEN and MEMORY_ADMIN_TOKEN.
type Access struct{ read, admin config.Secret }

// NewAccess refuses one token for both roles, which would let the reply bot change settings.
func NewAccess(settings config.Memory) (Access, error) {
	if token := settings.ReadToken.Reveal(); token != "" && token == settings.AdminToken.Reveal() {
		return Access{}, fault.Input("MEMORY_INTERNAL_TOKEN and MEMORY_ADMIN_TOKEN are the same, " +
			"so whoever reads could also change settings; give each its own value")
	}
	return Access{read: settings.ReadToken, admin: settings.AdminToken}, nil
}

func (a Access) open() bool { return a.read.Reveal() == "" }

// Check returns a [*Refusal] unless the request's bearer token has the role.
func (a Access) Check(r *http.Request, role Role) error {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	return a.CheckToken(r, role, token)
}

var crossOrigin http.CrossOriginProtection

// CheckToken is [Access.Check] for a token that came some other way, as a browser's must.
func (a Access) CheckToken(r *http.Request, role Role, token string) error {
	isRead := matches(token, a.read)
	isAdmin := matches(token, a.admin)
	switch {
	// A web page can point its own name at 127.0.0.1, but the browser still sends that name.
	case a.open() && !namesLoopback(r.Host):
		return &Refusal{
			http.StatusForbidden,
			"without MEMORY_INTERNAL_TOKEN the server answers only as localhost, 127.0.0.1 or [::1]; " +
				"use one of those, or set the token",
		}
	case crossOrigin.Check(r) != nil:
		return &Refusal{http.StatusForbidden, "a page of another site may not send this request"}
	case isAdmin, role == Reader && (isRead || a.open()):
		return nil
	case role == Reader:
		return &Refusal{http.StatusUnauthorized, "the token is missing or wrong; " +
			"send MEMORY_INTERNAL_TOKEN as Authorization: Bearer TOKEN"}
	case a.admin.Reveal() == "":
		return &Refusal{http.StatusForbidden, "the server has no MEMORY_ADMIN_TOKEN, so it changes nothing; " +
			"set that and start it again"}
	}
	return &Refusal{http.StatusUnauthorized, "this needs the admin token; " +
		"send MEMORY_ADMIN_TOKEN as Authorization: Bearer TOKEN"}
}

// matches compares hashes, so that the time taken does not tell even the secret's length.
func matches(token string, secret config.Secret) bool {
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	wanted := sha256.Sum256([]byte(secret.Reveal()))
	return subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 && secret.Reveal() != ""
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}
