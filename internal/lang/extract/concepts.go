package extract

import "github.com/amulmemory/amul-memory/internal/lang/lexicon"

// The rules speak of these concepts, which the lexicon's word files define.

// Grammar and mood.
var (
	asks       = lexicon.Named("asks")
	requests   = lexicon.Named("requests")
	supposes   = lexicon.Named("supposes")
	unasserted = lexicon.Named("asks", "requests", "supposes")
	atLarge    = lexicon.Named("general")
	speaks     = lexicon.Named("speaks")
	closes     = lexicon.Named("closes")
	joins      = lexicon.Named("joins", "but")
	but        = lexicon.Named("but")
	also       = lexicon.Named("also")
	verb       = lexicon.Named("verb")
	done       = lexicon.Named("done")
	was        = lexicon.Named("was")
	neg        = lexicon.Named("neg")
	idle       = lexicon.Named("idle")
	mine       = lexicon.Named("mine")
	she        = lexicon.Named("she")
	when       = lexicon.Named("when")
	now        = lexicon.Named("now")
	why        = lexicon.Named("why")
	about      = lexicon.Named("about")
	month      = lexicon.Named("month")
	nouns      = lexicon.Named("species", "name", "rupees", "society", "month")
	notOfNames = lexicon.Named("filler", "link", "mine", "always", "requests", "when", "verb", "joins")
	because    = lexicon.Named("because")
	and        = lexicon.Named("and")
)

// Animals.
var (
	animal      = lexicon.Named("animal")
	species     = lexicon.Named("species")
	name        = lexicon.Named("name")
	tag         = lexicon.Named("tag")
	another     = lexicon.Named("another")
	measure     = lexicon.Named("measure")
	litres      = lexicon.Named("litres")
	owns        = lexicon.Named("owns")
	health      = lexicon.Named("health")
	trouble     = lexicon.Named("trouble")
	death       = lexicon.Named("death")
	reaction    = lexicon.Named("reaction")
	ailment     = lexicon.Named("fever", "swelling", "diarrhoea", "cough", "lame")
	breeding    = lexicon.Named("breeding")
	calving     = lexicon.Named("calving")
	awaitsBirth = lexicon.Named("insemination", "pregnancy")
	milk        = lexicon.Named("milk")
	feed        = lexicon.Named("feed")
	eat         = lexicon.Named("eat")
	vaccine     = lexicon.Named("vaccine")
	care        = lexicon.Named("care")
	medicine    = lexicon.Named("medicine")
	// Only an animal has these, so they need no word for one beside them.
	bovine = lexicon.Named("udder", "foot-and-mouth", "womb", "ticks", "bloat", "milk-fever", "off-feed")
	yield  = lexicon.Named("yield")
)

// Business.
var (
	topic     = lexicon.Named("topic")
	office    = lexicon.Named("office")
	scheme    = lexicon.Named("scheme")
	payment   = lexicon.Named("payment")
	cash      = lexicon.Named("cash", "rupees")
	society   = lexicon.Named("society")
	complaint = lexicon.Named("complaint")
	ticket    = lexicon.Named("ticket")
	helpline  = lexicon.Named("helpline")
	switched  = lexicon.Named("switch")
	moved     = lexicon.Named("switch", "refusal")
	trade     = lexicon.Named("trade")
	traded    = lexicon.Named("traded")
	project   = lexicon.Named("project")
	kin       = lexicon.Named("kin")
	private   = lexicon.Named("private")
)

// What a farmer wants, and how a matter stands.
var (
	prevent    = lexicon.Named("prevent")
	remedy     = lexicon.Named("remedy")
	lookup     = lexicon.Named("lookup")
	books      = lexicon.Named("books")
	newsOf     = lexicon.Named("news-of")
	tallies    = lexicon.Named("tallies")
	grievance  = lexicon.Named("neg", "wrong", "less")
	wrong      = lexicon.Named("wrong")
	contrast   = lexicon.Named("contrast")
	less       = lexicon.Named("less")
	more       = lexicon.Named("more")
	stopped    = lexicon.Named("stopped")
	change     = lexicon.Named("change")
	fixing     = lexicon.Named("fixing")
	still      = lexicon.Named("still")
	settled    = lexicon.Named("settled")
	easing     = lexicon.Named("easing")
	fully      = lexicon.Named("fully")
	remainder  = lexicon.Named("remainder")
	awaited    = lexicon.Named("awaited")
	promised   = lexicon.Named("promised")
	said       = lexicon.Named("said")
	plan       = lexicon.Named("plan")
	future     = lexicon.Named("future")
	talk       = lexicon.Named("talk")
	apology    = lexicon.Named("apology")
	correction = lexicon.Named("correction")
)

// Wishes to forget.
var (
	dismiss = lexicon.Named("dismiss")
	erasure = lexicon.Named("erasure")
	forNow  = lexicon.Named("for-now")
	pointer = lexicon.Named("pointer")
)

var (
	// farming is whatever a matter can be about.
	farming = lexicon.Named("topic", "animal", "name", "care", "eat", "milk", "litres", "feed", "cash", "rupees",
		"complaint", "ticket")
	// progress is whatever says how one stands.
	progress = lexicon.Named("settled", "easing", "still", "awaited", "said", "change", "fixing", "neg", "wrong", "less",
		"society")
	// commonplace words are in any talk, so they tie nothing together.
	commonplace = lexicon.Named("filler", "link", "mine", "verb", "when", "count", "joins", "but", "said", "settled",
		"society", "rupees", "she")
)

// Lasting wishes.
var (
	always   = lexicon.Named("always")
	answer   = lexicon.Named("answer")
	answers  = lexicon.Named("answers")
	language = lexicon.Named("language")
	manners  = lexicon.KindsOf("manner").Without(manner)
	manner   = lexicon.Named("manner")
	once     = lexicon.Named("once")
	callMe   = lexicon.Named("call-me")
	delicate = lexicon.Named("delicate")
	account  = lexicon.Named("usual-account")
)
