package web

import "net/http"

// GuardUpload is [Guard] for a route that takes a file of up to maxBytes.
func GuardUpload(hosts Hosts, maxBytes int64, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		whole := r.Body
		Guard(hosts, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, whole, maxBytes)
			next.ServeHTTP(w, r)
		})).ServeHTTP(w, r)
	})
}
