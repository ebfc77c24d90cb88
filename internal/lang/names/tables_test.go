package names

import (
	"strings"
	"testing"
)

func TestClaimed(t *testing.T) {
	for prose, want := range map[string]string{
		"The farmer's cow Gauri has a fever.":                    "Gauri",
		"Gauri (buffalo) is off feed":                            "Gauri",
		"Gauri's udder is swollen.":                              "Gauri",
		"Gauri has recovered":                                    "Gauri",
		"Bought a heifer named Kali in June.":                    "Kali",
		"Gauri and Kali have fever":                              "Gauri Kali",
		"Sold Ganga on Monday":                                   "Ganga",
		"Jivi and Zamku have fever":                              "Jivi Zamku",
		"Her buffalo Koyal calved before Diwali.":                "Koyal",
		"Payment is short":                                       "",
		"Mastitis has returned":                                  "",
		"Vet came and gave the cow Melonex.":                     "",
		"Sarlaben booked a visit from Amul for the Gir cow":      "",
		"Applied under the Kamdhenu scheme at Ganga Dairy":       "",
		"Jersey heifer (HF cross) and a Mehsani buffalo are dry": "",
		"His wife Radha shares the phone.":                       "",
		"Applied under the Calf Rearing programme.":              "",
		"Cow Collapsed After Calving":                            "",
	} {
		if got := strings.Join(Claimed(prose), " "); got != want {
			t.Errorf("%q claims %q, want %q", prose, got, want)
		}
	}
}

func TestInValue(t *testing.T) {
	for value, want := range map[string]string{
		"Gauri": "Gauri", "Gauri (HF cow)": "Gauri", "Gauri and Kali": "Gauri Kali", "Koyal": "Koyal", "cow Jivi": "Jivi",
		"ગૌરી": "ગૌરી", "ઝમકુ અને કાળી": "ઝમકુ કાળી", "गंगा (भैंस)": "गंगा",
		"white cow": "", "White Cow": "", "Older buffalo": "", "calf": "", "Jersey heifer": "", "Spotted Cow": "",
		"કાળી ગાય": "", "सफेद गाय": "", "Bull": "", "Camel": "", "Third": "", "Unknown": "", "": "",
	} {
		if got := strings.Join(InValue(value), " "); got != want {
			t.Errorf("%q holds %q, want %q", value, got, want)
		}
	}
}

func TestHas(t *testing.T) {
	spellings := []string{
		"Gauri ગૌરી ગૌરીને गौरी gowri gaurine Gauri's", "Lakshmi લક્ષ્મી laxmi", "Kali કાળી", "Ganga गंगा",
		"Lali લાલી", "Kalu કાળુ", "Radha રાધા", "Rani રાણી", "khali ખાલી", "kal કાલ",
	}
	for i, texts := range spellings {
		for j, names := range spellings {
			for text := range strings.FieldsSeq(texts) {
				for name := range strings.FieldsSeq(names) {
					if got := In("my " + text + ", 12").Has(name); got != (i == j) {
						t.Errorf("%q has %q: %v", text, name, got)
					}
				}
			}
		}
	}
	if In("Gauri").Has("") || (Known{}).Has("Gauri") {
		t.Error("nothing matches something")
	}
}
