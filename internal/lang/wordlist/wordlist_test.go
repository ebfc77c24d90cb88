package wordlist

import (
	"slices"
	"testing"
)

func TestEntriesKeepTheirOrderAndLabels(t *testing.T) {
	list := MustParse("# about\r\n[empty]\r\n\r\n[fever: sign]\r\nen: fever, high temperature,\r\nnote for, note: x, #\r\nen: ,")
	if len(list) != 2 {
		t.Fatalf("%d sections, want 2", len(list))
	}
	got := slices.Collect(list.Section("fever sign").Entries())
	want := []Entry{{"en", "fever"}, {"en", "high temperature"}, {"", "note for"}, {"", "note: x"}, {"", "#"}, {"en", ","}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFaultyListPanics(t *testing.T) {
	for _, content := range []string{"word\n[cow]", "[cow", "[]", "[buffalo]"} {
		t.Run(content, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			MustParse(content).Words("cow")
		})
	}
}
