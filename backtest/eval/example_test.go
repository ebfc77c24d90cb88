package eval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/amulmemory/amul-memory/backtest/eval"
	"github.com/amulmemory/amul-memory/dreamer"
)

// Score the proposer that needs no model, and so no settings.
func ExampleRun() {
	report, err := eval.Run(context.Background(), nil, eval.Options{
		TurnsFile:  "../../examples/cohort.jsonl",
		ExpectFile: "../../examples/cohort-expect.json",
		Farmers:    []string{"dev-farida"},
		Proposer:   dreamer.Extractive,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d farmer, %d leaks\n", report.Farmers, report.Leaks)
	// Output: 1 farmer, 0 leaks
}
