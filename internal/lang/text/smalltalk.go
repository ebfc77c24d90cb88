package text

import (
	"strings"
	"unicode"
)

var (
	pleasantries = wordList.Set("pleasantries", Fold)
	courtesies   = wordList.Set("courtesies", Fold)
)

// setPhrases rewrites "good morning" as "hi".
var setPhrases = func() *strings.Replacer {
	var pairs []string
	for phrase := range wordList.Section("set phrases").Entries() {
		pairs = append(pairs, phrase.Text, phrase.Label)
	}
	return strings.NewReplacer(pairs...)
}()

// IsSmallTalk reports whether s is empty or holds only greetings, thanks, "ok",
// goodbyes and emoji. "Yes", "no" and numbers are not small talk: they answer a question.
func IsSmallTalk(s string) bool {
	if strings.ContainsFunc(s, unicode.IsNumber) {
		return false
	}
	pleasant := false
	empty := true
	for word := range wordsAndNumbers(setPhrases.Replace(Fold(s))) {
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
