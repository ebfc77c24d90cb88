package names

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
)

var (
	listed  = lexicon.Named("name")
	species = lexicon.Named("species")
	// describing words stand before "cow": "her older HF cow".
	describing = lexicon.Named("mark", "breed", "adjective", "mine", "pregnancy", "calving")
	tag        = lexicon.Named("tag")
	yield      = lexicon.Named("yield")
	health     = lexicon.Named("health")
	// bodily is what happens to an animal, and not to a payment or a society.
	bodily   = lexicon.Named("health", "breeding", "vaccine")
	people   = lexicon.Named("kin", "vet", "society")
	grammar  = lexicon.Named("filler", "link", "verb", "neg", "but", "joins", "when", "still", "settled", "easing", "stopped")
	medicine = lexicon.Named("medicine")
)

// otherWords stand where names do, and the lexicon has no concept for them.
var otherWords = setOf(`
	rathi tharparkar sindhi hariana haryana ongole deoni dangi dagri khillari kangayam nagori malvi nimari punganur
	vechur friesian frieswal swiss nili ravi bhadawari nagpuri pandharpuri toda kutchi kachchhi kathiawadi marwari
	sirohi jamunapari barbari zalawadi gohilwadi surati mahesani mehsani jafrabadi murrha deshi shankar sankar
	uttarayan sankranti janmashtami dussehra dashera dasara dhuleti shivratri mahashivratri rakshabandhan chaturthi
	ekadashi agiyaras amas amavasya purnima deepavali dipawali navaratri puja pooja jayanti eid
	kartika kartak magshar posh maha fagan phalguna chaitra vaishakh vaishakha jeth ashadh ashadha shravan shravana
	bhadarvo bhadarva aso kharif rabi
	bajra bajri jowar juvar makai rajka rajko methi ajwain haldi jeera hing desi sarso kapasiya bhusa chuni azolla
	alfalfa banana soya soda ghee lassi mava khoya papaya moringa aloe tuver chana urea tomato potato mango
	yojana yojna mandali mandli gaushala goshala panjrapole sabha seva kendra pashu pashudhan bima mitra taluka
	india baroda anand kheda banas sabar sumul dudhsagar nabard aadhaar
	raksha himalaya zenex intas virbac nutra ayurveda terra tetra penta
	dexona replanta surra dam donkey pony puppy poultry padi pado pada vachardi vachardo
	kharva movasa galsundho afaro aafro thanela khurpaka galghotu flu malaria brucella coma oedema edema
	placenta vulva vagina saliva trauma asthma eczema papilloma hematoma haematoma fistula stomata larva larvae
	data extra area quota via formula visa camera idea tea mini semi multi anti pre post no also two who
	unknown unnamed unspecified none null nil na all both several various multiple whole general entire other`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}

const shortestName = 3

// mayBeName reports whether the word is a common name, or one that is known as nothing else.
func mayBeName(w lexicon.Word) bool {
	if w.Concepts.Meets(listed) {
		return true
	}
	if w.Number || !w.Concepts.Empty() || otherWords[w.Key] || utf8.RuneCountInString(w.Text) < shortestName {
		return false
	}
	return !endsWith(w.Key, "bhai", "ben", "bahen", "sinh", "singh", "kumar", "itis", "osis", "mycin", "cillin")
}

// shapedAsName reports whether a Latin word ends as Indian names do, and English words hardly ever.
func shapedAsName(w lexicon.Word) bool {
	return w.Concepts.Meets(listed) || endsWith(w.Key, "a", "i", "u") && !endsWith(w.Key, "ia", "ea", "ella", "oma")
}

func endsWith(word string, endings ...string) bool {
	for _, ending := range endings {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}

func capitalised(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && !strings.ContainsFunc(word[size:], unicode.IsUpper)
}

// bare returns a word as written, less an English possessive.
func bare(w lexicon.Word) string {
	return strings.TrimSuffix(strings.TrimSuffix(w.Text, "'s"), "’s")
}

// list holds names in the order of first mention, each once.
type list struct {
	names []string
	seen  map[string]bool
}

func (l *list) add(name string) {
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	if !l.seen[name] {
		l.seen[name] = true
		l.names = append(l.names, name)
	}
}
