package layers

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

var goBlock = regexp.MustCompile("(?s)```go\r?\n(.*?)```")

// checkExamples returns what would keep an example from compiling in another module, and how many examples it read.
func checkExamples(tree fs.FS) (breaches []string, examples int, err error) {
	// A snippet has no imports, so its packages are known by their names alone.
	public := map[string]bool{}
	internal := map[string]bool{}
	var names []string
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case path.Ext(name) == ".go" && isInternal(name):
			internal[path.Base(path.Dir(name))] = true
		case path.Ext(name) == ".go":
			public[path.Base(path.Dir(name))] = true
		}
		if path.Ext(name) == ".md" || entry.Name() == "example_test.go" && !isInternal(name) {
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	onlyInternal := func(pkg string) bool { return internal[pkg] && !public[pkg] }
	for _, name := range names {
		content, err := fs.ReadFile(tree, name)
		if err != nil {
			return nil, 0, err
		}
		for _, source := range examplesIn(name, string(content)) {
			examples++
			for _, breach := range checkExample(source, onlyInternal) {
				breaches = append(breaches, name+": "+breach)
			}
		}
	}
	return breaches, examples, nil
}

func isInternal(name string) bool { return slices.Contains(strings.Split(name, "/"), "internal") }

// examplesIn returns each example as a whole file.
func examplesIn(name, content string) (sources []string) {
	if path.Ext(name) == ".go" {
		return []string{content}
	}
	for _, block := range goBlock.FindAllStringSubmatch(content, -1) {
		source := block[1]
		if !strings.HasPrefix(source, "package ") {
			source = "package main\nfunc _() {\n" + source + "}"
		}
		sources = append(sources, source)
	}
	return sources
}

func checkExample(source string, onlyInternal func(pkg string) bool) (breaches []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		return []string{err.Error()}
	}
	if file.Name.Name != "main" && !strings.HasSuffix(file.Name.Name, "_test") {
		breaches = append(breaches, "an example inside its package can use what is not exported")
	}
	imported := map[string]bool{}
	for _, spec := range file.Imports {
		target, _ := strconv.Unquote(spec.Path.Value)
		imported[path.Base(target)] = true
		if isInternal(target) {
			breaches = append(breaches, "it imports "+target)
		}
	}
	for node := range ast.Preorder(file) {
		selector, isSelector := node.(*ast.SelectorExpr)
		if !isSelector {
			continue
		}
		owner, isName := selector.X.(*ast.Ident)
		if isName && owner.Obj == nil && !imported[owner.Name] && onlyInternal(owner.Name) {
			breaches = append(breaches, fmt.Sprintf("it uses %s.%s, which is internal", owner.Name, selector.Sel.Name))
		}
	}
	return breaches
}

func TestExamplesUseNoInternalPackage(t *testing.T) {
	breaches, examples, err := checkExamples(os.DirFS("../../.."))
	if err != nil || examples == 0 {
		t.Fatalf("read %d examples: %v", examples, err)
	}
	for _, breach := range breaches {
		t.Error(breach)
	}
}

func TestCheckExamplesFindsBreaches(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"writer/example_test.go", `package writer_test; import "` + module + `/writer/internal/journal"`, "it imports"},
		{"writer/example_test.go", "package writer", "inside its package"},
		{"docs/go.md", "```go\ndb := store.Open()\n```", "store.Open"},
		{"docs/go.md", "```go\nstore := open()\nstore.Close()\n```", ""},
	} {
		tree := fstest.MapFS{"internal/store/store.go": {}, c.file: {Data: []byte(c.source)}}
		breaches, _, err := checkExamples(tree)
		if got := strings.Join(breaches, "\n"); err != nil || !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s gave %q, %v; want %q", c.source, got, err, c.want)
		}
	}
}
