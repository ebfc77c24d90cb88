package web

import "net/http"

const (
	// policy lets a page load only our own styles and scripts, and none written in the page itself.
	policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// MaxFormBytes bounds the body of a request that passes [Guard].
	MaxFormBytes = 1 << 20
)

// Hosts says under which names a server answers.
type Hosts bool

// A site can point its own name at our address, so AnyHost is safe only where every page needs a token.
const (
	LoopbackOnly Hosts = false
	AnyHost      Hosts = true
)

// Guard wraps the handler of pages. It sets the content security policy, keeps private text out of
// caches, bounds the body, and refuses DNS rebinding and changes asked for by another site.
// Handlers must change nothing on GET.
func Guard(hosts Hosts, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		// With no-referrer, a form sent over plain HTTP would have a null Origin and be refused.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case hosts == LoopbackOnly && !namesLoopback(r.Host):
			http.Error(w, "This server answers only as localhost, 127.0.0.1 or [::1], "+
				"unless reading needs a token too.", http.StatusForbidden)
		case crossOrigin.Check(r) != nil:
			http.Error(w, "A page of another site may not send this request.", http.StatusForbidden)
		default:
			r.Body = http.MaxBytesReader(w, r.Body, MaxFormBytes)
			next.ServeHTTP(w, r)
		}
	})
}
