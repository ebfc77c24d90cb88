package cli

import "testing"

func TestEraseTakesAFileAndGivesEachAReceipt(t *testing.T) {
	sh := learned(t)
	file := sh.write("requests.csv", "\ufeffFarmer ID\r\ndemo-suresh\r\n# by letter\r\ndemo-ramila\r\ndemo-suresh\r\n")
	before := sh.run(exitDone, "export").stdout
	sh.run(exitInput, "erase", "--farmers", file).has("add --yes")
	sh.run(exitInput, "erase", "--farmers", sh.write("typo.txt", "demo-suresh\n9000000001\n900000002\n"), "--yes").has("900000002")
	sh.run(exitInput, "erase", "--farmers", sh.write("title.txt", "March requests\n9000000001\n"), "--yes").has("March requests")
	sh.run(exitInput, "erase", "--farmers", sh.write("empty.txt", "\n"), "--yes").has("names no farmer")
	planned := sh.run(exitDone, "erase", "--farmers", file, "--dry-run", "--json").lines()
	if sh.run(exitDone, "export").stdout != before {
		t.Fatal("the store has changed")
	}
	receipts := sh.run(exitDone, "erase", "--farmers", file, "--yes", "--json").has("Langfuse", `"kind":"decision"`).lines()
	if len(receipts) != 2 {
		t.Fatalf("%v", receipts)
	}
	for i, receipt := range receipts {
		versions := receipt["removed"].(map[string]any)["versions"]
		if versions == 0.0 || versions != planned[i]["removed"].(map[string]any)["versions"] {
			t.Errorf("planned %v, and did %v", planned[i], receipt)
		}
	}
	sh.run(exitDone, "export").lacks("demo-suresh", "demo-ramila").has("demo-kavita")
}

func TestSettingsTellsWhetherLearningGoesOn(t *testing.T) {
	sh := learned(t)
	sh.run(exitDone, "erase", "--farmer", "demo-suresh", "--stop-learning", "--yes").has("future turns")
	sh.run(exitDone, "settings", "--farmer", "demo-suresh", "--reply-use", "off").has("Reply use is off", "Learning is off")
	sh.run(exitDone, "settings", "--farmer", "demo-suresh", "--learning", "on", "--json").has(`"memory_enabled":false,"learning":true`)
	sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive", "--retry-rejected")
	sh.run(exitDone, "export", "--farmer", "demo-suresh", "--readable").has("Nothing is remembered")
	sh.run(exitDone, "audit", "--farmer", "demo-suresh").has("learning on", "export readable")
	sh.run(exitInput, "export", "--readable").has("add --farmer")
}
