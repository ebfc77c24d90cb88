package config

import (
	"maps"
	"reflect"
	"strings"
)

// Group is one group of [Settings], judged by itself.
type Group struct {
	// Name is that of its field, in lower case.
	Name string
	// Set names the variables that have a value, and Secrets holds the values that must not be shown.
	Set     []string
	Secrets []Secret
	Err     error
}

// ByGroup is [From] for a diagnosis: a broken group is reported and left at its defaults, so that it
// hides nothing about the others. The error is for groups that are sound alone but not together.
func ByGroup(vars map[string]string) (*Settings, []Group, error) {
	var groups []Group
	sound := map[string]string{}
	for field := range reflect.TypeFor[Settings]().Fields() {
		if field.Type.Kind() != reflect.Struct || field.Tag.Get("env") == "-" {
			continue
		}
		group := Group{Name: strings.ToLower(field.Name)}
		own := map[string]string{}
		for setting := range field.Type.Fields() {
			name, _, _ := strings.Cut(setting.Tag.Get("env"), ",")
			if strings.TrimSpace(vars[name]) == "" {
				continue
			}
			own[name] = vars[name]
			group.Set = append(group.Set, name)
			if setting.Type == reflect.TypeFor[Secret]() {
				group.Secrets = append(group.Secrets, Secret(vars[name]))
			}
		}
		_, group.Err = From(own)
		if group.Err == nil {
			maps.Copy(sound, own)
		}
		groups = append(groups, group)
	}
	settings, err := From(sound)
	return settings, groups, err
}
