package guard

import "sync"

// The classes of words/forget.txt.
const (
	forgetVerb    class = 1 << iota // a command to forget, or not to keep
	deleteVerb                      // asks to forget only with a said thing: one also removes ticks
	saidThing                       // "what I told you", "વાત"
	pointer                         // "that"
	forgetLead                      // may stand before an English command
	anywhere                        // a command wherever it stands
	recalled                        // names the assistant's memory or the farmer's own words, as "વાત" alone does not
	movingOn                        // "tell me", "for now"
	dismissal                       // "never mind"
	shrug                           // "forget it"
	earnest                         // "please"
	notForgetting                   // "don't forget", "ભૂલી ગયો"
)

var forgetWords = sync.OnceValue(func() *lexicon {
	return loadLexicon("forget", map[string]class{
		"forget": forgetVerb, "delete": deleteVerb, "said": saidThing, "pointer": pointer, "lead": forgetLead,
		"final": anywhere, "none": notForgetting, "recalled": recalled, "moving-on": movingOn, "dismissal": dismissal,
		"shrug": shrug, "earnest": earnest,
	})
})

// AsksToForget reports whether s asks the assistant to forget or delete something that it was told.
// A change of subject or a shrug does not, unless it names what was said or the memory of it.
func AsksToForget(s string) bool {
	p := read(s)
	classes, all := forgetWords().classify(p.tokens)
	for _, clause := range p.clauses {
		opening := true
		for i := clause.first; i < clause.end; i++ {
			c := classes[i]
			pointed := i+1 < clause.end && classes[i+1].has(pointer) && (i+2 == clause.end || p.tokens[i+2].kind == symbol ||
				classes[i+2].has(forgetLead)) ||
				i > clause.first && classes[i-1].has(pointer)
			takesBack := pointed && !c.has(anywhere|shrug) // "forget that", whatever is asked next
			meant := all.has(recalled) || !all.has(dismissal) && (takesBack || !all.has(movingOn) && (!c.has(shrug) ||
				all.has(earnest)))
			if (opening || c.has(anywhere)) && (c.has(forgetVerb) && meant || c.has(deleteVerb) && (all.has(saidThing) ||
				pointed)) {
				return true
			}
			opening = c.has(forgetLead) || opening && (p.tokens[i].kind != word || c.has(deleteVerb) ||
				p.grammar[i].has(joiner))
		}
	}
	return false
}
