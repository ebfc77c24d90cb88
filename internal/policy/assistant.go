package policy

import (
	"errors"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/prompt"
)

// Assistant is the content of assistant.json.
type Assistant struct {
	// Name is what a store remembers.
	Name string `json:"name"`
	// Description follows the name in a prompt: "an assistant for dairy farmers".
	Description string `json:"description"`
	// OtherNames are its other spellings, such as in another script.
	OtherNames []string `json:"other_names,omitempty"`
}

// Names returns every spelling of the assistant's name.
func (a Assistant) Names() []string { return slices.Concat([]string{a.Name}, a.OtherNames) }

func parseAssistant(text string) (Assistant, error) {
	var a Assistant
	if err := decodeStrictly(text, &a); err != nil {
		return a, err
	}
	a.Name = prompt.Line(a.Name)
	a.Description = prompt.Line(a.Description)
	for i, name := range a.OtherNames {
		a.OtherNames[i] = prompt.Line(name)
	}
	a.OtherNames = slices.DeleteFunc(a.OtherNames, func(name string) bool { return name == "" })
	if a.Name == "" || a.Description == "" {
		return a, errors.New(`it needs "name" and "description"`)
	}
	if strings.Contains(a.Name+a.Description, "{{") {
		return a, errors.New("it takes no placeholder")
	}
	return a, nil
}
