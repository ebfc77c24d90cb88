package intake

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/source/sourcetest"
)

func TestTheAllowlistIsReadAsMeant(t *testing.T) {
	for content, want := range map[string]string{
		"# opted out: Ramesh, 9200000002\n9200000001": "9200000001",
		`"# opted out, 9200000002"`:                   "",
		"9200000001 # Ramesh, not 9200000002":         "9200000001",
		"9200000001.0\r'9200000002\r9.200000003E+09":  "9200000001 9200000002 9200000003",
		`"9,200,000,001"`:                             "9200000001",
		`"9200000001";"+91 92000 00002";`:             "9200000001 9200000002",
		"9200000001\t9200000002\nramesh,farmer#2":     "9200000001 9200000002 farmer#2 ramesh",
	} {
		allowed, err := allowlistOf(config.Schedule{AllowlistFile: sourcetest.Saved(t, "list", content)})
		sourcetest.Equal(t, err, nil)
		sourcetest.Equal(t, strings.Join(slices.Sorted(maps.Keys(allowed)), " "), want)
	}
}

func TestAnAmbiguousAllowlistIsRefusedByItsLine(t *testing.T) {
	for _, line := range []string{
		"9200000001 Ramesh", "Ramesh: 92000 00001", "9200000001,opted out", "9200000001 9200000002", "// 9200000001", "9.2E+09",
		"; 9200000001", "-- 9200000001",
	} {
		_, err := allowlistOf(config.Schedule{AllowlistFile: sourcetest.Saved(t, "list", "9200000009\n"+line)})
		sourcetest.ExpectError(t, err, "line 2")
	}
}
