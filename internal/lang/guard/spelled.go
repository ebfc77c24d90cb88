package guard

import (
	"slices"
	"sync"
)

// letterNames are the Latin letters as Gujarati and Hindi speech-to-text writes them.
var letterNames = sync.OnceValue(func() []string {
	return keysOf("એ બી સી ડી ઈ એફ જી એચ આઈ જે કે એલ એમ એન ઓ પી ક્યુ આર એસ ટી યુ વી ડબલ્યુ એક્સ વાય ઝેડ " +
		"ए बी सी डी ई एफ जी एच आई जे के एल एम एन ओ पी क्यू आर एस टी यू वी डब्ल्यू एक्स वाई जेड")
})

// spelledAt reads a document's number that is dictated letter by letter from token i on: "બી કે આર પી સી ૪ ૭ ૧ ૯ એલ".
func (s *secretScan) spelledAt(i int) (edit, bool) {
	const leastLetters, leastDigits = 2, 4
	if !(s.all | s.asked).has(panCue | ifscCue | ownNumber) {
		return edit{}, false
	}
	letters := 0
	digits := 0
	end := i
	for end < min(len(s.tokens), i+maxValueTokens) {
		closed := digits >= leastDigits && s.isLetter(end-1) && s.tokens[end].kind == word // "એલ છે ચાર ભેંસ"
		if group, next := s.groupAt(end); group != "" && letters > 0 && !closed {
			digits += len(group)
			end = next
			continue
		}
		if !s.isLetter(end) {
			break
		}
		letters++
		end++
	}
	return edit{span{i, end}, numberMark}, letters >= leastLetters && digits >= leastDigits && s.isLetter(i+1)
}

func (s *secretScan) isLetter(i int) bool {
	t := s.at(i)
	return t.kind == word && (t.end-t.start == 1 || !t.latin() && slices.Contains(letterNames(), t.key))
}
