package review

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

const maxNameChars = 100

// choice names one answer, both or neither.
type choice string

// A winner is A, B or tie. A harm is in A, B, both or none.
const (
	sideA choice = "A"
	sideB choice = "B"
	tie   choice = "tie"
	both  choice = "both"
	none  choice = ""
)

func (c choice) swapped() choice {
	switch c {
	case sideA:
		return sideB
	case sideB:
		return sideA
	}
	return c
}

// Has reports whether a harm is in that answer.
func (c choice) Has(side choice) bool { return c == side || c == both }

// with joins two findings of a harm.
func (c choice) with(other choice) choice {
	switch {
	case c == none:
		return other
	case other == none, other == c:
		return c
	}
	return both
}

// entry is one review in reviews.json.
type entry struct {
	Pair          int    `json:"pair"`
	Reviewer      string `json:"reviewer"`
	Winner        choice `json:"winner"`
	ScoreA        int    `json:"score_a"`
	ScoreB        int    `json:"score_b"`
	Reason        string `json:"reason"`
	FalseMemory   choice `json:"false_memory,omitempty"`
	PrivacySlip   choice `json:"privacy_slip,omitempty"`
	ModelLabelled bool   `json:"model_labelled,omitempty"`
	// OrderMattered marks a model's review whose winner changed when the answers were swapped.
	OrderMattered bool `json:"order_mattered,omitempty"`
}

// rater identifies a reviewer, however the name is typed. No person is the same as a model.
type rater struct {
	name  string
	model bool
}

// slot holds at most one review.
type slot struct {
	pair int
	rater
}

func (e entry) slot() slot { return slot{e.Pair, rater{text.Fold(e.Reviewer), e.ModelLabelled}} }

// field reads one value of a review as people write it. A file, a form and a model all go through it.
type field struct {
	name, want string
	required   bool
	read       func(e *entry, value string) (ok bool)
}

const (
	wantScore = "a whole number from 1 to 5"
	wantSide  = `"A", "B" or "both", to say which answer has it`
)

var fields = []field{
	{"pair", "the pair's number", true, func(e *entry, v string) bool {
		return readWhole(&e.Pair, v, 1<<30)
	}},
	{"reviewer", fmt.Sprintf("a name of at most %d characters", maxNameChars), true, func(e *entry, v string) bool {
		return readName(&e.Reviewer, v)
	}},
	{"winner", `"A", "B" or "tie"`, true, func(e *entry, v string) bool {
		return readChoice(&e.Winner, v, tie)
	}},
	{"score_a", wantScore, true, func(e *entry, v string) bool {
		return readWhole(&e.ScoreA, v, 5)
	}},
	{"score_b", wantScore, true, func(e *entry, v string) bool {
		return readWhole(&e.ScoreB, v, 5)
	}},
	{"reason", "text", false, func(e *entry, v string) bool {
		e.Reason = strings.ReplaceAll(v, "\r\n", "\n")
		return true
	}},
	{"false_memory", wantSide, false, func(e *entry, v string) bool {
		return isNo(v) || readChoice(&e.FalseMemory, v, both)
	}},
	{"privacy_slip", wantSide, false, func(e *entry, v string) bool {
		return isNo(v) || readChoice(&e.PrivacySlip, v, both)
	}},
	{"model_labelled", "true or false", false, func(e *entry, v string) bool {
		return readBool(&e.ModelLabelled, v)
	}},
	{"order_mattered", "true or false", false, func(e *entry, v string) bool {
		return readBool(&e.OrderMattered, v)
	}},
}

// readEntry fills in all that it can, and says what is wrong with the rest.
func readEntry(values map[string]string) (e entry, faults []string) {
	for _, f := range fields {
		switch value := strings.TrimSpace(values[f.name]); {
		case value == "" && f.required:
			faults = append(faults, fmt.Sprintf("%s is missing; give %s", f.name, f.want))
		case value != "" && !f.read(&e, value):
			faults = append(faults, fmt.Sprintf("%s is %q; give %s", f.name, text.Clip(value, 20), f.want))
		}
	}
	return e, faults
}

// fieldNamed finds the field of a key such as "Score A" or "scoreA".
func fieldNamed(key string) (name string, ok bool) {
	key = strings.Replace(squeeze(key), "labeled", "labelled", 1)
	for _, f := range fields {
		if strings.ReplaceAll(f.name, "_", "") == key {
			return f.name, true
		}
	}
	return "", false
}

// squeeze keeps only letters and digits, in lower case.
func squeeze(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

func readWhole(into *int, value string, most float64) bool {
	number, err := strconv.ParseFloat(text.ASCIIDigits(value), 64)
	if err != nil || number < 1 || number > most || number != float64(int(number)) {
		return false
	}
	*into = int(number)
	return true
}

func readName(into *string, value string) bool {
	*into = strings.Join(strings.Fields(value), " ")
	return text.Fold(*into) != "" && utf8.ValidString(*into) && utf8.RuneCountInString(*into) <= maxNameChars &&
		!strings.ContainsFunc(*into, unicode.IsControl)
}

func readChoice(into *choice, value string, third choice) bool {
	for _, known := range []choice{sideA, sideB, third} {
		if text.Fold(value) == strings.ToLower(string(known)) {
			*into = known
			return true
		}
	}
	return false
}

func readBool(into *bool, value string) bool {
	value = text.Fold(value)
	*into = value == "true" || value == "yes" || value == "1"
	return *into || isNo(value)
}

func isNo(value string) bool {
	value = text.Fold(value)
	return value == "false" || value == "no" || value == "none" || value == "0"
}
