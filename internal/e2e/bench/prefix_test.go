package bench

import (
	"sync"
	"testing"
	"unicode/utf8"
)

// prompts holds what followed the instructions in each request, by those instructions.
type prompts struct {
	mu    sync.Mutex
	after map[string][]string
}

func (p *prompts) add(instructions, rest string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.after == nil {
		p.after = map[string][]string{}
	}
	p.after[instructions] = append(p.after[instructions], rest)
}

// beyondPrefix counts the characters past the prefix that all requests of a kind share, which a server's cache holds.
func (p *prompts) beyondPrefix() (chars int) {
	for _, kind := range p.after {
		shared := []rune(kind[0])
		for _, rest := range kind {
			shared = commonPrefix(shared, []rune(rest))
		}
		if len(kind) == 1 {
			shared = nil
		}
		for _, rest := range kind {
			chars += utf8.RuneCountInString(rest) - len(shared)
		}
	}
	return chars
}

func commonPrefix(a, b []rune) []rune {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

func TestOnlyWhatRequestsDoNotShareIsCounted(t *testing.T) {
	var p prompts
	p.add("propose", "turns: ગાય")
	p.add("propose", "turns: ભેંસ")
	p.add("judge", "alone")
	if got := p.beyondPrefix(); got != 3+4+5 {
		t.Errorf("%d characters", got)
	}
}
