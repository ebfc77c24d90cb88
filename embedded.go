// Package amulmemory builds the example turns into the binary, for this module alone. Programs start at package dreamer.
package amulmemory

import _ "embed"

//go:embed examples/turns.jsonl
var exampleTurns string

// ExampleTurns returns a turns file of invented farmers.
func ExampleTurns() string { return exampleTurns }
