// Package amulmemory builds two files into the binary, for this module alone. Programs start at package dreamer.
package amulmemory

import _ "embed"

var (
	//go:embed profile_fields.json
	profileFields string
	//go:embed examples/turns.jsonl
	exampleTurns string
)

// ProfileFields returns the default definition of the standing record, as JSON.
func ProfileFields() string { return profileFields }

// ExampleTurns returns a turns file of invented farmers.
func ExampleTurns() string { return exampleTurns }
