package dates

import (
	"testing"
	"time"
)

// These invented sentences are said on Wednesday 18 November 2026.
var naturalCases = []supportCase{
	{"My buffalo stopped eating on Sunday evening and still has not touched the feed", "15 November 2026", "13 November"},
	{"doctor said he will come day after tomorrow", "20 November", "19 November"},
	{"The AI was done on Oct 3rd, when should I get her checked?", "3 October 2026", "30 October"},
	{"its been 10 days and no money in my account", "8 November", "5 November"},
	{"She calved a week and a half ago", "8 November", "28 November"},
	{"Secretary told me to wait till the 25th", "25 November", "26 November"},
	{"loan EMI is due 5th of every month", "5 December", "15 December"},
	{"vet gave injection today and said repeat on the third day", "20 November", "25 November"},
	{"I applied in the first week of Sept", "September 2026", "in August"},
	{"she is due around mid-January", "January 2027|15 January 2027", "January 2028|25 January"},
	{"payment for 1st to 10th Nov has not come", "1 November|10 November", "11 November"},
	{"We bought her 2 yrs back in March", "March 2024", "in April"},
	{"ગાયને ચાર દિવસથી ઝાડા થયા છે", "14 November", "22 November"},
	{"ડોક્ટરે કહ્યું કે શનિવારે ફરી આવશે", "21 November", "20 November"},
	{"ભેંસ ગઈ કાલે રાત્રે વિયાણી", "17 November", "19 November"},
	{"તા. ૨૫/૧૦/૨૦૨૬ ના રોજ અરજી કરી હતી", "25 October 2026", "26 October"},
	{"બીજદાન કરાવ્યે દોઢ મહિનો થયો", "3 October|October 2026", "18 October"},
	{"આવતા અઠવાડિયે રસી મુકાવવાની છે", "23 November", "10 November"},
	{"ઓક્ટોબરનો પગાર હજુ આવ્યો નથી", "October 2026", "in September"},
	{"હપ્તો ડિસેમ્બરની દસમી તારીખે ભરવાનો છે", "10 December", "10 November"},
	{"દસેક દિવસ પહેલાં વાછરડી મરી ગઈ", "8 November", "28 November"},
	{"મંત્રીએ કીધું પહેલી તારીખે પૈસા મળશે", "1 December", "2 December"},
	{"એકવીસમા દિવસે પાછી ગરમીમાં આવી, બીજદાન ૨ ઓક્ટોબરે કરાવેલું", "23 October|2 October", "28 October"},
	{"ત્રણેક મહિના પહેલા લોન લીધેલી", "August 2026", "in June"},
	{"मेरी भैंस को परसों से बुखार है", "16 November", "15 November"},
	{"डॉक्टर ने पांच दिन तक दवा देने को कहा है", "22 November|23 November", "26 November"},
	{"पिछले महीने की 20 तारीख को गाभिन कराया था", "20 October", "20 November"},
	{"हफ्ते भर से दूध कम दे रही है", "11 November", "25 November"},
	{"बीमा 31 दिसम्बर को खत्म हो रहा है", "31 December 2026", "30 December"},
	{"इसी शुक्रवार को कैंप लगेगा", "20 November", "19 November"},
	{"ढाई महीने की गाभिन है", "September 2026", "in July"},
	{"दो-तीन दिन में पैसा आ जाएगा बोले", "20 November|21 November", "25 November"},
	{"कल सुबह गाय ने बछड़ा दिया", "17 November", "16 November"},
	{"अगले साल फ़रवरी में ब्याएगी", "February 2027", "March 2027"},
	{"सवा महीना हो गया क्लेम किए हुए", "11 October", "25 October"},
	{"किस्त हर महीने की सात तारीख को कटती है", "7 December|7 November", "17 December"},
	{"gai kale doctor aavya hata", "17 November", "16 November"},
	{"mari bhens ne tran divas thi taav che", "15 November", "21 November"},
	{"aavti 10 tarikhe hapto bharvano che", "10 December", "11 December"},
	{"gaya guruvare bijdan karavyu", "12 November", "19 November"},
	{"pandar divas pachi fari batavvanu kidhu", "3 December", "3 November"},
	{"be athvadiya pela form bharyu tu", "4 November", "2 December"},
	{"param divse viyani", "16 November", "17 November"},
	{"january ma viyase", "January 2027", "in February"},
	{"4 divs thi dudh ochu ape che", "14 November", "22 November"},
	{"aa mahina na end ma bonus malse", "30 November", "31 December"},
	{"aaj savare vachardi janmi", "18 November", "17 November"},
	{"dodh mahina thi paisa nathi aavya", "3 October", "2 January"},
	{"meri gaay kal raat se kuch nahi kha rahi", "17 November", "15 November"},
	{"doctor ne bola agle mangalwar ko aana", "24 November", "17 November"},
	{"15 oct ko AI karaya tha 3 mahine baad check karna hai", "15 October|15 January 2027", "15 December"},
	{"ek hafte pehle shikayat ki thi", "11 November", "25 November"},
	{"das din ho gaye payment nahi aaya", "8 November", "3 November"},
	{"pichhle saal june me loan liya tha", "June 2025", "July 2025"},
	{"do hafte me ticket solve hoga bola tha", "2 December", "12 December"},
	{"25 tareekh tak jama karna h", "25 November", "24 November"},
	{"parso tika lagwaya", "16 November", "17 November"},
	{"teen chaar dino se langda rahi hai", "14 November|15 November", "10 November"},
	{"Your visit is booked for **Thursday, 19 Nov** between 10:00 and 12:00.", "Thu 19 November 2026", "10 November|12 November"},
	{"Discard the milk for 72 hours after the last dose, which is on 20-11-2026.", "20 November|23 November", "26 November"},
}

func TestNaturalSentences(t *testing.T) {
	wednesday := saturday.AddDate(0, int(time.November-time.June), -2)
	for _, c := range naturalCases {
		c.check(t, wednesday)
	}
}
