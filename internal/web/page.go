package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"unicode"
)

var (
	//go:embed templates/base.html
	baseTemplate string
	//go:embed assets/site.css
	styleSheet string
	//go:embed assets
	assets embed.FS
)

// Assets serves the style sheet and the script. Mount it at "GET /assets/{file}".
func Assets() http.Handler { return http.FileServerFS(assets) }

// Pages is a set of pages in the shared layout.
type Pages struct{ byName map[string]*template.Template }

// MustPages parses the files that match pattern, and panics if one is no template. A page defines
// "title" and "main", and may define "nav". Files named part_* hold what every page may use.
//
// Beside funcs, pages have {{template "said" TEXT}}, which shows a person's or a model's words with
// their line breaks and language, and {{markdown TEXT}} for a model's answer.
// assets/site.css lists the classes, and assets/site.js the attributes.
func MustPages(files fs.FS, pattern string, funcs template.FuncMap) Pages {
	names, err := fs.Glob(files, pattern)
	if err != nil || len(names) == 0 {
		panic(fmt.Sprintf("no template matches %s: %v", pattern, err))
	}
	shared := template.FuncMap{"lang": language, "markdown": markdown}
	base := template.Must(template.New("base").Funcs(shared).Funcs(funcs).Parse(baseTemplate))
	var pages []string
	for _, name := range names {
		if strings.HasPrefix(path.Base(name), "part_") {
			template.Must(base.ParseFS(files, name))
		} else {
			pages = append(pages, name)
		}
	}
	byName := map[string]*template.Template{}
	for _, name := range pages {
		byName[path.Base(name)] = template.Must(template.Must(base.Clone()).ParseFS(files, name))
	}
	return Pages{byName}
}

type layout struct {
	Page any
	// Style and StyleHash are set for a page that stands alone.
	Style     template.CSS
	StyleHash string
}

func (p Pages) execute(name string, data layout) ([]byte, error) {
	page, ok := p.byName[name]
	if !ok {
		return nil, fmt.Errorf("there is no page %s", name)
	}
	var out bytes.Buffer
	err := page.Execute(&out, data)
	return out.Bytes(), err
}

// Render answers with the page of that file name. If it cannot be made, the answer is a 500, never half a page.
func (p Pages) Render(w http.ResponseWriter, status int, name string, data any) error {
	page, err := p.execute(name, layout{Page: data})
	if err != nil {
		http.Error(w, "This page could not be made; the server's log says why.", http.StatusInternalServerError)
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(page) // it fails only if the browser has left
	return nil
}

// File returns the page as one file that holds its styles, and may load and run nothing.
func (p Pages) File(name string, data any) ([]byte, error) {
	// Browsers hash the styles after they have turned CRLF, which git may check out, into LF.
	style := strings.ReplaceAll(styleSheet, "\r\n", "\n")
	hash := sha256.Sum256([]byte(style))
	return p.execute(name, layout{
		Page:      data,
		Style:     template.CSS(style),
		StyleHash: base64.StdEncoding.EncodeToString(hash[:]),
	})
}

// language tells fonts and screen readers how to treat a text: by its first Gujarati or Devanagari letter.
func language(text string) string {
	for _, r := range text {
		switch {
		case unicode.Is(unicode.Gujarati, r):
			return "gu"
		case unicode.Is(unicode.Devanagari, r):
			return "hi"
		}
	}
	return "en"
}
