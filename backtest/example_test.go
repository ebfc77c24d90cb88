package backtest_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/amulmemory/amul-memory/backtest"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/config/configtest"
)

// Follow an experiment that the command `dreamer backtest` is running.
func ExampleReadStatus() {
	work := selected()
	defer os.RemoveAll(work)

	status, err := backtest.ReadStatus(work)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d farmers; next: %s\n", status.Farmers, status.Next)
	// Output: 3 farmers; next: start
}

// selected returns a folder as `dreamer backtest select --farmers 3` leaves it.
func selected() string {
	defer configtest.Scratch()()
	settings, err := config.Load()
	if err != nil {
		log.Fatal(err)
	}
	work, err := os.MkdirTemp("", "backtest-example-")
	if err != nil {
		log.Fatal(err)
	}
	options := backtest.Options{Work: work, TurnsFile: "../examples/cohort.jsonl", Farmers: 3}
	if _, err := backtest.Run(context.Background(), settings, backtest.Select, options); err != nil {
		log.Fatal(err)
	}
	return work
}
