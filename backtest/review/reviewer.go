package review

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// asField names the reviewer in every link and form, because a browser's tabs share their cookies.
const asField = "as"

// Link returns a path of the site that stays with this reviewer.
func (v visit) Link(path string) string {
	return path + "?" + asField + "=" + url.QueryEscape(v.Reviewer)
}

// cookieName holds the port because browsers share cookies between ports, and so between experiments.
// Without a name, it is the cookie of whoever came last.
func cookieName(r *http.Request, name string) string {
	cookie := "reviewer" + (&url.URL{Host: r.Host}).Port()
	if name == "" {
		return cookie
	}
	return fmt.Sprintf("%s-%.8x", cookie, sha256.Sum256([]byte(text.Fold(name))))
}

func remember(w http.ResponseWriter, r *http.Request, cookie, value string) {
	// Lax, because the link is opened from a chat or a mail. No GET changes a review.
	http.SetCookie(w, &http.Cookie{
		Name:     cookie,
		Value:    url.QueryEscape(value),
		Path:     "/",
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

// refuse shows no pair. A review that was being sent comes back, to be sent again.
func (s *Site) refuse(w http.ResponseWriter, r *http.Request) {
	v := visit{Problem: "This review needs your own link. Ask whoever runs it for one; links end when the server stops."}
	if r.Method != http.MethodPost {
		s.render(w, http.StatusUnauthorized, "problem.html", v)
		return
	}
	s.render(w, http.StatusUnauthorized, "kept.html", struct {
		visit
		Path  string
		Typed url.Values
	}{v, r.URL.Path, r.PostForm})
}

func (s *Site) enter(w http.ResponseWriter, r *http.Request) {
	token := r.FormValue("token")
	name := s.invited[sha256.Sum256([]byte(token))]
	if name == "" {
		s.refuse(w, r)
		return
	}
	remember(w, r, cookieName(r, ""), token)
	remember(w, r, cookieName(r, name), token)
	http.Redirect(w, r, visit{Reviewer: name}.Link("/"), http.StatusSeeOther)
}

func (s *Site) takeName(w http.ResponseWriter, r *http.Request) {
	var name string
	if !readName(&name, r.PostFormValue("reviewer")) {
		s.render(w, http.StatusUnprocessableEntity, "name.html",
			visit{Problem: fmt.Sprintf("Give a name of 1 to %d characters.", maxNameChars)})
		return
	}
	remember(w, r, cookieName(r, ""), name)
	http.Redirect(w, r, visit{Reviewer: name}.Link("/"), http.StatusSeeOther)
}

// reviewer returns the one whom the page names. Where links are needed, the browser must hold that one's token.
func (s *Site) reviewer(r *http.Request) (name string, ok bool) {
	claimed := strings.TrimSpace(r.Form.Get(asField))
	if claimed != "" && !s.byToken() {
		ok = readName(&name, claimed)
		return name, ok
	}
	cookie, err := r.Cookie(cookieName(r, claimed))
	if err != nil {
		return "", false
	}
	if s.byToken() {
		name, ok = s.invited[sha256.Sum256([]byte(cookie.Value))]
		return name, ok
	}
	typed, err := url.QueryUnescape(cookie.Value)
	ok = err == nil && readName(&name, typed)
	return name, ok
}
