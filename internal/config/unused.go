package config

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// settingFault is a fault of one setting, after which the others can still be read.
type settingFault struct {
	error
	setting string
}

func (f settingFault) Unwrap() error { return f.error }

// settingFaults is what [Variables] fails with if it has read everything.
type settingFaults []settingFault

func (f settingFaults) Error() string { return f[0].Error() }

func (f settingFaults) Unwrap() error { return f[0] }

// Ignoring is [From] for work that has no use for some groups of [Settings], named in lower case. Vars and unread are what
// [Variables] gave. A faulty one of those groups is left at its defaults, and its fault is returned under its name.
func Ignoring(vars map[string]string, unread error, unused ...string) (*Settings, map[string]error, error) {
	faults, areSingle := errors.AsType[settingFaults](unread)
	if unread != nil && !areSingle {
		return nil, nil, unread
	}
	ignored := map[string]error{}
	for _, found := range faults {
		group := groupOf(found.setting)
		if !slices.Contains(unused, group) {
			return nil, nil, found
		}
		ignored[group] = found
	}
	settings, err := From(vars)
	if err == nil {
		return settings, ignored, nil
	}
	sound := maps.Clone(vars)
	_, groups, _ := ByGroup(vars) // what is left is judged below
	for _, group := range groups {
		if group.Err == nil || !slices.Contains(unused, group.Name) {
			continue
		}
		ignored[group.Name] = group.Err
		for _, name := range group.Set {
			delete(sound, name)
		}
	}
	settings, err = From(sound)
	return settings, ignored, err
}

func groupOf(setting string) string {
	for group := range reflect.TypeFor[Settings]().Fields() {
		if group.Type.Kind() != reflect.Struct {
			continue
		}
		for field := range group.Type.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("env"), ","); name == setting {
				return strings.ToLower(group.Name)
			}
		}
	}
	return ""
}
