package console

import (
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

const noAdminToken = "this server changes nothing, because it has no MEMORY_ADMIN_TOKEN; ask whoever runs it to set one and start it again"

// open reports whether reading needs no token. The server then answers only on this machine.
func (c *console) open() bool { return c.services.Settings.Memory.ReadToken.Reveal() == "" }

func (c *console) reader(next handler) handler {
	return func(v *visit) (answer, error) {
		if !v.SignedIn && !c.open() {
			return redirect(v, "/signin?next="+url.QueryEscape(v.Here)), nil
		}
		return next(v)
	}
}

func (c *console) admin(next handler) handler {
	return func(v *visit) (answer, error) {
		switch {
		case v.Locked:
			return nil, refuse(http.StatusForbidden, noAdminToken)
		case !v.Admin:
			return c.page(v, "signin.html", v.Here), refuse(http.StatusForbidden, "nothing was done, because this needs the admin token; sign in with it, then do it again")
		}
		return next(v)
	}
}

var ownPath = regexp.MustCompile(`^(/[\w-][\w.-]*)+$`)

// nextPage is where signing in leads: never to another site.
func nextPage(v *visit) string {
	if next := v.FormValue("next"); ownPath.MatchString(next) {
		return next
	}
	return "/"
}

func (c *console) signInForm(v *visit) (answer, error) {
	return c.page(v, "signin.html", nextPage(v)), nil
}

func (c *console) signIn(v *visit) (answer, error) {
	role, token := web.Admin, v.PostFormValue("token")
	if c.access.CheckToken(v.Request, web.Admin, token) != nil {
		if role = web.Reader; c.open() || c.access.CheckToken(v.Request, web.Reader, token) != nil {
			c.log.Warn("console sign-in refused")
			return c.page(v, "signin.html", nextPage(v)), refuse(http.StatusForbidden, "that is not the token; ask whoever runs the server for it")
		}
	}
	c.endSession(v)
	setCookie(v, c.sessions.put(role), 0)
	return redirect(v, nextPage(v)), nil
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
	// Lax, so that a link from a colleague opens. No GET changes anything.
	cookie := http.Cookie{Name: cookieName(v.Request), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.Header.Get("X-Forwarded-Proto") == "https"}
	v.header.Add("Set-Cookie", cookie.String())
}
