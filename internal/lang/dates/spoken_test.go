package dates_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
)

func TestSpokenSentences(t *testing.T) {
	data, err := os.ReadFile("testdata/spoken.txt")
	if err != nil {
		t.Fatal(err)
	}
	var said time.Time
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			continue
		}
		if strings.HasPrefix(line, "@") {
			said, err = time.Parse("@2006-01-02", line)
			if err != nil {
				t.Fatal(err)
			}
			continue
		}
		fields := strings.Split(line, "|")
		words := fields[0]
		var known dates.Known
		known.Add(words, said)
		if missing := unsupported(fields[1], &known, figure.Mentioned(words)); len(missing) > 0 {
			t.Errorf("%q does not support %q (unsure: %v)", words, missing, known.Unsure())
		}
		for _, wrong := range fields[2:] {
			if len(unsupported(wrong, &known, figure.Mentioned(words))) == 0 {
				t.Errorf("%q supports the wrong %q", words, wrong)
			}
		}
	}
}

func unsupported(memory string, known *dates.Known, figures figure.Set) []string {
	var missing []string
	for _, claim := range dates.Claims(memory) {
		if !known.Has(claim) {
			missing = append(missing, claim.Text)
		}
	}
	for _, claim := range figure.Claims(memory) {
		if !figures.Has(claim) {
			missing = append(missing, claim.Text)
		}
	}
	return missing
}
