package web

import (
	"strings"
	"testing"
)

func TestMarkdownFormatsAndRunsNothing(t *testing.T) {
	got, err := markdown("**bold**\n\n    indented\n\n<script>x</script> [a](javascript:b) ![c](d)\n\n[e]: f 2*3*4 ૨*૩*૪ 2kg*3*7")
	if err != nil {
		t.Fatal(err)
	}
	parts := []string{"<strong>bold</strong>", "indented", "&lt;script&gt;", "[a](javascript:b) ![c](d)", "[e]: f 2*3*4 ૨*૩*૪ 2kg*3*7"}
	for _, want := range parts {
		if !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %q", got, want)
		}
	}
}
