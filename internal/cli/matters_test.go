package cli

import "testing"

func TestMatters(t *testing.T) {
	sh := newShell(t)
	sh.run(exitDone, "matters").has("dreamer run")
	if files := sh.files(); len(files) > 0 {
		t.Errorf("reading made %v", files)
	}
	sh.run(exitDone, "import", sh.write(
		"memories.jsonl",
		`{"payload":{"farmer_id":"9000000001","headline":"=Payment is short.","expanded":"It is short.",`+
			`"status":"open","times_raised":3}}
{"payload":{"farmer_id":"9000000002","headline":"The vet is late.","expanded":"He is late.","status":"pending",`+
			`"expires_at":"2020-01-01"}}
{"payload":{"farmer_id":"9000000002","headline":"The bonus came.","expanded":"It came.","status":"resolved"}}
`,
	))
	sh.run(exitDone, "matters").has("…0002", "overdue", "Payment is short.").lacks("9000000001", "bonus")
	sh.run(exitDone, "matters", "--csv").has("9000000001,'=Payment is short.,open,no")
	sh.run(exitDone, "matters", "--farmer", "+91 90000 00001").has("Payment").lacks("vet")
	if lines := sh.run(exitDone, "matters", "--json").
		lines(); len(lines) != 2 || lines[0]["farmer"] != "9000000002" ||
		lines[0]["overdue"] != true {
		t.Errorf("got %v", lines)
	}
	sh.run(exitInput, "matters", "--csv", "--json").has("choose one")
}
