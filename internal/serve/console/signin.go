package console

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	sessionTime = 12 * time.Hour
	maxSessions = 1000
)

var ownPath = regexp.MustCompile(`^(/[\w-][\w.-]*)+$`)

// nextPage is where signing in leads: never to another site.
func nextPage(v *visit) string {
	if next := v.FormValue("next"); ownPath.MatchString(next) {
		return next
	}
	return "/"
}

// signInForm also takes the link that serve prints. No other token is taken from an address, which histories keep.
func (c *console) signInForm(v *visit) (answer, error) {
	if !v.URL.Query().Has("token") {
		return c.page(v, "signin.html", nextPage(v)), nil
	}
	token := v.URL.Query().Get("token")
	if !c.access.IsStartToken(token) {
		return redirect(v, "/signin"), nil
	}
	return c.startSession(v, token), nil
}

func (c *console) signIn(v *visit) (answer, error) {
	token := v.PostFormValue("token")
	_, err := c.access.SignIn(v.Request, token)
	if err == nil {
		return c.startSession(v, token), nil
	}
	c.log.Warn("console sign-in refused")
	if refusal, ok := errors.AsType[*web.Refusal](err); ok && refusal.Status == http.StatusUnauthorized {
		err = refuse(http.StatusForbidden, "that is not the token of a valid key; ask whoever runs the server for one")
	}
	return c.page(v, "signin.html", nextPage(v)), err
}

func (c *console) startSession(v *visit, token string) answer {
	c.endSession(v)
	setCookie(v, c.sessions.put(web.HashOf(token)), 0)
	return redirect(v, nextPage(v))
}

// identify looks the sign-in's key up for each request, so that a sign-in ends with its key.
func (c *console) identify(v *visit) error {
	cookie, err := v.Cookie(cookieName(v.Request))
	if errors.Is(err, http.ErrNoCookie) {
		return nil
	}
	hash, found := c.sessions.get(cookie.Value)
	if !found {
		return nil
	}
	v.Caller, err = c.access.Holder(v.Context(), hash)
	v.SignedIn = v.Caller.Role >= web.Reader
	v.Staff = v.Caller.Role >= web.Staff
	v.Admin = v.Caller.Role >= web.Admin
	return err
}

func (c *console) signOut(v *visit) (answer, error) {
	c.endSession(v)
	setCookie(v, "", -1)
	return redirect(v, "/"), nil
}

func (c *console) endSession(v *visit) {
	if cookie, err := v.Cookie(cookieName(v.Request)); err == nil {
		c.sessions.drop(cookie.Value)
	}
}

// cookieName holds the port because browsers share cookies between ports.
func cookieName(r *http.Request) string { return "console" + (&url.URL{Host: r.Host}).Port() }

func setCookie(v *visit, value string, maxAge int) {
	cookie := http.Cookie{
		Name:     cookieName(v.Request),
		Value:    value,
		Path:     "/",
		MaxAge:   maxAge,
		HttpOnly: true,
		Secure:   v.Header.Get("X-Forwarded-Proto") == "https",
		// Lax, so that a link from a colleague opens. No GET changes anything.
		SameSite: http.SameSiteLaxMode,
	}
	v.header.Add("Set-Cookie", cookie.String())
}
