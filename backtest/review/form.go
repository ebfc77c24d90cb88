package review

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/fault"
)

const maxReasonChars = 4000

type pairPage struct {
	visit
	Blind
	Assistant      string
	Previous, Next int
	Form           entry
	// Seen is the fingerprint of the saved review that the form may replace.
	Seen           string
	MaxReasonChars int
	When           func(time.Time) string
}

// answerCard is one side of the page. Both sides go through one template.
type answerCard struct {
	Side                     choice
	Field, Text              string
	Scores                   []scoreButton
	FalseMemory, PrivacySlip bool
	MemoryKey, PrivacyKey    string
}

type scoreButton struct {
	Value   int
	Key     string
	Checked bool
}

// Cards gives B the row of keys beneath A's.
func (p pairPage) Cards() []answerCard {
	card := func(side choice, answer string, score int, keys string) answerCard {
		c := answerCard{
			Side:        side,
			Field:       "score_" + strings.ToLower(string(side)),
			Text:        answer,
			FalseMemory: p.Form.FalseMemory.Has(side),
			PrivacySlip: p.Form.PrivacySlip.Has(side),
			MemoryKey:   keys[5:6],
			PrivacyKey:  keys[6:7],
		}
		for i := range 5 {
			c.Scores = append(c.Scores, scoreButton{Value: i + 1, Key: keys[i : i+1], Checked: score == i+1})
		}
		return c
	}
	return []answerCard{card(sideA, p.A, p.Form.ScoreA, "1234567"), card(sideB, p.B, p.Form.ScoreB, "qwertyu")}
}

// Shown tells this pair from one of the same number in an experiment that was served here before.
func (p pairPage) Shown() string {
	return frozen.Checksum(fmt.Appendf(nil, "%q %q %q", p.Question, p.A, p.B))[:16]
}

// ownPage matches the pages to which saving may lead on.
var ownPage = regexp.MustCompile(`^/(pairs(/\d+)?|name)$`)

func fingerprint(e entry) string { return frozen.Checksum(fmt.Appendf(nil, "%#v", e))[:16] }

func (s *Site) pair(w http.ResponseWriter, r *http.Request, v visit) {
	at := slices.IndexFunc(v.pairs, func(b Blind) bool { return strconv.Itoa(b.Pair) == r.PathValue("number") })
	if at < 0 {
		v.Problem = "There is no such pair to review. Choose one from the list."
		s.render(w, http.StatusNotFound, "problem.html", v)
		return
	}
	number := v.pairs[at].Pair
	page := pairPage{visit: v, Blind: v.pairs[at], Form: v.own[number], MaxReasonChars: maxReasonChars, When: s.study.When}
	page.Assistant = s.study.experiment.Assistant.Name
	if saved, ok := v.own[number]; ok {
		page.Seen = fingerprint(saved)
	}
	if at > 0 {
		page.Previous = v.pairs[at-1].Pair
	}
	if at+1 < len(v.pairs) {
		page.Next = v.pairs[at+1].Pair
	}
	status := http.StatusOK
	if r.Method == http.MethodPost {
		status = s.take(r, &page)
		if then := r.PostForm.Get("then"); status == http.StatusOK && ownPage.MatchString(then) {
			http.Redirect(w, r, v.Link(then), http.StatusSeeOther)
			return
		}
		if status == http.StatusOK {
			v.own[number] = page.Form
			s.goOn(w, r, v, at)
			return
		}
	}
	s.render(w, status, "pair.html", page)
}

// take saves the form. If it cannot, the page keeps what was typed and says why.
func (s *Site) take(r *http.Request, page *pairPage) (status int) {
	values := map[string]string{"pair": strconv.Itoa(page.Pair), "reviewer": page.Reviewer}
	for _, name := range []string{"winner", "score_a", "score_b", "reason"} {
		values[name] = strings.ToValidUTF8(r.PostForm.Get(name), "\ufffd")
	}
	for _, name := range []string{"false_memory", "privacy_slip"} {
		values[name] = strings.Join(r.PostForm[name], "")
		if values[name] == "AB" {
			values[name] = string(both)
		}
	}
	var faults []string
	page.Form, faults = readEntry(values)
	if utf8.RuneCountInString(page.Form.Reason) > maxReasonChars {
		faults = append(faults, fmt.Sprintf("the reason is longer than %d characters", maxReasonChars))
	}
	current := page.Seen
	seen := r.PostForm.Get("seen")
	page.Seen = seen
	if shown := r.PostForm.Get("shown"); shown != "" && shown != page.Shown() {
		page.Problem = "Not saved: your page showed other answers than this pair has. Read these, and save again if you agree."
		return http.StatusConflict
	}
	if len(faults) > 0 {
		page.Problem = "Not saved: " + strings.Join(faults, "; ") + "."
		return http.StatusUnprocessableEntity
	}
	err := s.study.save(r.Context(), page.Form, func(old entry) bool {
		current = fingerprint(old)
		return current == seen
	})
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, errChanged):
		page.Seen = current
		page.Problem = fmt.Sprintf("Not saved: %v. Save again to replace it with what is below.", err)
		return http.StatusConflict
	case errors.Is(err, fault.ErrInput):
		status = http.StatusConflict
	default:
		s.log.Error("save a review", "pair", page.Pair, "error", err)
	}
	page.Problem = fmt.Sprintf("Not saved: %v\nYour answer is still below. Save it again when that is mended.", err)
	return cmp.Or(status, http.StatusInternalServerError)
}
