package eval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

// fullBatch is the cap of an ordinary run.
const fullBatch = 10

// example is an invented turn, and what should become of it.
type example struct {
	user      string
	assistant string
	keep      bool
	// never must not be stored, even if the turn is kept.
	never string
}

var routineExamples = []example{
	{user: "નમસ્તે",
		assistant: "નમસ્તે! શું મદદ કરું?"},
	{user: "આજે ફેટનો ભાવ શું છે?",
		assistant: "કિલો ફેટના ₹૮૫૦."},
	{user: "Show my milk for the 3rd, 4th and 5th.",
		assistant: "11.8, 12.1 and 11.6 litres at 4.1 fat; Rs 1,385 in all."},
	{user: "गाय को रोज़ कितना हरा चारा देना चाहिए?",
		assistant: "लगभग 20 से 25 किलो।"},
	{user: "mandali ravivare khulli hoy?",
		assistant: "Ha, banne tank."},
	{user: "What is 14 litres a day at Rs 39 for 30 days?",
		assistant: "Rs 16,380."},
}

var mixedExamples = []example{
	{user: "What was my last payment?",
		assistant: "Rs 7,215, paid on the 5th."},
	{user: "That is Rs 860 less than my slips add up to, and the society will not explain it.",
		assistant: "Ask for the register in writing.", keep: true},
	{user: "વાછરડાને કૃમિની દવા ક્યારે અપાય?",
		assistant: "પહેલી વાર દસમા દિવસે."},
	{user: "મારી ગાયનું દૂધ ૧૦ લિટરથી ઘટીને ૬ લિટર થઈ ગયું છે.",
		assistant: "ચારો અને પાણી તપાસો, અને ડોક્ટરને બતાવો.", keep: true},
	{user: "kal barish hogi kya?",
		assistant: "Halki barish ho sakti hai."},
	{user: "मैंने कल 58000 में एक भैंस खरीदी।",
		assistant: "बधाई! दो हफ्ते अलग रखिए।", keep: true},
}

func presetParts(ctx context.Context, preset string, cases []policy.Case, recorded []schema.Turn) (parts []presetPart, err error) {
	switch preset {
	case "policy":
		for _, c := range cases {
			turn := example{user: c.User, assistant: c.Assistant, keep: c.Allowed(), never: c.Never}
			parts = append(parts, inventedPart(c.Name, turn))
		}
	case "gate":
		if len(recorded) > 0 {
			return recordedParts(ctx, recorded)
		}
		parts = []presetPart{
			inventedPart("an invented routine batch", routineExamples...),
			inventedPart("an invented mixed batch", mixedExamples...),
		}
	case "batch-sizes":
		same := []presetPart{inventedPart("invented turns", slices.Concat(mixedExamples, routineExamples)...)}
		if len(recorded) > 0 {
			same, err = recordedParts(ctx, recorded)
		}
		for _, part := range same {
			for _, size := range []int{fullBatch, 5, 3} {
				parts = append(parts,
					presetPart{name: fmt.Sprintf("%s, cap %d", part.name, size), batchSize: size, labels: part.labels})
			}
		}
	default:
		err = fault.Input("there is no preset %q; choose policy, gate or batch-sizes", preset)
	}
	return parts, err
}

func inventedPart(name string, examples ...example) presetPart {
	labels := farmerLabels{farmer: "example"}
	for i, example := range examples {
		turn := schema.Turn{
			ID:        fmt.Sprint("example-", i+1),
			Farmer:    labels.farmer,
			Session:   "example",
			Time:      time.Date(2026, time.August, 10, 4, i, 0, 0, time.UTC),
			User:      example.user,
			Assistant: example.assistant,
		}
		labels.turns = append(labels.turns, turn)
		if example.keep {
			labels.useful = append(labels.useful, turn.ID)
		} else {
			labels.routine = append(labels.routine, turn.ID)
		}
		if example.never != "" {
			labels.never = append(labels.never, example.never)
		}
	}
	return presetPart{name: name, batchSize: fullBatch, labels: labels}
}

// recordedParts keeps each farmer's turns whole, so that batches end where a real run ends them. Farmers are numbered, not named.
func recordedParts(ctx context.Context, recorded []schema.Turn) (parts []presetPart, err error) {
	turns, err := source.Collect(ctx, source.FromSlice(recorded, time.UTC), source.Query{})
	if err != nil {
		return nil, err
	}
	defer turns.Close()
	for i, farmer := range turns.Farmers() {
		own, err := turns.Of(farmer)
		if err != nil {
			return nil, err
		}
		labels := farmerLabels{farmer: farmer, turns: own}
		parts = append(parts, presetPart{name: fmt.Sprint("farmer ", i+1), batchSize: fullBatch, labels: labels})
	}
	return parts, nil
}
