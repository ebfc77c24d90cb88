package extract

import "github.com/amulmemory/amul-memory/internal/matter/lexicon"

// The concepts that the rules speak of. The lexicon's word files define them.
var (
	is = lexicon.Named

	asks, requests, supposes, atLarge = is("asks"), is("requests"), is("supposes"), is("general")
	closes, joins, but, also          = is("closes"), is("joins", "but"), is("but"), is("also")
	verb, done, neg, idle             = is("verb"), is("done"), is("neg"), is("idle")
	mine, she, when, why              = is("mine"), is("she"), is("when"), is("why")
	prevent, remedy, lookup, private  = is("prevent"), is("remedy"), is("lookup"), is("private")
	nouns                             = is("species", "name", "rupees", "society", "month")

	animal, species, name, another = is("animal"), is("species"), is("name"), is("another")
	tag, ticket, measure, owns     = is("tag"), is("ticket"), is("measure"), is("owns")
	health, trouble, death         = is("health"), is("trouble"), is("death")
	breeding, calving, awaitsBirth = is("breeding"), is("calving"), is("insemination", "pregnancy")
	yield, milk, feed, vaccine     = is("yield"), is("milk"), is("feed"), is("vaccine")
	care, medicine, eat            = is("care"), is("medicine"), is("eat")
	office, scheme, payment, cash  = is("office"), is("scheme"), is("payment"), is("cash", "rupees")
	society, complaint, moved      = is("society"), is("complaint"), is("switch", "refusal")
	trade, project, topic          = is("trade"), is("project"), is("topic")
	// Only an animal has these, so they need no word for one beside them.
	bovine = is("udder", "foot-and-mouth", "womb", "ticks", "bloat", "milk-fever", "off-feed")

	grievance, wrong, less, more      = is("neg", "wrong", "less"), is("wrong"), is("less"), is("more")
	still, settled, easing, awaited   = is("still"), is("settled"), is("easing"), is("awaited")
	said, plan, future, change, books = is("said"), is("plan"), is("future"), is("change"), is("books")
	correction, stopped               = is("correction"), is("stopped")
	reaction, switched                = is("reaction"), is("switch")
)
