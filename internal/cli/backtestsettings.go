package cli

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/amulmemory/amul-memory/internal/config"
)

// variables returns the settings by their documented names, as the public packages take them.
func (a *app) variables() (map[string]string, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	variables := map[string]string{}
	addVariables(variables, reflect.ValueOf(*settings))
	return variables, nil
}

func addVariables(variables map[string]string, group reflect.Value) {
	for field, value := range group.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("env"), ",")
		if name == "-" || !field.IsExported() {
			continue
		}
		if name == "" {
			if value.Kind() == reflect.Struct {
				addVariables(variables, value)
			}
			continue
		}
		switch value := value.Interface().(type) {
		case config.Secret:
			variables[name] = value.Reveal()
		case []string:
			variables[name] = strings.Join(value, ",")
		default:
			variables[name] = fmt.Sprint(value)
		}
	}
}
