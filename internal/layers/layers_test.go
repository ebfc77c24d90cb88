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

// ranks lists every package of the product. One may import those in the rows above its own.
var ranks = [][]string{
	{".", "schema", "internal/fault", "internal/layers", "internal/bench"},
	{"internal/frozen", "internal/text", "internal/textfile", "internal/retry", "internal/prompt"},
	{"chunking", "internal/pairs", "internal/config", "internal/figure", "internal/matter/lexicon"},
	{"internal/guard", "internal/matter", "internal/names", "internal/dates"},
	{"internal/source", "internal/embed", "internal/llm"},
	{"internal/store"},
	{"internal/store/sqlite", "internal/store/qdrant"},
	{"internal/cohort", "internal/overlay", "internal/runlog", "internal/extract"},
	{"internal/recall"},
	{"internal/tools"},
	{"internal/tracing", "internal/telemetry", "internal/web", "internal/review/stats"},
	{"internal/replay", "internal/wire", "internal/review"},
	{"internal/intake", "internal/matters"},
	{"writer"},
	{"dreamer"},
	{"backtest"},
	{"internal/doctor", "internal/console", "internal/mcp", "internal/temporal"},
	{"internal/api"},
	{"internal/cli"},
	{"cmd/dreamer"},
}

func rank(pkg string) int {
	return slices.IndexFunc(ranks, func(row []string) bool { return slices.Contains(row, pkg) })
}

// supportsTests knows packages such as storetest by their name. They need no rank, and only tests import them.
func supportsTests(pkg string) bool { return strings.HasSuffix(pkg, "test") && rank(pkg) < 0 }

func mayMutate(pkg string) bool {
	return pkg == "writer" || pkg == "internal/store" || strings.HasPrefix(pkg, "internal/store/")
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
	if rank(pkg) < 0 {
		return []string{fmt.Sprintf("package %s has no rank; add it to ranks in internal/layers/layers_test.go", pkg)}
	}
	storeName := ""
	for _, spec := range file.Imports {
		target, _ := strconv.Unquote(spec.Path.Value)
		target, ours := strings.CutPrefix(target+"/", module+"/")
		switch target = path.Clean(target); {
		case !ours:
		case supportsTests(target):
			breaches = append(breaches, fmt.Sprintf("only tests may import %s", target))
		case rank(target) >= rank(pkg):
			breaches = append(breaches, fmt.Sprintf("%s may not import %s, which is not in a row above it", pkg, target))
		case target == "internal/store" && spec.Name != nil:
			storeName = spec.Name.Name
		case target == "internal/store":
			storeName = "store"
		}
	}
	if !mayMutate(pkg) && usesMutator(file, storeName) {
		breaches = append(breaches, "only package writer may call Store.Mutator")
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
	breaches, files, err := check(os.DirFS("../.."))
	if err != nil || files < len(ranks) {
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
		{"internal/embed/a.go", importing("internal/llm"), "may not import internal/llm"},
		{"dreamer/a.go", importing("backtest"), "may not import backtest"},
		{"writer/a.go", importing("internal/store/storetest"), "only tests may import"},
		{"internal/new/a.go", "", "add it to ranks"},
		{"backtest/a.go", "func f() { s.Store.Mutator().Put() }", "only package writer"},
		{"dreamer/a.go", "var later = s.Mutator", "only package writer"},
		{"internal/cli/a.go", importing("internal/store") + "func f(store S) { store.Mutator() }", "only package writer"},

		{"dreamer/a.go", importing("writer") + importing("internal/store") + "var m store.Mutator // s.Mutator()", ""},
		{"writer/a.go", "var m = s.Mutator()", ""},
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
