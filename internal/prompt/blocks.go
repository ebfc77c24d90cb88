package prompt

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/schema"
)

// Turn writes a numbered turn. Its weekday lets a model work out "last Friday".
func Turn(number int, turn schema.Turn, zone *time.Location) string {
	answer := ""
	if turn.Assistant != "" {
		answer = Fence("assistant", turn.Assistant)
	}
	said := turn.Time.In(zone)
	return fmt.Sprintf("<turn n=\"%d\" date=\"%s\" day=\"%s\">%s%s</turn>\n",
		number, said.Format(time.DateOnly), said.Weekday(), Fence("farmer", turn.User), answer)
}

// EarlierTurn writes the turn before a batch. It has no number and no farmer tag, because it cannot be cited.
func EarlierTurn(turn schema.Turn, zone *time.Location) string {
	return fmt.Sprintf("<earlier_turn date=\"%s\">%s%s</earlier_turn>\n",
		turn.Time.In(zone).Format(time.DateOnly), Fence("asked", turn.User), Fence("answered", turn.Assistant))
}

// LatestPart returns the end of a memory's account, in at most maxChars and from the start of a
// statement if it can. It is "" if the account only repeats the headline.
func LatestPart(m *schema.Memory, maxChars int) string {
	_, body, _ := strings.Cut(m.Account, ": ")
	if body == m.Headline || m.Account == m.Headline {
		return ""
	}
	if utf8.RuneCountInString(m.Account) <= maxChars {
		return m.Account
	}
	runes := []rune(m.Account)
	tail := string(runes[len(runes)-maxChars:])
	if _, whole, found := strings.Cut(tail, "\n\n"); found {
		return "[…] " + whole
	}
	_, words, _ := strings.Cut(tail, " ")
	return "[…] " + words
}
