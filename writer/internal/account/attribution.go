package account

import (
	"regexp"
)

const assistantName = `(?:the )?(?:assistant|bot)\b`

var (
	// listening finds the assistant, or its advice, where the farmer is the one who speaks.
	listening = regexp.MustCompile(`(?i)\b(?:told|tells?|telling|ask(?:ed|s|ing)?|inform(?:ed|s)|thank(?:ed|s)|` +
		`(?:said|says|report(?:ed|s)|complain(?:ed|s)|mention(?:ed|s)|explain(?:ed|s)) to) ` + assistantName +
		`(?: for (?:advice|\w+ advice)\b)?` +
		`|\b(?:ask(?:ed|s|ing)? for|want(?:ed|s)|need(?:ed|s)|sought|seeks|request(?:ed|s)) ` +
		`(?:\w+ )?(?:advice|suggestions?|recommendations?)\b`)
	answering = regexp.MustCompile(`(?i)\b` + assistantName + `,? (?:who|which)\b`)
	speaking  = regexp.MustCompile(`(?i)\b(?:assistant|bot|advis\w+|advice|suggest\w+|recommend\w+)\b`)
	hearsay   = regexp.MustCompile(`(?i)\b(?:was|were|been|being) (?:\w+ )?(?:told|informed|quoted|shown|offered)\b` +
		`|\b(?:records?|system|look-?up|check|statement|reply|answer|it) ` +
		`(?:\w+ )?(?:show(?:s|ed|n)?|list(?:s|ed)|says?|said|indicate[sd]?|report(?:s|ed))\b` +
		`|\b(?:according to|as per|per|in|on) (?:[\w'’]+ ){0,2}(?:records?|system|look-?up)\b` +
		`|\b(?:the|a) (?:recorded|logged|listed|quoted) (?:\w+ of )?(?:\d|₹|rs\b)`)
)

// CreditsAssistant reports whether a sentence gives the assistant as its source.
func CreditsAssistant(sentence string) bool {
	return answering.MatchString(sentence) || speaking.MatchString(listening.ReplaceAllString(sentence, ""))
}

// IsHearsay reports whether a sentence passes on what was looked up or told, without saying by whom.
// It claims nothing of the farmer, so code can add the source.
func IsHearsay(sentence string) bool { return hearsay.MatchString(sentence) }

// IsRelayed reports whether a sentence passes on advice or a look-up.
func IsRelayed(sentence string) bool { return CreditsAssistant(sentence) || IsHearsay(sentence) }
