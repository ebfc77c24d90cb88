// Package schema holds the nouns that the other packages share: a [Turn] of chat, the [Proposals]
// made from turns, the [Memory] and [Profile] that are stored, and their [Limits]. It does no I/O.
//
// Every length and offset counts Unicode code points, as the reply bot does.
package schema

import (
	"regexp"
	"strings"
	"time"
)

// Turn is one question of a farmer and the assistant's answer to it.
type Turn struct {
	ID        string    `json:"id"`
	Farmer    string    `json:"farmer"`
	Session   string    `json:"session"`
	Time      time.Time `json:"time"`
	User      string    `json:"user"`
	Assistant string    `json:"assistant"`
}

// The longest question and answer that a turn may hold.
const (
	MaxUserChars      = 8000
	MaxAssistantChars = 16000
)

var indianPhone = regexp.MustCompile(`^\+?0{0,2}(?:910?)?([0-9]{10})$`)

// FarmerID returns the key that a farmer's memories are stored under: the last ten digits of an
// Indian phone number, however it is spelled, and any other id as it is, less surrounding space.
func FarmerID(id string) string {
	id = strings.TrimSpace(id)
	if phone := indianPhone.FindStringSubmatch(strings.Map(phoneRune, id)); phone != nil {
		return phone[1]
	}
	return id
}

// phoneRune drops what people put between the digits of a phone number, and makes its digits ASCII.
func phoneRune(r rune) rune {
	switch {
	case strings.ContainsRune(" -().\u00a0\u2011\u2013\u202a\u202c", r):
		return -1
	case r >= '૦' && r <= '૯':
		return '0' + r - '૦'
	case r >= '०' && r <= '९':
		return '0' + r - '०'
	}
	return r
}
