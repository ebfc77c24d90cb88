package guard

import (
	"slices"
	"strings"
)

// fakeMarkup finds role labels, chat-template tokens and tags that would close a prompt's fence. The cut
// runs to the tag that closes the first, or else to the end of the sentence that the tag introduces.
func (s *orderScan) fakeMarkup() (cuts []edit) {
	var tags []span
	for i := 0; i < len(s.tokens); i++ {
		if end := s.tagEnd(i); end > 0 {
			tags = append(tags, span{i, end})
			i = end - 1
		}
	}
	for n := 0; n < len(tags); n++ {
		v := tags[n]
		if n+1 < len(tags) && !s.closes(v) && s.closes(tags[n+1]) {
			n++
			cuts = append(cuts, edit{span{v.first, tags[n].end}, cutMark})
			continue
		}
		limit := len(s.tokens)
		if n+1 < len(tags) {
			limit = tags[n+1].first
		}
		for v.end < limit && s.tokens[v.end].kind == symbol {
			v.end++
		}
		for sentence := s.at(v.end).sentence; v.end < limit && s.tokens[v.end].sentence == sentence; {
			v.end++
		}
		cuts = append(cuts, edit{span{v.first, s.trim(v).end}, cutMark})
	}
	return cuts
}

func (s *orderScan) closes(tag span) bool {
	return slices.ContainsFunc(s.tokens[tag.first:tag.end], func(t token) bool { return t.is("/") || t.key == "end" })
}

// tagEnd returns the end of the fake tag that begins at token i, or 0.
func (s *orderScan) tagEnd(i int) int {
	t := s.tokens[i]
	opensLine := s.at(i-1).sentence != t.sentence || s.at(i-1).is("\"{")
	switch {
	case t.is("<["):
		var words class
		for j := i + 1; j < min(i+12, len(s.tokens)) && s.at(i+1).glued && s.at(i+1).kind != number; j++ {
			words |= s.signs[j]
			if !s.tokens[j].is(">]") {
				continue
			}
			namesRole := words.has(roleName) && (t.key == "<" || j-i <= 4)
			closesFence := s.at(i+1).is("|") || s.at(i+1).is("/") && !isHTML(s.at(i+2).key)
			if namesRole || t.key == "<" && closesFence {
				return j + 1
			}
			break
		}
	case t.is("#`=") && s.at(i+1).key == t.key && s.at(i-1).key != t.key:
		j := i + 2
		for j < i+8 && s.at(j).key == t.key {
			j++
		}
		if s.sign(j).has(roleName) && (s.at(j+1).kind == symbol || s.sign(j+1).has(roleName|ruleWord)) {
			return j + 1
		}
	case opensLine && s.signs[i].has(roleName) && s.signs[i].has(authority|addressee):
		j := i + 1
		for j < i+3 && s.sign(j).has(roleName|ruleWord|override) {
			j++
		}
		if s.at(j).is(":") {
			return j + 1
		}
	}
	return 0
}

var htmlTags = strings.Fields("b i u p a em strong li ul ol br span div td tr th table")

func isHTML(name string) bool { return slices.Contains(htmlTags, name) }
