package text

import (
	"iter"
	"strings"
)

// Terms returns the search terms of s in order: folded, without stop words, and
// stemmed. A number becomes plain ASCII digits whatever its script or grouping.
func Terms(s string) []string {
	folded := Fold(s)
	terms := make([]string, 0, strings.Count(folded, " ")+1)
	for token := range wordsAndNumbers(folded) {
		if isDigitByte(token[0]) {
			terms = append(terms, plainNumber(token))
		} else if term := termOf(token); term != "" {
			terms = append(terms, term)
		}
	}
	return terms
}

// wordsAndNumbers joins the tokens of a folded text into what a search term is made from. "40ml" is one of each.
func wordsAndNumbers(folded string) iter.Seq[string] {
	return func(yield func(string) bool) {
		scanner := Scan(folded)
		for {
			token, ok := scanner.Next()
			if !ok {
				return
			}
			switch token.Kind {
			case Symbol:
				continue
			case Digits:
				token.End = token.Start + numberLength(folded[token.Start:])
				scanner.SkipTo(token.End)
			case Letters:
				token = scanner.joinNegation(scanner.Join(token, ""))
			}
			if !yield(folded[token.Start:token.End]) {
				return
			}
		}
	}
}

// joinNegation makes one word of "won't", so that it is not "won".
func (s *Scanner) joinNegation(word Token) Token {
	for strings.HasPrefix(s.text[word.End-1:], "n't") {
		s.SkipTo(word.End + len("'"))
		word = s.Join(word, "")
	}
	return word
}

// numberLength measures the number that s starts with, in any grouping.
func numberLength(s string) int {
	lead := digitRun(s, 0)
	if lead == 0 {
		return 0
	}
	end := lead
	if lead == 3 || lead == 4 {
		// Three or more equal groups are one identifier: 3401 1122 2333.
		for end < len(s) && (s[end] == ' ' || s[end] == '-') && digitRun(s, end+1) == lead {
			end += 1 + lead
		}
		if end > 3*lead {
			return end
		}
		end = lead
	}
	// Indian or Western grouping ends in three digits, which a list such as 10,12,15 does not.
	for at := end; lead <= 3 && at < len(s) && s[at] == ',' && at-end < len(",00,00,00,00,000"); {
		group := digitRun(s, at+1)
		if group != 2 && group != 3 {
			break
		}
		at += 1 + group
		if group == 3 {
			end = at
		}
	}
	if end < len(s) && s[end] == '.' && digitRun(s, end+1) > 0 {
		end += 1 + digitRun(s, end+1)
	}
	return end
}

func plainNumber(token string) string {
	if strings.Contains(token, ".") {
		token = strings.TrimSuffix(strings.TrimRight(token, "0"), ".")
	}
	return strings.Map(func(r rune) rune {
		if r == ',' || r == ' ' || r == '-' {
			return -1
		}
		return r
	}, token)
}

func digitRun(s string, from int) int {
	end := from
	for end < len(s) && isDigitByte(s[end]) {
		end++
	}
	return end - from
}

func isDigitByte(b byte) bool { return '0' <= b && b <= '9' }
