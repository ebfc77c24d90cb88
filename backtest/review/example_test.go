package review_test

import (
	"context"
	"fmt"
	"log"

	"github.com/amulmemory/amul-memory/backtest/review"
)

// Have another model review a finished backtest, and unblind its reviews.
func ExampleStudy_Apply() {
	study, err := review.Open("trial", map[string]string{
		"REVIEW_BASE_URL": "http://localhost:11434/v1",
		"REVIEW_MODEL":    "qwen3:32b",
	})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := study.Auto(context.Background(), "", nil); err != nil {
		log.Fatal(err)
	}
	result, err := study.Apply()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("memory won %d of %d pairs\n", result.MemoryWins, result.Pairs)
}
