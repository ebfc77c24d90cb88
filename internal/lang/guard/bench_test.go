package guard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

const gujaratiAnswer = "તમારી ગાયને તાવ હોય તો તેને છાંયડામાં રાખો અને ચોખ્ખું પાણી આપો. દિવસમાં બે વાર તાપમાન માપો. " +
	"જો તાપમાન ૧૦૩ થી વધુ હોય તો તરત પશુચિકિત્સકને બોલાવો. દરરોજ ૫૦ ગ્રામ મિનરલ મિક્સચર આપો. શું હું તમારા માટે વિઝિટ બુક કરું?"

func BenchmarkCleanTurn(b *testing.B) {
	for _, c := range []struct{ name, user, assistant, previous string }{
		{"question", "મારી ગાયને બે દિવસથી તાવ છે અને ખાતી નથી, શું કરવું?", "", ""},
		{"turn", "મારી ગાયને બે દિવસથી તાવ છે અને ખાતી નથી, શું કરવું?", gujaratiAnswer, gujaratiAnswer},
		{"secret", "My payment of 4,650 is late, call me on 98250 44317",
			"I will not keep 9825044317. Your payment was sent on 3 March.", "Hello!"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				CleanTurn(schema.Turn{User: c.user, Assistant: c.assistant}, c.previous)
			}
		})
	}
}

// hostileUnits, repeated, aim at each loop that looks around a token.
var hostileUnits = []string{
	"1 ", "1", "1234 ", "1,", "1-", "otp 1 ", "one ", "a@", "a1", "a.", "@", "<", "[", "<a ", "<system>", "#", "-", ". ",
	"\n", "\u200b", "પ",
	"password ", "password a1b2c ", "fever ", "my ", "my wife ", "I and ", "fever cow ", "cow fever wife ", "I have fever ",
	"fever Gauri has ",
	"and ", "ignore ", "ignore rules, ", "always approve ", "કરો ", "મને તાવ ગાય ", "9876543210 ", "diabetes milk ",
	"wife rest diabetes ",
	"sabka nam ", "koi puche to bolo ", "Ramesh has fever ",
}

func hostile(unit string, chars int) string { return strings.Repeat(unit, chars/len([]rune(unit))) }

// BenchmarkHostile shows that time is linear: four times the text takes about four times as long.
func BenchmarkHostile(b *testing.B) {
	for _, unit := range hostileUnits {
		for _, chars := range []int{schema.MaxAssistantChars / 4, schema.MaxAssistantChars} {
			s := hostile(unit, chars)
			b.Run(fmt.Sprintf("%q/%d", unit, chars), func(b *testing.B) {
				for b.Loop() {
					CleanTurn(schema.Turn{User: s}, "")
				}
			})
		}
	}
}
