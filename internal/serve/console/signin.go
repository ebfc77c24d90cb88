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

const (
	noAdminToken = "this server changes nothing, because it has no MEMORY_ADMIN_TOKEN; " +
		"ask whoever runs it to set one and start it again"
	needsAdminToken = "nothing was done, because this needs the admin token; sign in with it, then do it again"
)

// open reports whether reading needs no token. The server then answers only on this machine.
func (c *console) open() bool { return c.services.Settings.Memory.ReadToken.Reveal() == "" }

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
	role, known := c.roleOf(v, v.PostFormValue("token"))
	if !known {
		c.log.Warn("console sign-in refused")
		refusal := refuse(http.StatusForbidden, "that is not the token; ask whoever runs the server for it")
		return c.page(v, "signin.html", nextPage(v)), refusal
	}
	c.endSession(v)
	setCookie(v, c.sessions.put(role), 0)
	return redirect(v, nextPage(v)), nil
}

func (c *console) roleOf(v *visit, token string) (role web.Role, known bool) {
	if c.access.CheckToken(v.Request, web.Admin, token) == nil {
		return web.Admin, true
	}
	return web.Reader, !c.open() && c.access.CheckToken(v.Request, web.Reader, token) == nil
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
