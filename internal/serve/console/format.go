package console

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/web"
)

const dayLayout, timeLayout = "2 Jan 2006", "2 Jan 2006, 15:04"

func (c *console) funcs() template.FuncMap {
	return template.FuncMap{
		"day":       func(t time.Time) string { return c.written(t, dayLayout) },
		"when":      func(t time.Time) string { return c.written(t, timeLayout) },
		"label":     matters.Label,
		"farmerURL": c.farmerURL,
		"traceURL":  c.traceURL,
		"count":     count,
		"number":    number,
		"sentence":  sentence,
		"tone":      func(word any) web.Tone { return tones[fmt.Sprint(word)] },
		"words":     func(key string) string { return capital(strings.ReplaceAll(key, "_", " ")) },
	}
}

// tones colours a status, an outcome or the ending of a run.
var tones = map[string]web.Tone{
	"open": web.Warn, "pending": web.Accent, "resolved": web.Good,
	"accepted": web.Good, "held": web.Warn, "blocked": web.Bad,
	"done": web.Good, "partial": web.Warn, "failed": web.Bad,
}

func (c *console) written(t time.Time, layout string) string {
	if t.IsZero() {
		return "–"
	}
	return t.In(c.services.Settings.Zone).Format(layout)
}

// traceURL is empty without Langfuse, and for words that come from no chat. It never holds a password of the base address.
func (c *console) traceURL(turn string) string {
	base, err := url.Parse(c.services.Settings.Source.BaseURL)
	if err != nil || base.Host == "" || turn == "" {
		return ""
	}
	base.User = nil
	return strings.TrimRight(base.String(), "/") + "/trace/" + url.PathEscape(turn)
}

// number groups digits as in India: 1,00,000.
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 2 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

func capital(s string) string {
	if first, size := utf8.DecodeRuneInString(s); size > 0 {
		return string(unicode.ToUpper(first)) + s[size:]
	}
	return s
}

func sentence(s string) string {
	if last, _ := utf8.DecodeLastRuneInString(s); strings.ContainsRune(".…?!", last) {
		return capital(s)
	}
	return capital(s) + "."
}

// pager is one page of a list. From and To count from 1; Previous and Next are addresses, or empty.
type pager struct {
	Number, From, To, Total int
	Previous, Next          string
}

// paged returns the page that the request names, or the nearest that there is.
func paged[T any](v *visit, items []T, size int) ([]T, pager) {
	asked, _ := strconv.Atoi(v.FormValue("page"))
	last := max(1, (len(items)+size-1)/size)
	p := pager{Number: min(max(asked, 1), last), Total: len(items)}
	p.From, p.To = (p.Number-1)*size+1, min(p.Number*size, len(items))
	if p.Number > 1 {
		p.Previous = v.With("page", strconv.Itoa(p.Number-1))
	}
	if p.Number < last {
		p.Next = v.With("page", strconv.Itoa(p.Number+1))
	}
	return items[p.From-1 : p.To], p
}

// With returns this page's address with one parameter set, or left out if value is empty.
func (v *visit) With(name, value string) string {
	query := v.URL.Query()
	for _, passing := range []string{"done", "page", name} {
		query.Del(passing)
	}
	if value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(v.Here+"?"+query.Encode(), "?")
}
