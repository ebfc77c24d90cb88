package text

import (
	"strings"
	"testing"
)

func cut(s string, scanner Scanner, joiners string) string {
	var tokens []string
	for {
		token, ok := scanner.Next()
		if !ok {
			return strings.Join(tokens, "|")
		}
		if joiners != "" && token.Kind != Symbol {
			token = scanner.Join(token, joiners)
		}
		tokens = append(tokens, s[token.Start:token.End])
	}
}

func TestScan(t *testing.T) {
	for _, c := range []struct{ text, joiners, want string }{
		{"40mlનો ₹૪,૬૫૦..\nok", "", "40|ml|નો|₹|૪|,|૬૫૦|.|.|\n|ok"},
		{"\u200b co\u200bw \xff", "", "co\u200bw|\xff"},
		{"40mlનો isn't 4,650, 7,", "',", "40|mlનો|isn't|4,650|,|7|,"},
	} {
		if got := cut(c.text, Scan(c.text), c.joiners); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestADisguisePartsNoWordOfASkeleton(t *testing.T) {
	const disguised = "ⓘgn\u043ere\u0301 1②3"
	if got := cut(disguised, ScanSkeleton(disguised), ""); got != strings.ReplaceAll(disguised, " ", "|") {
		t.Errorf("cut as %q", got)
	}
	if got := string(AppendSkeleton(nil, disguised)); got != "ignore 123" {
		t.Errorf("spelled %q", got)
	}
}
