package review

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/web"
)

//go:embed templates
var templates embed.FS

var pages = web.MustPages(templates, "templates/*.html", template.FuncMap{"count": text.Count})

// Invitation lets one reviewer in until the server stops. Path holds the token.
type Invitation struct{ Reviewer, Path string }

// Site is the review in a browser.
type Site struct {
	// Invitations is empty if visitors give their own name. The site then answers only for this machine.
	Invitations []Invitation
	// Waiting counts the pairs that are left out, because they lack an answer.
	Waiting int

	study *Study
	pairs []Blind
	log   *slog.Logger
	// invited is keyed by a token's hash, so that a look-up's time tells nothing of the token.
	invited map[[sha256.Size]byte]string
}

// Site makes a token for each of the named reviewers. With none named, visitors give their own name.
func (s *Study) Site(reviewers []string, log *slog.Logger) (*Site, error) {
	if err := s.checkOpen(); err != nil {
		return nil, err
	}
	log = cmp.Or(log, slog.New(slog.DiscardHandler))
	ready, waiting := s.blind(1, s.Last())
	if len(ready) == 0 {
		return nil, fault.Input("%s", unanswered(waiting))
	}
	if _, err := s.readRecords(); err != nil {
		return nil, err
	}
	site := &Site{Waiting: len(waiting), study: s, pairs: ready, log: log, invited: map[[sha256.Size]byte]string{}}
	for _, name := range reviewers {
		taken := func(i Invitation) bool { return text.Fold(i.Reviewer) == text.Fold(name) }
		if !readName(&name, name) || slices.ContainsFunc(site.Invitations, taken) {
			return nil, fault.Input("--reviewer %q: give each reviewer a different name, of 1 to %d characters",
				text.Clip(name, 30), maxNameChars)
		}
		token := rand.Text()
		site.invited[sha256.Sum256([]byte(token))] = name
		site.Invitations = append(site.Invitations, Invitation{name, "/enter?token=" + token})
	}
	return site, nil
}

// Handler serves the pages, and no file of the experiment.
func (s *Site) Handler() http.Handler {
	if s == nil || s.study == nil {
		return http.NotFoundHandler()
	}
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{file}", web.Assets())
	if s.byToken() {
		mux.HandleFunc("GET /enter", s.enter)
	} else {
		mux.HandleFunc("GET /name", func(w http.ResponseWriter, _ *http.Request) {
			s.render(w, http.StatusOK, "name.html", visit{})
		})
		mux.HandleFunc("POST /name", s.takeName)
	}
	mux.HandleFunc("GET /{$}", s.known(func(w http.ResponseWriter, r *http.Request, v visit) { s.goOn(w, r, v, -1) }))
	mux.HandleFunc("GET /pairs", s.known(s.list))
	mux.HandleFunc("GET /pairs/{number}", s.known(s.pair))
	mux.HandleFunc("POST /pairs/{number}", s.known(s.pair))
	return web.Guard(web.Hosts(s.byToken()), mux)
}

func (s *Site) byToken() bool { return len(s.invited) > 0 }

// visit is what every page knows: who asks, and that reviewer's reviews alone.
type visit struct {
	Reviewer    string
	MayRename   bool
	Done, Total int
	Problem     string
	own         map[int]entry
}

func (s *Site) render(w http.ResponseWriter, status int, page string, data any) {
	if err := pages.Render(w, status, page, data); err != nil {
		s.log.Error("render", "page", page, "error", err)
	}
}

// cookieName holds the port because browsers share cookies between ports, and so between experiments.
func cookieName(r *http.Request) string {
	return "reviewer" + (&url.URL{Host: r.Host}).Port()
}

func remember(w http.ResponseWriter, r *http.Request, value string) {
	// Lax, because the link is opened from a chat or a mail. No GET changes a review.
	http.SetCookie(w, &http.Cookie{
		Name:     cookieName(r),
		Value:    url.QueryEscape(value),
		Path:     "/",
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.Header.Get("X-Forwarded-Proto") == "https",
	})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (s *Site) refuse(w http.ResponseWriter) {
	s.render(w, http.StatusUnauthorized, "problem.html",
		visit{Problem: "This review needs your own link. Ask whoever runs it for one; links end when the server stops."})
}

func (s *Site) enter(w http.ResponseWriter, r *http.Request) {
	if token := r.FormValue("token"); s.invited[sha256.Sum256([]byte(token))] != "" {
		remember(w, r, token)
	} else {
		s.refuse(w)
	}
}

func (s *Site) takeName(w http.ResponseWriter, r *http.Request) {
	var name string
	if readName(&name, r.PostFormValue("reviewer")) {
		remember(w, r, name)
	} else {
		s.render(w, http.StatusUnprocessableEntity, "name.html",
			visit{Problem: fmt.Sprintf("Give a name of 1 to %d characters.", maxNameChars)})
	}
}

func (s *Site) reviewer(r *http.Request) (name string, ok bool) {
	cookie, err := r.Cookie(cookieName(r))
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

// known lets only a reviewer through.
func (s *Site) known(page func(http.ResponseWriter, *http.Request, visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, ok := s.reviewer(r)
		if !ok && s.byToken() {
			s.refuse(w)
			return
		}
		if !ok {
			http.Redirect(w, r, "/name", http.StatusSeeOther)
			return
		}
		own, err := s.study.reviewsBy(rater{name: text.Fold(name)})
		// An answer that is being sent goes on, so that its form comes back filled in.
		if err != nil && r.Method != http.MethodPost {
			s.render(w, http.StatusConflict, "problem.html",
				visit{Problem: fmt.Sprintf("%v\nReload this page when the file is mended.", err)})
			return
		}
		v := visit{Reviewer: name, MayRename: !s.byToken(), Total: len(s.pairs), own: own}
		for _, pair := range s.pairs {
			if _, ok := own[pair.Pair]; ok {
				v.Done++
			}
		}
		page(w, r, v)
	}
}

// goOn leads to the first pair after that index which still needs this reviewer, or else to the list.
func (s *Site) goOn(w http.ResponseWriter, r *http.Request, v visit, after int) {
	target := "/pairs"
	for step := range s.pairs {
		number := s.pairs[(after+1+step)%len(s.pairs)].Pair
		if _, done := v.own[number]; !done {
			target = fmt.Sprint("/pairs/", number)
			break
		}
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
}

func (s *Site) list(w http.ResponseWriter, _ *http.Request, v visit) {
	type row struct {
		Pair     int
		Question string
		Winner   choice
	}
	rows := make([]row, len(s.pairs))
	for i, pair := range s.pairs {
		rows[i] = row{pair.Pair, text.Clip(pair.Question, 100), v.own[pair.Pair].Winner}
	}
	s.render(w, http.StatusOK, "list.html", struct {
		visit
		Rows []row
	}{v, rows})
}
