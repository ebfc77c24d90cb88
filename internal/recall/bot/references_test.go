package bot

import (
	"strings"
	"testing"
)

const someID = "0a1b2c3d-0000-4000-8000-0123456789ab"

func TestNoRestOfAReferenceStays(t *testing.T) {
	for _, cited := range []string{
		"(see memory [source: @])", "(see memory [source: @", "[memory_ref: @]", "(refs: @, @)", "[memory](@)", "(સંદર્ભ: @)",
		"(see memory [source:)", "(see memory [source:",
		"according to memory `@`", "**Source:** @", "[memory_ref: 0a1b2c3d]", "(from memory)", "[last mentioned: 2026-03-08]",
		"【@】", "<ref>@</ref>", `<cite id="@"/>`, `{memory_ref: "@"}`, "— memory_ref=@", "memory_ref: 0a1b2c3d", "(memory 0a1b2c3d)",
		"(ref 0a1b2c3d-0000…)", `Source: memory "@", chunk 2`, "(status: open, last mentioned 2026-08-14)", "મેમરી @ મુજબ",
		"as per your records @ and @",
	} {
		said := "Give 2 kg (twice a day) " + strings.ReplaceAll(cited, "@", someID) + "."
		if got := WithoutReferences(withWholeIDs(said, someID)); got != "Give 2 kg (twice a day)." {
			t.Errorf("%s became %q", cited, got)
		}
	}
	const plain = "Call on [phone] (source: the dairy's notice) [see below], ref 9f8e7d6c, if <2 kg or >5 kg [1]."
	if got := WithoutReferences(withWholeIDs(plain, someID)); got != plain {
		t.Errorf("got %q", got)
	}
}

func TestACutLeavesWholeSentences(t *testing.T) {
	for said, want := range map[string]string{
		"Rest her [^1].\n\n[^1]: memory @":                      "Rest her.",
		"Rest her [1].\n\nSources:\n[1] @, her lameness":        "Rest her.",
		"Rest her.\n\n**References:**\n- @: lame\n- @\n\nCall.": "Rest her.\n\nCall.",
		"Rest her.\n- @\n- Call.":                               "Rest her.\n- Call.",
		"According to memory @, she is lame.":                   "She is lame.",
		"Rest her. Based on note @, she is lame.":               "Rest her. She is lame.",
		"Rest her. Source: @.":                                  "Rest her.",
		"Rest her.\nSource: @\nCall.":                           "Rest her.\nCall.",
		"Yield:\n12.5 (@)\n- 300 [memory_ref: @]":               "Yield:\n12.5\n- 300",
		"Note:\nRest her (@) today.":                            "Note:\nRest her today.",
	} {
		got := WithoutReferences(strings.ReplaceAll(said, "@", someID))
		if got != want || WithoutReferences(got) != got {
			t.Errorf("%q became %q", said, got)
		}
	}
}
