package guard

import "regexp"

var lifeEvents = regexp.MustCompile(`(?i)\b(divorc|prison|jail|arrest|alcohol|drunk|liquor|elop|suicid|violen|dowry|widow|` +
	`marriage|talaq|daaru|daru\b|sharab)|છૂટાછેડા|છુટાછેડા|જેલ|દારૂ|દારુ|આપઘાત|આત્મહત્યા|દહેજ|तलाक|जेल|शराब|दारू|आत्महत्या|दहेज`)

// MayTellOfPrivateLife reports whether s names a relative, a human illness or a private event. It errs far
// to the side of yes, so it is for text that can be done without, and that no model checks.
func MayTellOfPrivateLife(s string) bool {
	return lifeEvents.MatchString(s) || newIllnessScan(read(s)).all.has(kin|humanSickness)
}
