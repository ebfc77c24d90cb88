package extract

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/schema"
)

// report is the sentences of one turn about one matter.
type report struct {
	sentences []*sentence
	// lead is the first sentence that was kept for its own sake.
	lead   *sentence
	told   lexicon.Set
	asked  lexicon.Set
	sketch matter.Sketch
	// news is whether the report may open a memory; any may add to one.
	news bool
	// aside is set if the turn's question is about something other than what to do.
	aside bool
	// amendment, unless nil, is what it puts right in the memory that it continues.
	amendment *amendment
	continues *schema.Memory
	booking   *booking
}

// The bounds on what one turn makes, far above what a farmer says at once.
const (
	maxReports         = 8
	maxReportSentences = 16
)

func (r *report) add(sentences ...*sentence) {
	for _, s := range sentences {
		repeated := slices.ContainsFunc(r.sentences, func(have *sentence) bool { return have.text == s.text })
		if len(r.sentences) < maxReportSentences && !repeated {
			r.sentences = append(r.sentences, s)
			r.told = r.told.Or(s.told)
			r.asked = r.asked.Or(s.asked)
		}
	}
	texts := make([]string, len(r.sentences))
	for i, s := range r.sentences {
		texts[i] = s.gist()
		if len(s.sketch.Tags())+len(s.sketch.Tickets())+len(s.sketch.Names()) > 0 {
			texts[i] = s.text
		}
	}
	r.sketch = matter.Of(texts...)
}

func (r *report) take(s *sentence, news bool) {
	if len(r.sentences) == maxReportSentences {
		return
	}
	if news && !r.news {
		r.lead = s
		r.news = true
	}
	r.add(s)
}
