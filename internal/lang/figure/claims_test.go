package figure

import (
	"strings"
	"testing"
)

// describe writes a quantity as "40 ml", an identifier as "#0042" and a number as "4650".
func describe(figures []Figure) string {
	var parts []string
	for _, f := range figures {
		parts = append(parts, map[Kind]string{Identifier: "#" + f.Value, Quantity: f.Value + " " + f.Unit,
			Number: f.Value}[f.Kind])
	}
	return strings.Join(parts, "; ")
}

func TestClaims(t *testing.T) {
	for s, want := range map[string]string{
		"Rs 4,650, Rs.4650/-, ₹4650.00 and 4650 rupees":    "4650 rupee; 4650 rupee; 4650 rupee; 4650 rupee",
		"રૂ. ૪,૬૫૦ અને ૫૦૦ રૂપિયા":                         "4650 rupee; 500 rupee",
		"INR 1,50,000; 150,000; 1.5 lakh":                  "150000 rupee; 150000; 150000",
		"Rs 1.1 lakh; 5k; Rs 5L; 2 crore; Rs500":           "110000 rupee; 5000; 500000 rupee; 20000000; 500 rupee",
		"Rs 45 per litre, Rs 45/litre":                     "45 rupee; 45 rupee",
		"500 Rs 20 litres":                                 "500 rupee; 20 litre",
		"2 cows Rs 50000":                                  "2 cow; 50000 rupee",
		"gave 40ml, 40 ML, .5 ml, 2.50 kg and 50g":         "40 ml; 40 ml; 0.5 ml; 2.5 kg; 50 g",
		"12L a day, a 50-kg bag, DAP-50kg":                 "12 litre; 50 kg; 50 kg",
		"9%, 9 per cent, 104°F":                            "9 percent; 9 percent; 104 degree",
		"fat 3.1 SNF 8.5":                                  "3.1 fat; 8.5 snf",
		"3.1 fat 8.5 SNF":                                  "3.1 fat; 8.5 snf",
		"3.1% fat and 8.5% SNF":                            "3.1 fat; 8.5 snf",
		"fat fell from 4.2 to 3":                           "4.2 fat; 3 fat",
		"fat was low for 3 days":                           "3 day",
		"it was 3.1, not 4":                                "3.1",
		"80 cows, two buffaloes, three sick Gir cows":      "80 cow; 2 buffalo; 3 cow",
		"two of his cows; two buffalo calves":              "2 cow; 2 calf",
		"an 8-month-old calf, 3 more days, 2 doses":        "8 month; 3 day; 2 dose",
		"twice a day, three times":                         "2 time; 3 time",
		"8th month, eighth month, third lactation":         "8 month; 8 month; 3 lactation",
		"10-12 litres; 10–12 litres":                       "10 litre; 12 litre; 10 litre; 12 litre",
		"from 12 to 8 litres":                              "12 litre; 8 litre",
		"from 12 litres to 8.":                             "12 litre; 8 litre",
		"between 10 and 12 kg; two or three days":          "10 kg; 12 kg; 2 day; 3 day",
		"Rs 500-600; 2-3 lakh; 4000-5000":                  "500 rupee; 600 rupee; 200000; 300000; 4000; 5000",
		"paid Rs 50 to 3 workers":                          "50 rupee",
		"twenty-five litres; one and a half kg":            "25 litre; 1.5 kg",
		"half a litre; 1/2 kg; 1½ kg; 2 1/2 kg":            "0.5 litre; 0.5 kg; 1.5 kg; 2.5 kg",
		"four thousand six hundred and fifty rupees":       "4650 rupee",
		"two hundred fifty thousand; a thousand":           "250000; 1000",
		"three point one percent":                          "3.1 percent",
		"tag 340111222333 cow":                             "#340111222333",
		"tag 3401 1122 2333, 3401-1122-2333":               "#340111222333; #340111222333",
		"tag 340111 222333":                                "#340111222333",
		"tag 3401 1122 2333 500 rupees":                    "#340111222333; 500 rupee",
		"loan ref: ML-55120; ml-55120; ML55120":            "#ML55120; #ML55120; #ML55120",
		"KG-1234, L/2291 and RS-4471":                      "#KG1234; #L2291; #RS4471",
		"CR-4471 PM-1234 K-2291 G-778":                     "#CR4471; #PM1234; #K2291; #G778",
		"AMUL-ML-55120; ML/AND/55120; ML-26-0551":          "#AMULML55120; #MLAND55120; #ML260551",
		"Rs 40,000 ML-55120; 12 June 2026 KG-1234 Rs 500":  "40000 rupee; #ML55120; #KG1234; 500 rupee",
		"Rs-4471; RS-500; RS-5000/-; ref Rs-4471":          "4471 rupee; 500 rupee; 5000 rupee; #RS4471",
		"5 ML/100 KG; 10ML-20ML; FAT-3.5":                  "5 ml; 100 kg; 10 ml; 20 ml; 3.5 fat",
		"tag 3401 1122 2333 2026-06-12":                    "#340111222333",
		"Diwali 2026 rupees; a lakh and a half":            "2026 rupee; 150000",
		"ticket 202603051234":                              "#202603051234",
		"TKT-2026-0042, tkt123, GJ/23/AB/17, B12":          "#TKT20260042; #TKT123; #GJ23AB17; #B12",
		"society code 0042; No.00731; tag 23":              "#0042; #00731; 23",
		"ticket 2026; tag ending 2333":                     "2026; 2333",
		"a loan of 123456; 250000; 123456":                 "123456; 250000; #123456",
		"Rs 2026; 2000 litres; in March 2000 litres":       "2026 rupee; 2000 litre; 2000 litre",
		"He was paid 2026, and was short by 2000":          "2026; 2000",
		"On 5 March 12 litres":                             "12 litre",
		"In March 5 cows died":                             "5 cow",
		"2026-03-05: paid 500 [corrected 2026-03-06: 600]": "500; 600",
	} {
		if got := describe(Claims(s)); got != want {
			t.Errorf("Claims(%q) = %s, want %s", s, got, want)
		}
	}
}

func TestDatesAndTurnsOfSpeechAreNotClaims(t *testing.T) {
	for _, s := range []string{
		"", "2026-03-05", "2026-03-05T10:30:00Z", "2026-03-05T10:30:00.123+05:30", "05/03/2026", "5/3/26", "5.3.2026", "05-03-26",
		"2026/03/05", "03/2026", "2026-03", "FY 2025-26", "2025-2026", "5 March 2026", "5th of March, 2026", "March 5, 2026",
		"Mar. 5 2026", "05-Mar-2026", "5MAR2026", "1-15 March 2026", "March 2026 payment", "the payment for March 2026",
		"since 1998",
		"in 2026", "the 2025 bonus", "In 2026 cows were sold", "On March 5 cows were vaccinated", "૫ માર્ચ ૨૦૨૬", "5 मार्च 2026",
		"Diwali 2026", "bonus Holi 2027", "paid 2026 monsoon", "winter of 2005", "kharif 2026-27", "Diwali 2026 fat bonus",
		"SEP-2026",
		"12, 13 and 14 June 2026", "paid June 12-14, 2026", "the June 12 injection", "on 12/06 dose", "FRI 12-JUN", "the couple",
		"at 6:30", "06:30:15", "6.30 pm", "6 a.m.", "6AM", "at 6.30 in the morning", "૬.૩૦ વાગ્યે",
		"a ticket in 2026", "fat was low in 3 samples", "his second cow", "a cow, a week ago", "one of his cows",
		"the first day", "a second time", "once it heals", "half the milk", "no one came",
		"a few thousand", "lakhs of farmers", "Do cows need salt?", "It will be days", "both cows", "the last four digits",
		"option 2",
	} {
		if got := Claims(s); len(got) > 0 {
			t.Errorf("Claims(%q) = %s, want none", s, describe(got))
		}
	}
}

func TestClaimTextIncludesItsUnit(t *testing.T) {
	var got []string
	for _, f := range Claims("ગાય માટે Rs. ૪,૬૫૦ and 40 ml.") {
		got = append(got, f.Text)
	}
	if want := "Rs. ૪,૬૫૦|40 ml"; strings.Join(got, "|") != want {
		t.Errorf("texts = %q, want %s", got, want)
	}
}
