package text

import (
	"slices"
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for s, want := range map[string]string{
		"The farmer's cows weren't eating in May": "farmer cow eat may",
		"૪,૬૫૦ 1,50,000 150,000.00 3.10 0042":     "4650 150000 150000 3.1 0042",
		"3401 1122 2333, 3401-1122-2333":          "340111222333 340111222333",
		"10,12,15 2026-03-05 500 600":             "10 12 15 2026 03 05 500 600",
		"40ml TKT-123 8th":                        "40 ml tkt 123 8",
		`NEAR("a" * b)`:                           "near b",
		"મારી ગાય છે; मेरी गाय है; mari gay che": "ગાય गाय gay",
	} {
		if got := strings.Join(Terms(s), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", s, got, want)
		}
	}
}

func TestTermsMatchAcrossEndings(t *testing.T) {
	var seen []string
	for _, forms := range []string{
		"ગાય ગાયો ગાયને ગાયનું ગાયોના ગાયોમાંથી ગાયે", "દૂધ દુધ દૂધમાં દૂધનો", "વાછરડું વાછરડા વાછરડાને વાછરડી વાછરડાઓને",
		"દવા દવાઓ દવાની દવાથી", "મંડળી મંડળીમાં મંડળીએ", "પાણી પાણીની", "લોન લોનની લોનનો", "મહિનો મહિના મહિને મહિનાથી મહિનામાં",
		"વીમો વીમા વીમાનો", "કંપની કંપનીએ કંપનીમાં", "જમીન જમીનમાં જમીનો", "યોજના યોજનાઓ યોજનાનો",
		"गाय गायों गायें", "भैंस भैंसों भैंसें", "बछड़ा बछड़े बछडा बछड़ों", "बीमारी बीमारियों बीमारियाँ बीमार",
		"दवा दवाएँ दवाओं दवाई",
		"sell sold selling", "calf calves", "vaccinated vaccination", "litre liters",
	} {
		terms := Terms(forms)
		if len(terms) != len(strings.Fields(forms)) || len(slices.Compact(slices.Clone(terms))) != 1 ||
			slices.Contains(seen, terms[0]) {
			t.Errorf("Terms(%q) = %q, want one term of their own", forms, terms)
		}
		seen = append(seen, terms[0])
	}
}

func TestIsSmallTalk(t *testing.T) {
	for want, messages := range map[bool][]string{
		true: {"", " 🙏👍 ", "Hiii!", "ok thanks", "Thank you so much, Sarlaben", "Good morning, how are you?", "નમસ્તે સરલાબેન",
			"જય શ્રી કૃષ્ણ", "કેમ છો?", "ખૂબ ખૂબ આભાર", "ठीक है, धन्यवाद", "theek hai ji", "kem cho"},
		false: {"yes", "no", "હા", "ના", "जी", "ji", "ok 12", "૧૨", "hello, my cow is ill", "not ok", "help",
			"thanks, she is fine",
			"ગાય ઠીક છે", "morning", "evening", "morning and evening", "કેમ?", "fine", "સારું છે"},
	} {
		for _, s := range messages {
			if IsSmallTalk(s) != want {
				t.Errorf("IsSmallTalk(%q) = %v", s, !want)
			}
		}
	}
}

func TestPrintable(t *testing.T) {
	got := Printable("ગાય\u200d\r\n\ta\x1b[2J\r\u009b\u202e\xff")
	if want := "ગાય\u200d\n a" + `\x1b[2J\r\u009b\u202e\xff`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkTerms(b *testing.B) {
	for name, s := range map[string]string{
		"english":  "The farmer reported that his payment for March was short by Rs 4,650. ",
		"gujarati": "મારી ગાયનું દૂધ છેલ્લા દસ દિવસથી ઘટીને ૮ લિટર થયું છે. ",
	} {
		s = strings.Repeat(s, 16)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(s)))
			b.ReportAllocs()
			for b.Loop() {
				Terms(s)
			}
		})
	}
}

func TestEstimateTokensErrsHigh(t *testing.T) {
	// The counts are from SmolLM3's tokenizer, by llama-tokenize.
	for s, counted := range map[string]int{
		"મારી ગાયનું દૂધ છેલ્લા દસ દિવસથી ઘટીને ૮ લિટર થયું છે.":             88,
		"मेरी भैंस तीन दिनों से चारा नहीं खा रही है।":                        24,
		"His payment for March was short by Rs 4,650 (ticket 340111222333).": 20,
		"mari gay be divas thi khati nathi ane dudh ochhu aape chhe":         23,
		"": 0,
	} {
		if got := EstimateTokens(s); got < counted || got > 3*counted {
			t.Errorf("EstimateTokens(%q) = %d; a tokenizer counts %d", s, got, counted)
		}
	}
}
