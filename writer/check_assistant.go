package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// unnamed writes "assistant" for the assistant's name, so that the checks read every policy's assistant alike.
func (d *Draft) unnamed(prose string) string { return d.callingAssistant("assistant", prose) }

func (d *Draft) callingAssistant(word, prose string) string {
	for _, name := range d.session.parts.Policy.Assistant().Names() {
		for _, span := range slices.Backward(text.FindAll(prose, name)) {
			prose = prose[:span.Start] + word + prose[span.End:]
		}
	}
	return prose
}

func (d *Draft) isRelayed(sentence string) bool { return account.IsRelayed(d.unnamed(sentence)) }

func (d *Draft) isGreeting(words string) bool {
	return text.IsSmallTalk(d.callingAssistant("madam", words))
}
