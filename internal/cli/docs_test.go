package cli

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/config"
)

var (
	shellBlock   = regexp.MustCompile("(?s)```sh\n(.*?)```")
	commandLine  = regexp.MustCompile(`(?m)^(?:\$ |  )?(?:go run \./cmd/|bin/)?dreamer ([^#>|$\n]*)`)
	shellWord    = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	commandBlock = regexp.MustCompile("(?s)```(?:sh|console)\n(.*?)```")
	markdownLink = regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^a-z0-9 -]`)
)

// commandsIn returns the arguments of each dreamer command in a shell script.
func commandsIn(script string) (commands [][]string) {
	for _, line := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		args := shellWord.FindAllString(line[1], -1)
		for i := range args {
			args[i] = strings.Trim(args[i], `'"`)
		}
		commands = append(commands, args)
	}
	return commands
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func manualPages(t *testing.T) []string {
	t.Helper()
	pages := []string{"../../README.md", "../../CHANGELOG.md", "../../examples/README.md"}
	for _, pattern := range []string{"../../docs/*.md", "../../docs/*/*.md"} {
		found, err := filepath.Glob(pattern)
		must(t, err)
		pages = append(pages, found...)
	}
	return pages
}

// anchorsIn returns the anchors that GitHub gives a page's headings.
func anchorsIn(page string) []string {
	var anchors []string
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		plain := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(plain, " ", "-"))
	}
	return anchors
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, link := range markdownLink.FindAllStringSubmatch(readText(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			anchor := link[2]
			if anchor != "" && !slices.Contains(anchorsIn(readText(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func TestTheCommandsOfTheREADMEWork(t *testing.T) {
	t.Chdir("../..")
	sh, ran := newShell(t), 0
	for _, block := range shellBlock.FindAllStringSubmatch(readText(t, "README.md"), -1) {
		for _, args := range commandsIn(block[1]) {
			if ran++; sh.run(exitDone, args...).stdout == "" {
				t.Errorf("dreamer %q prints nothing", args)
			}
		}
	}
	if ran < 5 {
		t.Errorf("found only %d commands", ran)
	}
}

func TestTheDemoSaysWhatWorksNext(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	sh := newShell(t, map[string]string{"QDRANT_URL": "not an address"})
	advice := sh.run(exitDone, "demo").has("Farmer demo-ramila").stdout
	envFile := regexp.MustCompile(`ENV_FILE='(.*)'`).FindStringSubmatch(advice)[1]
	sh.vars = map[string]string{"MEMORY_DB": filepath.Join(filepath.Dir(envFile), "dreamer.db")}
	for _, args := range commandsIn(advice) {
		if args[0] != "serve" && sh.run(exitDone, args...).stdout == "" {
			t.Errorf("dreamer %q prints nothing", args)
		}
	}
}

func TestEveryExampleIsACommandThatExists(t *testing.T) {
	var examples [][]string
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		own := commandsIn(command.Example)
		if examples = append(examples, own...); len(own) == 0 {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit(new(app).rootCommand())
	for _, page := range manualPages(t) {
		for _, block := range commandBlock.FindAllStringSubmatch(readText(t, page), -1) {
			examples = append(examples, commandsIn(block[1])...)
		}
	}
	for _, args := range examples {
		command, rest, err := new(app).rootCommand().Find(args)
		if err == nil {
			err = command.ParseFlags(rest)
		}
		if err != nil {
			t.Errorf("dreamer %q: %v", args, err)
		}
	}
}

func TestTheExampleEnvFileAndTheReferenceNameEverySetting(t *testing.T) {
	example := readText(t, "../../.env.example")
	reference := readText(t, "../../docs/reference/settings.md")
	for group := range reflect.TypeFor[config.Settings]().Fields() {
		if group.Type.Kind() != reflect.Struct {
			continue
		}
		for field := range group.Type.Fields() {
			name := field.Tag.Get("env")
			if name == "" || name == "-" {
				continue
			}
			if !strings.Contains(example, "#"+name+"=") {
				t.Errorf("%s is not in .env.example", name)
			}
			if !strings.Contains(reference, "`"+name+"`") {
				t.Errorf("%s is not in docs/reference/settings.md", name)
			}
		}
	}
}
