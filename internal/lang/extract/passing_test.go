package extract

import "testing"

func TestAMentionInPassingIsNotTheMatter(t *testing.T) {
	const unpaid = "Could not pay the vet for Gauri's mastitis because my August payment is short"
	const both = "Gauri has mastitis but I cannot call the vet because my payment is short"
	for _, story := range []struct {
		want  string
		turns []string
	}{
		{"0 open; 1 resolved", []string{unpaid, "Gauri has recovered"}},
		{"0 open; 1 resolved", []string{unpaid, "+ગૌરીને હવે સારું છે"}},
		{"0 open", []string{unpaid, "she is fine now"}},
		{"0 open; 1 resolved", []string{unpaid, "The mastitis is cured"}},
		{"0 open", []string{unpaid, "I paid the vet today"}},
		{"0 open; 1 n/a", []string{unpaid, "Gauri died last night"}},
		{"0 open; 1 n/a", []string{unpaid, "I sold Gauri"}},
		{"0,1 resolved", []string{unpaid, "The August payment came today"}},
		{"0,2 resolved; 1 resolved", []string{unpaid, "Gauri has recovered", "the money came today"}},
		{"0,1 resolved", []string{unpaid, "The money came but Gauri is weak"}},
		{"0 open; 1 resolved", []string{"ઓગસ્ટનો પગાર ઓછો આવ્યો એટલે ગૌરીના તાવની દવા ન લાવી શક્યો", "ગૌરીને હવે સારું છે"}},
		{"0 open; 1 resolved", []string{"अगस्त का पेमेंट नहीं आया इसलिए गौरी के बुखार का इलाज नहीं हुआ", "गौरी अब ठीक है"}},
		{"0 open; 1 resolved", []string{"My payment was cut because Gauri had mastitis", "Gauri has recovered"}},
		{"0 open; 0,1 resolved", []string{both, "Gauri has recovered"}},
		{"0 open; 0,1 resolved", []string{both, "the money came"}},
		{"0 open; 1 n/a", []string{"The loan for my pregnant buffalo Kali is stuck at the bank", "Kali has calved"}},
		{"0 open; 1 resolved", []string{"The insurance claim for Ganga's broken leg has not come", "Ganga is walking fine now"}},
		{"0 open; 1 resolved", []string{"I could not pay the loan because my August payment is short",
			"The loan is cleared now"}},
		{"0 open; 1 n/a", []string{"I cannot buy a buffalo because my August payment is short", "I bought a buffalo"}},
		{"0 open", []string{"Gauri has fever, I will call the vet after the payment", "The payment came today"}},
		{"0 open", []string{"I sold Ganga but the buyer has not paid", "Ganga is fine now"}},
		{"0,2 resolved; 1 open", []string{"Gauri has mastitis", unpaid, "Gauri has recovered"}},
		{"0 open; 1,2 resolved", []string{"Gauri has mastitis", unpaid, "the money came"}},
		{"0,2 open; 1,2 resolved", []string{"My payment is short", "Gauri has fever", "Gauri is fine but my pay has not come"}},
		{"0,1 open", []string{"Gauri is limping after her mastitis treatment", "The mastitis is cured"}},
		{"0 open; 1 resolved", []string{"The dairy rejected my milk because Gauri has mastitis", "Gauri has recovered"}},
		{"0 open", []string{"I have not got the money for the calf I sold", "The calf is fine now"}},
		{"0,1 resolved", []string{"I have not got the money for the calf I sold", "The money came today"}},
		{"0,1 open", []string{"My August payment is short", "The August payment is still short, but Gauri is fine now"}},
		{"0,1 open", []string{"Gauri has fever", "Gauri still has fever, but the money came"}},
	} {
		if got := newFarm(t).hear(story.turns...).matters(); got != story.want {
			t.Errorf("%q: got %q, want %q", story.turns, got, story.want)
		}
	}
}
