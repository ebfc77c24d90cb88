package text

import (
	"strings"
	"unicode"
)

// stopWords leaves out "may", which is a month, and the romanised words that
// are also English nouns.
var stopWords = setOf(`
	a about above after again against all also am an and any are as at be because been before being below
	between both but by can cannot could d did do does doing down during each few for from further had has have
	having he her here hers herself him himself his how i if in into is it its itself just ll m me might more
	most must my myself nd no nor not now of off on once only or other our ours ourselves out over own please
	rd re s same shall she should so some st such t th than that the their theirs them themselves then there
	these they this those through to too under until up us ve very was we were what when where which while who
	whom whose why will with would you your yours yourself yourselves

	છે છું છુ છો છીએ હતો હતી હતું હતુ હતા હતાં હશે હોય નથી નહીં નહિ ન અને કે પણ તો જ ય આ એ તે જે જો હું હુ મેં અમે તમે આપ
	મને અમને તમને તેને એને મારો મારી મારું મારુ મારા મારે અમારો અમારી અમારું અમારા અમારે તમારો તમારી તમારું તમારા
	તેનો તેની તેનું તેના એનો એની એનું એના તેઓ તેમાં એમાં શું શુ કેમ ક્યારે ક્યાં કોણ કયો કઈ કયું કયા કેવી કેવો કેવું કેટલો
	કેટલી કેટલું કેટલા માટે પર થી માં મા નો ની નું નુ ના ને સાથે વિશે અથવા પરંતુ એટલે કોઈ કંઈ રીતે હવે

	है हैं हूँ हूं हो था थी थे होगा होगी होता होती होते नहीं नही न और या कि की का के को से में मे पर ने भी तो ही यह ये वह वो वे
	जो इस उस इन उन इसे उसे इसका इसकी इसके उसका उसकी उसके मैं मैंने हम हमने आप तुम मुझे हमें मेरा मेरी मेरे हमारा हमारी
	हमारे आपका आपकी आपके अपना अपनी अपने क्या क्यों कब कहाँ कहां कौन कैसे कितना कितनी कितने लिए साथ बारे लेकिन
	अगर कोई कुछ रहा रही रहे अब

	che chhe chu chhu cho chho hato hati hatu hata nathi nahi nahin ane pan ke ki ka ko se mein mai ne ni nu na
	ma thi mane mari maro maru mara amari amaro amaru tame tamari tamaro shu su kem kyare kya mate hu
	hai hain hoon ho tha aur ya bhi toh yeh ye woh wo mera meri mere mujhe hum aap kyon kyu kab kaise liye
	raha rahi rahe`)

// pleasantries make a message small talk if all else in it is a courtesy.
var pleasantries = setOf(`
	hi hello helo hallo hey gm gn thanks thank thankyou thanku thx ty
	ok okay okey k bye goodbye welcome alright noted understood
	namaste namaskar namaskaar pranam ram jai jay aabhar abhar dhanyavad dhanyawad dhanyavaad shukriya sukriya
	aavjo avjo alvida theek thik accha acha achha achcha saru saaru barabar bhale
	નમસ્તે નમસ્કાર પ્રણામ હેલો હલો હેલ્લો હાય રામ જય આભાર ધન્યવાદ થેન્ક થેંક થેન્ક્સ આવજો બાય ઓકે સારું સારુ ઠીક
	બરાબર ભલે સુપ્રભાત શુભ ગુડ
	नमस्ते नमस्कार प्रणाम हेलो हैलो हाय राम जय धन्यवाद शुक्रिया आभार थैंक थैंक्स अलविदा बाय ओके ठीक अच्छा
	सुप्रभात शुभ गुड`)

// courtesies say nothing beside a pleasantry: forms of address, and the rest of a set phrase.
var courtesies = setOf(`
	sarlaben sarla saralaben ben bahen behen didi madam mam sir ji bhai dear there you u your so very much a lot
	many for the help info information advice again and have nice day
	shree shri sri krishna krushna mataji swaminarayan jinendra khub khoob bahut bahot tamaro aapka apka majama
	સરલાબેન સરલા બેન બહેન જી ભાઈ સાહેબ શ્રી કૃષ્ણ માતાજી સ્વામિનારાયણ દ્વારકાધીશ ખૂબ ખુબ ઘણો તમારો આપનો મજામાં યુ
	સવાર રાત્રિ રાત્રી મોર્નિંગ નાઈટ માહિતી મદદ માટે બદલ
	सरलाबेन सरला बेन बहन दीदी जी भाई श्री कृष्ण कृष्णा बहुत आपका यू रात्रि प्रभात मॉर्निंग नाइट जानकारी मदद के लिए`)

// setPhrases are pleasantries whose words, taken singly, could say something.
// "Good", "fine" and "સારું છે" are left out: they may say that an animal has recovered.
var setPhrases = strings.NewReplacer(
	"good morning", "hi", "good afternoon", "hi", "good evening", "hi", "good night", "bye", "good day", "bye",
	"kem cho", "hi", "kem chho", "hi", "કેમ છો", "hi", "ઠીક છે", "ok", "બરાબર છે", "ok", "ठीक है", "ok",
	"theek hai", "ok", "thik hai", "ok", "thik che", "ok", "theek che", "ok", "thik chhe", "ok",
	"how are you", "hi", "see you later", "bye", "see you", "bye", "take care", "bye", "got it", "ok",
	"kaise ho", "hi", "kaise hain", "hi", "कैसे हो", "hi", "कैसी हो", "hi", "कैसे हैं", "hi", "कैसी हैं", "hi",
)

// IsSmallTalk reports whether s is empty or holds only greetings, thanks, "ok",
// goodbyes and emoji. "Yes", "no" and numbers are not small talk: they answer a question.
func IsSmallTalk(s string) bool {
	if strings.ContainsFunc(s, unicode.IsNumber) {
		return false
	}
	pleasant, empty := false, true
	for word := range tokens(setPhrases.Replace(Fold(s))) {
		empty = false
		switch {
		case pleasantries[word], pleasantries[withoutDrawl(word)]:
			pleasant = true
		case !courtesies[word]:
			return false
		}
	}
	return pleasant || empty
}

// withoutDrawl turns "hiii" into "hi" and "okk" into "ok".
func withoutDrawl(word string) string {
	for len(word) > 1 && word[len(word)-1] == word[len(word)-2] {
		word = word[:len(word)-1]
	}
	return word
}
