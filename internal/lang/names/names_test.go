package names

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func linesOf(t testing.TB, path string) []string {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.ReplaceAll(string(content), "\r", ""), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" || line[0] == '#' })
}

func TestClaimsOfMemories(t *testing.T) {
	for _, line := range linesOf(t, "testdata/prose.txt") {
		prose, want, _ := strings.Cut(line, " |")
		unsure := func(name string) bool { return name[0] == '?' || strings.Contains(want, "?"+name) }
		got := slices.DeleteFunc(Claimed(prose), unsure)
		if !slices.Equal(got, slices.DeleteFunc(strings.Fields(want), unsure)) {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestANameMatchesItsOwnSpellingsOnly(t *testing.T) {
	lines := linesOf(t, "testdata/spellings.txt")
	for i, line := range lines {
		for _, written := range strings.Fields(line)[1:] {
			known := In(written)
			for j, other := range lines {
				name := strings.Fields(other)[0]
				if got := known.Has(name); got != (i == j) {
					t.Errorf("%s has %s: %v", written, name, got)
				}
			}
		}
	}
}

func BenchmarkLongText(b *testing.B) {
	const words = "cow Gauri, Jivi and ગૌરીને have fever 12 "
	for name, times := range map[string]int{"4KB": 80, "400KB": 8000} {
		long := strings.Repeat(words, times)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(long)))
			for b.Loop() {
				Claimed(long)
				In(long).Has("Gauri")
			}
		})
	}
}
