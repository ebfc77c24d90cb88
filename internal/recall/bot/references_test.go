package bot

import (
	"strings"
	"testing"
)

func TestNoRestOfAReferenceStays(t *testing.T) {
	for _, cited := range []string{
		"(see memory [source: @])", "(see memory [source: @", "[memory_ref: @]", "(refs: @, @)", "[memory](@)", "(સંદર્ભ: @)",
		"(see memory [source:)", "(see memory [source:",
		"according to memory `@`", "**Source:** @", "[memory_ref: 0a1b2c3d]", "(from memory)", "[last mentioned: 2026-03-08]",
	} {
		said := "Give 2 kg (twice a day) " + strings.ReplaceAll(cited, "@", "0a1b2c3d-0000-4000-8000-0123456789ab") + "."
		if got := WithoutReferences(said); got != "Give 2 kg (twice a day)." {
			t.Errorf("%s became %q", cited, got)
		}
	}
	const plain = "Call on [phone] (source: the dairy's notice) [see below]."
	if got := WithoutReferences(plain); got != plain {
		t.Errorf("got %q", got)
	}
}
