// Package amulmemory builds profile_fields.json into the binary. Programs start at package dreamer.
package amulmemory

import _ "embed"

//go:embed profile_fields.json
var profileFields string

// ProfileFields returns the default definition of the standing record, as JSON.
func ProfileFields() string { return profileFields }
