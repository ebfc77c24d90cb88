package review

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"slices"
	"sync"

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
	// Waiting counts the pairs that lacked an answer when the site was made. Each appears once it has both.
	Waiting int

	study   *Study
	mu      sync.Mutex
	current *Study
	log     *slog.Logger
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
	site := &Site{Waiting: len(waiting), study: s, current: s, log: log, invited: map[[sha256.Size]byte]string{}}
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
	// Waiting counts the pairs that still lack an answer.
	Waiting int
	pairs   []Blind
	Problem string
	own     map[int]entry
}

func (s *Site) render(w http.ResponseWriter, status int, page string, data any) {
	if err := pages.Render(w, status, page, data); err != nil {
		s.log.Error("render", "page", page, "error", err)
	}
}

// known lets only a reviewer through, to the pairs as they are at this moment.
func (s *Site) known(page func(http.ResponseWriter, *http.Request, visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil {
			s.render(w, http.StatusBadRequest, "problem.html",
				visit{Problem: "Not saved: the form was too large, or damaged. Go back, and try again."})
			return
		}
		name, ok := s.reviewer(r)
		if !ok && s.byToken() {
			s.refuse(w, r)
			return
		}
		if !ok {
			http.Redirect(w, r, "/name", http.StatusSeeOther)
			return
		}
		study, badFolder := s.latest()
		own, badReviews := study.reviewsBy(rater{name: text.Fold(name)})
		err := errors.Join(badFolder, badReviews)
		// An answer that is being sent goes on, so that its form comes back filled in.
		if err != nil && r.Method != http.MethodPost {
			s.render(w, http.StatusConflict, "problem.html",
				visit{Problem: fmt.Sprintf("%v\nReload this page when the file is mended.", err)})
			return
		}
		ready, waiting := study.blind(1, study.Last())
		v := visit{Reviewer: name, MayRename: !s.byToken(), Total: len(ready), Waiting: len(waiting), pairs: ready, own: own}
		for _, pair := range ready {
			if _, ok := own[pair.Pair]; ok {
				v.Done++
			}
		}
		page(w, r, v)
	}
}

// latest returns the study as its folder holds it, or with an error the last that could be read.
func (s *Site) latest() (*Study, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	study, err := s.current.latest()
	if err == nil {
		s.current = study
	}
	return s.current, err
}

// goOn leads to the first pair after that index which still needs this reviewer, or else to the list.
func (s *Site) goOn(w http.ResponseWriter, r *http.Request, v visit, after int) {
	target := "/pairs"
	for step := range v.pairs {
		number := v.pairs[(after+1+step)%len(v.pairs)].Pair
		if _, done := v.own[number]; !done {
			target = fmt.Sprint("/pairs/", number)
			break
		}
	}
	if r.Form.Has(asField) {
		target = v.Link(target)
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
}

func (s *Site) list(w http.ResponseWriter, _ *http.Request, v visit) {
	type row struct {
		Pair     int
		Question string
		Winner   choice
	}
	rows := make([]row, len(v.pairs))
	for i, pair := range v.pairs {
		rows[i] = row{pair.Pair, text.Clip(pair.Question, 100), v.own[pair.Pair].Winner}
	}
	s.render(w, http.StatusOK, "list.html", struct {
		visit
		Rows []row
	}{v, rows})
}
