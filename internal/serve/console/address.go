package console

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// parameterDone holds the key of a receipt, whose notice the page shows.
const parameterDone = "done"

var ownPath = regexp.MustCompile(`^(/|(/[\w-][\w.-]*)+)$`)

// ownAddress reads an address that a form or a link gave. It accepts none that leads to another site.
func ownAddress(given string) (path string, query url.Values, ok bool) {
	path, raw, _ := strings.Cut(given, "?")
	query, err := url.ParseQuery(raw)
	return path, query, err == nil && ownPath.MatchString(path)
}

func address(path string, query url.Values) string {
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// withParameter sets one parameter of an address, or leaves it out if value is empty.
func withParameter(given, name, value string) string {
	path, query, _ := ownAddress(given)
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return address(path, query)
}

// locate finds the page that a request is for or, for a form, the page that held it.
func (v *visit) locate() {
	v.Here = v.URL.EscapedPath()
	v.query = v.URL.Query()
	if v.Method == http.MethodPost {
		parts := strings.Split(v.Here, "/")
		v.Here = strings.Join(parts[:min(len(parts), 3)], "/")
	}
	path, query, ok := ownAddress(v.Typed.Get(fieldFrom))
	if ok {
		v.Here = path
		v.query = query
		v.Form = maps.Clone(query)
	}
	v.query.Del(parameterDone)
	v.Section, _, _ = strings.Cut(v.Here[1:], "/")
}

// Address is this page's, with its query.
func (v *visit) Address() string { return address(v.Here, v.query) }

// With returns the address of this list's first page with one parameter set, or left out if value is empty.
func (v *visit) With(name, value string) string {
	return withParameter(withParameter(v.Address(), "page", ""), name, value)
}
