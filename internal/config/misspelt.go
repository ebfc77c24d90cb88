package config

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/amulmemory/amul-memory/internal/fault"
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

func misspelt(name, meant string) settingFault {
	return settingFault{fault.Input("%s is not a setting; did you mean %s? Correct the name, or remove it", name, meant), meant}
}

// checkProcessNames covers an env file that a container or service manager has read for us. The process also
// has other programs' variables, so only a name with the very letters of one of ours is taken for it.
func checkProcessNames(process map[string]string) (faults settingFaults) {
	sorted := func(name string) []byte { return slices.Sorted(slices.Values([]byte(letters(name)))) }
	settings := settingNames()
	for _, name := range slices.Sorted(maps.Keys(process)) {
		meant, isNear := meantSetting(name, settings)
		if isNear && slices.Equal(sorted(name), sorted(meant)) {
			faults = append(faults, misspelt(name, meant))
		}
	}
	return faults
}

// otherWordings are the names that people give to the settings without which a run reads more, or writes elsewhere.
var otherWordings = map[string]*regexp.Regexp{
	"DREAMER_ALLOWLIST":      regexp.MustCompile(`^(DREAMER_|MEMORY_)?(FARMERS?_)?((ALLOW|WHITE)_?LIST|ALLOWED_FARMERS)$`),
	"DREAMER_ALLOWLIST_FILE": regexp.MustCompile(`^(DREAMER_|MEMORY_)?(FARMERS?_)?(ALLOW|WHITE)_?LIST_(FILE|PATH)$`),
	"QDRANT_URL":             regexp.MustCompile(`^QDRANT_(HOST|ADDR|ADDRESS|ENDPOINT|(BASE|API|ENDPOINT)_URL)$`),
	"QDRANT_COLLECTION":      regexp.MustCompile(`^(QDRANT_COLLECTION_NAME|MEMORY_COLLECTION)$`),
	"MEMORY_DB":              regexp.MustCompile(`^(DREAMER|MEMORY)_(DB|DATABASE|SQLITE)(_PATH|_FILE)?$`),
	"LANGFUSE_ENVIRONMENTS":  regexp.MustCompile(`^LANGFUSE_ENVS?$`),
	"LANGFUSE_MAPPING":       regexp.MustCompile(`^LANGFUSE_MAPPING_(FILE|PATH)$`),
}

// rewords reports whether name is a setting in other words, or under another of our prefixes.
func rewords(name, setting string) bool {
	if wording, found := otherWordings[setting]; found && wording.MatchString(name) {
		return true
	}
	rest, isOurs := strings.CutPrefix(name, "DREAMER_")
	return isOurs && (rest == setting || "MEMORY_"+rest == setting)
}

// checkWordings refuses such a name in the file, unless the setting itself is set: other programs may share the file.
func checkWordings(file, all map[string]string) (faults settingFaults) {
	settings := settingNames()
	for _, name := range slices.Sorted(maps.Keys(file)) {
		meant := slices.IndexFunc(settings, func(setting string) bool { return rewords(name, setting) })
		if meant < 0 || file[name] == "" || slices.Contains(settings, name) {
			continue
		}
		if _, isSet := all[settings[meant]]; !isSet {
			faults = append(faults, misspelt(name, settings[meant]))
		}
	}
	return faults
}
