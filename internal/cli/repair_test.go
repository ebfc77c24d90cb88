package cli

import (
	"encoding/json"
	"testing"
)

func TestRepairByHand(t *testing.T) {
	sh := newShell(t)
	run := func(code int, args ...string) output {
		t.Helper()
		return sh.run(code, append(args, "--farmer", "9000000001")...)
	}
	decide := func(args ...string) (done repair) {
		t.Helper()
		must(t, json.Unmarshal([]byte(run(0, append(args, "--json", "--reason", "he rang")...).stdout), &done))
		return done
	}
	run(0, "add", "--text", "Gauri is well.", "--dry-run").has("(from staff): Gauri is well.", "nothing written")
	if files := sh.files(); len(files) > 0 {
		t.Errorf("a dry run made %v", files)
	}
	bonus := decide("add", "--text", "The bonus is unpaid.", "--status", "open", "--deadline", "2099-03-20", "--set", "topic=payment")
	cow := decide("add", "--text", "Gauri is well.", "--status", "resolved")
	both := decide("merge", bonus.Ref, cow.Ref, "--headline", "All is well.")
	run(0, "show", both.Ref).has("  1. ", "  2. ", "not by the farmer")

	split := []string{"split", both.Ref, "--headline", "The bonus is unpaid.", "--rest-headline", "Gauri is well.", "--statements"}
	run(2, append(split, "3")...).has("from 1 to 2")
	halves := decide(append(split, "1", "--status", "pending")...)
	run(0, "show", halves.Ref).has("status: pending", "deadline: 2099-03-20", "topic: payment", "kept apart from: "+halves.RestRef)
	run(2, append(split, "1")...).has("changed since")

	run(2, "correct", halves.Ref, "--set", "topic").has("KEY=VALUE")
	corrected := decide("correct", halves.Ref, "--deadline", "none", "--set", "topic=", "--set", "place=Anand").Memories[0]
	if !corrected.ExpiresAt.IsZero() || len(corrected.Metadata) != 1 || corrected.Headline != "The bonus is unpaid." {
		t.Errorf("%+v", corrected)
	}

	decide("profile", "set", "name_used", "Ashaben")
	run(0, "profile").has("name_used: Ashaben", "from staff")
	run(0, "profile", "--as-of", "2020-01-01").has("No standing record")
	run(0, "profile", "--as-of", "2099-01-01").has("Ashaben")
	run(0, "profile", "clear", "name_used", "--dry-run").has("would be empty; it is “Ashaben”")
	decide("profile", "clear", "name_used")
	run(0, "profile").has("No standing record")
	run(0, "audit").has("add", "merge", "split", "correct", "profile set", "profile clear", "he rang")
	run(0, "check")
}
