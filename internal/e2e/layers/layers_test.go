package layers

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

const module = "github.com/amulmemory/amul-memory"

// layers orders the folders. A package may import those of its own layer and of the layers before it.
// A folder brings all that is under it, and one that is not named here is plumbing, so a new package needs no entry.
var layers = [][]string{
	{"schema"},
	plumbing,
	{"internal/lang", "chunking"},
	{"internal/source", "internal/llm", "internal/embed", "internal/store", "internal/web"},
	{"internal/memory"},
	{"internal/recall"},
	{"internal/runs", "internal/observe"},
	{"writer"},
	{"internal/engine"},
	{"internal/wire"},
	{"dreamer"},
	{"backtest"},
	{"internal/serve", "internal/temporal"},
	{"internal/cli"},
	{"cmd", "internal/e2e"},
}

var plumbing = []string{"."}

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") })
}

func layerOf(pkg string) int {
	layer := slices.IndexFunc(layers, func(folders []string) bool { return within(pkg, folders...) })
	if layer < 0 {
		return layerOf(plumbing[0])
	}
	return layer
}

// supportsTests knows packages such as storetest by their name. Only tests import them.
func supportsTests(pkg string) bool { return strings.HasSuffix(pkg, "test") && pkg != "backtest" }

// mayWire holds for the places where a program starts. All others get what they need as arguments.
func mayWire(pkg string) bool { return pkg == "dreamer" || within(pkg, "backtest", "internal/cli") }

func mayMutate(pkg string) bool {
	return pkg == "writer/internal/journal" || pkg == "internal/store" || strings.HasPrefix(pkg, "internal/store/")
}

// check returns the breaches in a source tree, and how many files it read.
func check(tree fs.FS) (breaches []string, files int, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if base := entry.Name(); entry.IsDir() && name != "." && (base == "testdata" || base == "vendor" || strings.ContainsAny(base[:1], "._")) {
			return fs.SkipDir
		}
		if entry.IsDir() || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || supportsTests(path.Dir(name)) {
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files++
		for _, breach := range checkFile(path.Dir(name), file) {
			breaches = append(breaches, name+": "+breach)
		}
		return nil
	})
	return breaches, files, err
}

func checkFile(pkg string, file *ast.File) (breaches []string) {
	storeName := ""
	for _, spec := range file.Imports {
		target, _ := strconv.Unquote(spec.Path.Value)
		target, ours := strings.CutPrefix(target+"/", module+"/")
		switch target = path.Clean(target); {
		case !ours:
		case supportsTests(target):
			breaches = append(breaches, fmt.Sprintf("only tests may import %s", target))
		case layerOf(target) > layerOf(pkg):
			breaches = append(breaches, fmt.Sprintf("%s may not import %s, which is in a later layer", pkg, target))
		case target == "internal/wire" && !mayWire(pkg):
			breaches = append(breaches, "only Open, the backtest and the CLI may import the wiring")
		case target == "internal/store" && spec.Name != nil:
			storeName = spec.Name.Name
		case target == "internal/store":
			storeName = "store"
		}
	}
	if !mayMutate(pkg) && usesMutator(file, storeName) {
		breaches = append(breaches, "only package journal may call Store.Mutator")
	}
	return breaches
}

// usesMutator finds the method, called or not. It lets the type of the same name, store.Mutator, pass.
func usesMutator(file *ast.File, storeName string) bool {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.CallExpr: // a variable may shadow the package; a conversion to the type has an argument
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Mutator" && len(node.Args) == 0 {
				return true
			}
		case *ast.SelectorExpr:
			if owner, ok := node.X.(*ast.Ident); node.Sel.Name == "Mutator" && (!ok || owner.Name != storeName) {
				return true
			}
		}
	}
	return false
}

func TestModuleKeepsItsLayers(t *testing.T) {
	breaches, files, err := check(os.DirFS("../../.."))
	if err != nil || files < len(layers) {
		t.Fatalf("read %d files: %v", files, err)
	}
	for _, breach := range breaches {
		t.Error(breach)
	}
}

func TestCheckFindsBreaches(t *testing.T) {
	importing := func(pkg string) string { return fmt.Sprintf("import %q\n", path.Join(module, pkg)) }
	for _, c := range []struct{ file, source, want string }{
		{"schema/a.go", importing("internal/store"), "schema may not import internal/store"},
		{"schema/a.go", importing("."), "schema may not import ."},
		{"internal/lang/figure/a.go", importing("internal/llm"), "may not import internal/llm"},
		{"dreamer/a.go", importing("backtest"), "may not import backtest"},
		{"writer/a.go", importing("internal/store/storetest"), "only tests may import"},
		{"internal/serve/api/a.go", importing("internal/wire"), "may import the wiring"},
		{"internal/new/a.go", importing("internal/store"), "internal/new may not import"},
		{"backtest/a.go", "func f() { s.Store.Mutator().Put() }", "only package journal"},
		{"writer/a.go", "var m = s.Mutator()", "only package journal"},
		{"writer/internal/transfer/a.go", "var m = s.Mutator()", "only package journal"},
		{"dreamer/a.go", "var later = s.Mutator", "only package journal"},
		{"internal/cli/a.go", importing("internal/store") + "func f(store S) { store.Mutator() }", "only package journal"},

		{"dreamer/a.go", importing("writer") + importing("internal/store") + "var m store.Mutator // s.Mutator()", ""},
		{"writer/internal/journal/a.go", "var m = s.Mutator()", ""},
		{"internal/store/qdrant/a.go", "var m = s.Mutator()", ""},
		{"schema/a_test.go", importing("writer") + "var m = s.Mutator()", ""},
		{"internal/llm/llmtest/a.go", importing("writer") + "var m = s.Mutator()", ""},
	} {
		breaches, _, err := check(fstest.MapFS{c.file: {Data: []byte("package p\n" + c.source)}})
		if got := strings.Join(breaches, "\n"); err != nil || !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s with %q gave %q and %v, want %q", c.file, c.source, got, err, c.want)
		}
	}
}
