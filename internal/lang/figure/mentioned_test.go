package figure

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
)

// Each source lists claims that it supports, then claims that it does not.
var supportCases = []struct{ source, supported, invented string }{
	{"મને ૪,૬૫૦ ઓછા મળ્યા", "4650|Rs 4,650|₹4650.00", "4,560|Rs 650|465|46500|Rs 4"},
	{"I gave 40 ml", "40 ml|40ml|forty millilitres|40 cc", "90 ml|40 litres|4 ml|Rs 40|140 ml|0.04 litres"},
	{"૪૦ મિ.લી. દવા આપી", "40 ml", "40 litres"},
	{"40mlની બોટલ", "40 ml", "40 kg"},
	{"Your loan reference is ML-55120.", "loan ref: ML-55120|ML55120", "55120 ml|ML-55121|KG-55120|Rs 55120"},
	{"RS-4471 CUT", "Rs 4471|RS-4471", "Rs 471"},
	{"two weeks, a dozen cows", "2 weeks|12 cows", "2 days|12 weeks"},
	{"સવા બે લિટર", "2.25 litres", "2 litres|1.25 litres"},
	{"40 हज़ार, dedh lakh", "Rs 40,000|Rs 1,50,000", "Rs 40|Rs 1 lakh"},
	{"a couple of days, a pair of bullocks", "2 days|two bullocks", "3 days"},
	{"a week and a half, a lakh and a half", "1.5 weeks|150000", "2 weeks|100000"},
	{"1 and 1/2 kg, three quarters of a litre", "1.5 kg|0.75 litres", "3 litres"},
	{"a quarter litre", "0.25 litres|250 ml", "1 kg"},
	{"અઠવાડિયાથી", "one week", "8 days"},
	{"chairman e machine repair karavi, the doctor e be injection apya", "2 injections", "3 injections|2 tablets"},
	{"they gave one lakh ninety", "Rs 1,90,000", "Rs 90,000|Rs 1,09,000"},
	{"three thousand seven fifty was cut", "Rs 3,750", "Rs 3,570|Rs 750"},
	{"ચોપનસો નઇ સુડતાલીસો છે", "Rs 4,700|Rs 5,400", "Rs 47|Rs 4,500"},
	{"labh pancham e be vodki lavya", "2 heifers", "3 heifers"},
	{"પચી હજાર લીધા", "Rs 25,000", "Rs 5,000"},
	{"vaal khare che athvadiya thi", "1 week", "2 weeks"},
	{"pandar divas", "15 days", "3 weeks"},
	{"**40** ml", "40 ml", "40 kg"},
	{"४,६५० रुपये कटे", "Rs 4650", "4650 litres"},
	{"मुझे 500 मिली", "Rs 500|500 ml", "Rs 50"},
	{"500 ગાયના ઈલાજ માટે આપ્યા", "Rs 500", "Rs 5000"},
	{"ભાવ 45 લિટર", "Rs 45", "45 kg"},
	{"1.5 lakh loan", "Rs 150000|Rs 1,50,000|one and a half lakh|150k", "Rs 15000|Rs 1.5|1 lakh"},
	{"દોઢ લાખની લોન", "Rs 1.5 lakh", "Rs 1 lakh|Rs 2.5 lakh"},
	{"1 lakh 50 hazar", "1.5 lakh", "1 lakh|50000"},
	{"ચાર હજાર છસો પચાસ રૂપિયા", "Rs 4650", "Rs 4000|Rs 600|Rs 50"},
	{"चार हज़ार छह सौ पचास", "Rs 4650", "Rs 4560"},
	{"char hajar chhaso pachas rupiya", "Rs 4650", "Rs 4000"},
	{"paanch sau rupaye, do hazaar", "Rs 500|Rs 2000", "Rs 5|Rs 1000"},
	{"5 હજાર 2 મહિના પહેલાં", "Rs 5000|2 months", "5002"},
	{"બારસો, અઢીસો, બસો, પાંચસોનું", "1200|250|200|500", "100|12 litres"},
	{"સવા લાખ અને પોણા બે લાખ", "125000|175000", "100000|200000"},
	{"સાડા ત્રણ લિટર", "3.5 litres", "3 litres|3.5 kg"},
	{"સવા લિટર, પોણો કિલો, અડધો કલાક", "1.25 litres|0.75 kg|half an hour", "1 litre|1 kg"},
	{"डेढ़ लीटर, ढाई किलो, साढ़े चार सौ", "1.5 litres|2.5 kg|450", "2.5 litres|400"},
	{"डे\u095d लीटर", "1.5 litres", "1 litre"},
	{"બે ત્રણ દિવસથી તાવ", "2-3 days|two or three days", "2 weeks|4 days|23 days"},
	{"બે-ત્રણ હજાર", "Rs 2000-3000", "Rs 4000"},
	{"દૂધ 12 થી 8 લિટર થયું", "from 12 litres to 8 litres", "4 litres|12 kg"},
	{"દૂધ 12 લિટરથી ઘટીને 8", "from 12 to 8 litres", "4 litres|33%"},
	{"દસેક દિવસ, પાંચેક લિટર", "10 days|5 litres", "5 days"},
	{"ગાય 8મા મહિને ગાભણ છે", "8th month|eight months", "8 days|9th month"},
	{"આઠમો મહિનો, ત્રીજું વેતર", "8 months|third lactation", "3 months"},
	{"आठवां महीना, तीसरी बार", "8th month|three times|third calving", "8 times"},
	{"દિવસમાં બેવાર", "twice a day|2 doses", "three times"},
	{"સવાર-સાંજ દવા", "twice a day", "3 times"},
	{"I feed twice", "2 times", "2 kg"},
	{"I bought a cow a week ago", "one cow|1 week|1 animal", "2 cows|1 buffalo|7 days|1 litre"},
	{"અઠવાડિયાથી ભેંસ બીમાર", "1 week|one buffalo", "1 month"},
	{"પખવાડિયાનો પગાર", "15 days|two weeks", "15 weeks"},
	{"I milk 80 cows", "80 cows|80 animals|eighty cows", "80 buffaloes|8 cows|1 cow|80 litres"},
	{"મારે બે ભેંસો અને 3 દૂઝણી ગાયો છે", "two buffaloes|3 cows", "3 buffaloes|5 animals"},
	{"meri do bhains aur teen gaay", "2 buffaloes|3 cows", "2 cows"},
	{"be divas thi tav che", "2 days", "2 weeks|6 days"},
	{"दो मर गईं", "two cows", "2 litres"},
	{"दवा बता दो", "", "2 cows|2 litres"},
	{"What do cows eat? It will be fine, so tell me", "", "2 cows|2 kg|100"},
	{"I have one question about the dose", "", "1 ml|Rs 1"},
	{"do", "2 cows|2 litres", "3 cows"},
	{"12", "12 litres|12 cows", "120 litres"},
	{"sattar litre", "17 litres|70 litres", "7 litres"},
	{"બેસો, સોનું, નવો, બહાર", "", "200|100|9 cows|12 cows"},
	{"ફેટ ૩.૧ અને SNF 8.5", "fat 3.1|3.1%|SNF 8.50", "fat 8.5|SNF 3.1|fat 3|fat 31%|3.1 litres"},
	{"fat and SNF were 3.1 and 8.5", "fat 3.1|SNF 8.5", "fat 3.5"},
	{"ફેટ 3 દિવસથી ઓછું", "3 days", "fat 3"},
	{"ત્રણ પોઈન્ટ એક ફેટ", "fat 3.1", "fat 3"},
	{"tag 340111222333", "340111222333|3401 1122 2333|tag ending 2333|ends in 222333|last four digits 2333|tag 2333|XXXX2333",
		"340111222334|34011122233|tag ending 3401|tag ending 2334|ticket 222333|Rs 2333|Rs 340111222333"},
	{"ટેગ ૩૪૦૧ ૧૧૨૨ ૨૩૩૩", "tag 340111222333|ending in 2333", "Rs 1122|tag 340111222"},
	{"34 01 11 22 23 33", "340111222333", "340111222334"},
	{"340111222333 2 દિવસથી", "340111222333|2 days", "3 days"},
	{"ત્રણ ચાર શૂન્ય એક", "tag 3401", "tag 3410"},
	{"पाव किलो गुड़, आधे घंटे से", "250 g|0.25 kg|30 minutes", "500 g|250 ml|15 minutes"},
	{"પોણો લિટર, ડોઢ વર્ષની વોડકી", "750 ml|18 months", "750 g|12 months|1 year"},
	{"ડોઢ લાખમાં લીધી", "Rs 1.5 lakh", "Rs 1 lakh"},
	{"ભાવ ૪૨ રૂપિયા ૫૦ પૈસા", "Rs 42.50|Rs 42", "Rs 92|Rs 42.05"},
	{"૮ લિટર ૨૦૦ ગ્રામ, 2 kg and 500 g", "8.2 litres|2.5 kg", "8.2 kg|2500 g"},
	{"8 litres of water with 200 g", "8 litres", "8.2 litres"},
	{"do dhai lakh ka loan", "Rs 2-2.5 lakh", "Rs 3 lakh"},
	{"Rs 12333", "12333", "tag ending 2333"},
	{"ticket TKT-00123", "TKT00123|tkt-00123|ticket 00123", "TKT-123|TKX-00123|ticket 123"},
	{"ticket tkt 4471", "TKT-4471|ticket 4471", "CMP-4471"},
	{"ticket amul/2026/17a", "AMUL/2026/17A", "AMUL/2026/18A"},
	{"a ticket for 500", "Rs 500", "Rs 50"},
	{"બસો પચાસ, 2 કિ.ગ્રા.", "Rs 250|2 kg", "Rs 200|2 g"},
	{"It would be so good to plant trees", "", "Rs 200|Rs 30"},
	{"be so rupiya", "Rs 200", "Rs 2"},
	{"बीमा 40 हज़ार का था, 25 ही मिले", "Rs 40,000|Rs 25,000", "Rs 15,000"},
	{"40 હજાર, 25 લિટર", "25 litres", "Rs 25,000"},
	{"code 42", "code 42", "code 0042"},
	{"વિટામિન બી ૧૨, a2 milk", "B12|A2 milk", "D12|2 litres"},
	{"500,600 or 150,000", "Rs 500|Rs 600|150000", "Rs 150"},
	{"on 5 March 2026 at 6:30", "", "5 litres|Rs 2026|6 kg|30 days"},
	{"5 May", "", "5 kg"},
	{"2026-03-05: ૧૨ તારીખે", "", "3 days|5 kg|Rs 2026|12 litres"},
	{"2026 મળ્યા, in March 2000 was cut", "Rs 2026|Rs 2000", "Rs 2025"},
	{"Steps:\n1. Wash it\n2. Give salt", "", "2 kg|1 litre"},
	{"I paid 40\nlitres are down", "Rs 40", "Rs 4"},
}

func TestHas(t *testing.T) {
	for _, c := range supportCases {
		set := Mentioned(c.source)
		for want, list := range map[bool]string{true: c.supported, false: c.invented} {
			for claim := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '|' }) {
				figures := Claims(claim)
				got := true
				for _, f := range figures {
					got = got && set.Has(f)
				}
				if got != want || len(figures) == 0 {
					t.Errorf("%q supports %q (read as %s): %v, want %v", c.source, claim, describe(figures), got, want)
				}
			}
		}
	}
}

func TestTextsAreReadApart(t *testing.T) {
	set := Mentioned("it was 5", "hundred")
	if set.Has(Claims("500")[0]) || (Set{}).Has(Claims("500")[0]) {
		t.Error("500 is in neither text")
	}
}

func TestEveryNumberWordIsRead(t *testing.T) {
	languages := 0
	for _, section := range readWords("numbers") {
		entries := slices.Collect(section.Entries())
		if entries[0].Label != "0" || !slices.Equal(section.Heading, []string{"numeral"}) {
			continue
		}
		languages++
		listed := map[string]bool{}
		for _, entry := range entries {
			spelling := strings.TrimSuffix(entry.Text, "?")
			unit := "litre"
			if unicode.Is(unicode.Gujarati, []rune(spelling)[0]) {
				unit = "લિટર"
			} else if unicode.Is(unicode.Devanagari, []rune(spelling)[0]) {
				unit = "लीटर"
			}
			listed[entry.Label+unit] = true
			value := valueOf(entry)
			set := Mentioned(spelling + " " + unit)
			if !set.Has(Claims(fmt.Sprint(value, " litres"))[0]) || set.Has(Claims(fmt.Sprint(value+1, " litres"))[0]) {
				t.Errorf("%s is not read as %v", spelling, value)
			}
		}
		if len(listed) != 200 {
			t.Errorf("the list that starts %s has %d numbers, want 0 to 99 in two scripts", entries[0].Text, len(listed))
		}
	}
	if languages != 2 {
		t.Errorf("%d languages, want Gujarati and Hindi", languages)
	}
}

func TestHasUnreadWords(t *testing.T) {
	for s, want := range map[string]bool{
		"પિસ્તાલી લિટર":                true,
		"પાત્રીસ હજાર":                 true,
		"पैतालीस लीटर":                 true,
		"paitalis litre":               true,
		"પિસ્તાલીસ લિટર":               false,
		"કેટલા લિટર દૂધ આપે?":          false,
		"ઘણા દિવસથી અંદર ગાય છે":       false,
		"થોડા હજાર રૂપિયા":             false,
		"पिछले महीने बारिश हुई":        false,
		"kitne litre, pachhi divase":   false,
		"thirsty cows, panchayat days": false,
		"":                             false,
	} {
		if got := Mentioned(s).HasUnreadWords(); got != want {
			t.Errorf("HasUnreadWords(%q) = %v, want %v", s, got, want)
		}
	}
	if Mentioned("પાત્રીસ હજાર").Has(Claims("Rs 1000")[0]) {
		t.Error("an unread number of thousands is not one thousand")
	}
}
