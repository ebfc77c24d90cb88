package figure

// unitSpellings are the words for one unit: English, and then Gujarati, Hindi
// and their romanised forms. A question mark follows one that is also an everyday word.
type unitSpellings struct{ singular, plural, indian string }

var unitWords = map[family]map[string]unitSpellings{
	measure: {
		rupee: {`₹ ₨ rs inr rupee`, `rupees`,
			`રૂ રૂપિયા રૂપિયો રૂપ્યા रु रुपये रुपए रुपया रुपयों रुपे rupiya rupya rupaye rupaya rupye rupay rupiye`},
		"paisa":   {`paisa? paise?`, ``, `પૈસા? पैसे?`},
		"ml":      {`ml cc millilitre milliliter`, `mls millilitres milliliters`, `મિલી મિલીલીટર એમએલ मिली? मिलीलीटर एमएल mili?`},
		"litre":   {`l lt ltr lit litre liter`, `ltrs lts litres liters`, `લિટર લિ લીટર્સ लीटर litar leetar`},
		"mg":      {`mg milligram`, `milligrams`, `મિલીગ્રામ मिलीग्राम`},
		"g":       {`g gm gram gramme`, `gms grams grammes`, `ગ્રામ ग्राम`},
		"kg":      {`kg kilo kilogram`, `kgs kilos kilograms`, `કિલો કિલોગ્રામ કિગ્રા કેજી किलो किलोग्राम किग्रा`},
		"maund":   {`maund`, `maunds`, `મણ मन? man?`},
		"quintal": {`quintal qtl`, `quintals`, `ક્વિન્ટલ क्विंटल`},
		"tonne":   {`ton tonne`, `tons tonnes`, `ટન टन`},
		percent:   {`% percent pct`, ``, `ટકા ટકો प्रतिशत फीसदी परसेंट taka takka pratishat`},
		fat:       {`fat`, ``, `ફેટ ફૅટ फैट फेट वसा`},
		snf:       {`snf`, ``, `એસએનએફ एसएनएफ`},
		"degree":  {`° degree fahrenheit celsius`, `degrees`, `ડિગ્રી डिग्री`},
		"acre":    {`acre`, `acres`, `એકર एकड़ ekar ekad`},
		"bigha":   {`bigha vigha`, `bighas vighas`, `વીઘા વીઘો વીઘું बीघा बीघे`},
		"guntha":  {`guntha`, `gunthas`, `ગુંઠા`},
		"hectare": {`hectare`, `hectares`, `હેક્ટર हेक्टेयर`},
		"km":      {`km kilometre kilometer`, `kms kilometres kilometers`, `કિમી કિલોમીટર किमी किलोमीटर`},
		"foot":    {`ft foot?`, `feet?`, `ફૂટ फुट फीट`},
	},
	duration: {
		"minute": {`min minute`, `mins minutes`, `મિનિટ मिनट`},
		"hour":   {`hr hour`, `hrs hours`, `કલાક घंटा घंटे घंटों kalak ghanta ghante`},
		"day":    {`day`, `days`, `દિવસ દાડા દહાડા દિન दिन दिवस divas divs divase divasthi din dino dada?`},
		"week": {`wk week`, `wks weeks`,
			`અઠવાડિયું અઠવાડિયુ અઠવાડિયા અઠવાડિયે સપ્તાહ हफ्ता हफ्ते हफ्तों सप्ताह 
			athvadiya athvadiyu athvadiye athvadia athvadiyathi athavadiya athavadiyu saptah hafta? hafte`},
		"month": {`month`, `months`,
			`મહિનો મહિના મહિને માસ महीना महीने महीनों माह mahina mahino mahine mahinathi maheena`},
		year: {`yr year`, `yrs years`, `વર્ષ વરસ સાલ साल वर्ष बरस varsh varas saal`},
	},
	livestock: {
		animal:    {`animal cattle livestock head?`, `animals`, `પશુ ઢોર જાનવર पशु पशुओं जानवर मवेशी pashu dhor janvar`},
		"cow":     {`cow`, `cows`, `ગાય गाय गाएं gaay gayo gaye? gayen gai?`},
		"buffalo": {`buffalo`, `buffaloes buffalos`, `ભેંસ ભેસ भैंस भैस bhens bhes bhains bhenso bhainse bhaise`},
		calf: {`calf`, `calves`, `વાછરડું વાછરડુ વાછરડા વાછરડો વાછરડી વાછરડાં પાડી? પાડો? પાડા પાડું બચ્ચું બચ્ચા બચ્ચાં
			बछड़ा बछड़े बछड़ी बछिया vachardu vacharda vachardi bachda bachde bachdi bachiya`},
		"heifer": {`heifer`, `heifers`, `વોડકી`},
		"bull":   {`bull bullock ox`, `bulls bullocks oxen`, `બળદ આખલો આખલા बैल सांड balad`},
		"goat":   {`goat`, `goats`, `બકરી બકરા બકરાં बकरी बकरियां bakri`},
	},
	counted: {
		times:        {`time`, `times attempts inseminations`, `વાર વખત ટાઈમ ટંક बार दफा टाइम vaar vakhat baar dafa`},
		"dose":       {`dose`, `doses`, `ડોઝ खुराक डोज`},
		"injection":  {`injection`, `injections shots`, `ઇન્જેક્શન ઇંજેક્શન इंजेक्शन`},
		"tablet":     {`tablet bolus`, `tablets boluses pills`, `ગોળી ટીકડી गोली गोलियां goli`},
		"bottle":     {`bottle`, `bottles`, `બોટલ બાટલી बोतल`},
		"bag":        {`bag sack packet`, `bags sacks packets`, `ગુણ ગુણી થેલી બોરી કોથળા બેગ बोरी बोरे बैग bori theli guni`},
		"lactation":  {`lactation calving`, `lactations calvings`, `વેતર ब्यांत ब्यात vetar byant`},
		"visit":      {`visit?`, `visits`, `વિઝિટ`},
		"instalment": {`instalment installment`, `instalments installments emis`, `હપ્તો હપ્તા किस्त किश्त hapta? kist`},
		"teat":       {`teat`, `teats`, `આંચળ थन anchal`},
	},
}

// cueWords are the words around a number that tell what it is.
var cueWords = map[trait]string{
	ordinalEnding: `st nd rd th મા મો મી મું મુ મે લો લા લી જો જા જી જું થો ઠ્ઠો वां वाँ वें वीं वा वे वी`,
	decimalPoint:  `point પોઈન્ટ દશાંશ पॉइंट प्वाइंट दशमलव`,
	rangeLink:     `to or thi se ya થી કે અથવા से या`,
	month: `january february march april june july august september october november december
		jan feb apr jun jul aug sep sept oct nov dec tarikh tarikhe tareekh
		જાન્યુઆરી ફેબ્રુઆરી માર્ચ એપ્રિલ જૂન જુલાઈ ઓગસ્ટ ઑગસ્ટ સપ્ટેમ્બર ઓક્ટોબર ઑક્ટોબર નવેમ્બર ડિસેમ્બર તારીખ
		जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर सितम्बर अक्टूबर नवंबर नवम्बर दिसंबर दिसम्बर तारीख`,
	month | weak:           `may mar મે`,
	clock:                  `am pm baje vage vagye vagya વાગ્યે વાગે વાગ્યા बजे`,
	yearCue:                `in since during until till fy early mid late સન सन`,
	identifierCue:          `ticket tickets code id ref reference ટિકિટ કોડ टिकट कोड`,
	identifierCue | earTag: `tag tags tagged eartag ટેગ કડી टैग`,
	tailCue:                `ending ends digits`,
	moneyCue: `paid pay pays payment received receive got amount loan cost costs worth owed owes due deducted deduction
		short balance bonus salary fee charged spent sold bought લોન રકમ પગાર लोन रकम`,
	moneyCue | priceCue: `price rate bhav ભાવ भाव रेट`,
	milkTest:            `fat snf ફેટ ફૅટ એસએનએફ फैट फेट वसा एसएनएफ`,
	naming:              `: # = - ( is was are were no number numbers નં નંબર नं नंबर`,
	filler: `of to from by at in with as has had only just about around now for
		content reading level value test percentage showed shows came
		fell fallen dropped rose went up down low recorded ફક્ત માત્ર सिर्फ केवल`,
	modifier: `more extra additional further full whole consecutive straight successive other new milking milch
		pregnant dry sick desi gir hf jersey murrah crossbred
		દૂઝણી દુધાળા દુધાળી ગાભણ દેશી ગીર જર્સી નવી જેટલા જેટલી જેટલું दुधारू देसी गिर जर्सी गाभिन नई
		જ ही j hi`,
	animalProduct: `feed fodder shed sheds dung milk insurance loan loans`,
	englishGrammar: `the is are was were has have had i my his her their our your it he she they we you will would
		should can what how why when and but that this with because after before while since last ago`,
	yearCue | season: `summer winter monsoon spring autumn rains season kharif rabi diwali deepavali holi dhuleti navratri navaratri
		dussehra dasara uttarayan sankranti janmashtami rakshabandhan bandhan chaturthi shivratri dhanteras eid christmas
		shravan chaitra kartik દિવાળી હોળી નવરાત્રી ઉત્તરાયણ જન્માષ્ટમી ચોમાસું ચોમાસા ઉનાળો ઉનાળા શિયાળો શિયાળા
		दिवाली दीपावली होली नवरात्रि दशहरा मानसून खरीफ रबी`,
	fortnight: `fortnight fortnightly પખવાડિયું પખવાડિયા પખવાડિયે पखवाड़ा पखवाड़े
		pakhvadiyu pakhvadiya pakhvadiye pakhvada pakhwada pakhwadiyu`,
	morning: `morning savar savare subah સવાર सुबह`,
	evening: `evening sanj sanje sham shaam સાંજ शाम`,
}
