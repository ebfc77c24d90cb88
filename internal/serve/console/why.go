package console

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/engine/explain"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

type whyPage struct {
	ID       string
	Handle   string
	Words    string
	Day      string
	Settings writer.FarmerSettings
	// NotAllowed is set if runs leave this farmer out.
	NotAllowed bool
	Rows       []messageRow
	Pager      pager
}

// messageRow is what became of one message.
type messageRow struct {
	Turn     string
	Time     time.Time
	Model    string
	Findings []findingRow
}

type findingRow struct {
	writer.Finding
	fateWords
	Why string
}

type fateWords struct {
	Tag  string
	Tone web.Tone
	// Usual is said if the finding's code has no words of its own.
	Usual string
}

var fates = map[writer.Fate]fateWords{
	writer.FateKept:            {"kept", web.Good, "it is remembered"},
	writer.FateHeld:            {"held", web.Warn, "it waits for a person"},
	writer.FateRejected:        {"not kept", web.Bad, "what was proposed broke a rule"},
	writer.FateRemoved:         {"removed", web.Bad, "it was remembered, and has been removed"},
	writer.FateNothingProposed: {"nothing noted", "", "it was read, and nothing in it was found worth keeping"},
	writer.FateNotRead:         {"not read", web.Warn, "no run has read it yet"},
	writer.FatePending:         {"not finished", web.Warn, "it could not be checked, and the next run that has it reads it again"},
	writer.FateParked:          {"set aside", web.Warn, "several runs failed on it; whoever runs the server can have it read again"},
	writer.FateCut:             {"cut", "", "a part of it was cut out, as private or as an order to the assistant"},
}

// findingWords are by a finding's code. The writer's own reasons name ids and commands.
var findingWords = map[string]string{
	"by_person":         "it was held, and a person rejected it",
	"cleared":           "it gave a field of the standing record, which has since been emptied",
	"replaced":          "it was in the standing record, until a later value replaced it",
	"dropped":           "what was made of it has since been dropped",
	"forgotten":         "a person had it forgotten, and it is never read again",
	"forgotten_in_part": "a person had some of its words forgotten",
	"retention":         "it was read, and the rules of retention have since deleted what came of it",
	"not_allowed":       "this farmer is not among those whom runs read",
	"not_reached":       "the last run ended before it came to this message",
	"due":               "a run left it for the next one",
}

func findingRowOf(finding writer.Finding) findingRow {
	fate := fates[finding.Fate]
	row := findingRow{Finding: finding, fateWords: fate, Why: cmp.Or(findingWords[finding.Code], fate.Usual)}
	rule := codeWords[schema.Code(finding.Code)]
	switch {
	case finding.Fate == writer.FateHeld && rule != "":
		row.Why = "it waits for a person, because " + rule
	case finding.Fate == writer.FateRejected && finding.Code == string(schema.CodeJudge):
		row.Why = "a proposal was not kept, because " + rule
		if _, verdict, given := strings.Cut(finding.Reason, "refused it: "); given {
			row.Why += ": " + verdict
		}
	case finding.Fate == writer.FateRejected && rule != "":
		row.Why = "a proposal was not kept, because " + rule
	case finding.Field != "" && finding.Headline != "":
		row.Why = "it is in the standing record"
		row.Headline = keyWords(finding.Field) + strings.TrimPrefix(finding.Headline, finding.Field)
	}
	return row
}

// why says what became of a farmer's messages, from the store alone.
func (c *console) why(v *visit) (answer, error) {
	id, err := c.farmerOf(v.Context(), v.PathValue("handle"))
	if err != nil {
		return nil, err
	}
	page := &whyPage{ID: id, Handle: c.handleOf(id), Words: strings.TrimSpace(v.FormValue("q")), Day: v.FormValue("day")}
	err = c.answerWhy(v, page)
	return c.page(v, "why.html", page), err
}

func (c *console) answerWhy(v *visit, page *whyPage) error {
	day, err := c.endOfDay(page.Day)
	if err != nil {
		return err
	}
	page.Settings, err = c.writer.Settings(v.Context(), page.ID)
	if err != nil {
		return err
	}
	told, err := c.services.Explain(v.Context(), explain.Question{Farmer: page.ID, Words: page.Words, Day: day, StoreOnly: true})
	page.NotAllowed = told.NotAllowed
	var rows []messageRow
	for _, turn := range slices.Backward(told.Turns) {
		row := messageRow{Turn: turn.Turn, Time: turn.Time, Model: turn.Model}
		for _, finding := range turn.Findings {
			row.Findings = append(row.Findings, findingRowOf(finding))
		}
		rows = append(rows, row)
	}
	page.Rows, page.Pager = paged(v, rows, mattersPerPage)
	return err
}
