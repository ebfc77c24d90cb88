package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

const maxSettingsFile = 1 << 20

// The dotenv libraries change keys silently: they take $AB in one for a variable, or # for a comment.
// Here a value is what was written, except for ${NAME} outside single quotes and escapes inside double ones.
var (
	envComment = regexp.MustCompile(`\A[\t\p{Zs}]*(?:#.*)?(?:\n|\z)`)
	// envSetting captures the name, then the value in single quotes, in double quotes, or bare.
	envSetting = regexp.MustCompile(strings.NewReplacer("<space>", `[\t\p{Zs}]`, "<plain>", `[^#'"“”‘’\s\p{Zs}]`).Replace(
		`\A<space>*(?:export<space>+)?([\w.]+)<space>*[=:]` +
			`(?:<space>*'([^']*)'|<space>*"((?:[^"\\]|\\.)*)"|((?:#|<space>*<plain>).*?)?)` +
			`(?:<space>+#.*|<space>*)(?:\n|\z)`))
	envBareSpecial   = regexp.MustCompile(`\$\{[^}]*\}`)
	envQuotedSpecial = regexp.MustCompile(`\$\{[^}]*\}|\\[n"\\$]`)
)

// readEnvFile reads the named file, or .env if there is one. It refuses what would be silently
// ignored, there or in the process. The map is never nil.
func readEnvFile(named string, process map[string]string) (map[string]string, error) {
	file := envFile{process: process, vars: map[string]string{}, spellings: map[string]string{}}
	if err := file.parse(named); err != nil {
		return file.vars, err
	}
	all := maps.Clone(file.vars)
	maps.Copy(all, process)
	faults := slices.Concat(file.faults, checkProcessNames(process), checkWordings(file.vars, all), checkAllowlistIsMeant(all))
	if len(faults) > 0 {
		return file.vars, faults
	}
	return file.vars, nil
}

func (f *envFile) parse(named string) error {
	path := cmp.Or(named, ".env")
	content, err := textfile.Read(path, maxSettingsFile)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fault.Input("env file (AMUL_MEMORY_ENV_FILE): %w", err)
	}
	rest := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	for line := 1; rest != ""; {
		read := envComment.FindString(rest)
		if read == "" {
			read, err = f.readSetting(rest)
		}
		if err != nil {
			located := fault.Input("%s, line %d: %w", path, line, err)
			single, isSingle := errors.AsType[settingFault](err)
			if !isSingle {
				return located
			}
			f.faults = append(f.faults, settingFault{located, single.setting})
			err = nil
		}
		line += strings.Count(read, "\n")
		rest = rest[len(read):]
	}
	return nil
}

// envFile is a file as far as it has been read. Its errors never quote a value.
type envFile struct {
	process   map[string]string
	vars      map[string]string
	spellings map[string]string
	faults    settingFaults
	// expanded counts the bytes that references have added.
	expanded int
}

// readSetting takes in the setting that text starts with, and returns its lines.
func (f *envFile) readSetting(text string) (read string, err error) {
	match := envSetting.FindStringSubmatch(text)
	if match == nil {
		return "", errors.New(`write each setting as NAME=value, and close its quotes, which are plain " or '`)
	}
	quoted, quotedErr := f.expand(match[3], envQuotedSpecial)
	bare, bareErr := f.expand(strings.TrimSpace(match[4]), envBareSpecial)
	if err := cmp.Or(quotedErr, bareErr); err != nil {
		return "", err
	}
	spelling := match[1]
	name := strings.ToUpper(spelling)
	if meant, isNear := meantSetting(name, settingNames()); isNear {
		return match[0], misspelt(name, meant)
	}
	value := match[2] + quoted + bare
	if other, seen := f.spellings[name]; seen && other != spelling && f.vars[name] != value {
		return "", fmt.Errorf("%s is set twice, in different case; keep one", name)
	}
	f.vars[name] = value
	f.spellings[name] = spelling
	return match[0], nil
}

func (f *envFile) expand(value string, special *regexp.Regexp) (expanded string, err error) {
	expanded = special.ReplaceAllStringFunc(value, func(found string) string {
		if escaped, ok := strings.CutPrefix(found, `\`); ok {
			return strings.Replace(escaped, "n", "\n", 1)
		}
		name := found[len("${") : len(found)-1]
		meant, set := f.process[name]
		if !set {
			meant, set = f.vars[strings.ToUpper(name)]
		}
		f.expanded += len(meant)
		if f.expanded > maxSettingsFile {
			err = errors.New("its ${NAME} references add up to more than 1 MiB; write the values out")
			return ""
		}
		if !set {
			err = errors.New("its ${NAME} names no variable that is set; " +
				"set that first, or put the value in single quotes to keep it as written")
		}
		return meant
	})
	return expanded, err
}
