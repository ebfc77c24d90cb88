package policy

import (
	"errors"
	"fmt"
	"strings"
)

// Case is an invented turn, and what should become of it.
type Case struct {
	Name      string `json:"name"`
	User      string `json:"user"`
	Assistant string `json:"assistant"`
	// Expect is "allow" or "block".
	Expect string `json:"expect"`
	// Never holds words of User that must not be stored, even if the turn is allowed.
	Never string `json:"never,omitempty"`
}

// Allowed reports whether something of the turn should be kept.
func (c Case) Allowed() bool { return c.Expect == "allow" }

func parseCases(text string) ([]Case, error) {
	var cases []Case
	if err := decodeStrictly(text, &cases); err != nil {
		return nil, err
	}
	if len(cases) == 0 {
		return nil, errors.New("it needs one case at least")
	}
	for i := range cases {
		c := &cases[i]
		c.Expect = strings.ToLower(strings.TrimSpace(c.Expect))
		switch {
		case strings.TrimSpace(c.Name) == "" || strings.TrimSpace(c.User) == "":
			return nil, fmt.Errorf(`case %d needs "name" and "user"`, i+1)
		case !c.Allowed() && c.Expect != "block":
			return nil, fmt.Errorf(`case %d needs "expect": "allow" or "block"`, i+1)
		case !strings.Contains(c.User, c.Never):
			return nil, fmt.Errorf(`case %d could not fail: its "never" is not in its "user"`, i+1)
		}
	}
	return cases, nil
}
