package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// maxSlips is how many letters a name may be from one of ours and still be taken for it.
const maxSlips = 2

// settingNames returns the variables of every group.
var settingNames = sync.OnceValue(func() []string {
	var names []string
	for group := range reflect.TypeFor[Settings]().Fields() {
		if group.Type.Kind() != reflect.Struct || group.Tag.Get("env") == "-" {
			continue
		}
		for setting := range group.Type.Fields() {
			name, _, _ := strings.Cut(setting.Tag.Get("env"), ",")
			if name != "" && name != "-" {
				names = append(names, name)
			}
		}
	}
	return names
})

func letters(name string) string { return strings.NewReplacer("_", "", ".", "", "-", "").Replace(name) }

// meantSetting returns the setting that an unknown name is nearest to, if it is near any.
func meantSetting(name string, settings []string) (meant string, isNear bool) {
	const longestName = 100
	if len(name) > longestName || slices.Contains(settings, name) {
		return "", false
	}
	slips := func(setting string) int { return levenshtein.ComputeDistance(letters(name), letters(setting)) }
	meant = slices.MinFunc(settings, func(a, b string) int { return slips(a) - slips(b) })
	return meant, slips(meant) <= maxSlips
}

func misspelt(name, meant string) error {
	return fmt.Errorf("%s is not a setting; did you mean %s? Correct the name, or remove it", name, meant)
}

// checkProcessNames covers an env file that a container or service manager has read for us. The process also
// has other programs' variables, so only a name with the very letters of one of ours is taken for it.
func checkProcessNames(process map[string]string) error {
	sorted := func(name string) []byte { return slices.Sorted(slices.Values([]byte(letters(name)))) }
	settings := settingNames()
	for _, name := range slices.Sorted(maps.Keys(process)) {
		meant, isNear := meantSetting(name, settings)
		if isNear && slices.Equal(sorted(name), sorted(meant)) {
			return misspelt(name, meant)
		}
	}
	return nil
}
