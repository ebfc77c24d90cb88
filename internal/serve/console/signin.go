package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	sessionTime = 12 * time.Hour
	maxSessions = 1000
)

// signInPage says where signing in leads, which is never to another site.
type signInPage struct {
	Next string
	// Resend, if set, is the address of a form that the page carries, and that the browser then sends again.
	Resend string
}

func signInPageOf(v *visit) signInPage {
	page := signInPage{Next: "/"}
	if path, query, ok := ownAddress(v.FormValue("next")); ok {
		page.Next = address(path, query)
	}
	if path, query, ok := ownAddress(v.Typed.Get("resend")); ok && path != "/signin" {
		page.Resend = address(path, query)
	}
	return page
}

// dropSignInFields keeps the token, which comes with a form that is sent again, out of every page.
func dropSignInFields(form url.Values) {
	for _, name := range []string{"token", "next", "resend"} {
		form.Del(name)
	}
}

// askToSignIn keeps a form in the page and not in the server, so that it outlasts a restart too.
func (c *console) askToSignIn(v *visit, r route) (answer, error) {
	page := signInPage{Next: v.Address()}
	if len(v.Typed) > 0 {
		page.Resend = v.URL.RequestURI()
	}
	cause := "your sign-in has ended, so nothing was done; sign in again"
	switch {
	case !v.SignedIn && r.maxUpload > 0:
		cause += ", then choose the file once more"
	case !v.SignedIn && page.Resend == "":
		return redirect(v, signInURL(v)), nil
	case v.SignedIn && r.who == staff:
		cause = "this needs a staff or admin key; sign in with one"
	case v.SignedIn:
		cause = "this needs an admin key; sign in with one"
	}
	if v.SignedIn && v.Method == http.MethodPost {
		cause = "nothing was done, because " + cause
	}
	return c.page(v, "signin.html", page), refuse(http.StatusForbidden, cause)
}

func signInURL(v *visit) string { return withParameter("/signin", "next", v.Address()) }

// signInForm also takes the link that serve prints. No other token is taken from an address, which histories keep.
func (c *console) signInForm(v *visit) (answer, error) {
	if !v.URL.Query().Has("token") {
		return c.page(v, "signin.html", signInPageOf(v)), nil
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
	return c.page(v, "signin.html", signInPageOf(v)), err
}

func (c *console) startSession(v *visit, token string) answer {
	c.endSession(v)
	setCookie(v, c.sessions.put(web.HashOf(token)), 0)
	page := signInPageOf(v)
	if page.Resend == "" {
		return redirect(v, page.Next)
	}
	return func(w http.ResponseWriter) error {
		http.Redirect(w, v.Request, page.Resend, http.StatusTemporaryRedirect)
		return nil
	}
}

// identify looks the sign-in's key up for each request, so that a sign-in ends with its key.
func (c *console) identify(ctx context.Context, v *visit) error {
	cookie, err := v.Cookie(cookieName(v.Request))
	if errors.Is(err, http.ErrNoCookie) {
		return nil
	}
	hash, found := c.sessions.get(cookie.Value)
	if !found {
		return nil
	}
	v.Caller, err = c.access.Holder(ctx, hash)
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
