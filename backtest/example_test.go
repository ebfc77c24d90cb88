package backtest_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/amulmemory/amul-memory/backtest"
	"github.com/amulmemory/amul-memory/dreamer"
)

// Learn a cohort's memories. With DREAMER_BASE_URL and DREAMER_MODEL among the settings,
// the step [backtest.All] would answer their questions too.
func ExampleRun() {
	work, err := os.MkdirTemp("", "backtest-example-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(work)

	settings := map[string]string{"MEMORY_TIMEZONE": "Asia/Kolkata"}
	options := backtest.Options{
		Work:      work,
		TurnsFile: "../examples/cohort.jsonl",
		Farmers:   3,
		Memory:    backtest.Way{Proposer: dreamer.Extractive},
	}
	for _, step := range []backtest.Step{backtest.Select, backtest.Start, backtest.Train} {
		if _, err := backtest.Run(context.Background(), settings, step, options); err != nil {
			log.Fatal(err)
		}
	}

	status, err := backtest.ReadStatus(work)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d farmers; next: %s\n", status.Farmers, status.Next)
	// Output: 3 farmers; next: prepare
}
