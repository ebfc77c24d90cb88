package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/amulmemory/amul-memory/internal/fault"
)

func fileOf(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantInputError(t *testing.T, err error, want string) {
	t.Helper()
	if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v, want an input error with %q and no key", err, want)
	}
}

func TestEnvFileValues(t *testing.T) {
	for content, want := range map[string]string{
		`K=ab$CD9e$$f$`:             `ab$CD9e$$f$`,
		`K="ab$CD$(x)"`:             `ab$CD$(x)`,
		`K='${HOST}\n'`:             `${HOST}\n`,
		`K=a#b=c:d`:                 `a#b=c:d`,
		`K=#abc`:                    `#abc`,
		`K=it's "so"`:               `it's "so"`,
		`K=C:\new\dreamer.db`:       `C:\new\dreamer.db`,
		`K=`:                        ``,
		`K=   # optional`:           ``,
		`K= # "optional"`:           ``,
		`K=a # one # two`:           `a`,
		`K="a # b" # c`:             `a # b`,
		`K="query: "`:               `query: `,
		`K="a\"b\\n\n\${HOST}\d\""`: "a\"b\\n\n${HOST}\\d\"",
		"K=\"two\nlines\"\n":        "two\nlines",
		"\texport k =\u00a0સ્મૃતિ \u00a0": `સ્મૃતિ`,
		`K: v`:                      `v`,
		"K=old\nK=new":              `new`,
		"PORT=1\nK=${HOST}:${PORT}": `process:1`,
		"HOST=file\nK=\"${HOST}\"":  `process`,
	} {
		vars, err := readEnvFile(fileOf(t, content), map[string]string{"HOST": "process"})
		if got, set := vars["K"]; err != nil || !set || got != want {
			t.Errorf("%s gave %q and %v, want %q", content, got, err, want)
		}
	}
}

func TestEnvFileAsPeopleSaveIt(t *testing.T) {
	const clean = "# store\nA=1\nB=\"x y\"\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{
		clean, "\ufeff" + clean, utf16, strings.TrimSpace(clean), strings.ToLower(clean),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", " \n\n  "),
	} {
		if vars, err := readEnvFile(fileOf(t, content), nil); err != nil ||
			!maps.Equal(vars, map[string]string{"A": "1", "B": "x y"}) {
			t.Errorf("%q gave %q and %v", content, vars, err)
		}
	}
}

func TestEnvFileErrors(t *testing.T) {
	for content, want := range map[string]string{
		"A='1\n2'\n\ns3cret":                  "line 4: write each setting as NAME=value",
		"A=1\nK=\"s3cret\nB=\"2\"\n":          "line 2: write each setting",
		"K='s3cret'tail":                      "line 1: write each setting",
		"K=“s3cret”":                          "plain \" or '",
		"=s3cret":                             "line 1: write each setting",
		"K=x${s3cret}":                        "line 1: its ${NAME} names no variable",
		"K=s3cret\nk=other":                   "line 2: K is set twice",
		strings.Repeat("#\n", 1<<20):          "larger than the limit of 1 MiB",
		"A=x\n" + strings.Repeat(doubles, 64): "more than 1 MiB",
	} {
		_, err := readEnvFile(fileOf(t, content), nil)
		wantInputError(t, err, want)
	}
}

const doubles = "A=${A}${A}\n"

func TestProcessComesBeforeTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("AMUL_MEMORY_ENV_FILE", "")
	t.Setenv("CONFIG_TEST_BOTH", "process")
	expect := func(want string) {
		t.Helper()
		if vars, err := Variables(); err != nil || vars["CONFIG_TEST_BOTH"] != "process" || vars["CONFIG_TEST_FILE"] != want {
			t.Errorf("got %q, %q and %v, want the file's %q", vars["CONFIG_TEST_BOTH"], vars["CONFIG_TEST_FILE"], err, want)
		}
	}
	expect("")
	if err := os.WriteFile(".env", []byte("CONFIG_TEST_BOTH=file\nCONFIG_TEST_FILE=default"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("default")
	t.Setenv("AMUL_MEMORY_ENV_FILE", fileOf(t, "CONFIG_TEST_FILE=named"))
	expect("named")
	t.Setenv("AMUL_MEMORY_ENV_FILE", "absent.env")
	_, err := Load()
	wantInputError(t, err, "absent.env")
}

func FuzzSingleQuotesKeepAnyKey(f *testing.F) {
	f.Add(`a$B#c "${d}\`)
	f.Fuzz(func(t *testing.T, key string) {
		file := envFile{vars: map[string]string{}, spellings: map[string]string{}}
		_, err := file.readSetting("K='" + key + "'\n")
		if !strings.Contains(key, "'") && (err != nil || file.vars["K"] != key) {
			t.Errorf("got %q and %v", file.vars["K"], err)
		}
	})
}
