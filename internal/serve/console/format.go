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

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	dayLayout  = "2 Jan 2006"
	timeLayout = "2 Jan 2006, 15:04"
)

func (c *console) funcs() template.FuncMap {
	return template.FuncMap{
		"day":       func(t time.Time) string { return c.written(t, dayLayout) },
		"when":      func(t time.Time) string { return c.written(t, timeLayout) },
		"assistant": c.assistant,
		"label":     c.label,
		"farmerURL": c.farmerURL,
		"traceURL":  c.traceURL,
		"count":     count,
		"plural":    plural,
		"number":    number,
		"sentence":  sentence,
		"tone":      func(word any) web.Tone { return tones[fmt.Sprint(word)] },
		"words":     keyWords,
		"status":    statusWords,
		"statuses":  func() []schema.Status { return statuses },
		"detail":    detailWords,
		"headline":  headlineOf,
		"reason":    reasonWords,
		"actor":     actorWords,
		"job":       jobWords,
		"signInURL": signInURL,
	}
}

// tones colours a status, an outcome or the ending of a run.
var tones = map[string]web.Tone{
	"open": web.Warn, "pending": web.Accent, "resolved": web.Good,
	"accepted": web.Good, "held": web.Warn, "blocked": web.Bad,
	"done": web.Good, "partial": web.Warn, "failed": web.Bad,
}

func (c *console) assistant() string { return c.services.Settings.Policy.Assistant().Name }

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

// count is [text.Count] with the digits grouped.
func count(n int, noun string) string { return number(n) + " " + plural(n, noun) }

// plural is the noun alone, for a page that sets the number apart.
func plural(n int, noun string) string {
	_, word, _ := strings.Cut(text.Count(n, noun), " ")
	return word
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
