package figure

import "strings"

// Each of these lists counts up from its first value. A slash separates the
// spellings of one number, and a question mark follows one that is also an everyday word.
const (
	englishToNineteen = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
		fifteen sixteen seventeen eighteen nineteen`
	englishTens     = `twenty thirty forty/fourty fifty sixty seventy eighty ninety/ninty`
	englishOrdinals = `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
		fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`

	// Dictation writes English numbers in the script of the keyboard.
	dictatedToTwelve = `વન?/वन? ટુ?/ટૂ?/टू? થ્રી/थ्री ફોર?/फोर? ફાઇવ/ફાઈવ/फाइव સિક્સ/सिक्स સેવન?/सेवन? એઇટ/એટ?/एट?
		નાઇન/નાઈન/नाइन ટેન/टेन ઇલેવન/इलेवन ટ્વેલ્વ/ट्वेल्व`
	dictatedTens = `ટ્વેન્ટી/ट्वेंटी થર્ટી/थर्टी ફોર્ટી/फोर्टी ફિફ્ટી/फिफ्टी સિક્સટી/सिक्सटी સેવન્ટી/सेवेंटी એટી/एटी નાઇન્ટી/नाइंटी`

	gujaratiNumbers = `શૂન્ય/ઝીરો એક બે ત્રણ ચાર પાંચ/પાચ છ સાત આઠ નવ
		દસ અગિયાર/અગ્યાર બાર તેર ચૌદ પંદર સોળ સત્તર અઢાર ઓગણીસ
		વીસ એકવીસ બાવીસ ત્રેવીસ/તેવીસ ચોવીસ પચીસ/પચ્ચીસ છવ્વીસ/છવીસ સત્તાવીસ/સત્યાવીસ અઠ્ઠાવીસ/અઠ્યાવીસ/અઠાવીસ ઓગણત્રીસ
		ત્રીસ એકત્રીસ બત્રીસ તેત્રીસ ચોત્રીસ પાંત્રીસ છત્રીસ સાડત્રીસ આડત્રીસ ઓગણચાલીસ/ઓગણચાળીસ
		ચાલીસ/ચાળીસ એકતાલીસ/એકતાળીસ બેતાલીસ/બેતાળીસ/બેંતાલીસ તેતાલીસ/તેંતાલીસ/ત્રેતાલીસ ચુંમાલીસ/ચુમ્માલીસ/ચુમાલીસ
		પિસ્તાલીસ/પિસ્તાળીસ છેતાલીસ/છેંતાલીસ સુડતાલીસ/સુડતાળીસ અડતાલીસ/અડતાળીસ ઓગણપચાસ
		પચાસ એકાવન બાવન ત્રેપન ચોપન પંચાવન છપ્પન સત્તાવન અઠ્ઠાવન/અઠાવન ઓગણસાઠ/ઓગણસાઈઠ
		સાઠ/સાઈઠ/સાંઠ એકસઠ બાસઠ ત્રેસઠ ચોસઠ પાંસઠ છાસઠ સડસઠ અડસઠ અગણોસિત્તેર/ઓગણસિત્તેર/ઓગણોતેર
		સિત્તેર/સિતેર એકોતેર બોતેર/બોંતેર તોતેર/તોંતેર ચુમોતેર/ચુંમોતેર/ચુમ્મોતેર પંચોતેર છોતેર/છોંતેર સિત્યોતેર/સિત્તોતેર
		ઇઠ્યોતેર/ઇઠ્ઠોતેર/અઠ્યોતેર ઓગણાએંસી/ઓગણએંસી
		એંસી/એસી? એક્યાસી બ્યાસી ત્યાસી ચોર્યાસી પંચાસી/પંચ્યાસી છ્યાસી સિત્યાસી/સત્યાસી ઇઠ્યાસી/અઠ્યાસી નેવ્યાસી
		નેવું/નેવુ એકાણું/એકાણુ બાણું/બાણુ ત્રાણું/ત્રાણુ ચોરાણું/ચોરાણુ પંચાણું/પંચાણુ છન્નું/છન્નુ સત્તાણું/સત્તાણુ
		અઠ્ઠાણું/અઠ્ઠાણુ નવ્વાણું/નવાણું/નવ્વાણુ`

	hindiNumbers = `शून्य/जीरो एक दो? तीन चार पांच/पाच छह/छः/छ/छे सात आठ नौ
		दस ग्यारह/ग्यारा बारह/बारा? तेरह चौदह/चौदा पंद्रह/पन्द्रह/पंद्रा सोलह/सोला सत्रह/सतरह/सतरा
		अठारह/अट्ठारह/अठारा उन्नीस
		बीस इक्कीस बाईस तेईस चौबीस पच्चीस/पचीस छब्बीस सत्ताईस अट्ठाईस/अठाईस उनतीस/उन्तीस
		तीस इकतीस/इकत्तीस बत्तीस तैंतीस चौंतीस पैंतीस छत्तीस सैंतीस अड़तीस उनतालीस/उनचालीस
		चालीस इकतालीस बयालीस तैंतालीस चौवालीस/चवालीस पैंतालीस छियालीस सैंतालीस अड़तालीस उनचास
		पचास इक्यावन बावन तिरपन/तिरेपन चौवन पचपन छप्पन सत्तावन अट्ठावन/अठावन उनसठ
		साठ इकसठ बासठ तिरसठ/तिरेसठ चौंसठ पैंसठ छियासठ सड़सठ/सरसठ अड़सठ उनहत्तर
		सत्तर इकहत्तर बहत्तर तिहत्तर चौहत्तर पचहत्तर छिहत्तर सतहत्तर अठहत्तर उन्यासी/उनासी
		अस्सी इक्यासी बयासी तिरासी चौरासी पचासी छियासी सत्तासी/सतासी अट्ठासी/अठासी नवासी
		नब्बे इक्यानवे/इक्यानबे बानवे/बानबे तिरानवे/तिरानबे चौरानवे/चौरानबे पचानवे/पंचानवे/पचानबे छियानवे/छियानबे
		सत्तानवे/सत्तानबे अट्ठानवे/अट्ठानबे निन्यानवे/निन्यानबे`

	romanGujaratiNumbers = `shunya ek be? tran char panch/pach chha? saat? aath nav
		das agiyar/agyar baar? ter chaud pandar sol? sattar adhar? ognis/oganis
		vis? ekvis bavis trevis/tevis chovis pachis chhavis sattavis/satyavis atthavis/athyavis ogantris
		tris ekatris/ektris batris tetris? chotris pantris chhatris sadatris/sadtris adatris/adtris oganchalis
		chalis ektalis betalis tetalis chumalis pistalis chhetalis sudtalis adtalis oganpachas
		pachas ekavan bavan trepan chopan panchavan chhappan sattavan atthavan ogansath
		saith eksath? basath tresath chosath pansath chhasath sadsath adsath agnositer/ogansiter
		sitter? ekoter boter toter chumoter panchoter chhoter sityoter ithyoter ognaensi
		ensi ekyasi byasi tyasi choryasi panchasi chhyasi sityasi ithyasi nevyasi
		nevu ekanu banu? tranu choranu panchanu chhannu sattanu atthanu navvanu`

	romanHindiNumbers = `shunya ek do? teen? char panch chhah/chhe?/cheh/chh? saat? aath nau
		das/dus gyarah/gyara barah/bara? terah/tera? chaudah/chauda? pandrah/pandra solah/sola? satrah/satra atharah/athara unnis
		bees? ikkis bais teis chaubis pachchis chhabbis sattais atthais untis
		tees? iktis battis taintis chauntis paintis/pentis chhattis saintis adtis untalis
		chalis iktalis bayalis taintalis chauvalis/chavalis paintalis/pentalis chhiyalis saintalis adtalis unchas
		pachas ikyavan bavan tirpan chauvan pachpan chhappan sattavan atthavan unsath
		saath? iksath basath tirsath chausath/chaunsath painsath chhiyasath sadsath adsath unhattar
		sattar ikhattar bahattar tihattar chauhattar pachhattar chhihattar sathattar athhattar unasi/unyasi
		assi ikyasi bayasi tirasi chaurasi pachasi chhiyasi sattasi atthasi navasi
		nabbe ikyanve banve? tiranve chauranve pachanve chhiyanve sattanve atthanve ninyanve`

	gujaratiOrdinalStems = `પહેલ બીજ ત્રીજ ચોથ પાંચમ છઠ્ઠ સાતમ આઠમ નવમ દસમ અગિયારમ બારમ`
	hindiOrdinalStems    = `पहल दूसर तीसर चौथ पांचव छठ सातव आठव नौव दसव ग्यारहव बारहव`
	romanOrdinalStems    = `pehl/pahel/pahl dusr trij/tisr choth/chauth panchm/panchv chhath satm/satv athm/athv navm/nauv dasm/dasv`
)

func (l *lexicon) addNumbers() {
	count := func(list string, first, step float64, traits trait, endings ...string) {
		for i, spellings := range strings.Fields(list) {
			for _, ending := range endings {
				words := strings.ReplaceAll(spellings, "/", ending+"/") + ending
				l.add(words, meaning{traits: numeral | traits, value: first + step*float64(i)})
			}
		}
	}
	count(englishToNineteen, 0, 1, english, "")
	count(englishTens, 20, 10, english, "")
	count(dictatedToTwelve, 1, 1, english, "")
	count(dictatedTens, 20, 10, english, "")
	count(englishOrdinals, 1, 1, english|ordinal, "")
	count("thirtieth fortieth fiftieth sixtieth", 30, 10, english|ordinal, "")
	for _, list := range []string{gujaratiNumbers, hindiNumbers, romanGujaratiNumbers, romanHindiNumbers} {
		count(list, 0, 1, 0, "")
	}
	count(gujaratiOrdinalStems, 1, 1, ordinal, "ો", "ી", "ું", "ુ", "ા", "ે")
	count(hindiOrdinalStems, 1, 1, ordinal, "ा", "ी", "े", "ां", "ीं", "ें")
	count(romanOrdinalStems, 1, 1, ordinal, "a", "i", "e", "o", "u")

	for _, n := range []struct {
		traits trait
		value  float64
		words  string
	}{
		{numeral | english, 0.5, `half ½`},
		{numeral | english, 0.25, `¼`},
		{numeral | english, 0.75, `¾`},
		{numeral | english | vague, 1, `single`},
		{numeral | english | vague, 2, `both?`},
		{numeral | vague, 2, `બંને? બન્ને? બેય? બેઉ? જોડી? जोड़ी? jodi? दोनों? dono? banne?`},
		{numeral | english | vague, 2, `couple? pair?`},
		{numeral | english | vague, 0.25, `quarter?`},
		{numeral | vague, 3, `तीनों तीनो ત્રણે teeno teenon tinon`},
		{numeral | vague, 4, `चारों ચારે`},
		{numeral, 0.5, `અડધો અડધી અડધું અડધુ અડધા અર્ધો आधा आधी आधे aadha aadhi aadhe addho addhu
			અર્ધી અર્ધું અર્ધા અરધો અરધી અરધા ardho ardhi ardhu ardha adadho adadhi adadhu adadha`},
		{numeral, 1.5, `દોઢ ડોઢ ડેઢ डेढ़ डेड़ देढ़ dodh dedh derh`},
		{numeral | weak, 0.25, `પા પાવ पाव paav pav`},
		{numeral, 2.5, `અઢી ढाई अढ़ाई dhai adhai adhi`}, // adhi is also Hindi for half
		{fraction, 0.25, `સવા सवा sava`},
		{fraction, 0.5, `સાડા સાડી साढ़े sada sadi sade sadhe`},
		{fraction, -0.25, `પોણા પોણો પોણી પોણું पौने पौन पौना pona pono pone poni ponu paune pauna`},
		{multiplier | english, 12, `dozen`},
		{multiplier | english, 1e2, `hundred હન્ડ્રેડ હંડ્રેડ हंड्रेड`},
		{multiplier | english, 1e3, `thousand થાઉઝન્ડ थाउजेंड`},
		{multiplier | english | plural, 1e3, `thousands`},
		{multiplier | english, 1e5, `lakh lac`},
		{multiplier | english | plural, 1e5, `lakhs lacs`},
		{multiplier | english, 1e6, `million`},
		{multiplier | english, 1e7, `crore`},
		{multiplier | english | plural, 1e7, `crores cr`},
		{multiplier, 12, `ડઝન ડજન दर्जन darjan`},
		{multiplier, 1e2, `સો सौ sau so?`},
		{multiplier, 1e3, `હજાર હઝાર हज़ार hazar hjar`},
		{multiplier, 1e5, `લાખ लाख laakh`},
		{multiplier, 1e7, `કરોડ करोड़ karod karor`},
	} {
		l.add(n.words, meaning{traits: n.traits, value: n.value})
	}
	l.add("once", meaning{traits: numeral | english | vague, value: 1, unit: times})
	l.add("twice", meaning{traits: numeral | english, value: 2, unit: times})
	l.add("thrice", meaning{traits: numeral | english, value: 3, unit: times})
}

// irregularHundreds are those that are not a number word with સો after it.
var irregularHundreds = map[string]float64{
	"બસો": 2, "બસ્સો": 2, "baso": 2, "basso": 2, "છસ્સો": 6, "chhaso": 6, "chaso": 6, "chhasso": 6, "પાંસો": 5, "panso": 5,
	"barso": 12, "baarso": 12,
}

// lookAlikes are everyday words that the loose spelling or an ending would turn into numbers.
const lookAlikes = `બેસો સોના સોનું સોનુ સોની સોનો સોમા સોમાં શો પહેલાં બારમાં पहले
	pehle pahle pehla pahela bias trees ballad`
